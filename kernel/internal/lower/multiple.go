package lower

import (
	"go/ast"
	"go/types"
)

// Go makes a multiple assignment in two phases: it evaluates the operands of both sides, and then assigns from
// left to right. A nil pointer or a bad index faults in the second phase, but in gomacro before anything is assigned.
// The phases double the time of a swap, so only a cell that can recover has them.

func mayFault(target ast.Expr) bool {
	_, variable := ast.Unparen(target).(*ast.Ident)
	return target != nil && !variable
}

// pinIndices evaluates the indices of a target, and the slices and maps that they index.
func (l *lowerer) pinIndices(list *[]ast.Stmt, target ast.Expr) {
	switch e := ast.Unparen(target).(type) {
	case *ast.SelectorExpr:
		l.pinIndices(list, e.X)
	case *ast.IndexExpr:
		if _, array := l.info.TypeOf(e.X).Underlying().(*types.Array); array {
			l.pinIndices(list, e.X)
		} else {
			l.evaluateAhead(list, e.X)
		}
		if tv := l.info.Types[e.Index]; tv.Value == nil && !tv.IsNil() {
			l.evaluateAhead(list, e.Index)
		}
	}
}

// pinPointer evaluates the last pointer on the way to a lowered place, where every indirection is explicit.
func (l *lowerer) pinPointer(list *[]ast.Stmt, place ast.Expr) {
	switch x := place.(type) {
	case *ast.SelectorExpr:
		l.pinPointer(list, x.X)
	case *ast.IndexExpr:
		l.pinPointer(list, x.X)
	case *ast.StarExpr:
		x.X = l.temp(list, x.X)
	}
}

// inOrder returns the assignments of a parallel one, one after another. Its indices have been pinned.
func (l *lowerer) inOrder(parallel *ast.AssignStmt) (list []ast.Stmt) {
	var assignments []ast.Stmt
	for i, place := range parallel.Lhs {
		l.pinPointer(&list, place)
		assignments = append(assignments, set(place, l.temp(&list, parallel.Rhs[i])))
	}
	return append(list, assignments...)
}
