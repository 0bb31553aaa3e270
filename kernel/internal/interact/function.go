// Package interact puts controls on a function, by Jupyter's widget protocol (version 2.1).
//
// A [Function] is the user's function, checked against its controls. A [Board] holds the panel that shows
// each one, answers the front end, and makes the calls that its moves ask for.
package interact

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/prefbook/prefbook/kernel/internal/box"
)

// The kernel replaces these. Anywhere else, a function's first result is printed.
var (
	// Show shows a function with its controls.
	Show = func(f *Function) { fmt.Println(f.Call(context.Background(), f.first())...) }
	// Refuse ends the calling cell with an error.
	Refuse = func(err error) { panic(err) }
)

// Control supplies one argument.
type Control struct {
	Label string
	Input Input
	Err   error // why it cannot be used
}

// Input is a kind of control, with its range or options.
type Input interface {
	// samples returns the first value, and then any others that a parameter must be able to hold.
	samples() []any
	// draw opens the control's models, and returns the outermost. They call set with each new value.
	draw(f *form, label string, set func(value any)) *model
}

// Function is a function with a control for each parameter.
type Function struct {
	controls     []Control
	fn           reflect.Value
	boxed        *box.Type // of fn, if its signature mentions a cell's own type
	params       []reflect.Type
	takesContext bool
}

// Bind checks that the controls fit f's parameters.
func Bind(f any, controls []Control) (*Function, error) {
	b := box.Open(f)
	fn := &Function{controls: controls, fn: reflect.ValueOf(b.Bare), boxed: b.Type}
	if fn.fn.Kind() != reflect.Func {
		return nil, fmt.Errorf("the first argument must be a function, not %s", box.TypeName(f))
	} else if fn.fn.IsNil() {
		return nil, errors.New("the function is nil")
	}
	fn.params = slices.Collect(fn.fn.Type().Ins())
	if len(fn.params) > 0 && fn.params[0] == reflect.TypeFor[context.Context]() {
		fn.params, fn.takesContext = fn.params[1:], true
	}
	if len(fn.params) != len(controls) {
		return nil, fmt.Errorf("%s needs a control for each parameter but a leading context: %d, not %d", box.TypeName(f), len(fn.params), len(controls))
	}
	for k, c := range controls {
		if err := c.check(fn.params[k]); err != nil {
			return nil, fmt.Errorf("control %d, %q: %w", k+1, c.Label, err)
		}
	}
	return fn, nil
}

func (c Control) check(param reflect.Type) error {
	if c.Err != nil {
		return c.Err
	} else if c.Input == nil {
		return errors.New("it is empty: make one with a function of package widgets")
	}
	for _, sample := range c.Input.samples() {
		switch v, zero := reflect.ValueOf(sample), reflect.Zero(param); {
		case v.CanInt() && (zero.CanInt() || zero.CanUint()):
			if zero.CanInt() && param.OverflowInt(v.Int()) || zero.CanUint() && (v.Int() < 0 || param.OverflowUint(uint64(v.Int()))) {
				return fmt.Errorf("it reaches %d, which its parameter's type, %s, cannot hold", sample, param)
			}
		case v.CanFloat() && zero.CanFloat():
		case !v.CanConvert(param) || v.Kind() != param.Kind() && param.Kind() != reflect.Interface:
			return fmt.Errorf("it gives %s, but its parameter is %s", v.Type(), param)
		}
	}
	return nil
}

func (f *Function) first() []any {
	values := make([]any, len(f.controls))
	for k, c := range f.controls {
		values[k] = c.Input.samples()[0]
	}
	return values
}

// Caption names the first values, for a reader who cannot see the controls.
func (f *Function) Caption() string {
	var settings []string
	for k, value := range f.first() {
		if list, ok := value.([]string); !ok || len(list) > 0 {
			settings = append(settings, fmt.Sprintf("%s = %v", f.controls[k].Label, value))
		}
	}
	return strings.TrimSpace(strings.Join(settings, ", ") + " (a running notebook has controls here)")
}

// Call returns the function's results, less a nil error.
func (f *Function) Call(ctx context.Context, values []any) (results []any) {
	var args []reflect.Value
	if f.takesContext {
		args = append(args, reflect.ValueOf(&ctx).Elem())
	}
	for k, value := range values {
		if list, ok := value.([]string); ok {
			value = slices.Clone(list) // the function may sort it
		}
		args = append(args, reflect.ValueOf(value).Convert(f.params[k]))
	}
	for k, out := range box.Call(f.fn, args) {
		switch {
		case out.Type() == reflect.TypeFor[error]() && out.IsNil():
		case f.boxed != nil && out.Kind() != reflect.Interface && f.boxed.Parts[len(args)+k] != nil:
			results = append(results, box.Boxed{Type: f.boxed.Parts[len(args)+k], Bare: out.Interface()})
		default:
			results = append(results, out.Interface())
		}
	}
	return results
}
