package lower

import (
	"go/ast"
	"go/constant"
	"go/token"
	"regexp"
	"slices"

	"golang.org/x/tools/go/types/typeutil"
)

// program lowers the whole cell. Its functions come first, so that any statement can call them.
func (l *lowerer) program() []ast.Stmt {
	l.pos = l.cell.Body.Pos()
	list := []ast.Stmt{l.poll()}
	for _, f := range l.cell.Funcs {
		l.pos = f.Literal.Pos()
		s := l.funcSlot(f.Object)
		list = append(list, do(l.native(s.renew)), set(l.slotted(s), l.function(f.Literal)))
	}
	list = append(list, l.announceLabels(l.cell.Body.List)...)
	for i, s := range l.cell.Body.List {
		if l.pos = s.Pos(); i == len(l.cell.Body.List)-1 && l.cell.Result() != nil {
			return append(list, l.result(l.cell.Result())...)
		}
		list = append(append(list, l.stmt(s)...), l.poll())
	}
	return list
}

// writes matches the functions whose count of bytes written is of no interest.
var writes = regexp.MustCompile(`^fmt\.F?[Pp]rint|\.Write(String|Rune)?$`)

// result lowers the expression with which the cell ends.
func (l *lowerer) result(e ast.Expr) (list []ast.Stmt) {
	if tv := l.info.Types[e]; tv.IsNil() {
		return nil
	} else if tv.IsVoid() {
		return []ast.Stmt{do(l.expr(e))}
	}
	values, show := l.evaluated(&list, e), !l.cell.Quiet
	if invocation, ok := ast.Unparen(e).(*ast.CallExpr); ok {
		values = l.dropErrors(&list, values)
		show = show && !writes.MatchString(qualified(typeutil.Callee(l.info, invocation)))
	}
	if !show || len(values) == 0 {
		return list
	}
	shown := l.native(l.events.Result)
	for _, v := range values {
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
			return []ast.Stmt{&ast.BranchStmt{TokPos: l.pos, Tok: s.Tok, Label: l.gotoLabel(s.Label)}}
		}
		return []ast.Stmt{s}
	case *ast.BlockStmt:
		return []ast.Stmt{block(l.list(s.List)...)}
	case *ast.IfStmt:
		list = l.stmt(s.Init)
		branch := &ast.IfStmt{If: l.pos, Cond: l.expr(s.Cond), Body: block(l.list(s.Body.List)...)}
		if s.Else != nil {
			branch.Else = block(l.stmt(s.Else)...)
		}
		return []ast.Stmt{block(append(list, branch)...)}
	case *ast.ForStmt, *ast.RangeStmt, *ast.SwitchStmt, *ast.TypeSwitchStmt, *ast.SelectStmt:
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
		if l.fn == nil && slices.ContainsFunc(results(l.info.TypeOf(s.X)), isError) {
			l.dropErrors(&list, l.evaluated(&list, s.X))
			return []ast.Stmt{block(list...)}
		}
		return []ast.Stmt{do(l.expr(s.X))}
	case *ast.IncDecStmt:
		op := map[token.Token]token.Token{token.INC: token.ADD, token.DEC: token.SUB}[s.Tok]
		return l.update(s.X, op, l.constant(constant.MakeInt64(1), l.info.TypeOf(s.X)), false)
	case *ast.SendStmt:
		_, operands := l.communication(s)
		return []ast.Stmt{&ast.SendStmt{Chan: operands[0].x, Value: operands[1].x}}
	case *ast.AssignStmt:
		if s.Tok == token.ASSIGN || s.Tok == token.DEFINE {
			return l.assign(s.Lhs, s.Rhs)
		}
		return l.update(s.Lhs[0], s.Tok-token.ADD_ASSIGN+token.ADD, l.expr(s.Rhs[0]), l.acts(s.Rhs[0]))
	case *ast.DeclStmt:
		return l.declare(s.Decl.(*ast.GenDecl))
	case *ast.ReturnStmt:
		return l.returning(s)
	case *ast.GoStmt:
		run := procedure(do(l.prepared(&list, s.Call)))
		return []ast.Stmt{block(append(list, do(l.native(l.runtime.Go, run)))...)}
	case *ast.DeferStmt:
		deferred := l.prepared(&list, s.Call)
		if l.info.Types[s.Call.Fun].IsBuiltin() {
			deferred = call(procedure(do(deferred)))
		}
		return []ast.Stmt{block(append(list, do(call(l.ident(keepPanicName))), &ast.DeferStmt{Defer: l.pos, Call: deferred})...)}
	}
	return nil // an empty statement
}

// prepared evaluates the function and arguments of a go or defer statement, and returns the call.
func (l *lowerer) prepared(list *[]ast.Stmt, e *ast.CallExpr) *ast.CallExpr {
	lowered := l.call(e).(*ast.CallExpr)
	if _, builtin := lowered.Fun.(*ast.Ident); !builtin || !l.info.Types[e.Fun].IsBuiltin() {
		lowered.Fun = l.temp(list, lowered.Fun)
	}
	if len(e.Args) == 1 && len(results(l.info.TypeOf(e.Args[0]))) > 1 {
		names := l.temps(list, lowered.Args[0], len(results(l.info.TypeOf(e.Args[0]))))
		return call(lowered.Fun, names...)
	}
	for i, arg := range lowered.Args {
		lowered.Args[i] = l.temp(list, arg)
	}
	return lowered
}

func (l *lowerer) returning(s *ast.ReturnStmt) (list []ast.Stmt) {
	out := &ast.ReturnStmt{Return: l.pos}
	switch {
	case len(s.Results) == 0:
	case l.fn.Results().Len() == 1:
		out.Results = []ast.Expr{l.as(s.Results[0], l.fn.Results().At(0).Type())}
	default: // gomacro sets results one by one, which would break "return b, a"
		for i, v := range l.evaluated(&list, s.Results...) {
			out.Results = append(out.Results, l.coerce(v, l.fn.Results().At(i).Type()))
		}
	}
	return []ast.Stmt{block(append(list, out)...)}
}
