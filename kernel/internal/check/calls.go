package check

import (
	"fmt"
	"go/ast"
	"go/types"
	"regexp"
	"strings"
)

var mismatch = regexp.MustCompile(`^cannot use (.+) \([^()]*\) as (\S+) value`)

// conversionHint names the method that turns a value into the type that was wanted in its place.
func (c *Cell) conversionHint(err types.Error) string {
	parts := mismatch.FindStringSubmatch(err.Msg)
	if parts == nil {
		return ""
	}
	for e, tv := range c.Info.Types {
		if e.Pos() != err.Pos || types.ExprString(e) != parts[1] {
			continue
		}
		for selection := range types.NewMethodSet(tv.Type).Methods() {
			method := selection.Obj().(*types.Func)
			params, results := method.Signature().Params(), method.Signature().Results()
			if params.Len() > 0 || results.Len() != 1 || types.TypeString(results.At(0).Type(), Qualifier) != parts[2] {
				continue
			}
			if named, ok := Deref(results.At(0).Type()).(*types.Named); ok && named.Obj().Name() == method.Name() {
				return fmt.Sprintf("\nwrite %s.%s()", parts[1], method.Name())
			}
		}
	}
	return ""
}

// functionHint spells the call of the function that the package of a value has in place of a missing method.
func (c *Cell) functionHint(selector *ast.SelectorExpr) string {
	t := c.Info.TypeOf(selector.X)
	if t == nil {
		return ""
	}
	named, ok := types.Unalias(Deref(t)).(*types.Named)
	if !ok || named.Obj().Pkg() == nil || InNotebook(named.Obj()) {
		return ""
	}
	fn, ok := named.Obj().Pkg().Scope().Lookup(selector.Sel.Name).(*types.Func)
	if !ok {
		return ""
	}
	var args []string
	placed := false
	for param := range fn.Signature().Params().Variables() {
		if !placed && types.AssignableTo(t, param.Type()) {
			placed = true
			args = append(args, types.ExprString(selector.X))
		} else {
			args = append(args, param.Name())
		}
	}
	if !placed {
		return ""
	}
	return fmt.Sprintf("\nit is a function: write %s.%s(%s)", fn.Pkg().Name(), fn.Name(), strings.Join(args, ", "))
}
