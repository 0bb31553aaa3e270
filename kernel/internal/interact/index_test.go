package interact

import (
	"slices"
	"testing"
)

func TestTheBestMatchesComeFirst(t *testing.T) {
	ids := []string{"17", "71", "7", "ab", "AB", "z"}
	x := newIndex(ids, []string{"Lone Star", "Star Wars", "Star", "ab", "AB", "Ça  Tourne à Manhattan"})
	for query, want := range map[string][]string{
		"":          ids[:4],
		"star":      {"7", "71", "17"},
		"wars  STA": {"71"},
		"7":         {"7", "17", "71"},
		"AB":        {"AB", "ab"},
		"ca a man":  {"z"},
		"star17":    {},
	} {
		if got := at(ids, x.find(query, 4)); !slices.Equal(got, want) {
			t.Errorf("%q finds %q, want %q", query, got, want)
		}
	}
}
