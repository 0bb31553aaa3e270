package check

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/prefbook/prefbook/kernel/internal/cell"
)

// declare checks the cell's constants, types and signatures, and adds them to c.names.
//
// An interpreted type that is declared again just as before stays the same type, so that running
// its cell once more does not strand the variables, functions and methods of other cells.
func (c *Cell) declare() {
	if len(c.Decls) == 0 {
		return
	}
	faults := c.run(c.names, c.headers(nil))
	unchanged := map[string]*types.TypeName{}
	for obj := range c.declaredTypes {
		if earlier := c.scope.shapes[c.scope.shape(obj.Type())]; earlier != nil && !c.Compiled {
			unchanged[obj.Name()] = earlier
		}
	}
	if len(unchanged) > 0 && len(faults) == 0 {
		faults = c.run(c.names, c.headers(unchanged))
	}
	c.faults = append(c.faults, faults...)
	for obj := range c.declaredTypes {
		if c.Compiled {
			c.scope.compiled[obj] = true
			continue
		}
		key := c.scope.shape(obj.Type())
		c.scope.shapes[key] = obj
		c.undo = append(c.undo, func() { delete(c.scope.shapes, key) })
	}
	for _, name := range c.scope.Package.Scope().Names() {
		obj := c.scope.Package.Scope().Lookup(name)
		if _, variable := obj.(*types.Var); variable && obj != c.names[name] && InNotebook(obj) { // it is defined as the cell runs
			c.restore(name)
		} else {
			c.names[name] = obj
		}
	}
	for decl := range c.funcDecls {
		c.declareFunc(decl)
	}
}

// restore gives a name the meaning that earlier cells left it with, if any.
func (c *Cell) restore(name string) {
	delete(c.names, name)
	if earlier := c.scope.names[name]; earlier != nil {
		c.names[name] = earlier
	}
}

// owns reports whether the cell has a declaration of t.
func (c *Cell) owns(t *types.Named) bool {
	return t != nil && c.names[t.Obj().Name()] == t.Obj() && c.declaresType(t.Obj().Name())
}

func (c *Cell) declaresType(name string) bool {
	for _, decl := range c.Decls {
		group, ok := decl.(*ast.GenDecl)
		if ok && group.Tok == token.TYPE && slices.ContainsFunc(group.Specs, func(spec ast.Spec) bool { return spec.(*ast.TypeSpec).Name.Name == name }) {
			return true
		}
	}
	return false
}

// headers returns the declarations without their bodies and without the unchanged types,
// and frees the names that they declare.
func (c *Cell) headers(unchanged map[string]*types.TypeName) (decls []ast.Decl) {
	measured := &ast.GenDecl{Tok: token.VAR, Specs: c.measuredVariables()}
	for _, decl := range append(slices.Clip(c.Decls), measured) {
		switch decl := decl.(type) {
		case *ast.FuncDecl:
			if decl.Recv == nil {
				delete(c.names, decl.Name.Name)
			}
			if decl.Recv == nil || !genericDecl(decl) || unchanged[subject(decl)] == nil && c.declaresType(subject(decl)) {
				decls = append(decls, c.header(decl))
			}
		case *ast.GenDecl:
			kept := *decl
			kept.Specs = slices.DeleteFunc(slices.Clone(decl.Specs), func(spec ast.Spec) bool {
				switch spec := spec.(type) {
				case *ast.ValueSpec:
					for _, name := range spec.Names {
						delete(c.names, name.Name)
					}
				case *ast.TypeSpec:
					if earlier := unchanged[spec.Name.Name]; earlier != nil {
						c.names[spec.Name.Name] = earlier
						return true
					}
					delete(c.names, spec.Name.Name)
				}
				return false
			})
			for i, spec := range kept.Specs {
				kept.Specs[i] = c.parenthesised(spec, unchanged)
			}
			if len(kept.Specs) > 0 {
				decls = append(decls, &kept)
			}
		}
	}
	return decls
}

// parenthesised turns "type A B" into "type A (B)", unless the cell is declaring B too. Looking for
// a cycle, the checker would take every type of the package to have a declaration at hand.
func (c *Cell) parenthesised(spec ast.Spec, unchanged map[string]*types.TypeName) ast.Spec {
	typeSpec, ok := spec.(*ast.TypeSpec)
	if !ok {
		return spec
	}
	name, ok := typeSpec.Type.(*ast.Ident)
	if !ok || c.declaresType(name.Name) && unchanged[name.Name] == nil {
		return spec
	}
	copied := *typeSpec
	copied.Type = &ast.ParenExpr{Lparen: name.Pos(), X: name, Rparen: name.End()}
	return &copied
}

// declaredTypes yields the types that the latest run added to the package.
func (c *Cell) declaredTypes(yield func(*types.TypeName) bool) {
	scope := c.scope.Package.Scope()
	for _, name := range scope.Names() {
		if obj, ok := scope.Lookup(name).(*types.TypeName); ok && !obj.IsAlias() && c.names[name] != obj && !yield(obj) {
			return
		}
	}
}

