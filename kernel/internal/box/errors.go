package box

import (
	"errors"
	"fmt"
	"reflect"
	"regexp"
)

// RuntimeError is a fault that Go's runtime would have raised. It is a runtime.Error.
type RuntimeError string

func (e RuntimeError) Error() string { return string(e) }

// RuntimeError implements runtime.Error.
func (RuntimeError) RuntimeError() {}

// ErrNil is the panic of a use of a nil pointer or interface.
const ErrNil = RuntimeError("runtime error: invalid memory address or nil pointer dereference")

var rewordings = []struct {
	pattern *regexp.Regexp
	fault   RuntimeError
}{
	{regexp.MustCompile(`^reflect: (slice|array|string) index out of range`), "runtime error: index out of range"},
	{regexp.MustCompile(`^reflect\.Value\.Slice3?: .* out of bounds`), "runtime error: slice bounds out of range"},
	{regexp.MustCompile(`^reflect\.MakeSlice: (negative cap|len > cap)`), "runtime error: makeslice: cap out of range"},
	{regexp.MustCompile(`^reflect\.MakeSlice|allocation size out of range`), "runtime error: makeslice: len out of range"},
	{regexp.MustCompile(`^reflect.*slice overflow`), "runtime error: growslice: len out of range"},
	{regexp.MustCompile(`^reflect\.MakeChan: negative`), "makechan: size out of range"},
	{regexp.MustCompile(`^reflect.*((on|using) zero Value|nil interface value|call of nil function|indirection through nil)`), ErrNil},
}

var shortSlice = regexp.MustCompile(`^reflect: cannot convert slice with length (\d+) to .* with length (\d+)`)

// Reworded turns a panic of reflect, on which the interpreter runs, into that of Go.
func Reworded(cause any) any {
	switch cause.(type) {
	case string, *reflect.ValueError, interface{ RuntimeError() }:
		if Open(cause).Type != nil {
			return cause
		}
		if lengths := shortSlice.FindStringSubmatch(fmt.Sprint(cause)); lengths != nil {
			return RuntimeError(fmt.Sprintf("runtime error: cannot convert slice with length %s to array or pointer to array with length %s", lengths[1], lengths[2]))
		}
		for _, r := range rewordings {
			if r.pattern.MatchString(fmt.Sprint(cause)) {
				return r.fault
			}
		}
	}
	return cause
}

// Error is the proxy through which a cell's type is an error.
type Error struct{ Boxed }

func (e Error) Error() string { return e.Method("Error").(func() string)() }

// Unwrap lets package errors see what the cell's type wraps.
func (e Error) Unwrap() error {
	switch unwrap := e.Method("Unwrap").(type) {
	case func() error:
		return unwrap()
	case func() []error:
		return errors.Join(unwrap()...)
	}
	return nil
}

// Is calls the Is method of the cell's type, if it has one.
func (e Error) Is(target error) bool {
	is, ok := e.Method("Is").(func(error) bool)
	return ok && is(target)
}

// As calls the As method of the cell's type, if it has one. Package errors calls it when e itself does not fit the target.
func (e Error) As(target any) bool {
	wanted := reflect.TypeOf(target)
	if wanted != nil && wanted.Kind() == reflect.Pointer && TargetOf(wanted.Elem()).Holds(e) && !reflect.TypeOf(e).AssignableTo(wanted.Elem()) {
		panic(Refusal("find the methods of", e.Type.Name))
	}
	as, ok := e.Method("As").(func(any) bool)
	return ok && as(target)
}
