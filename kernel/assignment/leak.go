package assignment

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"github.com/prefbook/prefbook/kernel/internal/catalog"
	gocell "github.com/prefbook/prefbook/kernel/internal/cell"
	"github.com/prefbook/prefbook/recsys/exercise"
)

// checkForSolutions looks for solutions in the cells as students would get them, however they got there.
func (n Notebook) checkForSolutions(released []Cell) error {
	for k, cell := range released {
		if marker := nearMarker.FindString(cell.Text()); marker != "" && cell.Metadata.Solution {
			return n.Fault(k, fmt.Errorf("%q is not a marker, so what it marks would be handed out: write %s and %s", strings.TrimSpace(marker), beginSolution, endSolution))
		}
		if j := n.solutionIn(cell); j >= 0 && !cell.IsTeachers() {
			return n.Fault(k, fmt.Errorf(`it repeats the solution of cell %d, and would be handed out: remove that, or give it "locked": true`, j+1))
		}
	}
	return n.checkStubs(released)
}

var nearMarker = regexp.MustCompile(`(?im)^\W*((begin|start|end)[ _-]*(of )?(sol\w*|answer)|(sol\w*|answer)[ _-]*(begins?|starts?|ends?))( here)?[^\w\n]*$`)

// solutionIn returns the position of an answer whose solution stands in the released cell, or -1.
func (n Notebook) solutionIn(released Cell) int {
	const shortest = 60 // any shorter text may be a common phrase
	text := withoutSpace(released.Text())
	return slices.IndexFunc(n.Cells, func(answer Cell) bool {
		if !answer.Metadata.Solution || answer.isReleased() {
			return false
		}
		_, solutions, _ := replaceMarked(answer.Text(), "") // release has reported any error
		if solutions == nil {
			solutions = []string{answer.Text()}
		}
		return slices.ContainsFunc(solutions, func(solution string) bool {
			solution = withoutSpace(solution)
			return len(solution) >= shortest && strings.Contains(text, solution)
		})
	})
}

func withoutSpace(text string) string { return strings.Join(strings.Fields(text), "") }

// declaration is the code behind a name at the top level of a cell. A method counts as its type's.
type declaration struct {
	cell int
	name string
	code string
}

// checkStubs confirms that what each graded check tries is left for students to write.
func (n Notebook) checkStubs(released []Cell) error {
	var declared []declaration
	var checked []string
	for k, cell := range released {
		if cell.IsCode() {
			declared = append(declared, declaredIn(k, cell)...)
		}
		if cell.IsCheck() {
			checked = append(checked, firstGroups(checkedName, cell.Text())...)
		}
	}
	for _, d := range declared {
		others := slices.DeleteFunc(slices.Clone(checked), func(name string) bool { return name == d.name })
		if len(others) < len(checked) && !leadsToStub(d, declared, others) {
			return n.Fault(d.cell, fmt.Errorf(`a check grades %s, and its solution would be handed out: put that between // %s and // %s, in a cell with "solution": true`,
				d.name, beginSolution, endSolution))
		}
	}
	return nil
}

var checkedName = regexp.MustCompile(`exercise\.Check\(\s*"[^"]*"\s*,\s*&?([\pL\d_]+)`)

// leadsToStub reports whether d has a stub, or uses a declaration that has. The stubs of the names in passed do not count.
func leadsToStub(d declaration, all []declaration, passed []string) bool {
	if strings.Contains(d.code, exercise.Unwritten) {
		return true
	}
	passed = append(slices.Clip(passed), d.name)
	return slices.ContainsFunc(all, func(used declaration) bool {
		return !slices.Contains(passed, used.name) && Mentions(d.code, used.name) && leadsToStub(used, all, passed)
	})
}

func parse(c Cell) (*gocell.Files, *gocell.Cell) {
	files := &gocell.Files{Set: token.NewFileSet()}
	parsed, _ := files.Parse("", c.Text()) // a stub may leave a cell unfinished, and the rest is still read
	return files, parsed
}

func declaredIn(k int, c Cell) (list []declaration) {
	files, parsed := parse(c)
	add := func(name string, node ast.Node) {
		end := min(files.Offset(node.Pos())+int(node.End()-node.Pos()), len(parsed.Text))
		code := lineComment.ReplaceAllString(parsed.Text[min(files.Offset(node.Pos()), end):end], "")
		if at := slices.IndexFunc(list, func(d declaration) bool { return d.name == name }); at >= 0 {
			list[at].code += code
		} else {
			list = append(list, declaration{k, name, code})
		}
	}
	for _, decl := range parsed.Decls {
		if fn, ok := decl.(*ast.FuncDecl); ok && fn.Body != nil {
			name, _, _ := strings.Cut(catalog.FuncKey(fn), ".")
			add(name, fn)
		}
	}
	for _, s := range parsed.Body.List {
		switch s := s.(type) {
		case *ast.AssignStmt:
			add(types.ExprString(s.Lhs[0]), s)
		case *ast.DeclStmt:
			if spec, ok := s.Decl.(*ast.GenDecl).Specs[0].(*ast.ValueSpec); ok && spec.Values != nil {
				add(spec.Names[0].Name, spec)
			}
		}
	}
	return list
}
