// Package check runs Go's own type checker over each cell, in the scope that earlier cells left.
package check

import (
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strings"

	"github.com/prefbook/prefbook/kernel/internal/catalog"
	"github.com/prefbook/prefbook/kernel/internal/cell"
)

// Library is the set of packages that cells can import.
type Library interface {
	types.Importer
	Paths() []string
	Doc(path, key string) string
	Generics(path string) []string // the source of the package's generic code, a file at a time
	Dependency(path string) (*types.Package, error)
}

// Scope holds what cells have declared so far. A name may be declared again, as anything.
type Scope struct {
	Package *types.Package
	Context *types.Context // keeps one copy of each instance of a generic type

	files     *cell.Files
	library   Library
	names     map[string]types.Object
	shapes    map[string]*types.TypeName // every interpreted type declared so far, by its shape
	compiled  map[*types.TypeName]bool
	templates map[templateKey]*Template
	parsed    map[*types.Package]bool // the packages whose templates have been read
	docs      catalog.Docs
	unreached map[string]string // for a name that a failed cell was to declare: that cell
	users     users
}

// NewScope returns an empty scope.
func NewScope(files *cell.Files, library Library) *Scope {
	return &Scope{
		Package:   types.NewPackage("main", "main"),
		Context:   types.NewContext(),
		files:     files,
		library:   library,
		names:     map[string]types.Object{},
		shapes:    map[string]*types.TypeName{},
		compiled:  map[*types.TypeName]bool{},
		templates: map[templateKey]*Template{},
		parsed:    map[*types.Package]bool{},
		docs:      catalog.Docs{},
		unreached: map[string]string{},
		users:     users{},
	}
}

// Define declares a variable.
func (s *Scope) Define(name string, t types.Type) {
	s.declare(types.NewVar(token.NoPos, s.Package, name, t))
}

func (s *Scope) declare(obj types.Object) {
	s.names[obj.Name()] = obj
	s.users.declared(obj.Name())
}

// Predeclare declares a variable or an import that the kernel provides.
func (s *Scope) Predeclare(obj types.Object, doc string) {
	s.names[obj.Name()] = obj
	s.docs[obj.Name()] = doc
}

// expose makes names the whole content of the package's scope. A scope cannot forget a name, so it
// is replaced; the package stays, since methods and unexported fields belong to it.
func (s *Scope) expose(names map[string]types.Object) {
	*s.Package.Scope() = *types.NewScope(types.Universe, token.NoPos, token.NoPos, "notebook")
	for obj := range maps.Values(names) {
		s.Package.Scope().Insert(obj)
	}
}

// Variables returns the variables that cells have declared, by name.
func (s *Scope) Variables() (list []*types.Var) {
	for _, name := range slices.Sorted(maps.Keys(s.names)) {
		if v, ok := s.names[name].(*types.Var); ok && name != "ctx" {
			list = append(list, v)
		}
	}
	return list
}

// Summary lists the constants, variables, types and functions, one a line.
func (s *Scope) Summary() string {
	var list strings.Builder
	for _, name := range slices.Sorted(maps.Keys(s.names)) {
		if _, imported := s.names[name].(*types.PkgName); !imported && InNotebook(s.names[name]) {
			list.WriteString(types.ObjectString(s.names[name], Qualifier) + "\n")
		}
	}
	return list.String()
}

// Qualifier names packages as a cell does.
func Qualifier(pkg *types.Package) string {
	if pkg.Path() == "main" {
		return ""
	}
	return pkg.Name()
}
