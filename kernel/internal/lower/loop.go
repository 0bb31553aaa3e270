package lower

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"

	"github.com/prefbook/prefbook/kernel/internal/check"
)

// breakable lowers a loop, switch or select. The statement itself comes last, after its preparations.
func (l *lowerer) breakable(s ast.Stmt) []ast.Stmt {
	switch s := s.(type) {
	case *ast.ForStmt:
		return l.loop(s)
	case *ast.RangeStmt:
		return l.rangeLoop(s)
	case *ast.SwitchStmt:
		return l.valueSwitch(s)
	case *ast.TypeSwitchStmt:
		return l.typeSwitch(s)
	}
	return l.selection(s.(*ast.SelectStmt))
}

func (l *lowerer) loopBody(start []ast.Stmt, body *ast.BlockStmt) *ast.BlockStmt {
	return block(slices.Concat([]ast.Stmt{l.poll()}, start, l.list(body.List))...)
}

// loop lowers a three-clause loop. Since Go 1.22 each round has variables of its own. Where that
// can be noticed, the body works on a copy, which is read back before the post statement.
func (l *lowerer) loop(s *ast.ForStmt) []ast.Stmt {
	list, out := l.stmt(s.Init), &ast.ForStmt{For: l.pos}
	if s.Cond != nil {
		out.Cond = l.condition(s.Cond)
	}
	post := l.stmt(s.Post)
	var start []ast.Stmt
	if init, ok := s.Init.(*ast.AssignStmt); ok {
		for _, target := range init.Lhs {
			if v := l.declared(target); v != nil && l.escapes(v, s.Body, false) {
				shared := l.local(v)
				latest := l.temp(&list, l.address(shared, v.Type()))
				delete(l.names, v)
				start = append(start, define(l.local(v), shared), set(latest, l.address(l.local(v), v.Type())))
				post = slices.Insert(post, 0, set(shared, l.deref(latest)))
			}
		}
	}
	if len(post) > 0 {
		out.Post = block(post...)
	}
	out.Body = l.loopBody(start, s.Body)
	return append(list, out)
}

// escapes reports whether v may outlive a round of the loop, or, if changes is set, be changed in it.
func (l *lowerer) escapes(v types.Object, body ast.Node, changes bool) (found bool) {
	ast.PreorderStack(body, nil, func(node ast.Node, around []ast.Node) bool {
		if id, ok := node.(*ast.Ident); !ok || l.info.Uses[id] != v {
			return !found
		}
		switch parent := around[len(around)-1].(type) {
		case *ast.ParenExpr:
			found = true
		case *ast.UnaryExpr:
			found = found || parent.Op == token.AND
		case *ast.SelectorExpr, *ast.SliceExpr, *ast.IndexExpr:
			switch v.Type().Underlying().(type) {
			case *types.Struct, *types.Array:
				found = true
			default:
				_, method := parent.(*ast.SelectorExpr)
				found = found || method
			}
		case *ast.AssignStmt:
			found = found || changes && slices.Contains(parent.Lhs, node.(ast.Expr))
		case *ast.IncDecStmt, *ast.RangeStmt:
			found = found || changes
		}
		found = found || slices.ContainsFunc(around, func(n ast.Node) bool { _, closure := n.(*ast.FuncLit); return closure })
		return true
	})
	return found
}

// rangeVariable returns the variable that the loop itself sets for target. It is target's own where
// that is safe; otherwise a statement appended to start copies it in each round.
func (l *lowerer) rangeVariable(start *[]ast.Stmt, target ast.Expr, t types.Type, body ast.Node) ast.Expr {
	if v := l.declared(target); v != nil && !l.escapes(v, body, true) {
		return l.local(v)
	}
	name := l.fresh("r")
	if !blank(target) {
		*start = append(*start, l.receive([]ast.Expr{target}, []operand{{name, t}})...)
	}
	return name
}

func (l *lowerer) rangeLoop(s *ast.RangeStmt) (list []ast.Stmt) {
	if array, ok := arrayOf(l.info.TypeOf(s.X)); ok && blank(s.Value) {
		if l.acts(s.X) {
			l.temp(&list, l.expr(s.X))
		}
		return append(list, l.rangeInt(s, operand{l.integer(int(array.Len())), intType})...)
	}
	l.sequence(&list, s.X)
	over := l.operand(s.X)
	if _, array := over.typ.Underlying().(*types.Array); array {
		over.x = l.temp(&list, over.x) // the loop runs over a copy
	}
	var key, value types.Type = intType, nil
	switch t := check.Deref(over.typ).Underlying().(type) {
	case *types.Basic:
		if t.Info()&types.IsString == 0 {
			return l.rangeInt(s, over)
		}
		value = types.Typ[types.Rune]
	case *types.Map:
		key, value = t.Key(), t.Elem()
	case *types.Chan:
		key = t.Elem()
	case interface{ Elem() types.Type }:
		value = t.Elem()
	}
	var start []ast.Stmt
	out := &ast.RangeStmt{For: l.pos, Tok: token.DEFINE, X: over.x}
	switch {
	case blank(s.Value):
		out.Key = l.rangeVariable(&start, s.Key, key, s.Body)
	case s.Tok == token.ASSIGN: // both at once, as in "for i, x[i] = range"
		out.Key, out.Value = l.fresh("r"), l.fresh("r")
		start = l.receive([]ast.Expr{s.Key, s.Value}, []operand{{out.Key, key}, {out.Value, value}})
	default:
		out.Key = l.rangeVariable(&start, s.Key, key, s.Body)
		out.Value = l.rangeVariable(&start, s.Value, value, s.Body)
	}
	out.Body = l.loopBody(start, s.Body)
	return append(list, out)
}

func (l *lowerer) rangeInt(s *ast.RangeStmt, over operand) (list []ast.Stmt) {
	var start []ast.Stmt
	limit, counter := l.temp(&list, over.x), l.rangeVariable(&start, s.Key, over.typ, s.Body)
	return append(list, define(counter, l.constant(constant.MakeInt64(0), over.typ)), &ast.ForStmt{
		For: l.pos, Cond: binary(counter, token.LSS, limit), Post: &ast.IncDecStmt{X: counter, Tok: token.INC}, Body: l.loopBody(start, s.Body),
	})
}
