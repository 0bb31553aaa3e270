package jupyter

import (
	"bytes"
	"encoding/json"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"slices"
	"strconv"
	"strings"
)

// SetParameters replaces initial values in a notebook's code cell tagged "parameters". Where the
// notebook's own value is a string literal the new one is plain text; elsewhere it is a Go
// expression. It also returns every name that the cell defines, and ignores values for other names.
func SetParameters(notebook []byte, values map[string]string) (edited []byte, names []string, err error) {
	var file map[string]any
	decoder := json.NewDecoder(bytes.NewReader(notebook))
	decoder.UseNumber()
	if err := decoder.Decode(&file); err != nil {
		return nil, nil, fmt.Errorf("not a valid notebook: %w", err)
	}
	cells, _ := file["cells"].([]any)
	for _, cell := range cells {
		cell, _ := cell.(map[string]any)
		metadata, _ := cell["metadata"].(map[string]any)
		tags, _ := metadata["tags"].([]any)
		if cell["cell_type"] != "code" || !slices.Contains(tags, any("parameters")) {
			continue
		}
		source, defined, err := setValues(joinLines(cell["source"]), values)
		if err != nil {
			return nil, nil, err
		}
		cell["source"], names = source, append(names, defined...)
	}
	edited, err = json.Marshal(file)
	return edited, names, err
}

// joinLines reads nbformat's multiline string: a string, or a list of them.
func joinLines(source any) string {
	if lines, ok := source.([]any); ok {
		return fmt.Sprint(lines...)
	}
	return fmt.Sprint(source)
}

// setValues rewrites the definitions in one cell.
func setValues(source string, values map[string]string) (string, []string, error) {
	parameters, err := definitions(source)
	if err != nil {
		return "", nil, fmt.Errorf("the parameters cell: %w", err)
	}
	var (
		out    strings.Builder
		names  []string
		copied int
	)
	for _, p := range parameters {
		names = append(names, p.name)
		value, ok := values[p.name]
		if !ok {
			continue
		}
		if p.text {
			value = strconv.Quote(value)
		} else if _, err := parser.ParseExpr(value); err != nil {
			return "", nil, fmt.Errorf("parameter %s: %q is not a Go value like %s", p.name, value, source[p.start:p.end])
		}
		out.WriteString(source[copied:p.start] + value)
		copied = p.end
	}
	return out.String() + source[copied:], names, nil
}

// A parameter is a name that a cell defines, with the place of its value in the cell's source.
type parameter struct {
	name       string
	start, end int
	text       bool // the value is a string literal
}

// definitions lists what a cell defines at its top level with :=, var or const.
func definitions(source string) ([]parameter, error) {
	// A cell is imports followed by statements, which Go parses only inside a function.
	const header, opening = "package p;", ";func _(){"
	imports, err := parser.ParseFile(token.NewFileSet(), "", header+source, parser.ImportsOnly)
	if err != nil {
		return nil, err
	}
	split := max(0, int(imports.End()-imports.FileStart)-len(header))
	prefix := "package p" + opening
	file, err := parser.ParseFile(token.NewFileSet(), "", prefix+source[split:]+"\n}", parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	offset := func(pos token.Pos) int { return int(pos-file.FileStart) - len(prefix) + split }

	var found []parameter
	add := func(name, value ast.Expr) {
		literal, isLiteral := value.(*ast.BasicLit)
		if name, ok := name.(*ast.Ident); ok {
			found = append(found, parameter{name.Name, offset(value.Pos()), offset(value.End()), isLiteral && literal.Kind == token.STRING})
		}
	}
	body := file.Decls[0].(*ast.FuncDecl).Body
	ast.Inspect(body, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.AssignStmt:
			if node.Tok == token.DEFINE && len(node.Lhs) == len(node.Rhs) {
				for i, value := range node.Rhs {
					add(node.Lhs[i], value)
				}
			}
		case *ast.ValueSpec:
			if len(node.Names) == len(node.Values) {
				for i, value := range node.Values {
					add(node.Names[i], value)
				}
			}
		case *ast.DeclStmt, *ast.GenDecl:
			return true
		}
		return node == body
	})
	return found, nil
}
