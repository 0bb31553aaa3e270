package lower

import (
	"go/ast"
	"go/token"
	"go/types"
	"reflect"
)

// valueSwitch lowers a switch to one without a tag.
func (l *lowerer) valueSwitch(s *ast.SwitchStmt) []ast.Stmt {
	list := l.stmt(s.Init)
	test := l.expr
	if s.Tag != nil {
		tag := l.evaluated(&list, s.Tag)[0]
		test = func(e ast.Expr) ast.Expr { return l.equal(tag, l.operand(e)) }
	}
	return append(list, l.cases(s.Body, test, func(*ast.CaseClause) []ast.Stmt { return nil }))
}

func (l *lowerer) typeSwitch(s *ast.TypeSwitchStmt) []ast.Stmt {
	list := l.stmt(s.Init)
	var guard ast.Expr
	if assign, ok := s.Assign.(*ast.AssignStmt); ok {
		guard = assign.Rhs[0]
	} else {
		guard = s.Assign.(*ast.ExprStmt).X
	}
	subject := l.evaluated(&list, ast.Unparen(guard).(*ast.TypeAssertExpr).X)[0]
	test := func(e ast.Expr) ast.Expr {
		if l.info.Types[e].IsNil() {
			return l.equal(subject, l.operand(e))
		}
		target := l.target(l.info.TypeOf(e))
		return l.apply(subject.x, l.mirror(subject.typ), boolMirror, func(v reflect.Value) reflect.Value {
			return reflect.ValueOf(target.Holds(v.Interface()))
		})
	}
	return append(list, l.cases(s.Body, test, func(clause *ast.CaseClause) []ast.Stmt {
		switch v := l.info.Implicits[clause]; {
		case v == nil:
			return nil
		case types.Identical(v.Type(), subject.typ):
			return []ast.Stmt{define(l.local(v), subject.x)}
		default:
			return []ast.Stmt{define(l.local(v), l.assertion(subject, v.Type(), false))}
		}
	}))
}

func (l *lowerer) cases(body *ast.BlockStmt, test func(ast.Expr) ast.Expr, start func(*ast.CaseClause) []ast.Stmt) ast.Stmt {
	out := &ast.SwitchStmt{Switch: l.pos, Body: block()}
	for _, clause := range body.List {
		clause := clause.(*ast.CaseClause)
		l.pos = clause.Pos()
		lowered := &ast.CaseClause{Case: l.pos}
		for _, e := range clause.List {
			condition := test(e)
			if lowered.List != nil {
				condition = binary(lowered.List[0], token.LOR, condition)
			}
			lowered.List = []ast.Expr{condition}
		}
		lowered.Body = append(start(clause), l.list(clause.Body)...)
		out.Body.List = append(out.Body.List, lowered)
	}
	return out
}

func (l *lowerer) receiving(e ast.Expr) ast.Expr {
	return l.unary(token.ARROW, l.expr(ast.Unparen(e).(*ast.UnaryExpr).X))
}

func (l *lowerer) selection(s *ast.SelectStmt) ast.Stmt {
	if len(s.Body.List) == 0 {
		return do(l.native(func() { select {} }))
	}
	out := &ast.SelectStmt{Select: l.pos, Body: block()}
	for _, clause := range s.Body.List {
		clause := clause.(*ast.CommClause)
		l.pos = clause.Pos()
		lowered := &ast.CommClause{Case: l.pos}
		switch comm := clause.Comm.(type) {
		case *ast.SendStmt:
			lowered.Comm = l.send(comm)
		case *ast.ExprStmt:
			lowered.Comm = do(l.receiving(comm.X))
		case *ast.AssignStmt:
			var (
				receive []ast.Stmt
				values  []operand
			)
			parts := results(l.info.TypeOf(comm.Rhs[0]))
			for i, name := range l.temps(&receive, l.receiving(comm.Rhs[0]), len(parts)) {
				values = append(values, operand{name, parts[i]})
			}
			lowered.Comm, lowered.Body = receive[0], l.receive(comm.Lhs, values)
		}
		lowered.Body = append(lowered.Body, l.list(clause.Body)...)
		out.Body.List = append(out.Body.List, lowered)
	}
	return out
}