// shape spells out the definition of t and of each of the notebook's types that it depends on.
func (s *Scope) shape(t types.Type) string {
	var text strings.Builder
	Walk(t, Declared, func(t types.Type) {
		switch t := t.(type) {
		case *types.Basic:
			fmt.Fprintf(&text, "%s;", t) // an alias may have changed its meaning
		case *types.Named:
			fmt.Fprintf(&text, "%s;", t)
			if s.compiled[t.Obj()] {
				fmt.Fprintf(&text, "%p;", t.Obj())
			} else if Declared(t) {
				fmt.Fprintf(&text, "%s;", t.Underlying())
			}
			if Declared(t) && t.TypeParams().Len() > 0 { // no method can be added to it later
				fmt.Fprint(&text, slices.Collect(t.Origin().Methods()))
			}
		}
	})
	return text.String()
}

// header returns a function without its body. A method becomes a nameless function that takes its
// receiver first, since the checker can add no method to a type of an earlier cell.
func (c *Cell) header(decl *ast.FuncDecl) *ast.FuncDecl {
	header := &ast.FuncDecl{Recv: decl.Recv, Name: decl.Name, Type: decl.Type}
	if decl.Recv != nil && !genericDecl(decl) {
		blank := func() *ast.Ident { return &ast.Ident{NamePos: decl.Name.Pos(), Name: "_"} }
		params := slices.Concat(decl.Recv.List, decl.Type.Params.List)
		for i, param := range params {
			if len(param.Names) == 0 {
				params[i] = &ast.Field{Names: []*ast.Ident{blank()}, Type: param.Type}
			}
		}
		header = &ast.FuncDecl{Name: blank(), Type: &ast.FuncType{Func: decl.Pos(), Params: &ast.FieldList{List: params}, Results: decl.Type.Results}}
	}
	c.headerOf[decl] = header
	return header
}

func (c *Cell) fault(pos token.Pos, format string, args ...any) {
	c.faults = append(c.faults, cell.Errorf(pos, format, args...))
}

func (c *Cell) declareFunc(decl *ast.FuncDecl) {
	switch {
	case decl.Body == nil:
		c.fault(decl.Pos(), "%s has no body", decl.Name)
		return
	case decl.Recv != nil && decl.Recv.NumFields() != 1:
		c.fault(decl.Pos(), "a method has one receiver")
		return
	case genericDecl(decl):
		return
	}
	header := c.headerOf[decl]
	fn, ok := c.Info.Defs[header.Name].(*types.Func)
	if !ok || fn.Type() == nil {
		return
	}
	if decl.Recv != nil {
		sig := fn.Signature()
		params := slices.Collect(sig.Params().Variables())
		variadic := sig.Variadic() && len(params) > 1
		sig = types.NewSignatureType(params[0], nil, nil, types.NewTuple(params[1:]...), sig.Results(), variadic)
		fn = types.NewFunc(decl.Name.Pos(), fn.Pkg(), decl.Name.Name, sig)
		c.attach(fn)
	}
	c.Funcs = append(c.Funcs, Func{fn, &ast.FuncLit{Type: header.Type, Body: decl.Body}, decl})
}

// attach adds a method to its type, or replaces the one of that name.
func (c *Cell) attach(fn *types.Func) {
	named := Receiver(fn)
	if named == nil || !Declared(named) || types.IsInterface(named) || Deref(named) != named {
		if receiver := fn.Signature().Recv().Type(); Deref(receiver) != types.Typ[types.Invalid] {
			c.fault(fn.Pos(), "cannot define methods on %s", types.TypeString(receiver, Qualifier))
		}
		return
	}
	if named.TypeArgs().Len() > 0 {
		c.fault(fn.Pos(), "cannot define methods on the instance %s", types.TypeString(named, Qualifier))
		return
	}
	if (c.Compiled || c.scope.compiled[named.Obj()]) && !c.owns(named) {
		c.fault(fn.Pos(), "with %%compile, a type and its methods stand in one cell: move %s to the cell of %s", fn.Name(), named.Obj().Name())
		return
	}
	if fn.Name() == "_" {
		return
	}
	if fields, ok := named.Underlying().(*types.Struct); ok {
		for field := range fields.Fields() {
			if field.Name() == fn.Name() {
				c.fault(fn.Pos(), "field and method with the same name %s", fn.Name())
			}
		}
	}
	for method := range named.Methods() {
		if method.Name() == fn.Name() {
			earlier := *method
			*method = *fn
			c.undo = append(c.undo, func() { *method = earlier })
			return
		}
	}
	named.AddMethod(fn)
	c.undo = append(c.undo, func() { *fn = *types.NewFunc(token.NoPos, fn.Pkg(), "_", fn.Signature()) })
}
