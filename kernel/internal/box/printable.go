package box

import (
	"errors"
	"fmt"
	"reflect"
)

// ErrEndless is the error for a value that holds itself. Printing one overflows the stack, which nothing survives.
var ErrEndless = errors.New("cannot print a value that holds itself")

const deepestPrinted = 50_000

// Printable reports whether fmt can print x to its end.
func Printable(x any) bool { return ends(reflect.ValueOf(x), 0, false) }

// CheckPrinting returns an error if fmt would not print x to its end, or would print a stand-in's own fields:
// it calls no method of what lies in a compiled struct's unexported field.
func CheckPrinting(x any) (err error) {
	if !Printable(x) {
		return ErrEndless
	}
	Walk(reflect.ValueOf(x), func(v reflect.Value, depth int) bool {
		if standsIn(v) {
			if !v.CanInterface() {
				err = Refusal("print, in a lower-case field,", standInName(v))
			}
			return v.CanInterface() && !Open(v.Interface()).printsItself()
		}
		return ofNotebook(v.Type()) && !printsItself(v) && (depth == 0 || v.Kind() != reflect.Pointer)
	})
	return err
}

func (b Boxed) printsItself() bool {
	return b.Signature("String") != nil || b.Signature("Error") != nil || b.Signature("Format") != nil
}

func printsItself(v reflect.Value) bool {
	if v.CanInterface() && v.NumMethod() > 0 {
		switch v.Interface().(type) {
		case error, fmt.Stringer, fmt.Formatter:
			return true
		}
	}
	return false
}

// ends follows v as printing does. boxed says that Boxed.Format, and not fmt, has reached it.
func ends(v reflect.Value, depth int, boxed bool) bool {
	if depth > deepestPrinted {
		return false
	}
	if v = concrete(v); !v.IsValid() || !holdsInterface(v.Type(), 0) {
		return true
	}
	top := depth == 0
	if v.CanInterface() && standsIn(v) {
		b := Open(v.Interface())
		if b.printsItself() {
			return true
		}
		v = reflect.ValueOf(b.Bare)
		top = top || !boxed
		boxed = true
	} else if printsItself(v) {
		return true
	}
	switch v.Kind() {
	case reflect.Pointer:
		return !top || ends(v.Elem(), depth+1, boxed)
	case reflect.Struct:
		for _, field := range v.Fields() {
			if !ends(field, depth+1, boxed && v.Type().Name() == "") {
				return false
			}
		}
	case reflect.Array, reflect.Map, reflect.Slice:
		for _, element := range v.Seq2() {
			if !ends(element, depth+1, boxed) {
				return false
			}
		}
	}
	return true
}
