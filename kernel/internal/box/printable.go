package box

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"strings"
)

// ErrEndless is the error for a value that holds itself. Printing one overflows the stack, which nothing survives.
var ErrEndless = errors.New("cannot print a value that holds itself")

const deepestPrinted = 50_000

// Printable reports whether fmt can print x to its end.
func Printable(x any) bool { return ends(reflect.ValueOf(x), 0, false) }

// CheckPrinting returns an error if fmt would not print x to its end, or would misprint a stand-in in a compiled struct.
// There it calls no method of an unexported field, and in any other field a stand-in would follow its pointer.
func CheckPrinting(x any) (err error) {
	if !Printable(x) {
		return ErrEndless
	}
	Walk(reflect.ValueOf(x), func(v reflect.Value, depth int) bool {
		if standsIn(v) {
			return v.CanInterface() && !Open(v.Interface()).printsItself()
		}
		if v.Kind() == reflect.Struct && strings.HasPrefix(v.Type().PkgPath(), CellPath) && !printsItself(v) {
			for _, field := range v.Fields() {
				err = cmp.Or(err, checkField(field))
			}
		}
		return ofNotebook(v.Type()) && !printsItself(v) && (depth == 0 || v.Kind() != reflect.Pointer)
	})
	return err
}

func checkField(field reflect.Value) (err error) {
	Walk(field, func(v reflect.Value, _ int) bool {
		if standsIn(v) && (!v.CanInterface() || Open(v.Interface()).printsTarget()) {
			err = Refusal("print in a field", standInName(v))
		}
		return ofNotebook(v.Type()) && !printsItself(v) && v.Kind() != reflect.Pointer
	})
	return err
}

// printsTarget reports whether b prints what it points to, where it is the outermost value.
func (b Boxed) printsTarget() bool {
	v := reflect.ValueOf(b.Bare)
	return v.Kind() == reflect.Pointer && !v.IsNil() && composite(v.Elem()) && !b.printsItself()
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
