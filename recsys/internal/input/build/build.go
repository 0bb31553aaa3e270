// Package build turns rows with text ids, in any order, into sorted sparse tables on integer indices.
// It knows nothing of files. No result depends on the order of the rows, unless a Merger asks for that.
package build

import "github.com/prefbook/prefbook/recsys/internal/numerics/memory"

// Sizes for memory estimates, in bytes.
const (
	IndexBytes = 4   // an id's number
	ValueBytes = 8   // a rating, a weight or a time
	IDBytes    = 100 // an id beyond its text: its string headers, and its entries in two maps
)

// Growth checks now and then that there is memory for what has been gathered to double.
type Growth struct {
	Job            string
	bytes, checked int
}

// Add counts more bytes as gathered.
func (g *Growth) Add(bytes int) error {
	const bytesBetweenChecks = 16 << 20
	g.bytes += bytes
	if g.bytes < g.checked+bytesBetweenChecks {
		return nil
	}
	g.checked = g.bytes
	return memory.Check(g.Job, 2*float64(g.bytes))
}

// Where copies the values that are marked as kept, of which there are size. Nil stays nil.
func Where[T any](values []T, kept []bool, size int) []T {
	if values == nil {
		return nil
	}
	chosen := make([]T, 0, size)
	for k, v := range values {
		if kept[k] {
			chosen = append(chosen, v)
		}
	}
	return chosen
}
