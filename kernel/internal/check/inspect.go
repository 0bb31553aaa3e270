package check

import (
	"go/ast"
	"go/doc/comment"
	"go/types"
	"maps"
	"strings"
)

// Inspect returns the declaration and doc comment of the name at the cursor, or else of the call
// or literal around it. It returns "" if there is none.
func (s *Scope) Inspect(text string, cursor int) string {
	prefix := wordBefore.FindString(text[:cursor])
	start, name := cursor-len(prefix), prefix+wordAfter.FindString(text[cursor:])
	c, path := s.probe(text[:start])
	defer c.Discard()
	for _, found := range c.candidates(path) {
		if found.Name() == name && found.visible() {
			return c.explain(found)
		}
	}
	for _, node := range path {
		var head ast.Expr
		switch node := node.(type) {
		case *ast.CallExpr:
			head = node.Fun
		case *ast.CompositeLit:
			head = node.Type
		}
		if selector, ok := head.(*ast.SelectorExpr); ok {
			head = selector.Sel
		}
		if id, ok := head.(*ast.Ident); ok && c.Info.Uses[id] != nil {
			return c.explain(candidate{Object: c.Info.Uses[id]})
		}
	}
	return ""
}

func (c *Cell) explain(found candidate) string {
	key, home, declaration := found.Name(), found.Pkg(), types.ObjectString(found.Object, Qualifier)
	switch obj := found.Object.(type) {
	case *types.PkgName:
		key, home = "", obj.Imported()
	case *types.TypeName:
		declaration = c.explainType(obj)
	case *types.Const:
		declaration += " = " + obj.Val().String()
	case *types.Func:
		if receiver := Receiver(obj); receiver != nil {
			key = receiver.Obj().Name() + "." + key
			if !receiver.Obj().Exported() && !InNotebook(obj) { // promoted from a type that a cell cannot name
				declaration = "func " + obj.Name() + match(found).Signature
			}
		}
	case *types.Var:
		if owner, ok := types.Unalias(found.owner).(*types.Named); ok {
			key = owner.Obj().Name() + "." + key
		}
	}
	return strings.TrimSpace(declaration + "\n\n" + reflow(c.doc(home, key)))
}

// reflow wraps a doc comment as go doc does, which fits JupyterLab's tooltip.
func reflow(doc string) string {
	parser := comment.Parser{LookupSym: func(_, _ string) bool { return true }}
	return string(new(comment.Printer).Text(parser.Parse(doc)))
}

// explainType lists a struct's visible fields with their comments, since they are a fitter's settings.
func (c *Cell) explainType(obj *types.TypeName) string {
	fields, ok := obj.Type().Underlying().(*types.Struct)
	named, _ := types.Unalias(obj.Type()).(*types.Named)
	if !ok || named == nil {
		return types.ObjectString(obj, Qualifier)
	}
	lines := []string{"type " + types.TypeString(obj.Type(), Qualifier) + " struct {"}
	for field := range fields.Fields() {
		if (candidate{Object: field}).visible() {
			line := "    " + field.Name() + " " + types.TypeString(field.Type(), Qualifier)
			if doc := c.doc(named.Obj().Pkg(), named.Obj().Name()+"."+field.Name()); doc != "" {
				line += " // " + strings.ReplaceAll(doc, "\n", " ")
			}
			lines = append(lines, line)
		}
	}
	return strings.Join(append(lines, "}"), "\n")
}

func (c *Cell) doc(home *types.Package, key string) string {
	switch home {
	case nil:
		return ""
	case c.scope.Package:
		docs := maps.Clone(c.scope.docs)
		docs.Collect(c.Decls)
		return docs[key]
	}
	return c.scope.library.Doc(home.Path(), key)
}
