package lower

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/prefbook/prefbook/kernel/internal/backend"
	"github.com/prefbook/prefbook/kernel/internal/check"
)

// Go's compiler makes a statement's calls first, in order, and reads its other operands afterwards. The language
// leaves that open, but programs lean on it, as in "return v, decode(&v)". gomacro goes from left to right.

// sequence makes the calls in some expressions ahead, if one could change what stands before it.
func (l *lowerer) sequence(list *[]ast.Stmt, expressions ...ast.Expr) {
	if len(expressions) == 1 {
		if operands, inTurn := l.operandsInTurn(ast.Unparen(expressions[0])); inTurn {
			expressions = operands // it comes last in any case
		}
	}
	if l.readsTooSoon(expressions) {
		for _, e := range expressions {
			l.hoist(list, e)
		}
	}
}

// operandsInTurn reports whether the compiler evaluates e in its turn, as it does a call, and lists what e evaluates first.
// The operands of && and || are sequenced apart.
func (l *lowerer) operandsInTurn(e ast.Expr) (operands []ast.Expr, inTurn bool) {
	switch e := e.(type) {
	case *ast.CallExpr:
		return append([]ast.Expr{e.Fun}, e.Args...), !l.info.Types[e.Fun].IsType()
	case *ast.UnaryExpr:
		return []ast.Expr{e.X}, e.Op == token.ARROW
	case *ast.TypeAssertExpr:
		return []ast.Expr{e.X}, true
	case *ast.SliceExpr:
		return slices.DeleteFunc([]ast.Expr{e.X, e.Low, e.High, e.Max}, func(bound ast.Expr) bool { return bound == nil }), true
	case *ast.BinaryExpr:
		return nil, e.Op == token.LAND || e.Op == token.LOR
	}
	return nil, false
}

// settled reports whether node has nothing left to evaluate in its statement.
func (l *lowerer) settled(node ast.Node) bool {
	e, _ := node.(ast.Expr)
	_, literal := node.(*ast.FuncLit)
	return literal || l.hoisted[e] != nil || l.info.Types[e].Value != nil || l.info.Types[e].IsType()
}

// readsTooSoon reports whether going from left to right would read something before a call that may change it.
func (l *lowerer) readsTooSoon(expressions []ast.Expr) (found bool) {
	read := false
	for _, root := range expressions {
		ast.Inspect(root, func(node ast.Node) bool {
			e, ok := node.(ast.Expr)
			if !ok || found || l.settled(e) {
				return false
			}
			operands, inTurn := l.operandsInTurn(e)
			if inTurn {
				found = read && l.mayChange(e) || l.readsTooSoon(operands)
			} else {
				read = read || l.changeable(e)
			}
			return !inTurn
		})
	}
	return found
}

// changeable reports whether e itself reads memory that a call could write.
func (l *lowerer) changeable(e ast.Expr) bool {
	switch e := e.(type) {
	case *ast.IndexExpr, *ast.StarExpr:
		return true
	case *ast.SelectorExpr:
		selection := l.info.Selections[e]
		return selection != nil && selection.Kind() == types.FieldVal
	case *ast.Ident:
		v, ok := l.info.Uses[e].(*types.Var)
		return ok && !v.IsField() && l.shared(v)
	}
	return false
}

// shared reports whether anything but the function in hand may reach a variable.
func (l *lowerer) shared(v *types.Var) bool {
	if l.global(v) || v.Pos() < l.start {
		return true
	}
	if _, known := l.escaping[v]; !known {
		l.escaping[v] = l.escapes(v, l.body, false)
	}
	return l.escaping[v]
}

// mayChange reports whether e has a receive or a call, other than of a package's function on plain values.
func (l *lowerer) mayChange(e ast.Expr) bool {
	reference := func(arg ast.Expr) bool {
		_, basic := l.info.TypeOf(arg).Underlying().(*types.Basic)
		return !basic
	}
	for node := range ast.Preorder(e) {
		if !backend.IsAction(l.info, node) {
			continue
		}
		call, ok := node.(*ast.CallExpr)
		if !ok {
			return true
		}
		fn, ok := typeutil.Callee(l.info, call).(*types.Func)
		if !ok || check.InNotebook(fn) || fn.Signature().Recv() != nil || slices.ContainsFunc(call.Args, reference) {
			return true
		}
	}
	return false
}

// hoist evaluates ahead all that the compiler takes in its turn.
func (l *lowerer) hoist(list *[]ast.Stmt, root ast.Expr) {
	ast.Inspect(root, func(node ast.Node) bool {
		e, ok := node.(ast.Expr)
		if !ok || l.settled(e) {
			return false
		}
		_, inTurn := l.operandsInTurn(e)
		if !inTurn {
			return true
		}
		l.sequence(list, e)
		if _, several := l.info.TypeOf(e).(*types.Tuple); !several {
			l.evaluateAhead(list, e)
		}
		return false
	})
}

// evaluateAhead stores e in a variable, which stands for it from now on.
func (l *lowerer) evaluateAhead(list *[]ast.Stmt, e ast.Expr) {
	if l.hoisted == nil {
		l.hoisted = map[ast.Expr]ast.Expr{}
	}
	l.hoisted[e] = l.temp(list, l.expr(e))
}

// condition lowers a boolean where no statement can go before it.
func (l *lowerer) condition(e ast.Expr) ast.Expr {
	var list []ast.Stmt
	l.sequence(&list, e)
	if list == nil {
		return l.expr(e)
	}
	fn := procedure(append(list, &ast.ReturnStmt{Return: l.pos, Results: []ast.Expr{l.expr(e)}})...)
	fn.Type.Results = &ast.FieldList{List: []*ast.Field{{Type: l.typeExpr(l.mirror(l.info.TypeOf(e)))}}}
	return call(fn)
}
