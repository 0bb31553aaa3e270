// Package nearest finds the known name that a mistyped one most likely meant.
package nearest

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
	"golang.org/x/text/unicode/norm"
)

const (
	longestName    = 200 // bytes; edit distance is quadratic, and nobody types a longer name
	lettersPerEdit = 3
)

// Name returns the known name with the fewest edits from typed, ignoring case, accents, spaces and
// punctuation. It reports false if none is close. A name without letters is close to no other number,
// but to the same one with zeros before it or after its point.
func Name(typed string, known []string) (string, bool) {
	want := fold(typed)
	if want == "" || len(want) > longestName {
		return "", false
	}
	length := utf8.RuneCountInString(want)
	allowed := (length + 1) / lettersPerEdit
	if !strings.ContainsFunc(want, unicode.IsLetter) {
		allowed = 0
	}
	best, fewest := "", allowed+1
	for _, name := range known {
		if name != typed && plain(name) == plain(typed) {
			return name, true
		}
		candidate := fold(name)
		gap := utf8.RuneCountInString(candidate) - length
		if name == typed || max(gap, -gap) >= fewest {
			continue
		}
		if edits := distance(want, candidate); edits < fewest {
			best, fewest = name, edits
		}
	}
	return best, fewest <= allowed
}

// distance counts edits. Two neighbouring letters that changed places, the commonest slip, are one.
func distance(a, b string) int {
	edits := levenshtein.ComputeDistance(a, b)
	if edits != 2 {
		return edits
	}
	letters := []rune(a)
	for k := 1; k < len(letters); k++ {
		swapped := slices.Clone(letters)
		swapped[k-1], swapped[k] = swapped[k], swapped[k-1]
		if string(swapped) == b {
			return 1
		}
	}
	return edits
}

// Hint is the end of a message, as in ` (did you mean "rating"?)`, or "" if no name is close.
func Hint(typed string, known []string) string {
	name, ok := Name(typed, known)
	if !ok {
		return ""
	}
	return fmt.Sprintf(" (did you mean %q?)", name)
}

// fold keeps the letters and digits, in lower case and without accents.
func fold(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, norm.NFKD.String(name))
}

// plain is an id as it was before a spreadsheet or pandas took it for a number, or after.
func plain(id string) string { return strings.TrimLeft(strings.TrimSuffix(id, ".0"), "0") }
