package lower

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"reflect"

	"github.com/prefbook/prefbook/kernel/internal/backend"
	"github.com/prefbook/prefbook/kernel/internal/box"
	"github.com/prefbook/prefbook/kernel/internal/generic"
)

// operand is a lowered expression with the type that it had in the cell.
type operand struct {
	x   ast.Expr
	typ types.Type
}

func (l *lowerer) operand(e ast.Expr) operand {
	if l.info.Types[e].IsNil() {
		return operand{l.ident("nil"), types.Typ[types.UntypedNil]}
	}
	return operand{l.expr(e), types.Default(l.typeOf(e))}
}

// typeOf is the checker's TypeOf, but gives a generic function the type of its instance.
func (l *lowerer) typeOf(e ast.Expr) types.Type {
	if fn, _, t := l.instanceOf(e); fn != nil {
		return t
	}
	return l.info.TypeOf(e)
}

func (o operand) isNil() bool { return o.typ == types.Typ[types.UntypedNil] }

// as lowers e for use as a value of type t.
func (l *lowerer) as(e ast.Expr, t types.Type) ast.Expr { return l.coerce(l.operand(e), t) }

func (l *lowerer) coerce(o operand, to types.Type) ast.Expr {
	if o.isNil() {
		return l.zero(to)
	}
	return l.through(o, to, l.converter(o.typ, to))
}

func (l *lowerer) through(o operand, to types.Type, convert conversion) ast.Expr {
	if convert == nil {
		return o.x
	}
	return l.apply(o.x, l.mirror(o.typ), l.mirror(to), convert)
}

// conversion converts a value at run time. Nil means that there is nothing to do.
type conversion func(reflect.Value) reflect.Value

func (l *lowerer) converter(from, to types.Type) conversion {
	mirror, described := l.mirror(to), l.describe(from)
	switch {
	case l.mirror(from) == mirror && (described == nil || !types.IsInterface(to)):
		return nil
	case !types.IsInterface(to):
		return concreteConverter(l.mirror(from), mirror)
	}
	target := l.target(to)
	if described == nil {
		return func(v reflect.Value) reflect.Value { return target.Convert(v.Interface()) }
	}
	return func(v reflect.Value) reflect.Value {
		return target.Convert(box.Boxed{Type: described, Bare: v.Interface()})
	}
}

func concreteConverter(from, to reflect.Type) conversion {
	switch {
	case from.ConvertibleTo(to):
		return func(v reflect.Value) reflect.Value { return v.Convert(to) }
	case from.Kind() == reflect.UnsafePointer, to.Kind() == reflect.UnsafePointer, backend.SameLayout(from, to):
		return func(v reflect.Value) reflect.Value { return backend.Reinterpret(v, to) }
	}
	panic(refuse("convert between these types"))
}

// unboxed converts to any for compiled code that goes on to inspect the value by reflection.
func unboxed(v reflect.Value) reflect.Value {
	b := box.Open(v.Interface())
	b.Type.Expose()
	return reflect.ValueOf(&b.Bare).Elem()
}

func (l *lowerer) target(t types.Type) *box.Target {
	target := &box.Target{Name: generic.Name(t), Reflect: l.mirror(t), Type: l.describe(t)}
	if iface, ok := t.Underlying().(*types.Interface); ok {
		target.Methods = map[string]box.Method{}
		for method := range iface.Methods() {
			if method.Exported() || target.Reflect.NumMethod() == 0 {
				target.Methods[method.Name()] = l.signature(method)
			}
		}
		if target.Reflect.NumMethod() > 0 {
			target.Proxies = l.library.Proxies()
		}
	}
	return target
}

// conversion lowers T(e).
func (l *lowerer) conversion(e ast.Expr, to types.Type) ast.Expr {
	if basic, ok := to.Underlying().(*types.Basic); ok && basic.Info()&types.IsNumeric != 0 && l.info.Types[e].Value != nil {
		return l.constant(l.info.Types[e].Value, to) // only in generic code is this no constant already
	}
	o := l.operand(e)
	if !o.isNil() && !types.IsInterface(to) {
		// The commonest conversions in numerical code avoid reflection.
		switch [2]reflect.Type{l.mirror(o.typ), l.mirror(to)} {
		case [2]reflect.Type{reflect.TypeFor[int](), reflect.TypeFor[float64]()}:
			return l.native(func(n int) float64 { return float64(n) }, o.x)
		case [2]reflect.Type{reflect.TypeFor[float64](), reflect.TypeFor[int]()}:
			return l.native(func(x float64) int { return int(x) }, o.x)
		}
	}
	return l.coerce(o, to)
}

// assertion lowers x.(t), or its form with a second result.
func (l *lowerer) assertion(o operand, t types.Type, commaOK bool) ast.Expr {
	target, from := l.target(t), generic.Name(o.typ)
	if !commaOK {
		return l.apply(o.x, l.mirror(o.typ), target.Reflect, func(v reflect.Value) reflect.Value { return target.Assert(v.Interface(), from) })
	}
	in, out := []reflect.Type{l.mirror(o.typ)}, []reflect.Type{target.Reflect, boolMirror}
	return call(l.helper(in, out, func(args []reflect.Value) []reflect.Value {
		x := args[0].Interface()
		ok := target.Holds(x)
		if !ok {
			x = nil
		}
		return []reflect.Value{target.Convert(x), reflect.ValueOf(ok)}
	}), o.x)
}

// equal lowers a == b.
func (l *lowerer) equal(a, b operand) ast.Expr {
	switch {
	case a.isNil() && b.isNil():
		return l.constant(constant.MakeBool(true), types.Typ[types.Bool])
	case a.isNil():
		return l.equal(b, a)
	case b.isNil():
		return binary(a.x, token.EQL, b.x)
	case types.IsInterface(a.typ) || types.IsInterface(b.typ):
		return l.native(equalInterfaces, l.coerce(a, anyType), l.coerce(b, anyType))
	case types.AssignableTo(b.typ, a.typ):
		return binary(a.x, token.EQL, l.coerce(b, a.typ))
	}
	return binary(l.coerce(a, b.typ), token.EQL, b.x)
}

func equalInterfaces(x, y any) bool { return box.Equal(x, y, func(x, y any) bool { return x == y }) }
