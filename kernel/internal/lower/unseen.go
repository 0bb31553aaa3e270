package lower

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/prefbook/prefbook/kernel/internal/check"
)

// Unseen is the panic that stops a cell at an error that it would never have looked at.
type Unseen struct{ Err error }

func isError(t types.Type) bool { return types.Identical(t, errorType) }

// isFrame reports whether t is one of gota's types, which carry their error in the field Err.
func isFrame(t types.Type) bool {
	named, ok := types.Unalias(t).(*types.Named)
	return ok && slices.Contains([]string{"dataframe.DataFrame", "series.Series"}, strings.TrimPrefix(qualified(named.Obj()), "github.com/go-gota/gota/"))
}

func (l *lowerer) failOn(o operand) ast.Stmt {
	if isFrame(o.typ) {
		o = operand{&ast.SelectorExpr{X: o.x, Sel: l.ident("Err")}, errorType}
	}
	return do(l.native(func(err error) {
		if err != nil {
			panic(Unseen{err})
		}
	}, l.coerce(o, errorType)))
}

// dropErrors fails on the errors among values, and returns the rest.
func (l *lowerer) dropErrors(list *[]ast.Stmt, values []operand) (rest []operand) {
	for _, v := range values {
		if isError(v.typ) {
			*list = append(*list, l.failOn(v))
		} else {
			rest = append(rest, v)
		}
	}
	return rest
}

// mention is one appearance of a variable that holds an error or a frame.
type mention struct {
	id       *ast.Ident
	around   []ast.Node // from the outermost node inwards
	assigned ast.Node   // the statement, if this mention is one of its targets
	fromCall bool
	looks    bool // at the error
}

// unseenErrors finds where a call's error is assigned to a variable that is then never read.
// Go's compiler refuses the plainest such case; a notebook must accept unused variables.
func unseenErrors(c *check.Cell) map[*ast.Ident]bool {
	mentions := map[types.Object][]mention{}
	roots := []ast.Node{c.Body}
	for _, f := range c.Funcs {
		roots = append(roots, f.Literal)
	}
	for _, root := range roots {
		ast.PreorderStack(root, nil, func(node ast.Node, around []ast.Node) bool {
			if id, ok := node.(*ast.Ident); ok && id.Name != "_" {
				if v, ok := c.Info.ObjectOf(id).(*types.Var); ok && !v.IsField() && (isError(v.Type()) || isFrame(v.Type())) {
					mentions[v] = append(mentions[v], newMention(c.Info, id, slices.Clone(around)))
				}
			}
			return true
		})
	}
	unseen := map[*ast.Ident]bool{}
	for v, all := range mentions {
		for _, m := range all {
			unseen[m.id] = m.fromCall && m.answersFor(v.(*types.Var)) && !slices.ContainsFunc(all, func(other mention) bool { return other.sees(m, v, all) })
		}
	}
	return unseen
}

func newMention(info *types.Info, id *ast.Ident, around []ast.Node) mention {
	m := mention{id: id, around: around}
	var sources []ast.Expr
	switch parent := around[len(around)-1].(type) {
	case *ast.AssignStmt:
		if i := slices.Index(parent.Lhs, ast.Expr(id)); i >= 0 {
			m.assigned, sources = parent, parent.Rhs[min(i, len(parent.Rhs)-1):]
		}
	case *ast.ValueSpec:
		if i := slices.Index(parent.Names, id); i >= 0 {
			m.assigned, sources = parent, parent.Values[max(0, min(i, len(parent.Values)-1)):]
		}
	case *ast.SelectorExpr:
		m.looks = parent.Sel.Name == "Err" || parent.Sel.Name == "Error"
	}
	if len(sources) > 0 {
		call, ok := ast.Unparen(sources[0]).(*ast.CallExpr)
		m.fromCall = ok && !info.Types[call.Fun].IsType() && !makesError(info, call)
	}
	m.looks = m.looks || m.assigned == nil && info.Uses[id] != nil && isError(info.TypeOf(id))
	return m
}

// makesError tells ErrEmpty := errors.New("empty") from a call that may fail.
func makesError(info *types.Info, call *ast.CallExpr) bool {
	name := qualified(typeutil.Callee(info, call))
	return name == "fmt.Errorf" || strings.HasPrefix(name, "errors.")
}

// function returns the innermost function around m, or nil at the cell's own level.
func (m mention) function() ast.Node {
	for _, node := range slices.Backward(m.around) {
		if _, ok := node.(*ast.FuncLit); ok {
			return node
		}
	}
	return nil
}

// answersFor reports whether nobody but the code around m could read v. A frame is checked
// at the cell's own level only: a function may hand it on, error and all.
func (m mention) answersFor(v *types.Var) bool {
	fn := m.function()
	return fn == nil || isError(v.Type()) && v.Kind() != types.ResultVar && within(fn, v.Pos())
}

func within(node ast.Node, pos token.Pos) bool { return node.Pos() <= pos && pos < node.End() }

// sees reports whether m may read the error that write assigned to v.
func (m mention) sees(write mention, v types.Object, all []mention) bool {
	switch {
	case !m.looks:
		return false
	case m.function() != write.function():
		return true
	case m.id.Pos() < write.assigned.End():
		return slices.ContainsFunc(write.around, func(loop ast.Node) bool {
			return nextRoundReads(loop, m, v)
		})
	}
	return !slices.ContainsFunc(all, func(other mention) bool {
		return other.assigned != nil && other.id.Pos() > write.assigned.End() && other.assigned.End() <= m.id.Pos() && other.alwaysFollows(write)
	})
}

// nextRoundReads reports whether node is a loop that takes v round to a read earlier in it.
func nextRoundReads(node ast.Node, read mention, v types.Object) bool {
	var body *ast.BlockStmt
	switch loop := node.(type) {
	case *ast.ForStmt:
		body = loop.Body
	case *ast.RangeStmt:
		body = loop.Body
	}
	return body != nil && within(node, read.id.Pos()) && !within(body, v.Pos())
}

// alwaysFollows reports whether m's assignment is in a block that also holds the earlier write.
func (m mention) alwaysFollows(write mention) bool {
	for _, node := range slices.Backward(m.around) {
		switch node.(type) {
		case *ast.BlockStmt, *ast.CaseClause, *ast.CommClause:
			return slices.Contains(write.around, node)
		}
	}
	return false
}
