// Package box carries values of a notebook's own types through interfaces.
//
// reflect can make neither named types nor methods, so at run time such a value is bare: a Celsius
// is a float64. When it enters an interface it is paired with a description of its type.
package box

import (
	"fmt"
	"go/token"
	"reflect"
	"sync/atomic"
)

// Type describes a type that a cell declared, or one that is built from such a type.
// Identical types share one Type. A nil *Type stands for a compiled type.
type Type struct {
	Name      string
	Key, Elem *Type
	Pointer   *Type       // the pointer to it, if it is a named type
	Parts     []*Type     // of a function: its parameters and results
	Twin      atomic.Bool // another named type has the same run-time type
	Fields    []Field
	Methods   atomic.Pointer[map[string]Method] // later cells may add to them
	exposed   atomic.Bool
}

// Expose notes that compiled code has been given a bare value of t, and so may hand back one, or a part of one.
func (t *Type) Expose() {
	if t == nil || t.exposed.Swap(true) {
		return
	}
	for _, part := range append([]*Type{t.Key, t.Elem, t.Pointer}, t.Parts...) {
		part.Expose()
	}
	for _, field := range t.Fields {
		field.Type.Expose()
	}
}

// Field is a field of a struct.
type Field struct {
	Name     string
	Type     *Type
	Embedded bool
	Detached bool         // it embeds a struct whose fields reflect does not see as promoted
	Loose    reflect.Type // its type, if it is stored in an interface since reflect cannot make a type that refers to itself
}

// Method says how to reach a method from a value.
type Method struct {
	Type reflect.Type  // without the receiver
	Own  *Type         // stands for the signature, if that mentions a cell's type
	Path []int         // the embedded fields that lead to the receiver
	Func reflect.Value // holds a pointer to the cell's function; invalid if the receiver has the method itself
}

// Boxed is a value with its type. Two are equal just when Go says that their contents are.
type Boxed struct {
	Type *Type
	Bare any
}

// Unbox returns b. Through it, a proxy that embeds b gives b up.
func (b Boxed) Unbox() Boxed { return b }

// Open returns the Boxed that x is or stands for. Any other x comes back with a nil Type.
func Open(x any) Boxed {
	if proxy, ok := x.(interface{ Unbox() Boxed }); ok {
		return proxy.Unbox()
	}
	return Boxed{Bare: x}
}

// BareValue is for compiled packages that inspect a value by reflection, and cannot import this one.
func (b Boxed) BareValue() any { return b.Bare }

// Signature returns the type of the named method, or nil if there is none.
func (b Boxed) Signature(name string) reflect.Type {
	if b.Type != nil {
		return (*b.Type.Methods.Load())[name].Type
	}
	if method := b.bind(name); method.IsValid() {
		return method.Type()
	}
	return nil
}

// Method returns the named method, bound to the value, or nil if there is none.
func (b Boxed) Method(name string) any {
	if method := b.bind(name); method.IsValid() {
		return method.Interface()
	}
	return nil
}

func (b Boxed) bind(name string) reflect.Value {
	v := reflect.ValueOf(b.Bare)
	if !v.IsValid() {
		return v
	}
	if b.Type == nil {
		return v.MethodByName(ExportedName(name))
	}
	method, ok := (*b.Type.Methods.Load())[name]
	if !ok {
		return reflect.Value{}
	}
	for _, i := range method.Path {
		if v.Kind() == reflect.Pointer && v.IsNil() {
			panic(ErrNil)
		}
		if v = reflect.Indirect(v).Field(i); v.Kind() == reflect.Interface {
			if v = v.Elem(); !v.IsValid() {
				panic(ErrNil)
			}
		}
	}
	if !method.Func.IsValid() {
		if v.Kind() != reflect.Pointer && v.CanAddr() {
			v = v.Addr()
		}
		return Open(v.Interface()).bind(name)
	}
	fn := method.Func.Elem()
	if receiver := fn.Type().In(0); receiver == reflect.PointerTo(v.Type()) {
		v = v.Addr()
	} else if receiver != v.Type() {
		if v.IsNil() {
			fault := ErrNil
			if len(method.Path) == 0 {
				fault = RuntimeError(fmt.Sprintf("value method %s.%s called using nil *%s pointer", b.Type.Elem.Name, name, shortName(b.Type)))
			}
			return reflect.MakeFunc(method.Type, func([]reflect.Value) []reflect.Value { panic(fault) })
		}
		v = v.Elem()
	}
	return Bind(fn, v, method.Type)
}

// Bind returns fn with its first argument fixed, as a function of type t.
func Bind(fn, receiver reflect.Value, t reflect.Type) reflect.Value {
	return reflect.MakeFunc(t, func(args []reflect.Value) []reflect.Value {
		return Call(fn, append([]reflect.Value{receiver}, args...))
	})
}

// Call calls fn with arguments as reflect.MakeFunc hands them over.
func Call(fn reflect.Value, args []reflect.Value) []reflect.Value {
	if fn.Type().IsVariadic() {
		return fn.CallSlice(args)
	}
	return fn.Call(args)
}

// TypeName names the dynamic type of x.
func TypeName(x any) string {
	if b := Open(x); b.Type != nil {
		return b.Type.Name
	}
	return fmt.Sprintf("%T", x)
}

// ExportMark starts the run-time form of a cell's lower-case name, where that has to be exported.
const ExportMark = "Ʉ"

// ExportedName returns name, marked if it is not exported.
func ExportedName(name string) string {
	if token.IsExported(name) {
		return name
	}
	return ExportMark + name
}

// CopyLoose copies between the stored and the usable form of a loose field, in either direction.
func CopyLoose(to, from reflect.Value) {
	switch {
	case to.Kind() == reflect.Array:
		for i := range to.Len() {
			CopyLoose(to.Index(i), from.Index(i))
		}
	case from.IsZero():
	case from.Kind() == reflect.Interface:
		to.Set(from.Elem())
	default:
		to.Set(from)
	}
}

// UnexportedTag keeps encoders from a lower-case field that has had to be exported.
const UnexportedTag = `json:"-" xml:"-" dataframe:"-"`
