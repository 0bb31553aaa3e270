package check

import (
	"cmp"
	"errors"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/prefbook/prefbook/kernel/internal/cell"
)

// Cell is a type-checked cell.
type Cell struct {
	*cell.Cell
	Info  *types.Info
	Top   *types.Scope // holds the variables that the cell declares at its top level
	Funcs []Func

	scope    *Scope
	names    map[string]types.Object // the scope's names, with the cell's declarations
	headerOf map[*ast.FuncDecl]*ast.FuncDecl
	undo     []func()
	faults   []*cell.Error
}

// Func is a declared function or method. Its literal takes the receiver as its first parameter.
type Func struct {
	Object  *types.Func
	Literal *ast.FuncLit
	decl    *ast.FuncDecl
}

// Check type-checks a cell, and returns what it learnt even after an error.
// The caller must then call Commit or Discard.
//
// Declarations come first, with their functions' bodies left out. The statements follow as one
// function, and at its end the bodies, where they can see every variable of the cell.
func (s *Scope) Check(parsed *cell.Cell) (*Cell, error) {
	c := &Cell{Cell: parsed, scope: s, names: maps.Clone(s.names), headerOf: map[*ast.FuncDecl]*ast.FuncDecl{}, Info: &types.Info{
		Types: map[ast.Expr]types.TypeAndValue{}, Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{},
		Implicits: map[ast.Node]types.Object{}, Selections: map[*ast.SelectorExpr]*types.Selection{},
		Scopes: map[ast.Node]*types.Scope{}, Instances: map[*ast.Ident]types.Instance{},
	}}
	for _, spec := range parsed.Imports {
		c.importPackage(spec)
	}
	c.declare()
	body := *parsed.Body
	body.List = slices.Clone(body.List)
	for _, f := range c.Funcs {
		blank := &ast.Ident{NamePos: f.Literal.Pos(), Name: "_"}
		body.List = append(body.List, &ast.AssignStmt{Lhs: []ast.Expr{blank}, Tok: token.ASSIGN, Rhs: []ast.Expr{f.Literal}})
	}
	main := &ast.FuncDecl{Name: ast.NewIdent("_"), Type: &ast.FuncType{Func: body.Lbrace, Params: &ast.FieldList{}}, Body: &body}
	c.faults = append(c.faults, c.run([]ast.Decl{main})...)
	c.Top = c.Info.Scopes[main.Type]
	if faults := append(c.generics(), c.faults...); len(faults) > 0 {
		return c, slices.MinFunc(faults, func(a, b *cell.Error) int {
			at := func(e *cell.Error) int { place, _ := s.files.Locate(e.Pos); return place.Line }
			return cmp.Compare(at(a), at(b))
		})
	}
	return c, nil
}

// Commit keeps the cell's imports, constants, types and functions. Its variables are defined
// one by one as it runs, so that a statement that fails leaves the earlier value in place.
func (c *Cell) Commit() {
	c.scope.names = c.names
	c.scope.docs.Collect(c.Decls)
	for _, f := range c.Funcs {
		c.recordUses(f)
	}
}

// Discard leaves the scope as it was before Check.
func (c *Cell) Discard() {
	for _, undo := range slices.Backward(c.undo) {
		undo()
	}
}

func (c *Cell) importPackage(spec *ast.ImportSpec) {
	path, _ := strconv.Unquote(spec.Path.Value) // the parser has reported a bad one
	pkg, err := c.scope.library.Import(path)
	if err == nil {
		err = genericPackage(path)
	}
	if err != nil {
		c.fault(spec.Pos(), "%v", err)
		return
	}
	switch name := cmp.Or(spec.Name, ast.NewIdent(pkg.Name())).Name; name {
	case "_":
	case ".":
		for _, name := range pkg.Scope().Names() {
			if obj := pkg.Scope().Lookup(name); c.scope.library.Has(obj) {
				c.names[name] = obj
			}
		}
	default:
		c.names[name] = types.NewPkgName(token.NoPos, c.scope.Package, name, pkg)
	}
}

// run checks decls as the package's only file.
func (c *Cell) run(decls []ast.Decl) (faults []*cell.Error) {
	c.scope.expose(c.names)
	config := types.Config{Error: func(err error) {
		if e, ok := errors.AsType[types.Error](err); ok && !c.tolerates(e) {
			faults = append(faults, &cell.Error{Pos: e.Pos, Msg: e.Msg + c.importHint(e.Msg)})
		}
	}}
	file := &ast.File{Name: ast.NewIdent("main"), Decls: decls}
	_ = types.NewChecker(&config, c.scope.files.Set, c.scope.Package, c.Info).Files([]*ast.File{file}) // config.Error has seen it
	return faults
}

// tolerates reports whether err is no fault in a notebook.
func (c *Cell) tolerates(err types.Error) bool {
	switch {
	case strings.HasPrefix(err.Msg, "\t"): // a second place that concerns the previous error
		return true
	case strings.Contains(err.Msg, "declared and not used"), strings.HasSuffix(err.Msg, "missing function body"):
		return true
	case strings.HasPrefix(err.Msg, "no new variables"):
		return slices.ContainsFunc(c.Body.List, func(s ast.Stmt) bool {
			assign, ok := s.(*ast.AssignStmt)
			return ok && assign.TokPos == err.Pos
		})
	case strings.HasSuffix(err.Msg, "is not used"):
		last := c.Result()
		return last != nil && last.Pos() <= err.Pos && err.Pos < last.End() && !insideLiteral(last, err.Pos)
	}
	return false
}

// Result returns the expression with which the cell ends, or nil.
func (c *Cell) Result() ast.Expr {
	if n := len(c.Body.List); n > 0 {
		if last, ok := c.Body.List[n-1].(*ast.ExprStmt); ok {
			return last.X
		}
	}
	return nil
}

func insideLiteral(e ast.Expr, pos token.Pos) bool {
	for node := range ast.Preorder(e) {
		if f, ok := node.(*ast.FuncLit); ok && f.Body.Pos() < pos && pos < f.End() {
			return true
		}
	}
	return false
}

// importHint says how to import a package whose name is undefined.
func (c *Cell) importHint(msg string) string {
	name, ok := strings.CutPrefix(msg, "undefined: ")
	if !ok {
		return ""
	}
	for _, path := range c.scope.library.Paths() {
		if (path == name || strings.HasSuffix(path, "/"+name)) && c.selectsFrom(name, path) {
			if err := genericPackage(path); err != nil {
				return "\n" + err.Error()
			}
			return "\nadd: import " + strconv.Quote(path)
		}
	}
	return ""
}

// selectsFrom reports whether the cell has name.X for an X that the package declares.
func (c *Cell) selectsFrom(name, path string) bool {
	pkg, err := c.scope.library.Import(path)
	if err != nil {
		return false
	}
	for node := range c.nodes {
		if s, ok := node.(*ast.SelectorExpr); ok && types.ExprString(s.X) == name && pkg.Scope().Lookup(s.Sel.Name) != nil {
			return true
		}
	}
	return false
}

// nodes yields every node of the cell's declarations and statements.
func (c *Cell) nodes(yield func(ast.Node) bool) {
	for _, root := range c.roots() {
		for node := range ast.Preorder(root) {
			if !yield(node) {
				return
			}
		}
	}
}

func (c *Cell) roots() []ast.Node {
	roots := []ast.Node{c.Body}
	for _, decl := range c.Decls {
		roots = append(roots, decl)
	}
	return roots
}
