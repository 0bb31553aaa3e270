package compile

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"reflect"
	"slices"
	"strings"
	"sync"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/prefbook/prefbook/kernel/internal/backend"
	"github.com/prefbook/prefbook/kernel/internal/box"
	"github.com/prefbook/prefbook/kernel/internal/check"
)

// An interface may hold a stand-in for a value of an interpreted type. Wherever a compiled cell could tell
// the two apart, the operand goes through a hook, which gives Go's answer or refuses.

// guard notes which of node's operands go through a hook.
func (t *translator) guard(node ast.Node) {
	switch node := node.(type) {
	case *ast.TypeAssertExpr:
		if node.Type != nil {
			_, commaOK := t.info.TypeOf(node).(*types.Tuple)
			t.guardAssertion(node.X, !commaOK, node.Type)
		}
	case *ast.TypeSwitchStmt:
		for inner := range ast.Preorder(node.Assign) {
			if subject, ok := inner.(*ast.TypeAssertExpr); ok && subject.Type == nil {
				t.guardAssertion(subject.X, false, t.cases(node.Body)...)
				break
			}
		}
	case *ast.BinaryExpr:
		if (node.Op == token.EQL || node.Op == token.NEQ) && !t.isPlain(node.X) && !t.isPlain(node.Y) {
			t.guardComparison(node.X, node.Y)
		}
	case *ast.SwitchStmt:
		if cases := slices.DeleteFunc(t.cases(node.Body), t.isPlain); node.Tag != nil && len(cases) > 0 {
			t.guardComparison(append(cases, node.Tag)...)
		}
	case *ast.IndexExpr:
		t.guardKey(node.X, node.Index)
	case *ast.CompositeLit:
		for _, element := range node.Elts {
			if pair, ok := element.(*ast.KeyValueExpr); ok {
				t.guardKey(node, pair.Key)
			}
		}
	case *ast.CallExpr:
		t.guardCall(node)
	}
}

func (t *translator) isNil(e ast.Expr) bool { return t.info.Types[e].IsNil() }

// isPlain reports whether e is nil, a number, a string or a truth value, which nothing of the interpreter's can be mistaken for.
func (t *translator) isPlain(e ast.Expr) bool {
	_, basic := t.info.TypeOf(e).Underlying().(*types.Basic)
	return basic
}

func (t *translator) cases(body *ast.BlockStmt) (list []ast.Expr) {
	for _, clause := range body.List {
		list = append(list, clause.(*ast.CaseClause).List...)
	}
	return slices.DeleteFunc(list, t.isNil)
}

// truth spells the constants, whose names a cell may have declared again.
var truth = map[bool]string{true: "0 == 0", false: "0 != 0"}

func (t *translator) guardAssertion(x ast.Expr, must bool, cases ...ast.Expr) {
	t.guards[x] = func(text string) string {
		var zeros strings.Builder
		for _, typ := range cases {
			fmt.Fprintf(&zeros, "(*(%s))(nil), ", t.text(typ))
		}
		return fmt.Sprintf("%sAsserted(%s, %s, func() []interface{} { return []interface{}{%s} }%s)", t.hook(), text, truth[must], &zeros, t.line(x))
	}
}

func (t *translator) guardComparison(operands ...ast.Expr) {
	for _, e := range operands {
		if isInterface(t.info.TypeOf(e)) {
			t.guards[e] = func(text string) string { return t.hook() + "Compared(" + text + ")" }
		}
	}
}

func (t *translator) guardKey(container, key ast.Expr) {
	if typ := t.info.TypeOf(container); typ != nil {
		if m, ok := typ.Underlying().(*types.Map); ok && isAny(m.Key()) {
			t.guardComparison(key)
		}
	}
}

