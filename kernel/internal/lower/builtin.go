package lower

import (
	"go/ast"
	"go/constant"
	"go/types"
	"reflect"

	"github.com/prefbook/prefbook/kernel/internal/backend"
	"github.com/prefbook/prefbook/kernel/internal/box"
	"github.com/prefbook/prefbook/kernel/internal/check"
)

func (l *lowerer) builtinCall(name string, e *ast.CallExpr) ast.Expr {
	t := l.info.TypeOf(e)
	switch {
	case name == "new" && l.info.Types[e.Args[0]].IsType():
		return call(l.ident(name), l.typeExpr(l.mirror(t).Elem()))
	case name == "make":
		return l.making(t, e.Args[1:])
	case name == "Sizeof":
		return l.constant(constant.MakeUint64(uint64(l.mirror(l.info.TypeOf(e.Args[0])).Size())), t)
	}
	var args []operand
	if len(e.Args) == 1 {
		if tuple, ok := l.info.TypeOf(e.Args[0]).(*types.Tuple); ok {
			return l.spreadBuiltin(name, e, tuple)
		}
	}
	for _, arg := range e.Args {
		args = append(args, l.operand(arg))
	}
	return l.builtin(name, e, args)
}

// making lowers make.
func (l *lowerer) making(t types.Type, sizes []ast.Expr) ast.Expr {
	out := call(l.ident("make"), l.typeExpr(l.mirror(t)))
	for _, size := range sizes {
		out.Args = append(out.Args, l.index(size))
	}
	switch u := t.Underlying().(type) {
	case *types.Map:
		if len(sizes) > 0 {
			out.Args[1] = l.native(func(hint int) int { return max(hint, 0) }, out.Args[1])
		}
	case *types.Chan: // reflect makes none with a direction
		both := types.NewChan(types.SendRecv, u.Elem())
		out.Args[0] = l.typeExpr(l.mirror(both))
		return l.coerce(operand{out, both}, t)
	case *types.Slice:
		if mirror := l.mirror(t); len(sizes) == 2 { // gomacro would raise a capacity that is too small
			return call(l.helper([]reflect.Type{l.mirror(intType), l.mirror(intType)}, []reflect.Type{mirror}, func(args []reflect.Value) []reflect.Value {
				return []reflect.Value{reflect.MakeSlice(mirror, int(args[0].Int()), int(args[1].Int()))}
			}), out.Args[1:]...)
		}
	}
	return out
}

// spreadBuiltin lowers a builtin that takes the results of a call, as in copy(f()), by way of a function.
func (l *lowerer) spreadBuiltin(name string, e *ast.CallExpr, tuple *types.Tuple) ast.Expr {
	var args []operand
	fn := procedure()
	for v := range tuple.Variables() {
		param := l.fresh("a")
		args = append(args, operand{param, v.Type()})
		fn.Type.Params.List = append(fn.Type.Params.List, &ast.Field{Names: []*ast.Ident{param}, Type: l.typeExpr(l.mirror(v.Type()))})
	}
	if x := l.builtin(name, e, args); l.info.Types[e].IsVoid() {
		fn.Body = block(do(x))
	} else {
		fn.Type.Results = &ast.FieldList{List: []*ast.Field{{Type: l.typeExpr(l.mirror(l.info.TypeOf(e)))}}}
		fn.Body = block(&ast.ReturnStmt{Return: l.pos, Results: []ast.Expr{x}})
	}
	return call(fn, l.expr(e.Args[0]))
}

// builtin lowers the call e of a builtin that takes only values.
func (l *lowerer) builtin(name string, e *ast.CallExpr, args []operand) ast.Expr {
	t := l.info.TypeOf(e)
	out := call(l.ident(name))
	switch name {
	case "min", "max":
		return l.extreme(name == "min", t, args)
	case "clear":
		return l.native(func(x any) { reflect.ValueOf(x).Clear() }, l.bare(args[0]))
	case "copy":
		return l.native(func(to, from any) int { return reflect.Copy(reflect.ValueOf(to), reflect.ValueOf(from)) }, l.bare(args[0]), l.bare(args[1]))
	case "new":
		return l.apply(args[0].x, l.mirror(t).Elem(), l.mirror(t), func(v reflect.Value) reflect.Value {
			pointer := reflect.New(v.Type())
			pointer.Elem().Set(v)
			return pointer
		})
	case "append":
		return l.appending(e, args)
	case "delete":
		out.Args = []ast.Expr{args[0].x, l.key(args[1], args[0].typ.Underlying().(*types.Map).Key())}
	case "panic":
		return l.native(func(x any) { panic(x) }, l.coerce(args[0], anyType))
	case "recover":
		return l.native(box.Reworded, out)
	case "print", "println":
		out = l.native(map[string]any{"print": backend.Print, "println": backend.Println}[name])
		for _, arg := range args {
			out.Args = append(out.Args, l.coerce(arg, anyType))
		}
	case "len", "cap":
		if array, ok := arrayOf(args[0].typ); ok { // gomacro would not evaluate it
			length := int(array.Len())
			return l.native(func(any) int { return length }, l.bare(args[0]))
		}
		fallthrough
	default:
		for _, arg := range args {
			out.Args = append(out.Args, arg.x)
		}
	}
	return out
}

// arrayOf returns the array that t is or points to.
func arrayOf(t types.Type) (*types.Array, bool) {
	array, ok := check.Deref(t).Underlying().(*types.Array)
	return array, ok
}

func (l *lowerer) appending(e *ast.CallExpr, args []operand) ast.Expr {
	if len(args) == 1 {
		return args[0].x
	}
	out := call(l.ident("append"), args[0].x)
	out.Ellipsis = e.Ellipsis
	element := args[0].typ.Underlying().(*types.Slice).Elem()
	if e.Ellipsis.IsValid() {
		element = args[0].typ
	}
	for _, arg := range args[1:] {
		out.Args = append(out.Args, l.coerce(arg, element))
	}
	return out
}

func (l *lowerer) bare(o operand) ast.Expr { return l.through(o, anyType, unboxed) }

// extreme lowers min or max, by way of the widest type of the operands' kind.
func (l *lowerer) extreme(least bool, t types.Type, args []operand) ast.Expr {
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
	best := l.coerce(args[0], wide)
	for _, arg := range args[1:] {
		best = l.native(pick, best, l.coerce(arg, wide))
	}
	return l.coerce(operand{best, wide}, t)
}

func picker[T int | int64 | uint64 | float64 | string](least bool) func(T, T) T {
	if least {
		return func(a, b T) T { return min(a, b) }
	}
	return func(a, b T) T { return max(a, b) }
}
