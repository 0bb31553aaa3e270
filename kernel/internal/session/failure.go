package session

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/prefbook/prefbook/kernel/internal/backend"
	"github.com/prefbook/prefbook/kernel/internal/box"
	"github.com/prefbook/prefbook/kernel/internal/cell"
	"github.com/prefbook/prefbook/kernel/internal/compile"
)

// Failure says why a cell did not finish.
type Failure struct {
	Name    string // "compile error", "error", "panic" or "interrupted"
	Message string
	Trace   []cell.Place // outermost first
}

// Lines returns the failure as it is shown: each place with its line of code, then the cause.
func (f *Failure) Lines() (lines []string) {
	for _, place := range f.Trace {
		code := strings.TrimLeft(place.Text, " \t")
		lines = append(lines, fmt.Sprintf("%s, line %d", place.Cell, place.Line), "    "+code)
		if at := place.Column - 1 - (len(place.Text) - len(code)); at >= 0 && at <= len(code) {
			lines = append(lines, "    "+notTab.ReplaceAllString(code[:at], " ")+"^")
		}
	}
	return append(lines, f.Name+": "+f.Message)
}

var notTab = regexp.MustCompile(`[^\t]`)

func interrupted() *Failure { return &Failure{Name: "interrupted", Message: "the cell was stopped"} }

// bangCommand matches a shell command as Python's notebooks write it.
var bangCommand = regexp.MustCompile(`^\s*!\s*([\w./].*)`)

func (s *Session) compileFailure(err error) *Failure {
	failure := &Failure{Name: "compile error", Message: err.Error()}
	if fault, ok := errors.AsType[*cell.Error](err); ok {
		if place, ok := s.files.Locate(fault.Pos); ok {
			failure.Trace = []cell.Place{place}
		}
	}
	if fault, ok := errors.AsType[*compile.Error](err); ok {
		failure.Trace = []cell.Place{fault.Place}
	}
	if len(failure.Trace) > 0 {
		if command := bangCommand.FindStringSubmatch(failure.Trace[0].Text); command != nil {
			failure.Message += "\nto run a shell command, start a line at the top of a cell with $, as in: $" + strings.TrimSpace(command[1])
		}
	}
	return failure
}

// generated matches the name of a type through which a cell's type implements an interface.
var generated = regexp.MustCompile(`\*?(?:modules|standard)\.proxy\d+_(\w+)`)

func withoutGenerated(message string) string {
	message = generated.ReplaceAllString(box.WithoutPaths(message), "a cell's $1")
	return strings.NewReplacer(box.ExportMark, "", " "+strconv.Quote(box.UnexportedTag), "").Replace(message)
}

const longestMessage = 10_000

func describe(cause any) *Failure {
	failure := &Failure{Name: "panic"}
	if unseen, ok := cause.(backend.Unseen); ok {
		failure.Name, cause = "error", unseen.Err
	}
	if !box.Printable(cause) {
		cause = box.ErrEndless
	}
	failure.Message = withoutGenerated(strings.TrimSpace(fmt.Sprintf("%.*s", longestMessage, fmt.Sprint(box.Reworded(cause)))))
	return failure
}
