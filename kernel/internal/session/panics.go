package session

import (
	"fmt"
	"strings"
)

// panicLine names the line of a cell at which the calling goroutine is panicking, or returns "".
func (s *Session) panicLine() string {
	place, ok := s.compiler.Innermost()
	if !ok {
		place, ok = s.interpreter.Innermost()
	}
	if !ok {
		return ""
	}
	return fmt.Sprintf("%s, line %d: %s", place.Cell, place.Line, strings.TrimSpace(place.Text))
}
