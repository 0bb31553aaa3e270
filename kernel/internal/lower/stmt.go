package lower

import (
	"go/ast"
	"go/token"
	"go/types"
	"reflect"
	"slices"

	"github.com/prefbook/prefbook/kernel/internal/backend"
)

// declareFuncs lowers the cell's functions. Each is made apart from the statements, so that it keeps none of their values alive.
func (l *lowerer) declareFuncs() {
	for _, f := range l.cell.Funcs {
		l.pos = f.Literal.Pos()
		slot := l.funcSlot(f.Object)
		l.view(slot)
		value := l.evaluate(l.function(l.info.TypeOf(f.Literal).(*types.Signature), l.pos, f.Literal.Body))
		l.ready = append(l.ready, func() { slot.Set(value) })
	}
}

// program lowers the cell's statements.
func (l *lowerer) program() []ast.Stmt {
	list := append([]ast.Stmt{l.poll()}, l.announceLabels(l.cell.Body.List)...)
	for i, s := range l.cell.Body.List {
		if l.pos = s.Pos(); i == len(l.cell.Body.List)-1 && l.cell.Result() != nil {
			return append(list, l.result(l.cell.Result())...)
		}
		lowered := l.stmt(s)
		if _, labelled := s.(*ast.LabeledStmt); !labelled {
			lowered = []ast.Stmt{block(lowered...)} // so that a closure keeps no other statement's values alive
		}
		list = append(append(list, lowered...), l.poll())
	}
	return list
}

// result lowers the expression with which the cell ends.
func (l *lowerer) result(e ast.Expr) (list []ast.Stmt) {
	if tv := l.info.Types[e]; tv.IsNil() {
		return nil
	} else if tv.IsVoid() {
		l.sequence(&list, e)
		return append(list, do(l.expr(e)))
	}
	values := l.evaluated(&list, e)
	if _, ok := ast.Unparen(e).(*ast.CallExpr); ok {
		values = l.dropErrors(&list, values)
	}
	if !backend.Shown(l.cell) || len(values) == 0 {
		return list
	}
	shown := l.native(l.events.Result)
	for _, v := range values {
		if l.mirror(v.typ) == reflect.TypeFor[reflect.Type]() {
			v.x = l.named(v.x)
		}
		shown.Args = append(shown.Args, l.coerce(v, anyType))
	}
	return append(list, l.poll(), do(shown))
}

func (l *lowerer) list(statements []ast.Stmt) []ast.Stmt {
	list := l.announceLabels(statements)
	for _, s := range statements {
		list = append(list, l.stmt(s)...)
	}
	return list
}

// announceLabels lets a goto jump forward. gomacro knows only the labels that it has passed,
// but moves one that it meets a second time.
func (l *lowerer) announceLabels(statements []ast.Stmt) (list []ast.Stmt) {
	for _, s := range statements {
		for labelled, ok := s.(*ast.LabeledStmt); ok; labelled, ok = labelled.Stmt.(*ast.LabeledStmt) {
			list = append(list, &ast.LabeledStmt{Label: l.gotoLabel(labelled.Label), Stmt: &ast.EmptyStmt{}})
		}
	}
	return list
}

func (l *lowerer) gotoLabel(label *ast.Ident) *ast.Ident { return l.ident(label.Name + "·goto") }

func (l *lowerer) stmt(s ast.Stmt) []ast.Stmt {
	if s == nil {
		return nil
	}
	outer := l.pos
	list := l.labelled(s, nil)
	l.pos = outer
	return list
}

