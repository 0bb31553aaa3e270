package check

import (
	"fmt"
	"go/ast"
	"go/types"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/prefbook/prefbook/internal/nearest"
)

var (
	unknownName = regexp.MustCompile(`^undefined: | undefined \(type |^unknown field `)
	twoVersions = regexp.MustCompile(`of (?:\w+ )?type (\S+)\) as (\S+) value`)
)

// hint returns what to add to one of the checker's messages, so that it names the next step.
func (c *Cell) hint(err types.Error) string {
	if same := twoVersions.FindStringSubmatch(err.Msg); same != nil && same[1] == same[2] {
		return "\nthe type has been declared again since: rerun the cells that use it"
	}
	if !unknownName.MatchString(err.Msg) || strings.Contains(err.Msg, "but does have") {
		return c.conversionHint(err)
	}
	path := c.pathTo(func(id *ast.Ident) bool { return id.Pos() == err.Pos })
	if len(path) < 2 {
		return ""
	}
	name := path[0].(*ast.Ident).Name
	if selector, ok := path[1].(*ast.SelectorExpr); ok && selector.Sel == path[0] {
		if call := c.functionHint(selector); call != "" {
			return call
		}
	}
	bare := err.Msg == "undefined: "+name
	if bare {
		if imported := c.importFor(name); imported != "" {
			return "\nadd: import " + strconv.Quote(imported)
		}
		if cell := c.scope.unreached[name]; cell != "" {
			return fmt.Sprintf("\n%s failed before it declared %s: put that right and run it again", cell, name)
		}
	} else if _, keyed := path[1].(*ast.KeyValueExpr); keyed {
		path = slices.Delete(path, 1, 2)
	}
	var known []string
	for _, found := range c.candidates(path) {
		if found.visible() && (bare || found.owner != nil || !strings.HasPrefix(err.Msg, "unknown field")) {
			known = append(known, found.Name())
		}
	}
	if !bare {
		return nearest.Hint(name, known)
	}
	known = append(known, slices.Sorted(maps.Keys(c.scope.names))...)
	const shortest = 3 // any shorter name is one edit from many
	near := ""
	if len(name) >= shortest {
		near = nearest.Hint(name, known)
	}
	return near + "\nif an earlier cell declares " + name + ", run that cell first: a restart forgets all that has been run"
}

// pathTo returns the path in the syntax tree of the identifier that is wanted, innermost first.
func (c *Cell) pathTo(wanted func(*ast.Ident) bool) (path []ast.Node) {
	for _, root := range c.roots() {
		ast.PreorderStack(root, nil, func(node ast.Node, around []ast.Node) bool {
			if id, ok := node.(*ast.Ident); ok && wanted(id) {
				path = append(slices.Clone(around), id)
			}
			return true
		})
	}
	slices.Reverse(path)
	return path
}

// importFor returns the path of a package from which the cell selects under this name, or "".
func (c *Cell) importFor(name string) string {
	for _, path := range c.scope.library.Paths() {
		base := strings.TrimSuffix(path, "/v2")
		if (base == name || strings.HasSuffix(base, "/"+name)) && c.selectsFrom(name, path) {
			return path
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

// Failed notes the names that the cell was to declare, for the message about a later use of one.
func (c *Cell) Failed(name string) {
	for _, variable := range c.Top.Names() {
		c.scope.unreached[variable] = name
	}
	for _, obj := range c.declared {
		c.scope.unreached[obj.Name()] = name
	}
}
