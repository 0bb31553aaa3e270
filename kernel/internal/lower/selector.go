package lower

import (
	"go/ast"
	"go/token"
	"go/types"
	"reflect"

	"github.com/prefbook/prefbook/kernel/internal/box"
	"github.com/prefbook/prefbook/kernel/internal/check"
)

func (l *lowerer) selector(e *ast.SelectorExpr) place {
	t := l.info.TypeOf(e)
	selection := l.info.Selections[e]
	switch {
	case selection == nil:
		return place{operand{l.compiled(l.info.Uses[e.Sel]), t}, false}
	case selection.Kind() == types.MethodExpr:
		return place{operand{l.methodExpression(selection), t}, false}
	case selection.Kind() == types.MethodVal:
		fn, receiver := l.method(e)
		return place{operand{l.bound(fn, receiver, t), t}, false}
	}
	owner, index := l.owner(e), selection.Index()
	if check.InNotebook(selection.Obj()) {
		return l.field(owner, index[len(index)-1])
	}
	return place{operand{&ast.SelectorExpr{X: l.read(owner), Sel: l.ident(e.Sel.Name)}, t}, false}
}

// owner lowers the x of x.name, with the cell's embedded fields spelt out.
func (l *lowerer) owner(e *ast.SelectorExpr) place {
	p := l.place(e.X)
	for _, i := range ownPath(p.typ, l.info.Selections[e].Index()) {
		p = l.field(p, i)
	}
	return p
}

func (l *lowerer) field(owner place, i int) place {
	fields := check.Deref(owner.typ).Underlying().(*types.Struct)
	x := &ast.SelectorExpr{X: l.read(owner), Sel: l.ident(fieldName(fields, i))}
	if check.Deref(owner.typ) != owner.typ {
		x.X = l.deref(x.X) // gomacro does this only for named types
	}
	return place{operand{x, fields.Field(i).Type()}, loose(fields, i)}
}

// method lowers x.M. For a cell's method it returns the plain function and its first argument.
func (l *lowerer) method(e *ast.SelectorExpr) (fn, receiver *operand) {
	selection := l.info.Selections[e]
	method, owner, t := selection.Obj().(*types.Func), l.owner(e), l.info.TypeOf(e)
	wanted := method.Signature().Recv().Type()
	x := l.read(owner)
	switch {
	case types.Identical(wanted, types.NewPointer(owner.typ)):
		x = l.unary(token.AND, l.firm(owner))
	case ownMethod(method) && !types.Identical(wanted, owner.typ):
		x = l.deref(x)
	}
	switch name := method.Name(); {
	case ownMethod(method):
		s := l.funcSlot(method)
		return &operand{l.slotted(s), s.typ}, &operand{x, wanted}
	case l.mirror(owner.typ) == anyMirror:
		return &operand{l.apply(x, anyMirror, l.mirror(t), func(v reflect.Value) reflect.Value { return methodOf(v, name) }), t}, nil
	default:
		return &operand{&ast.SelectorExpr{X: x, Sel: l.ident(name)}, t}, nil
	}
}

func methodOf(v reflect.Value, name string) reflect.Value {
	method := box.Open(v.Interface()).Method(name)
	if method == nil {
		panic(box.ErrNil)
	}
	return reflect.ValueOf(method)
}

// bound returns fn with its receiver, if it takes one, fixed.
func (l *lowerer) bound(fn, receiver *operand, t types.Type) ast.Expr {
	if receiver == nil {
		return fn.x
	}
	mirror := l.mirror(t)
	in := []reflect.Type{l.mirror(fn.typ), l.mirror(receiver.typ)}
	return call(l.helper(in, []reflect.Type{mirror}, func(args []reflect.Value) []reflect.Value {
		return []reflect.Value{box.Bind(args[0], args[1], mirror)}
	}), fn.x, receiver.x)
}

// methodExpression lowers T.M.
func (l *lowerer) methodExpression(selection *types.Selection) ast.Expr {
	name, convert := selection.Obj().Name(), l.converter(selection.Recv(), anyType)
	return l.value(reflect.MakeFunc(l.mirror(selection.Type()), func(args []reflect.Value) []reflect.Value {
		if convert != nil {
			args[0] = convert(args[0])
		}
		return box.Call(methodOf(args[0], name), args[1:])
	}))
}
