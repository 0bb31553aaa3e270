package lower

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"reflect"

	"github.com/prefbook/prefbook/kernel/internal/backend"
)

// valueSwitch lowers a switch to one without a tag.
func (l *lowerer) valueSwitch(s *ast.SwitchStmt) []ast.Stmt {
	list := l.stmt(s.Init)
	test := l.condition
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

// selection lowers a select to reflect.Select and a switch. gomacro's own takes a closed channel for an open one.
func (l *lowerer) selection(s *ast.SelectStmt) (list []ast.Stmt) {
	var (
		directions []reflect.SelectDir
		in         []reflect.Type
		args       []ast.Expr
	)
	for _, clause := range s.Body.List {
		direction, operands := l.communication(clause.(*ast.CommClause).Comm)
		directions = append(directions, direction)
		for _, o := range operands {
			in, args = append(in, l.mirror(o.typ)), append(args, l.temp(&list, o.x)) // a later operand may change its variable
		}
	}
	choose := l.helper(in, []reflect.Type{l.mirror(intType), anyMirror, boolMirror}, func(args []reflect.Value) []reflect.Value {
		return runSelect(directions, args)
	})
	chosen := l.temps(&list, call(choose, args...), 3)
	out := &ast.SwitchStmt{Switch: l.pos, Body: block()}
	for i, clause := range s.Body.List {
		clause := clause.(*ast.CommClause)
		l.pos = clause.Pos()
		var start []ast.Stmt
		if comm, ok := clause.Comm.(*ast.AssignStmt); ok {
			t := backend.Results(l.info.TypeOf(comm.Rhs[0]))[0]
			received := l.apply(chosen[1], anyMirror, l.mirror(t), func(v reflect.Value) reflect.Value { return v.Interface().(reflect.Value) })
			start = l.receive(comm.Lhs, []operand{{received, t}, {chosen[2], types.Typ[types.Bool]}})
		}
		condition := binary(chosen[0], token.EQL, l.constant(constant.MakeInt64(int64(i)), intType))
		out.Body.List = append(out.Body.List, &ast.CaseClause{Case: l.pos, List: []ast.Expr{condition}, Body: append(start, l.list(clause.Body)...)})
	}
	return append(list, out)
}

// communication returns the direction of a select's case, its channel, and the value that it sends.
func (l *lowerer) communication(comm ast.Stmt) (reflect.SelectDir, []operand) {
	var receive ast.Expr
	switch comm := comm.(type) {
	case *ast.SendStmt:
		channel := l.operand(comm.Chan)
		t := channel.typ.Underlying().(*types.Chan).Elem()
		return reflect.SelectSend, []operand{channel, {l.as(comm.Value, t), t}}
	case *ast.ExprStmt:
		receive = comm.X
	case *ast.AssignStmt:
		receive = comm.Rhs[0]
	default:
		return reflect.SelectDefault, nil
	}
	return reflect.SelectRecv, []operand{l.operand(ast.Unparen(receive).(*ast.UnaryExpr).X)}
}

func runSelect(directions []reflect.SelectDir, args []reflect.Value) []reflect.Value {
	cases := make([]reflect.SelectCase, len(directions))
	for i, direction := range directions {
		if cases[i].Dir = direction; direction != reflect.SelectDefault {
			cases[i].Chan, args = args[0], args[1:]
		}
		if direction == reflect.SelectSend {
			cases[i].Send, args = args[0], args[1:]
		}
	}
	chosen, received, ok := reflect.Select(cases)
	return []reflect.Value{reflect.ValueOf(chosen), reflect.ValueOf(received), reflect.ValueOf(ok)}
}
