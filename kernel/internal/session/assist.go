package session

import "github.com/prefbook/prefbook/kernel/internal/check"

// Complete returns what could replace text[start:cursor].
func (s *Session) Complete(text string, cursor int) (matches []check.Match, start int) {
	return s.scope.Complete(text, cursor)
}

// Inspect returns the declaration and doc comment of the name or call at the cursor, or "".
func (s *Session) Inspect(text string, cursor int) string { return s.scope.Inspect(text, cursor) }
