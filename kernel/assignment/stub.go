package assignment

import (
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"regexp"
	"slices"
	"strings"

	"github.com/prefbook/prefbook/recsys/exercise"
)

// The markers and stubs are nbgrader's. It has no stub for Go; a panic compiles in place of any return.
const (
	beginSolution = "BEGIN SOLUTION"
	endSolution   = "END SOLUTION"
	codeStub      = "// YOUR CODE HERE\npanic(\"" + exercise.Unwritten + "\")"

	// TextStub stands where a student writes an answer in words.
	TextStub = "YOUR ANSWER HERE"
)

// withoutSolution is the source of cell k, with a stub in place of each solution.
func (n Notebook) withoutSolution(k int) (string, error) {
	cell := n.Cells[k]
	stub := TextStub
	if cell.IsCode() {
		stub = codeStub
	}
	source, solutions, err := replaceMarked(string(cell.Source), stub)
	switch marked := solutions != nil; {
	case err != nil:
		return "", err
	case marked && !cell.Metadata.Solution:
		return "", errors.New(`it holds a solution, but its nbgrader metadata lacks "solution": true`)
	case marked, cell.AsHandedOut():
		return source, nil
	case !cell.Metadata.Solution:
		return source, n.strayAnswer(k)
	case cell.IsCode() && cell.isReleased():
		return n.unmarkedStub(k), nil
	}
	return stub, nil
}

// isReleased reports whether the cell comes from a students' version, which has no markers.
func (c Cell) isReleased() bool { return c.Metadata.CellType != "" }

// hasMarker reports whether a line holds a marker as nbgrader spells it, or in any case with nothing but punctuation around it.
func hasMarker(line, marker string) bool {
	return strings.Contains(line, marker) || strings.EqualFold(strings.Join(identifier.FindAllString(line, -1), " "), marker)
}

func replaceMarked(source, stub string) (result string, solutions []string, err error) {
	var kept []string
	inside := false
	for line := range strings.SplitSeq(source, "\n") {
		begins := hasMarker(line, beginSolution)
		ends := hasMarker(line, endSolution)
		switch {
		case hasMarker(line, "BEGIN HIDDEN TESTS"), hasMarker(line, "BEGIN MARK SCHEME"):
			return "", nil, errors.New("hidden tests and mark schemes are not supported, and would be handed out")
		case begins && inside, ends && !inside:
			return "", nil, fmt.Errorf("%q is out of place", strings.TrimSpace(line))
		case begins:
			inside = true
			solutions = append(solutions, "")
			indent := line[:len(line)-len(strings.TrimLeft(line, " \t"))]
			kept = append(kept, indent+strings.ReplaceAll(stub, "\n", "\n"+indent))
		case ends:
			inside = false
		case inside:
			solutions[len(solutions)-1] += line + "\n"
		default:
			kept = append(kept, line)
		}
	}
	if inside {
		return "", nil, fmt.Errorf("%s has no %s", beginSolution, endSolution)
	}
	return strings.Join(kept, "\n"), solutions, nil
}

// strayAnswer refuses a cell that was added to a students' version, and seems to answer an earlier one.
func (n Notebook) strayAnswer(k int) error {
	cell := n.Cells[k]
	if cell.IsTeachers() || cell.Metadata.Checksum != "" || cell.Text() == "" {
		return nil
	}
	for j, earlier := range n.Cells[:k] {
		if !earlier.Metadata.Solution || !earlier.isReleased() {
			continue
		}
		below := j == k-1 && earlier.IsWrittenAnswer() && !cell.IsCode() && !strings.HasPrefix(cell.Text(), "#")
		if below || cell.IsCode() && shareFunction(cell, earlier) {
			return fmt.Errorf(`it seems to answer cell %d, and would be handed out: move it there, or give it "locked": true`, j+1)
		}
	}
	return nil
}

var functionName = regexp.MustCompile(`(?m)^func\s+([\pL\d_]+)`)

func shareFunction(a, b Cell) bool {
	names := firstGroups(functionName, a.Text())
	return slices.ContainsFunc(firstGroups(functionName, b.Text()), func(name string) bool { return slices.Contains(names, name) })
}

// declarationStart matches the comment above a declaration, and its keyword.
var declarationStart = regexp.MustCompile(`(?m)^(?://.*\n)*(func|type|import)\b`)

// unmarkedStub is the stub for code in which nothing marks the solution. It keeps what the given cells
// need or, if they call none of its functions, what the later answers do.
func (n Notebook) unmarkedStub(k int) string {
	var given, answers string
	for j, cell := range n.Cells {
		switch {
		case !cell.IsCode() || cell.DefinedTask() != "":
		case !cell.Metadata.Solution:
			given += cell.Text() + "\n"
		case j > k:
			answers += cell.Text() + "\n"
		}
	}
	for _, needed := range []string{given, given + answers} {
		stub := declarations(n.Cells[k].Text(), needed)
		if strings.Contains(stub, exercise.Unwritten) {
			return stub
		}
	}
	return codeStub
}

// declarations keeps a cell's imports, and the types and functions that the needing code mentions,
// with a stub for each function's body.
func declarations(source, needing string) string {
	var kept []string
	// Backwards, since a type stands before the function whose signature needs it.
	for _, match := range slices.Backward(declarationStart.FindAllStringIndex(source, -1)) {
		name, text := firstDeclaration(source[match[0]:])
		if text != "" && (name == "" || Mentions(needing, name)) {
			kept = slices.Insert(kept, 0, text)
			needing += "\n" + lineComment.ReplaceAllString(text, "")
		}
	}
	return strings.Join(kept, "\n\n")
}

var lineComment = regexp.MustCompile(`//.*`)

// firstDeclaration returns the import, type or function with which the source starts, a function with a stub for its body.
func firstDeclaration(source string) (name, text string) {
	const header = "package p\n"
	file, _ := parser.ParseFile(token.NewFileSet(), "", header+source, parser.SkipObjectResolution) // what follows need not parse
	if len(file.Decls) == 0 {
		return "", ""
	}
	upTo := func(end token.Pos) string {
		return source[:min(int(end-file.FileStart)-len(header), len(source))]
	}
	switch d := file.Decls[0].(type) {
	case *ast.FuncDecl:
		if d.Body != nil {
			return d.Name.Name, upTo(d.Body.Lbrace) + "{\n\t" + strings.ReplaceAll(codeStub, "\n", "\n\t") + "\n}"
		}
	case *ast.GenDecl:
		if d.Tok == token.TYPE && len(d.Specs) > 0 {
			name = d.Specs[0].(*ast.TypeSpec).Name.Name
		}
		return name, upTo(d.End())
	}
	return "", ""
}

// Mentions reports whether an identifier occurs in the code.
func Mentions(code, name string) bool {
	return slices.Contains(identifier.FindAllString(code, -1), name)
}

var identifier = regexp.MustCompile(`[\pL\d_]+`)
