package compile

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/prefbook/prefbook/kernel/internal/backend"
)

func (t *translator) statement(s ast.Stmt) string {
	switch s := s.(type) {
	case *ast.BlockStmt:
		return "{" + t.body(s, s.List) + "}"
	case *ast.CaseClause:
		if s.List == nil {
			return "default:" + t.body(s, s.Body)
		}
		return "case " + t.list(s.List) + ":" + t.body(s, s.Body)
	case *ast.CommClause:
		if s.Comm == nil {
			return "default:" + t.body(s, s.Body)
		}
		t.prologue[s] = t.uses(s.Comm)
		return "case " + t.text(s.Comm) + ":" + t.body(s, s.Body)
	case *ast.IfStmt:
		t.prologue[s.Body] = t.uses(s.Init)
	case *ast.ForStmt:
		t.prologue[s.Body] = t.uses(s.Init) + t.loopPoll(s, s.Body)
		return t.loop(s)
	case *ast.RangeStmt:
		t.prologue[s.Body] = t.uses(s.Key, s.Value) + t.loopPoll(s, s.Body)
		return t.loop(s)
	case *ast.LabeledStmt:
		t.labelled[s.Stmt] = true
	case *ast.SwitchStmt:
		return t.switchStatement(s, s.Body, t.uses(s.Init))
	case *ast.TypeSwitchStmt:
		return t.switchStatement(s, s.Body, t.uses(s.Init, s.Assign))
	case *ast.BranchStmt:
		if s.Tok == token.GOTO {
			return "{ " + t.poll() + "; " + t.splice(s) + " }"
		}
	case *ast.DeferStmt:
		t.deferred[s.Call] = true
	case *ast.GoStmt:
		return t.goStatement(s.Call)
	case *ast.AssignStmt:
		return t.assignment(s, s.Lhs, s.Rhs)
	case *ast.ExprStmt:
		return t.expressionStatement(s.X)
	}
	return t.splice(s)
}

func (t *translator) body(owner ast.Node, list []ast.Stmt) string {
	var text strings.Builder
	text.WriteString(t.prologue[owner] + "\n")
	for _, s := range list {
		fmt.Fprintf(&text, "%s%s\n%s", t.line(s), t.text(s), t.uses(s))
	}
	return text.String()
}

// uses returns statements that use the variables which nodes declare and nothing reads: a notebook allows those.
func (t *translator) uses(nodes ...ast.Node) (text string) {
	for _, node := range nodes {
		switch node := node.(type) {
		case *ast.Ident:
			if t.cell.Unused[node.Pos()] {
				text += "_ = " + node.Name + "\n"
			}
		case *ast.LabeledStmt:
			text += t.uses(node.Stmt)
		case *ast.AssignStmt:
			for _, target := range node.Lhs {
				text += t.uses(target)
			}
		case *ast.DeclStmt:
			for _, spec := range node.Decl.(*ast.GenDecl).Specs {
				if spec, ok := spec.(*ast.ValueSpec); ok {
					for _, name := range spec.Names {
						text += t.uses(name)
					}
				}
			}
		}
	}
	return text
}

func (t *translator) switchStatement(s ast.Stmt, body *ast.BlockStmt, uses string) string {
	for _, clause := range body.List {
		t.prologue[clause] = uses
	}
	if len(body.List) == 0 {
		t.prologue[body] = "default: " + uses
	}
	return t.splice(s)
}

// expressionStatement fails on the errors of a call that stands outside every function.
func (t *translator) expressionStatement(e ast.Expr) string {
	var marked []bool
	for _, typ := range backend.Results(t.info.TypeOf(e)) {
		marked = append(marked, backend.IsError(typ))
	}
	if _, isCall := ast.Unparen(e).(*ast.CallExpr); isCall && t.depth == 0 && slices.Contains(marked, true) {
		return t.checked(t.text(e), marked)
	}
	return t.text(e)
}

// goStatement evaluates a call's function and arguments, and has the kernel start the goroutine.
func (t *translator) goStatement(e *ast.CallExpr) string {
	t.guard(e)
	var before []string
	count := 0
	evaluate := func(text string, values int) string {
		temps := make([]string, values)
		for i := range temps {
			count++
			temps[i] = fmt.Sprint(mark, "g", count)
		}
		before = append(before, strings.Join(temps, ", ")+" := "+text+"; ")
		return strings.Join(temps, ", ")
	}
	callee := typeutil.Callee(t.info, e)
	fn, args := t.callee(e, callee)
	function, _ := callee.(*types.Func)
	if generic := function != nil && function.Signature().TypeParams().Len() > 0; !generic && !t.info.Types[e.Fun].IsBuiltin() {
		fn = evaluate(fn, 1)
	}
	for _, arg := range e.Args {
		if tv := t.info.Types[arg]; tv.Value != nil || tv.IsNil() {
			args = append(args, t.text(arg))
		} else {
			args = append(args, evaluate(t.text(arg), len(backend.Results(tv.Type))))
		}
	}
	return fmt.Sprintf("{ %s%sGo(func() { %s%s(%s%s) }) }", strings.Join(before, ""), t.hook(), t.line(e), fn, strings.Join(args, ", "), dots(e))
}

// mayRecur reports whether a function's body calls anything that may call it again.
func (t *translator) mayRecur(body *ast.BlockStmt) bool {
	if known, ok := t.calls[body]; ok {
		return known
	}
	t.calls[body] = true // until all its calls are seen to end
	for node := range ast.Preorder(body) {
		call, ok := node.(*ast.CallExpr)
		if !ok || !backend.IsAction(t.info, call) || t.callsMath(call) {
			continue
		}
		if inner := t.bodyOf(typeutil.StaticCallee(t.info, call)); inner == nil || t.mayRecur(inner) {
			return true
		}
	}
	t.calls[body] = false
	return false
}

// bodyOf returns the body of one of the cell's own functions or methods, or nil.
func (t *translator) bodyOf(fn *types.Func) *ast.BlockStmt {
	for _, decl := range t.cell.Decls {
		if decl, ok := decl.(*ast.FuncDecl); ok && fn != nil && decl.Name.Pos() == fn.Pos() {
			return decl.Body
		}
	}
	return nil
}
