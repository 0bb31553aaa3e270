package box

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
)

// Target is a type to which a value in an interface is converted or asserted.
type Target struct {
	Name    string
	Reflect reflect.Type      // an interface that a cell declared is any
	Type    *Type             // of a concrete type
	Methods map[string]Method // of an interface; nil for a concrete type
	Proxies []Proxy           // candidates for carrying a cell's type in a compiled interface
	chosen  sync.Map          // a type's set of methods to its proxy
}

// Proxy is a struct that embeds Boxed, and has methods that call those of the cell's type.
type Proxy struct {
	Type    reflect.Type
	Methods []string // those that the cell's type must have
}

// NewProxy describes the proxy x, given the names of its methods with spaces between them.
func NewProxy(x any, methods string) Proxy { return Proxy{reflect.TypeOf(x), strings.Fields(methods)} }

// Holds reports whether x.(t) succeeds.
func (t *Target) Holds(x any) bool {
	b := Open(x)
	switch {
	case x == nil:
		return false
	case t.Methods == nil && b.Type == nil && t.Type != nil:
		return t.holdsBare(reflect.TypeOf(x))
	case t.Methods == nil:
		return b.Type == t.Type && (reflect.TypeOf(b.Bare) == t.Reflect || duplicates(reflect.TypeOf(b.Bare), t.Reflect))
	case b.Type == nil && t.Reflect.NumMethod() > 0:
		return reflect.TypeOf(x).Implements(t.Reflect)
	}
	return t.missing(b) == ""
}

// holdsBare reports whether a value of the compiled type bare has t's type, which the interpreter stands in for.
// A struct that went through compiled code comes back bare.
func (t *Target) holdsBare(bare reflect.Type) bool {
	if bare == t.Reflect && (madeStruct(bare) && t.Type.exposed.Load() || bare.String() == t.Name) {
		return true
	}
	if bare.Kind() == t.Reflect.Kind() {
		refuseNamesake(bare, t.Type)
	}
	return false
}

// madeStruct reports whether t is, or points to, a struct that stands for one of a cell.
func madeStruct(t reflect.Type) bool {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	return t.Kind() == reflect.Struct && t.Name() == "" && t.NumField() > 0
}

// missing returns the first of t's methods that b lacks, or "".
func (t *Target) missing(b Boxed) (first string) {
	for name, wanted := range t.Methods {
		has := Method{Type: b.Signature(name)}
		if b.Type != nil {
			has = (*b.Type.Methods.Load())[name]
		}
		if (has.Type != wanted.Type || has.Own != wanted.Own) && (first == "" || name < first) {
			first = name
		}
	}
	return first
}

// Convert returns x, which t holds or which is nil, as a value of type t.Reflect.
func (t *Target) Convert(x any) reflect.Value {
	out, b := reflect.New(t.Reflect).Elem(), Open(x)
	switch {
	case x == nil:
	case t.Methods == nil:
		out.Set(reflect.ValueOf(b.Bare).Convert(t.Reflect))
	case b.Type == nil:
		out.Set(reflect.ValueOf(b.Bare))
	case t.Reflect.NumMethod() == 0 || t.Reflect == errorType:
		out.Set(reflect.ValueOf(Canonical(b)))
	default:
		out.Set(b.in(t.proxy(b)))
	}
	return out
}

var errorType = reflect.TypeFor[error]()

// proxy picks the proxy with the most of b's methods, so that compiled code that is given
// a Model can still find that it is a RatingPredictor.
func (t *Target) proxy(b Boxed) reflect.Type {
	if known, ok := t.chosen.Load(b.Type.Methods.Load()); ok {
		return known.(reflect.Type)
	}
	var best Proxy
	for _, proxy := range t.Proxies {
		if len(proxy.Methods) > len(best.Methods) && proxy.Type.Implements(t.Reflect) && proxy.standsFor(b) {
			best = proxy
		}
	}
	if best.Type == nil {
		panic(fmt.Errorf("only a compiled type can implement %s: put %%compile at the top of the cell that declares %s", t.Name, shortName(b.Type)))
	}
	t.chosen.Store(b.Type.Methods.Load(), best.Type)
	return best.Type
}

func (p Proxy) standsFor(b Boxed) bool {
	for _, name := range p.Methods {
		if b.Signature(name) != reflect.Zero(p.Type).MethodByName(name).Type() {
			return false
		}
	}
	return true
}

// Assert is x.(t), where x has the interface type named from.
func (t *Target) Assert(x any, from string) reflect.Value {
	switch {
	case t.Holds(x):
		return t.Convert(x)
	case x == nil && t.Methods != nil:
		panic(RuntimeError("interface conversion: interface is nil, not " + t.Name))
	case x == nil:
		panic(RuntimeError(fmt.Sprintf("interface conversion: %s is nil, not %s", from, t.Name)))
	case t.Methods != nil:
		panic(RuntimeError(fmt.Sprintf("interface conversion: %s is not %s: missing method %s", TypeName(x), t.Name, t.missing(Open(x)))))
	case TypeName(x) == t.Name:
		panic(RuntimeError(fmt.Sprintf("interface conversion: %s is %s, not %[2]s (types from different scopes)", from, t.Name)))
	}
	panic(RuntimeError(fmt.Sprintf("interface conversion: %s is %s, not %s", from, TypeName(x), t.Name)))
}

// As is errors.As, for a target that points to a value of type t.
func (t *Target) As(err error, target any) bool {
	if err == nil {
		return false
	}
	if t.Holds(err) {
		reflect.ValueOf(Open(target).Bare).Elem().Set(t.Convert(err))
		return true
	}
	if as, ok := Open(err).Method("As").(func(any) bool); ok && as(target) {
		return true
	}
	switch unwrap := Open(err).Method("Unwrap").(type) {
	case func() error:
		return t.As(unwrap(), target)
	case func() []error:
		return slices.ContainsFunc(unwrap(), func(inner error) bool { return t.As(inner, target) })
	}
	return false
}
