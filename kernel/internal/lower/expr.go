package lower

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"reflect"
	"slices"

	"github.com/cosmos72/gomacro/fast"

	"github.com/prefbook/prefbook/kernel/internal/backend"
	"github.com/prefbook/prefbook/kernel/internal/box"
	"github.com/prefbook/prefbook/kernel/internal/check"
)

func (l *lowerer) expr(e ast.Expr) ast.Expr {
	if tv := l.info.Types[e]; tv.Value != nil {
		return l.constant(tv.Value, tv.Type)
	}
	if x := l.hoisted[e]; x != nil {
		return x
	}
	if fn, args, t := l.instanceOf(e); fn != nil {
		return l.instantiated(fn, args, t)
	}
	switch e := e.(type) {
	case *ast.ParenExpr:
		return l.expr(e.X)
	case *ast.Ident:
		return l.object(l.info.ObjectOf(e))
	case *ast.FuncLit:
		return l.function(l.info.TypeOf(e).(*types.Signature), e.Pos(), e.Body)
	case *ast.CompositeLit:
		return l.composite(e)
	case *ast.CallExpr:
		return l.call(e)
	case *ast.StarExpr:
		if l.mirror(l.info.TypeOf(e)).Size() == 0 { // nothing would be read through it
			return l.deref(l.notNil(l.operand(e.X), l.info.TypeOf(e.X)))
		}
		return l.deref(l.expr(e.X))
	case *ast.UnaryExpr:
		if target, ok := ast.Unparen(e.X).(*ast.StarExpr); ok && e.Op == token.AND {
			return l.notNil(l.operand(target.X), l.info.TypeOf(e))
		}
		if e.Op == token.AND {
			return l.address(l.addressable(e.X), l.info.TypeOf(e.X))
		}
		return l.single(l.unary(e.Op, l.expr(e.X)), l.info.TypeOf(e))
	case *ast.BinaryExpr:
		return l.binary(e)
	case *ast.SliceExpr:
		return l.slice(e)
	case *ast.TypeAssertExpr:
		_, commaOK := l.info.TypeOf(e).(*types.Tuple)
		return l.assertion(l.operand(e.X), l.info.TypeOf(e.Type), commaOK)
	}
	return l.single(l.read(l.place(e)), l.info.TypeOf(e))
}

// notNil lowers &*p, of type t. gomacro would not look at p.
func (l *lowerer) notNil(p operand, t types.Type) ast.Expr {
	return l.apply(l.coerce(p, t), l.mirror(t), l.mirror(t), func(v reflect.Value) reflect.Value {
		if v.IsNil() {
			panic(box.ErrNil)
		}
		return v
	})
}

// single converts x to its own type. Otherwise gomacro would pass f(m[k]) and f(<-c) two arguments.
func (l *lowerer) single(x ast.Expr, t types.Type) ast.Expr {
	if _, commaOK := t.(*types.Tuple); commaOK {
		return x
	}
	return call(l.typeExpr(l.mirror(t)), x)
}

// place is an expression that may be stored loose.
type place struct {
	operand
	loose       bool
	addressable bool
}

func (l *lowerer) read(p place) ast.Expr {
	if p.loose {
		return l.load(p.x, p.typ)
	}
	if _, element := p.x.(*ast.IndexExpr); element && !p.addressable { // it may be a map's
		return l.single(p.x, p.typ)
	}
	return p.x
}

func (l *lowerer) place(e ast.Expr) place {
	tv := l.info.Types[e]
	p := place{operand: operand{typ: l.info.TypeOf(e)}, addressable: tv.Addressable()}
	switch e := ast.Unparen(e).(type) {
	case *ast.SelectorExpr:
		if tv.Value == nil {
			return l.selector(e)
		}
	case *ast.IndexExpr:
		switch container := l.info.TypeOf(e.X).Underlying().(type) {
		case *types.Map:
			p.x = &ast.IndexExpr{X: l.expr(e.X), Index: l.key(l.operand(e.Index), container.Key())}
		case *types.Array:
			array := l.place(e.X)
			p.x = &ast.IndexExpr{X: array.x, Index: l.position(e)}
			p.loose = array.loose
		default:
			p.x = &ast.IndexExpr{X: l.expr(e.X), Index: l.position(e)}
		}
		return p
	}
	p.x = l.expr(e)
	return p
}

func (l *lowerer) addressable(e ast.Expr) ast.Expr { return l.firm(l.place(e)) }

// address returns &x, where x has type t. gomacro can take that of a complex128 variable, but not use it.
func (l *lowerer) address(x ast.Expr, t types.Type) ast.Expr {
	if _, variable := x.(*ast.Ident); !variable || l.mirror(t).Kind() != reflect.Complex128 {
		return l.unary(token.AND, x)
	}
	pointer := l.fresh("p")
	fn := procedure(do(call(l.ident(addressName), pointer, l.unary(token.AND, x))), &ast.ReturnStmt{Return: l.pos})
	fn.Type.Results = &ast.FieldList{List: []*ast.Field{{Names: []*ast.Ident{pointer}, Type: l.typeExpr(reflect.PointerTo(l.mirror(t)))}}}
	return call(fn)
}

