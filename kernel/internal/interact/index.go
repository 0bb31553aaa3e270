package interact

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// index finds options by any parts of their labels or ids, whatever the case and the accents.
type index struct {
	ids  []string
	keys []string // for each option: its folded label, and its folded id if that differs, each between newlines
}

func newIndex(ids, labels []string) index {
	keys := make([]string, len(ids))
	for k, id := range ids {
		keys[k] = "\n" + fold(labels[k]) + "\n"
		if id != labels[k] {
			keys[k] += fold(id) + "\n"
		}
	}
	return index{ids, keys}
}

func fold(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return ' '
		case r > unicode.MaxASCII && unicode.Is(unicode.Mn, r):
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFKD.String(text))
}

// find returns up to limit options that hold every word of the query. First comes the id as it was typed,
// then what equals the query, what starts with it, and the rest. Each group keeps the options' order.
func (x index) find(query string, limit int) []int {
	words := strings.Fields(fold(query))
	start := "\n" + strings.Join(words, " ")
	whole := start + "\n"
	var groups [4][]int
	for k, key := range x.keys {
		if slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(key, word) }) {
			continue
		}
		group := 3
		switch {
		case x.ids[k] == query:
			group = 0
		case strings.Contains(key, whole):
			group = 1
		case strings.HasPrefix(key, start):
			group = 2
		}
		if len(groups[group]) < limit {
			groups[group] = append(groups[group], k)
		}
	}
	found := slices.Concat(groups[:]...)
	return found[:min(limit, len(found))]
}
