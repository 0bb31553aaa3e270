package exercise

import (
	"errors"
	"fmt"
	"go/token"
	"reflect"
)

// shape describes a type of plain data, without its names. It lets a process that has never seen
// a notebook's types decode and compare their values.
type shape struct {
	Kind  reflect.Kind
	Field string  // its name, where it is a struct's field
	Len   int     // of an array
	Parts []shape // the element; a map's key and element; or a struct's fields
}

const deepestShape = 10 // stops at a type that contains itself

var scalars = byKind(false, "", 0, int8(0), int16(0), int32(0), int64(0), uint(0), uint8(0), uint16(0), uint32(0), uint64(0), float32(0), 0.0)

func byKind(values ...any) map[reflect.Kind]reflect.Type {
	types := map[reflect.Kind]reflect.Type{}
	for _, value := range values {
		t := reflect.TypeOf(value)
		types[t.Kind()] = t
	}
	return types
}

var errNotPlain = errors.New("inputs and results must be numbers, strings or booleans, or slices, arrays, maps or structs of them")

func shapeOf(t reflect.Type, depth int) (shape, error) {
	s := shape{Kind: t.Kind()}
	var parts []reflect.StructField
	switch {
	case scalars[s.Kind] != nil:
	case depth > deepestShape || !isComposite(s.Kind):
		return s, fmt.Errorf("%w, not %s", errNotPlain, t)
	case s.Kind == reflect.Struct:
		for field := range t.Fields() {
			if !token.IsExported(field.Name) {
				return s, fmt.Errorf("each field of %s must start with a capital letter", t)
			}
			parts = append(parts, field)
		}
	case s.Kind == reflect.Map:
		parts = []reflect.StructField{{Type: t.Key()}, {Type: t.Elem()}}
	case s.Kind == reflect.Array:
		s.Len = t.Len()
		fallthrough
	default:
		parts = []reflect.StructField{{Type: t.Elem()}}
	}
	for _, part := range parts {
		p, err := shapeOf(part.Type, depth+1)
		if err != nil {
			return s, err
		}
		p.Field = part.Name
		s.Parts = append(s.Parts, p)
	}
	return s, nil
}

func (s shape) build() reflect.Type {
	switch s.Kind {
	case reflect.Slice:
		return reflect.SliceOf(s.Parts[0].build())
	case reflect.Array:
		return reflect.ArrayOf(s.Len, s.Parts[0].build())
	case reflect.Map:
		return reflect.MapOf(s.Parts[0].build(), s.Parts[1].build())
	case reflect.Struct:
		return reflect.StructOf(list(len(s.Parts), func(k int) reflect.StructField {
			return reflect.StructField{Name: s.Parts[k].Field, Type: s.Parts[k].build()}
		}))
	}
	return scalars[s.Kind]
}

// functionShape describes a function of plain data.
type functionShape struct{ In, Out []shape }

func functionShapeOf(function any) (f functionShape, err error) {
	t := reflect.TypeOf(function)
	if t == nil || t.Kind() != reflect.Func || t.IsVariadic() || t.NumIn() == 0 || t.NumOut() == 0 {
		return f, fmt.Errorf("it must be a function with parameters and results, and no ..., not %T", function)
	}
	if f.In, err = shapesOf(t.NumIn(), t.In); err != nil {
		return f, err
	}
	f.Out, err = shapesOf(t.NumOut(), t.Out)
	return f, err
}

func shapesOf(n int, at func(k int) reflect.Type) (shapes []shape, err error) {
	shapes = make([]shape, n)
	for k := range shapes {
		if shapes[k], err = shapeOf(at(k), 0); err != nil {
			return nil, err
		}
	}
	return shapes, nil
}

func (f functionShape) build() reflect.Type {
	in := list(len(f.In), func(k int) reflect.Type { return f.In[k].build() })
	out := list(len(f.Out), func(k int) reflect.Type { return f.Out[k].build() })
	return reflect.FuncOf(in, out, false)
}
