package catalog

import (
	"cmp"
	"go/ast"
	"strings"
)

// Collect adds the doc comment of every declaration in decls.
func (d Docs) Collect(decls []ast.Decl) {
	for _, decl := range decls {
		switch decl := decl.(type) {
		case *ast.FuncDecl:
			d.add(FuncKey(decl), decl.Doc)
		case *ast.GenDecl:
			for _, spec := range decl.Specs {
				d.collectSpec(spec, decl.Doc)
			}
		}
	}
}

func (d Docs) collectSpec(spec ast.Spec, group *ast.CommentGroup) {
	switch spec := spec.(type) {
	case *ast.ValueSpec:
		for _, name := range spec.Names {
			d.add(name.Name, cmp.Or(spec.Doc, spec.Comment, group))
		}
	case *ast.TypeSpec:
		d.add(spec.Name.Name, cmp.Or(spec.Doc, group, spec.Comment))
		var members []*ast.Field
		switch t := spec.Type.(type) {
		case *ast.StructType:
			members = t.Fields.List
		case *ast.InterfaceType:
			members = t.Methods.List
		}
		for _, member := range members {
			for _, name := range member.Names {
				d.add(spec.Name.Name+"."+name.Name, cmp.Or(member.Doc, member.Comment))
			}
		}
	}
}

func (d Docs) add(key string, comment *ast.CommentGroup) {
	if text := strings.TrimSpace(comment.Text()); text != "" {
		d[key] = text
	} else {
		delete(d, key)
	}
}

// FuncKey returns "Name" for a function and "Type.Name" for a method.
func FuncKey(decl *ast.FuncDecl) string {
	if decl.Recv != nil && len(decl.Recv.List) == 1 {
		for node := range ast.Preorder(decl.Recv.List[0].Type) {
			if receiver, ok := node.(*ast.Ident); ok {
				return receiver.Name + "." + decl.Name.Name
			}
		}
	}
	return decl.Name.Name
}
