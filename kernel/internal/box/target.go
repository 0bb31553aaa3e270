package box

import (
	"fmt"
	"reflect"
	"sync"
)

// Target is a type to which a value in an interface is converted or asserted.
type Target struct {
	Name    string
	Reflect reflect.Type            // an interface that a cell declared is any
	Type    *Type                   // of a concrete type
	Methods map[string]reflect.Type // of an interface; nil for a concrete type
	Proxies []reflect.Type          // candidates for carrying a cell's type in a compiled interface
	chosen  sync.Map                // *Type to its proxy
}

// Holds reports whether x.(t) succeeds.
func (t *Target) Holds(x any) bool {
	b := Open(x)
	switch {
	case x == nil:
		return false
	case t.Methods == nil && b.Type == nil && t.Type != nil:
		// A struct that went through compiled code comes back bare.
		return reflect.TypeOf(x) == t.Reflect && (t.Reflect.Kind() == reflect.Struct || t.Reflect.Kind() == reflect.Pointer)
	case t.Methods == nil:
		return b.Type == t.Type && reflect.TypeOf(b.Bare) == t.Reflect
	case b.Type == nil && t.Reflect.NumMethod() > 0:
		return reflect.TypeOf(x).Implements(t.Reflect)
	}
	for name, signature := range t.Methods {
		if b.Signature(name) != signature {
			return false
		}
	}
	return true
}

// Convert returns x, which t holds or which is nil, as a value of type t.Reflect.
func (t *Target) Convert(x any) reflect.Value {
	out, b := reflect.New(t.Reflect).Elem(), Open(x)
	switch {
	case x == nil:
	case t.Methods == nil || b.Type == nil:
		out.Set(reflect.ValueOf(b.Bare))
	case (t.Reflect.NumMethod() == 0 || t.Reflect == errorType) && b.Signature("Error") == reflect.TypeFor[func() string]():
		out.Set(reflect.ValueOf(Error{b}))
	case t.Reflect.NumMethod() == 0:
		out.Set(reflect.ValueOf(b))
	default:
		proxy := reflect.New(t.proxy(b)).Elem()
		proxy.Field(0).Set(reflect.ValueOf(b))
		out.Set(proxy)
	}
	return out
}

var errorType = reflect.TypeFor[error]()

// proxy picks the proxy with the most of b's methods, so that compiled code that is given
// a Model can still find that it is a RatingPredictor.
func (t *Target) proxy(b Boxed) reflect.Type {
	if known, ok := t.chosen.Load(b.Type); ok {
		return known.(reflect.Type)
	}
	var best reflect.Type
	for _, proxy := range t.Proxies {
		if proxy.Implements(t.Reflect) && (best == nil || proxy.NumMethod() > best.NumMethod()) && standsFor(proxy, b) {
			best = proxy
		}
	}
	if best == nil {
		panic(fmt.Errorf("in a notebook, %s cannot be used as %s: only compiled types can implement that interface", b.Type.Name, t.Name))
	}
	t.chosen.Store(b.Type, best)
	return best
}

// standsFor reports whether b has each method that proxy adds to Boxed's own.
func standsFor(proxy reflect.Type, b Boxed) bool {
	for method, bound := range reflect.Zero(proxy).Methods() {
		if own := reflect.ValueOf(b).MethodByName(method.Name); own.IsValid() && own.Type() == bound.Type() {
			continue
		}
		if b.Signature(method.Name) != bound.Type() {
			return false
		}
	}
	return true
}

// Assert is x.(t).
func (t *Target) Assert(x any) reflect.Value {
	if !t.Holds(x) {
		panic(fmt.Errorf("interface conversion: the value is %s, not %s", TypeName(x), t.Name))
	}
	return t.Convert(x)
}

// Find returns the first error in err's tree that t holds, as errors.As does, or nil.
func (t *Target) Find(err error) error {
	if err == nil || t.Holds(err) {
		return err
	}
	switch err := err.(type) { //nolint:errorlint // this is the walk that errors.As makes
	case interface{ Unwrap() error }:
		return t.Find(err.Unwrap())
	case interface{ Unwrap() []error }:
		for _, inner := range err.Unwrap() {
			if found := t.Find(inner); found != nil {
				return found
			}
		}
	}
	return nil
}
