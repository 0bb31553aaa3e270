package ids

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// The oracle is a sort by Compare. Few letters make ids that differ in one byte, or only in length.
func TestMergedInternersNumberAndOrderIDs(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, kind := range []struct{ prefix, letters string }{{"", "01"}, {"", "a\x00"}, {"", "09a\xff"}, {"customer-", "01"}} {
		names := make([]string, 20_000)
		for k := range names {
			names[k] = kind.prefix
			for range random.IntN(22) {
				names[k] += string(kind.letters[random.IntN(len(kind.letters))])
			}
		}
		var one, other Interner
		half := len(names) / 2
		var list List
		list.Begin(&one, nil)
		for _, name := range names[:half] {
			list.Add(name)
		}
		numbers := list.Numbers()
		for _, name := range names[half:] {
			numbers = append(numbers, other.Add(name))
		}
		index, positions := Merge(&one, &other)
		if want := slices.Compact(slices.SortedFunc(slices.Values(names), Compare)); !slices.Equal(index.Names(), want) {
			t.Fatalf("%q: got %d ids, want %d in order", kind, index.Len(), len(want))
		}
		for k, name := range names {
			if got := index.Name(int(positions[k/half][numbers[k]])); got != name {
				t.Fatalf("%q came back as %q", name, got)
			}
		}
	}
}
