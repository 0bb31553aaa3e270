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
	Has(obj types.Object) bool // whether a package-level symbol can be used
	Doc(path, key string) string
}

// Scope holds what cells have declared so far. A name may be declared again, as anything.
type Scope struct {
	Package *types.Package
	files   *cell.Files
	library Library
	names   map[string]types.Object
	shapes  map[string]*types.TypeName // every type declared so far, by its shape
	docs    catalog.Docs
	users   map[string][]types.Object // what each function and method refers to
}

// NewScope returns an empty scope.
func NewScope(files *cell.Files, library Library) *Scope {
	return &Scope{
		Package: types.NewPackage("main", "main"), files: files, library: library,
		names: map[string]types.Object{}, shapes: map[string]*types.TypeName{},
		docs: catalog.Docs{}, users: map[string][]types.Object{},
	}
}

// Define declares a variable.
func (s *Scope) Define(name string, t types.Type) {
	s.names[name] = types.NewVar(token.NoPos, s.Package, name, t)
	delete(s.users, name)
}

// Predeclare declares a variable or an import that the kernel provides.
func (s *Scope) Predeclare(obj types.Object, doc string) {
	s.names[obj.Name()], s.docs[obj.Name()] = obj, doc
}

// expose makes names the whole content of the package's scope. A scope cannot forget a name, so it
// is replaced; the package stays, since methods and unexported fields belong to it.
func (s *Scope) expose(names map[string]types.Object) {
	*s.Package.Scope() = *types.NewScope(types.Universe, token.NoPos, token.NoPos, "notebook")
	for obj := range maps.Values(names) {
		s.Package.Scope().Insert(obj)
	}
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
