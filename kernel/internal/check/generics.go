package check

import (
	"fmt"
	"go/ast"
	"go/types"

	"github.com/prefbook/prefbook/kernel/internal/cell"
)

const noGenerics = "the notebook cannot run generics"

// alternatives says what to use in place of a generic package or function.
var alternatives = map[string]string{
	"slices":         "use sort.Slice, sort.Ints, sort.Strings, gonum's floats package, or a loop",
	"maps":           "use a loop over the map",
	"cmp":            "use <, min and max",
	"iter":           "write the function type out, as in func(yield func(int) bool)",
	"errors.AsType":  "use errors.As",
	"math/rand/v2.N": "use rand.IntN",
}

func genericPackage(path string) error {
	if instead, ok := alternatives[path]; ok {
		return fmt.Errorf("package %s is generic, and %s: %s", path, noGenerics, instead)
	}
	return nil
}

// generics returns a fault for each generic declaration and each use of a generic symbol.
func (c *Cell) generics() (faults []*cell.Error) {
	for node := range c.nodes {
		var params *ast.FieldList
		switch node := node.(type) {
		case *ast.FuncType:
			params = node.TypeParams
		case *ast.TypeSpec:
			params = node.TypeParams
		case *ast.Ident:
			if obj := c.Info.Uses[node]; obj != nil && !InNotebook(obj) && generic(obj) {
				instead, ok := alternatives[obj.Pkg().Path()+"."+obj.Name()]
				if !ok {
					instead = "call it from a package of your own, linked in with prefbook install --with"
				}
				faults = append(faults, cell.Errorf(node.Pos(), "%s.%s is generic, and %s: %s", obj.Pkg().Name(), obj.Name(), noGenerics, instead))
			}
		}
		if params != nil {
			faults = append(faults, cell.Errorf(params.Pos(), "%s: write it for one type, or for any", noGenerics))
		}
	}
	return faults
}

func generic(obj types.Object) bool {
	if _, variable := obj.(*types.Var); variable {
		return false
	}
	t, ok := obj.Type().(interface{ TypeParams() *types.TypeParamList })
	return ok && t.TypeParams().Len() > 0
}
