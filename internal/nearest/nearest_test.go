package nearest

import "testing"

func TestName(t *testing.T) {
	known := []string{"José García", "rating", "ratings_count", "user", "196", "Penalty"}
	for typed, want := range map[string]string{
		"Jose Garcia": "José García",
		"0196":        "196",
		"196.0":       "196",
		"ratng":       "rating",
		"ratign":      "rating",
		"uesr":        "user",
		"usr":         "user",
		"penalty":     "Penalty",
		" 196":        "196",
		"197":         "", // another id, not a slip
		"genre":       "",
		"":            "",
	} {
		if got, ok := Name(typed, known); got != want || ok != (want != "") {
			t.Errorf("Name(%q) = %q, %v; want %q", typed, got, ok, want)
		}
	}
}

func TestHint(t *testing.T) {
	if got := Hint("itme", []string{"items", "user"}); got != "" {
		t.Errorf("two edits in four letters gave %q", got)
	}
	if got, want := Hint("Item", []string{"item"}), ` (did you mean "item"?)`; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
