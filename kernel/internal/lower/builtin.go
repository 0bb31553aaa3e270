package lower

import (
	"go/ast"
	"go/types"
	"reflect"
)

func (l *lowerer) builtin(name string, e *ast.CallExpr) ast.Expr {
	t := l.info.TypeOf(e)
	out := call(l.ident(name))
	switch name {
	case "min", "max":
		return l.extreme(name == "min", e)
	case "clear":
		return l.native(func(x any) { reflect.ValueOf(x).Clear() }, l.bare(e.Args[0]))
	case "copy":
		return l.native(func(to, from any) int { return reflect.Copy(reflect.ValueOf(to), reflect.ValueOf(from)) }, l.bare(e.Args[0]), l.bare(e.Args[1]))
	case "new":
		if !l.info.Types[e.Args[0]].IsType() {
			return l.apply(l.expr(e.Args[0]), l.mirror(t).Elem(), l.mirror(t), func(v reflect.Value) reflect.Value {
				pointer := reflect.New(v.Type())
				pointer.Elem().Set(v)
				return pointer
			})
		}
		out.Args = []ast.Expr{l.typeExpr(l.mirror(t).Elem())}
	case "make":
		out.Args = []ast.Expr{l.typeExpr(l.mirror(t))}
		for _, size := range e.Args[1:] {
			out.Args = append(out.Args, l.index(size))
		}
	case "append":
		if out.Args, out.Ellipsis = []ast.Expr{l.expr(e.Args[0])}, e.Ellipsis; len(e.Args) == 1 {
			return out.Args[0]
		}
		element := t.Underlying().(*types.Slice).Elem()
		if e.Ellipsis.IsValid() {
			element = t
		}
		for _, arg := range e.Args[1:] {
			out.Args = append(out.Args, l.as(arg, element))
		}
	case "delete":
		out.Args = []ast.Expr{l.expr(e.Args[0]), l.as(e.Args[1], l.info.TypeOf(e.Args[0]).Underlying().(*types.Map).Key())}
	case "panic":
		return l.native(func(x any) { panic(x) }, l.as(e.Args[0], anyType))
	default:
		for _, arg := range e.Args {
			out.Args = append(out.Args, l.expr(arg))
		}
	}
	return out
}

func (l *lowerer) bare(e ast.Expr) ast.Expr { return l.through(l.operand(e), anyType, unboxed) }

// extreme lowers min or max, by way of the widest type of the operands' kind.
func (l *lowerer) extreme(least bool, e *ast.CallExpr) ast.Expr {
	t := l.info.TypeOf(e)
	var (
		wide types.Type
		pick any
	)
	switch info := t.Underlying().(*types.Basic).Info(); {
	case info&types.IsString != 0:
		wide, pick = types.Typ[types.String], picker[string](least)
	case info&types.IsFloat != 0:
		wide, pick = types.Typ[types.Float64], picker[float64](least)
	case info&types.IsUnsigned != 0:
		wide, pick = types.Typ[types.Uint64], picker[uint64](least)
	case l.mirror(t) == l.mirror(intType):
		wide, pick = intType, picker[int](least)
	default:
		wide, pick = types.Typ[types.Int64], picker[int64](least)
	}
	best := l.as(e.Args[0], wide)
	for _, arg := range e.Args[1:] {
		best = l.native(pick, best, l.as(arg, wide))
	}
	return l.coerce(operand{best, wide}, t)
}

func picker[T int | int64 | uint64 | float64 | string](least bool) func(T, T) T {
	if least {
		return func(a, b T) T { return min(a, b) }
	}
	return func(a, b T) T { return max(a, b) }
}