// compileAddress compiles the statement args[0] = args[1], for the address of a complex128 variable.
func compileAddress(c *fast.Comp, args []ast.Expr) fast.Stmt {
	pointer, address := c.Expr1(args[0], nil).AsX1(), c.Expr1(args[1], nil).Fun.(func(*fast.Env) *complex128)
	return step(func(env *fast.Env) { pointer(env).ReflectValue().Set(reflect.ValueOf(address(env))) })
}

func (l *lowerer) firm(p place) ast.Expr {
	if p.loose {
		panic(refuse("take the address of a field that leads back to its own struct"))
	}
	return p.x
}

func (l *lowerer) index(e ast.Expr) ast.Expr {
	if e == nil {
		return nil
	}
	return l.as(e, intType)
}

func (l *lowerer) slice(e *ast.SliceExpr) ast.Expr {
	var x ast.Expr
	if _, array := l.info.TypeOf(e.X).Underlying().(*types.Array); array {
		x = l.addressable(e.X)
	} else {
		x = l.expr(e.X)
	}
	return &ast.SliceExpr{X: x, Low: l.lowBound(e), High: l.index(e.High), Max: l.index(e.Max), Slice3: e.Slice3}
}

func (l *lowerer) binary(e *ast.BinaryExpr) ast.Expr {
	switch e.Op {
	case token.EQL:
		return l.equal(l.operand(e.X), l.operand(e.Y))
	case token.LAND, token.LOR:
		return binary(l.condition(e.X), e.Op, l.condition(e.Y))
	case token.NEQ:
		return l.unary(token.NOT, l.equal(l.operand(e.X), l.operand(e.Y)))
	}
	return binary(l.expr(e.X), e.Op, l.rightOperand(e.Op, e.Y))
}

// rightOperand lowers the y of x op y.
func (l *lowerer) rightOperand(op token.Token, y ast.Expr) ast.Expr {
	switch tv := l.info.Types[y]; {
	case tv.Value == nil:
		return l.expr(y)
	case op == token.SHL || op == token.SHR: // it need not fit an int
		return l.constant(tv.Value, types.Typ[types.Uint])
	default:
		return l.rightConstant(op, tv.Value, tv.Type)
	}
}

// rightConstant shows gomacro a constant where that is faster and its short cuts are right:
// a positive integer that is added, subtracted or compared.
func (l *lowerer) rightConstant(op token.Token, value constant.Value, t types.Type) ast.Expr {
	plain := slices.Contains([]token.Token{token.ADD, token.SUB, token.LSS, token.LEQ, token.GTR, token.GEQ}, op)
	if !plain || t.Underlying().(*types.Basic).Info()&types.IsInteger == 0 || constant.Sign(value) <= 0 {
		return l.constant(value, t)
	}
	return &ast.BasicLit{ValuePos: l.pos, Kind: token.INT, Value: constant.ToInt(value).ExactString()}
}

// object lowers a use of a variable or function.
func (l *lowerer) object(obj types.Object) ast.Expr {
	switch {
	case !check.InNotebook(obj) && obj.Parent() == obj.Pkg().Scope():
		return l.compiled(obj)
	case l.global(obj):
		return l.slotted(l.slot(obj.Name(), obj.Type()))
	case l.mirror(obj.Type()).Kind() == reflect.Uint64:
		// gomacro reads a uint64 from the wrong scope if that is three or more out, but finds its address.
		return l.deref(call(l.typeExpr(reflect.PointerTo(l.mirror(obj.Type()))), l.unary(token.AND, l.local(obj))))
	}
	return l.local(obj)
}

func (l *lowerer) global(obj types.Object) bool {
	return obj.Parent() != nil && (obj.Parent() == l.top || obj.Parent() == obj.Pkg().Scope())
}

func (l *lowerer) slotted(s *backend.Slot) ast.Expr {
	s.Captured = s.Captured || l.fn != nil
	return l.deref(l.value(l.view(s)))
}

func (m *Machine) view(s *backend.Slot) reflect.Value {
	pointer, ok := s.View(m.mirror(s.Type))
	if !ok {
		panic(refuse("share a value of type %s with compiled code, unless its interfaces and map keys have names", types.TypeString(s.Type, check.Qualifier)))
	}
	return pointer
}

// compiled lowers a use of a linked package's variable or function.
func (l *lowerer) compiled(obj types.Object) ast.Expr {
	name := backend.Qualified(obj)
	if override := backend.Override(name); override != nil {
		return l.value(reflect.ValueOf(override))
	}
	if name == "reflect.DeepEqual" {
		return l.value(reflect.ValueOf(deepEqual))
	}
	v := l.library.Value(obj)
	fn, function := obj.(*types.Func)
	switch {
	case !v.IsValid() && function:
		return l.slotted(l.instance(fn, nil, fn.Signature())) // a helper of generic code
	case !v.IsValid():
		panic(refuse("use %s.%s", obj.Pkg().Name(), obj.Name()))
	case function:
		return l.value(v)
	}
	return l.value(v.Elem())
}
