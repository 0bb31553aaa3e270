package lower

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"reflect"

	"github.com/prefbook/prefbook/kernel/internal/check"
)

func (l *lowerer) expr(e ast.Expr) ast.Expr {
	if tv := l.info.Types[e]; tv.Value != nil {
		return l.constant(tv.Value, tv.Type)
	}
	switch e := e.(type) {
	case *ast.ParenExpr:
		return l.expr(e.X)
	case *ast.Ident:
		return l.object(l.info.ObjectOf(e))
	case *ast.FuncLit:
		return l.function(e)
	case *ast.CompositeLit:
		return l.composite(e)
	case *ast.CallExpr:
		return l.call(e)
	case *ast.StarExpr:
		return l.deref(l.expr(e.X))
	case *ast.UnaryExpr:
		if e.Op == token.AND {
			return l.unary(e.Op, l.addressable(e.X))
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
	loose bool
}

func (l *lowerer) read(p place) ast.Expr {
	if p.loose {
		return l.load(p.x, p.typ)
	}
	return p.x
}

func (l *lowerer) place(e ast.Expr) place {
	t := l.info.TypeOf(e)
	switch e := ast.Unparen(e).(type) {
	case *ast.SelectorExpr:
		return l.selector(e)
	case *ast.IndexExpr:
		switch container := l.info.TypeOf(e.X).Underlying().(type) {
		case *types.Map:
			return place{operand{&ast.IndexExpr{X: l.expr(e.X), Index: l.as(e.Index, container.Key())}, t}, false}
		case *types.Array:
			array := l.place(e.X)
			return place{operand{&ast.IndexExpr{X: array.x, Index: l.index(e.Index)}, t}, array.loose}
		}
		return place{operand{&ast.IndexExpr{X: l.expr(e.X), Index: l.index(e.Index)}, t}, false}
	}
	return place{operand{l.expr(e), t}, false}
}

func (l *lowerer) addressable(e ast.Expr) ast.Expr { return l.firm(l.place(e)) }

func (l *lowerer) firm(p place) ast.Expr {
	if p.loose {
		panic(refuse("take the address of a field that leads back to its own struct: return the new value and assign it"))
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
	return &ast.SliceExpr{X: x, Low: l.index(e.Low), High: l.index(e.High), Max: l.index(e.Max), Slice3: e.Slice3}
}

func (l *lowerer) binary(e *ast.BinaryExpr) ast.Expr {
	switch e.Op {
	case token.EQL:
		return l.equal(l.operand(e.X), l.operand(e.Y))
	case token.NEQ:
		return l.unary(token.NOT, l.equal(l.operand(e.X), l.operand(e.Y)))
	}
	return binary(l.expr(e.X), e.Op, l.expr(e.Y))
}

// object lowers a use of a variable or function.
func (l *lowerer) object(obj types.Object) ast.Expr {
	if !check.InNotebook(obj) {
		return l.compiled(obj)
	}
	if l.global(obj) {
		return l.slotted(l.slot(obj.Name(), obj.Type()))
	}
	return l.local(obj)
}

func (l *lowerer) global(obj types.Object) bool {
	return obj.Parent() == l.cell.Top || obj.Parent() == obj.Pkg().Scope()
}

func (l *lowerer) slotted(s *slot) ast.Expr {
	s.captured = s.captured || l.fn != nil
	return l.deref(l.value(s.pointer))
}

func (l *lowerer) compiled(obj types.Object) ast.Expr {
	if override, ok := l.Overrides[obj.Pkg().Path()+"."+obj.Name()]; ok {
		return l.value(reflect.ValueOf(override))
	}
	v := l.library.Value(obj)
	if !v.IsValid() {
		panic(refuse("use %s.%s", obj.Pkg().Name(), obj.Name()))
	}
	if _, variable := obj.(*types.Var); variable {
		v = v.Elem()
	}
	return l.value(v)
}

func (l *lowerer) composite(e *ast.CompositeLit) ast.Expr {
	t := l.info.TypeOf(e)
	out := &ast.CompositeLit{Type: l.typeExpr(l.mirror(check.Deref(t)))}
	for i, element := range e.Elts {
		var key ast.Expr
		if pair, ok := element.(*ast.KeyValueExpr); ok {
			key, element = pair.Key, pair.Value
		}
		switch u := check.Deref(t).Underlying().(type) {
		case *types.Struct:
			if key != nil {
				i = fieldIndex(u, key.(*ast.Ident).Name)
			}
			key, element = l.ident(fieldName(u, i)), l.shielded(u.Field(i), l.as(element, u.Field(i).Type()), u.Field(i).Type())
			if loose(u, i) {
				element = l.store(element, u.Field(i).Type())
			}
		case *types.Map:
			key, element = l.as(key, u.Key()), l.as(element, u.Elem())
		case interface{ Elem() types.Type }:
			if element = l.as(element, u.Elem()); key != nil {
				key = &ast.BasicLit{Kind: token.INT, Value: constant.ToInt(l.info.Types[key].Value).ExactString()}
			}
		}
		if key != nil {
			element = &ast.KeyValueExpr{Key: key, Value: element}
		}
		out.Elts = append(out.Elts, element)
	}
	if check.Deref(t) != t {
		return l.unary(token.AND, out)
	}
	return out
}

func fieldIndex(t *types.Struct, name string) (i int) {
	for t.Field(i).Name() != name {
		i++
	}
	return i
}

func (l *lowerer) function(e *ast.FuncLit) ast.Expr {
	sig, outer := l.info.TypeOf(e).(*types.Signature), l.fn
	l.fn = sig
	defer func() { l.fn = outer }()
	params, results := l.fields(sig.Params()), l.fields(sig.Results())
	if sig.Variadic() {
		last := sig.Params().At(sig.Params().Len() - 1).Type()
		params.List[len(params.List)-1].Type = &ast.Ellipsis{Elt: l.typeExpr(l.mirror(last).Elem())}
	}
	pos := l.pos
	l.pos = e.Pos()
	enter := l.enter()
	l.pos = pos
	body := append([]ast.Stmt{enter}, l.withDefers(e.Body, func() []ast.Stmt { return l.list(e.Body.List) })...)
	return &ast.FuncLit{Type: &ast.FuncType{Func: l.pos, Params: params, Results: results}, Body: block(body...)}
}

func (l *lowerer) fields(tuple *types.Tuple) *ast.FieldList {
	list := &ast.FieldList{}
	for v := range tuple.Variables() {
		list.List = append(list.List, &ast.Field{Names: []*ast.Ident{l.local(v)}, Type: l.typeExpr(l.mirror(v.Type()))})
	}
	return list
}
