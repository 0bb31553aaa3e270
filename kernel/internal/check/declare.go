package check

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strings"

	"github.com/prefbook/prefbook/kernel/internal/catalog"
	"github.com/prefbook/prefbook/kernel/internal/cell"
)

// declare checks the cell's constants, types and signatures, and adds them to c.names.
//
// A type that is declared again just as before stays the same type, so that running its cell
// once more does not strand the variables, functions and methods of other cells.
func (c *Cell) declare() {
	decls := c.headers(nil)
	faults := c.run(decls)
	unchanged := map[string]*types.TypeName{}
	for obj := range c.declaredTypes {
		if earlier := c.scope.shapes[shape(obj.Type())]; earlier != nil {
			unchanged[obj.Name()] = earlier
		}
	}
	if len(unchanged) > 0 && len(faults) == 0 {
		faults = c.run(c.headers(unchanged))
	}
	c.faults = append(c.faults, faults...)
	for obj := range c.declaredTypes {
		key := shape(obj.Type())
		c.scope.shapes[key] = obj
		c.undo = append(c.undo, func() { delete(c.scope.shapes, key) })
	}
	for _, name := range c.scope.Package.Scope().Names() {
		c.names[name] = c.scope.Package.Scope().Lookup(name)
	}
	for _, decl := range c.Decls {
		if decl, ok := decl.(*ast.FuncDecl); ok {
			c.declareFunc(decl)
		}
	}
}

// headers returns the declarations without their bodies and without the unchanged types,
// and frees the names that they declare.
func (c *Cell) headers(unchanged map[string]*types.TypeName) (decls []ast.Decl) {
	for _, decl := range c.Decls {
		switch decl := decl.(type) {
		case *ast.FuncDecl:
			if decl.Recv == nil {
				delete(c.names, decl.Name.Name)
			}
			decls = append(decls, c.header(decl))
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
			decls = append(decls, &kept)
		}
	}
	return decls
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
func shape(t types.Type) string {
	var text strings.Builder
	Walk(t, func(t types.Type) {
		if named, ok := t.(*types.Named); ok && Declared(named) {
			fmt.Fprintf(&text, "%s %s;", named, named.Underlying())
		} else if _, ok := t.(*types.Basic); ok || named != nil {
			fmt.Fprintf(&text, "%s;", t) // an alias may have changed its meaning
		}
	})
	return text.String()
}

// header returns a function without its body. A method becomes a nameless function that takes its
// receiver first, since the checker can add no method to a type of an earlier cell.
func (c *Cell) header(decl *ast.FuncDecl) *ast.FuncDecl {
	header := &ast.FuncDecl{Name: decl.Name, Type: decl.Type}
	if decl.Recv != nil {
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
	header := c.headerOf[decl]
	fn, ok := c.Info.Defs[header.Name].(*types.Func)
	switch {
	case decl.Body == nil:
		c.fault(decl.Pos(), "%s has no body", decl.Name)
	case decl.Recv == nil && decl.Name.Name == "init":
		c.fault(decl.Pos(), "a notebook has no init function: put its statements in a cell")
	case decl.Recv != nil && decl.Recv.NumFields() != 1:
		c.fault(decl.Pos(), "a method has one receiver")
	case ok && fn.Type() != nil:
		if sig := fn.Signature(); decl.Recv != nil {
			params := slices.Collect(sig.Params().Variables())
			variadic := sig.Variadic() && len(params) > 1
			sig = types.NewSignatureType(params[0], nil, nil, types.NewTuple(params[1:]...), sig.Results(), variadic)
			fn = types.NewFunc(decl.Name.Pos(), fn.Pkg(), decl.Name.Name, sig)
			c.attach(fn)
		}
		c.Funcs = append(c.Funcs, Func{fn, &ast.FuncLit{Type: header.Type, Body: decl.Body}, decl})
	}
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

func (c *Cell) recordUses(f Func) {
	var uses []types.Object
	for node := range ast.Preorder(f.Literal) {
		if id, ok := node.(*ast.Ident); ok {
			if obj := c.Info.Uses[id]; obj != nil && (obj == c.names[id.Name] || obj.Parent() == c.Top) {
				uses = append(uses, obj)
			}
		}
	}
	c.scope.users[catalog.FuncKey(f.decl)] = uses
}

// Stale returns a note for each function that has just been left with an earlier meaning of a name.
// Functions follow a variable or function that is declared again with the same type, and nothing else.
func (s *Scope) Stale() (notes []string) {
	for _, user := range slices.Sorted(maps.Keys(s.users)) {
		for _, used := range s.users[user] {
			if !sameMeaning(used, s.names[used.Name()]) {
				notes = append(notes, fmt.Sprintf("%s still uses the earlier %s: run its cell again", user, used.Name()))
				delete(s.users, user)
				break
			}
		}
	}
	return notes
}

func sameMeaning(earlier, now types.Object) bool {
	switch earlier := earlier.(type) {
	case *types.PkgName:
		return true
	case *types.Const:
		now, ok := now.(*types.Const)
		return ok && types.Identical(earlier.Type(), now.Type()) && earlier.Val().ExactString() == now.Val().ExactString()
	}
	_, constant := now.(*types.Const)
	return now == nil || !constant && types.Identical(earlier.Type(), now.Type())
}
