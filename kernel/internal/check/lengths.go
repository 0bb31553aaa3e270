package check

import (
	"go/ast"
	"go/token"
	"maps"
	"slices"
)

// The length of an array variable is a constant, so a constant or a type may depend on a variable of its own cell.
// Such variables are checked among the declarations, for their types alone.

// measuredVariables returns the top-level variables that the declarations need, as those of a package.
func (c *Cell) measuredVariables() (specs []ast.Spec) {
	needed := c.measuredNames()
	if len(needed) == 0 {
		return nil
	}
	for _, s := range slices.Backward(initOrder(c.Body.List, spelled)) {
		spec := asVarSpec(s)
		if spec == nil || !slices.ContainsFunc(spec.Names, func(name *ast.Ident) bool { return needed[name.Name] }) {
			continue
		}
		maps.Copy(needed, spelled(spec))
		for _, name := range spec.Names {
			delete(needed, name.Name)
		}
		specs = append(specs, spec)
	}
	return specs
}

// measuredNames returns the names that stand in a call of len or cap, in a constant, a type or a signature.
func (c *Cell) measuredNames() map[string]bool {
	names := map[string]bool{}
	for _, decl := range c.Decls {
		ast.Inspect(decl, func(node ast.Node) bool {
			if call, ok := node.(*ast.CallExpr); ok {
				if fn, ok := call.Fun.(*ast.Ident); ok && (fn.Name == "len" || fn.Name == "cap") {
					maps.Copy(names, spelled(&ast.ValueSpec{Values: call.Args}))
				}
			}
			_, body := node.(*ast.BlockStmt)
			return !body
		})
	}
	return names
}

// asVarSpec returns what s declares with var or :=, or nil.
func asVarSpec(s ast.Stmt) *ast.ValueSpec {
	assign, ok := s.(*ast.AssignStmt)
	if !ok || assign.Tok != token.DEFINE {
		return varSpec(s)
	}
	spec := &ast.ValueSpec{Values: assign.Rhs}
	for _, target := range assign.Lhs {
		name, ok := target.(*ast.Ident)
		if !ok {
			return nil
		}
		spec.Names = append(spec.Names, name)
	}
	return spec
}