func (t *translator) guardCall(e *ast.CallExpr) {
	callee := typeutil.Callee(t.info, e)
	if callee == types.Universe.Lookup("delete") && len(e.Args) == 2 {
		t.guardKey(e.Args[0], e.Args[1])
	}
	fn, ok := callee.(*types.Func)
	name := backend.Qualified(callee)
	if !ok || name == "" {
		return
	}
	params := fn.Origin().Signature().Params()
	for i, arg := range e.Args {
		param := params.At(min(i, params.Len()-1)).Type()
		if list, ok := param.(*types.Slice); ok {
			param = list.Elem()
		}
		values := backend.Results(t.info.TypeOf(arg))
		switch {
		case t.isNil(arg) || !slices.ContainsFunc(values, mayHoldInterface):
		case backend.Prints(name) && strings.HasPrefix(name, "fmt."):
			t.guards[e.Fun] = func(text string) string { return fmt.Sprintf("%sFormatted(%q, %s)", t.hook(), name, text) }
		case len(values) == 1 && isAny(param) && argumentCheck(name) != nil:
			t.guards[arg] = func(text string) string { return fmt.Sprintf("%sPassed(%q, %s)", t.hook(), name, text) }
		}
	}
}

func isInterface(t types.Type) bool {
	_, parameter := types.Unalias(t).(*types.TypeParam)
	return types.IsInterface(t) && !parameter
}

func isAny(t types.Type) bool { return isInterface(t) && t.Underlying().(*types.Interface).Empty() }

func mayHoldInterface(t types.Type) (may bool) {
	check.Walk(t, check.Declared, func(part types.Type) { may = may || types.IsInterface(part) })
	return may
}

var argumentChecks sync.Map // by a function's qualified name

// argumentCheck returns what names the interpreted type in an argument that a linked function would
// mistake. It is nil if the function only prints or keeps its arguments.
func argumentCheck(name string) func(x any) string {
	known, ok := argumentChecks.Load(name)
	if !ok {
		known, _ = argumentChecks.LoadOrStore(name, newArgumentCheck(name))
	}
	return known.(func(x any) string)
}

func newArgumentCheck(name string) func(x any) string {
	inspections := backend.Inspections(name)
	switch takesBoxes := backend.TakesBoxes.MatchString(name); {
	case name == "reflect.DeepEqual":
		return func(x any) string { return cmp.Or(box.Within(x), madeWithin(x)) }
	case strings.HasPrefix(name, "reflect."), !takesBoxes && inspections != nil:
		return box.Within
	case !takesBoxes, backend.Prints(name) && !strings.HasSuffix(name, "ln"): // log's, which are not wrapped since they report their caller
		return outermost
	case inspections == nil:
		return nil
	}
	return func(x any) string {
		if slices.ContainsFunc(inspections, func(in box.Inspection) bool { return in.Hidden(x) != "" }) {
			return box.Within(x)
		}
		return ""
	}
}

// madeWithin names a type in x that the interpreter has made, or returns "".
func madeWithin(x any) (name string) {
	box.Walk(reflect.ValueOf(x), func(v reflect.Value, _ int) bool {
		if v.CanInterface() && box.Made(v.Type()) {
			name = v.Type().String()
		}
		return name == "" && v.CanInterface()
	})
	return name
}

// outermost names the interpreted type of x, or of one of the arguments for which x is spread.
func outermost(x any) string {
	spread, _ := x.([]any)
	for _, arg := range append([]any{x}, spread...) {
		if b := box.Open(arg); b.Type != nil {
			return b.Type.Name
		}
	}
	return ""
}

// assertable is the hook behind an assertion or a type switch on a value of the interpreter's. Types come as nil pointers.
func (c *Compiler) assertable(x, from any, must bool, cases []any) any {
	wanted := make([]reflect.Type, len(cases))
	for i, zero := range cases {
		wanted[i] = reflect.TypeOf(zero).Elem()
	}
	subject := reflect.TypeOf(from).Elem()
	x = box.Assertable(x, subject, wanted, *c.proxies.Load())
	if must && !reflect.TypeOf(x).AssignableTo(wanted[0]) {
		box.TargetOf(wanted[0]).Assert(x, subject.String()) // panics, with the name of the cell's type
	}
	return x
}
