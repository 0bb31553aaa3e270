package lower

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"reflect"

	"github.com/prefbook/prefbook/kernel/internal/backend"
	"github.com/prefbook/prefbook/kernel/internal/check"
)

func (l *lowerer) composite(e *ast.CompositeLit) ast.Expr {
	t := l.info.TypeOf(e)
	built := l.mirror(check.Deref(t))
	if fields, ok := check.Deref(t).Underlying().(*types.Struct); ok && len(e.Elts) > 0 {
		if check.InNotebook(fields.Field(0)) {
			built = l.mirror(fields) // for a compiled cell's struct, one whose fields can all be set
		}
	}
	out := &ast.CompositeLit{Type: l.typeExpr(built)}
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
			if !built.Field(i).IsExported() {
				panic(refuse("set the field %s of %s", u.Field(i).Name(), types.TypeString(t, check.Qualifier)))
			}
			key = l.ident(built.Field(i).Name)
			element = l.shielded(u.Field(i), l.as(element, u.Field(i).Type()), u.Field(i).Type())
			if u.Field(i).Name() == "_" { // it is evaluated, and not stored
				zero := reflect.Zero(l.mirror(u.Field(i).Type()))
				element = l.apply(element, zero.Type(), zero.Type(), func(reflect.Value) reflect.Value { return zero })
			}
			if l.loose(u, i) {
				element = l.store(element, u.Field(i).Type())
			}
		case *types.Map:
			key, element = l.key(l.operand(key), u.Key()), l.as(element, u.Elem())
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
	switch wanted := l.mirror(check.Deref(t)); {
	case built == wanted && check.Deref(t) != t:
		return l.unary(token.AND, out)
	case built == wanted:
		return out
	case !backend.SameLayout(built, wanted):
		panic(refuse("make a %s, which has a field whose type has no name", types.TypeString(t, check.Qualifier)))
	default:
		pointer := l.apply(out, built, reflect.PointerTo(wanted), func(v reflect.Value) reflect.Value { return backend.Reinterpret(v, wanted).Addr() })
		if check.Deref(t) != t {
			return pointer
		}
		return l.deref(pointer)
	}
}

func fieldIndex(t *types.Struct, name string) (i int) {
	for t.Field(i).Name() != name {
		i++
	}
	return i
}
