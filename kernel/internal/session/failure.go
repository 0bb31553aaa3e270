package session

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/prefbook/prefbook/kernel/internal/box"
	"github.com/prefbook/prefbook/kernel/internal/cell"
	"github.com/prefbook/prefbook/kernel/internal/lower"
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

func (s *Session) compileFailure(err error) *Failure {
	failure := &Failure{Name: "compile error", Message: err.Error()}
	if fault, ok := errors.AsType[*cell.Error](err); ok {
		if place, ok := s.files.Locate(fault.Pos); ok {
			failure.Trace = []cell.Place{place}
		}
	}
	return failure
}

// rewordings turn the panics of reflect, on which the interpreter runs, into those of Go.
var rewordings = []struct {
	pattern *regexp.Regexp
	message string
}{
	{regexp.MustCompile(`^reflect: (slice|array|string) index out of range`), "runtime error: index out of range"},
	{regexp.MustCompile(`^reflect\.Value\.Slice3?: .* out of bounds`), "runtime error: slice bounds out of range"},
	{regexp.MustCompile(`^reflect\.MakeSlice`), "runtime error: makeslice: len or cap out of range"},
	{regexp.MustCompile(`^reflect.*(zero Value|nil interface value|call of nil function)`), box.ErrNil.Error()},
}

const longestMessage = 10_000

func describe(cause any) *Failure {
	failure := &Failure{Name: "panic"}
	if unseen, ok := cause.(lower.Unseen); ok {
		failure.Name, cause = "error", unseen.Err
	}
	failure.Message = strings.TrimSpace(fmt.Sprintf("%.*s", longestMessage, fmt.Sprint(cause)))
	for _, r := range rewordings {
		if r.pattern.MatchString(failure.Message) {
			failure.Message = r.message
		}
	}
	return failure
}