func (l *lowerer) labelled(s ast.Stmt, label *ast.Ident) (list []ast.Stmt) {
	l.pos = s.Pos()
	switch s := s.(type) {
	case *ast.LabeledStmt:
		return append([]ast.Stmt{&ast.LabeledStmt{Label: l.gotoLabel(s.Label), Stmt: l.poll()}}, l.labelled(s.Stmt, s.Label)...)
	case *ast.BranchStmt:
		if s.Tok == token.GOTO {
			return l.jump(&ast.BranchStmt{TokPos: l.pos, Tok: s.Tok, Label: l.gotoLabel(s.Label)}, s.Label)
		}
		if s.Label == nil {
			return []ast.Stmt{s}
		}
		return l.jump(s, s.Label)
	case *ast.BlockStmt:
		return []ast.Stmt{block(l.list(s.List)...)}
	case *ast.IfStmt:
		list = l.stmt(s.Init)
		l.sequence(&list, s.Cond)
		branch := &ast.IfStmt{If: l.pos, Cond: l.expr(s.Cond), Body: block(l.list(s.Body.List)...)}
		if s.Else != nil {
			branch.Else = block(l.stmt(s.Else)...)
		}
		return []ast.Stmt{block(append(list, branch)...)}
	case *ast.ForStmt, *ast.RangeStmt, *ast.SwitchStmt, *ast.TypeSwitchStmt, *ast.SelectStmt:
		if loop, ok := s.(*ast.RangeStmt); ok {
			if seq, ok := l.typeOf(loop.X).Underlying().(*types.Signature); ok {
				return []ast.Stmt{block(l.rangeFunc(loop, label, l.expr(loop.X), seq.Params().At(0).Type())...), l.poll()}
			}
		}
		list = l.breakable(s)
		if last := len(list) - 1; label != nil {
			list[last] = &ast.LabeledStmt{Label: label, Stmt: list[last]}
		}
		// After a break, gomacro's idea of the current frame is stale until it is polled.
		return []ast.Stmt{block(list...), l.poll()}
	}
	return l.simple(s)
}

func (l *lowerer) simple(s ast.Stmt) (list []ast.Stmt) {
	switch s := s.(type) {
	case *ast.ExprStmt:
		if l.fn == nil && slices.ContainsFunc(backend.Results(l.info.TypeOf(s.X)), backend.IsError) {
			l.dropErrors(&list, l.evaluated(&list, s.X))
			return []ast.Stmt{block(list...), l.poll()}
		}
		l.sequence(&list, s.X)
		return append(list, do(l.expr(s.X)), l.enter()) // the cell may have been stopped while this waited
	case *ast.IncDecStmt:
		op := map[token.Token]token.Token{token.INC: token.ADD, token.DEC: token.SUB}[s.Tok]
		return l.update(s.X, op, nil)
	case *ast.SendStmt:
		l.sequence(&list, s.Chan, s.Value)
		_, operands := l.communication(s)
		return append(list, &ast.SendStmt{Chan: operands[0].x, Value: operands[1].x})
	case *ast.AssignStmt:
		if s.Tok == token.ASSIGN || s.Tok == token.DEFINE {
			return l.assign(s.Lhs, s.Rhs)
		}
		op := s.Tok - token.ADD_ASSIGN + token.ADD
		return l.update(s.Lhs[0], op, s.Rhs[0])
	case *ast.DeclStmt:
		return l.declare(s.Decl.(*ast.GenDecl))
	case *ast.ReturnStmt:
		return l.returning(s)
	case *ast.GoStmt:
		l.sequence(&list, s.Call)
		return append(list, l.later(s.Call, l.value(reflect.ValueOf(l.runtime.Go)))...)
	case *ast.DeferStmt:
		l.sequence(&list, s.Call)
		return append(list, l.later(s.Call, l.deferrer)...)
	}
	return nil // an empty statement
}

// returning sets the results, which all have names by now, and returns.
func (l *lowerer) returning(s *ast.ReturnStmt) (list []ast.Stmt) {
	var values []operand
	if len(s.Results) == 1 && l.fn.Results().Len() == 1 {
		l.sequence(&list, s.Results[0])
		values = []operand{l.operand(s.Results[0])}
	} else {
		values = l.evaluated(&list, s.Results...) // all before any is set, for "return b, a"
	}
	for i, v := range values {
		result := l.fn.Results().At(i)
		list = append(list, set(l.local(result), l.coerce(v, result.Type())))
	}
	return []ast.Stmt{block(append(list, l.jump(&ast.ReturnStmt{Return: l.pos}, nil)...)...)}
}
