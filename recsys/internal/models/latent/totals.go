package latent

import (
	"context"

	"gonum.org/v1/gonum/floats"

	"github.com/prefbook/prefbook/recsys/internal/numerics/parallel"
)

// Totals is what an E-step leaves for the M-step, which is Hunter's (2004): γ = Wins / Denoms, before any prior.
type Totals struct {
	Wins, Denoms  [][]float64 // classes × items
	Open          []float64   // for each class, what every item's denominator gains
	Voters        []float64   // expected in each class
	LogLikelihood float64

	all []float64 // holds the slices above
}

func newTotals(items, classes int) *Totals {
	t := &Totals{all: make([]float64, 2*classes*(items+1))}
	rest := t.all
	take := func(n int) []float64 {
		part := rest[:n]
		rest = rest[n:]
		return part
	}
	for range classes {
		t.Wins = append(t.Wins, take(items))
		t.Denoms = append(t.Denoms, take(items))
	}
	t.Open = take(classes)
	t.Voters = take(classes)
	return t
}

// Expect runs an E-step on blocks of voters, and adds up their totals.
func Expect(ctx context.Context, m Mixture, blocks parallel.Blocks, step func(t *Totals, lo, hi int)) (*Totals, error) {
	blank := func() *Totals { return newTotals(len(m.Gamma[0]), len(m.Gamma)) }
	sum := blank()
	err := parallel.Reduce(ctx, blocks, blank, step, func(t *Totals) {
		floats.Add(sum.all, t.all)
		sum.LogLikelihood += t.LogLikelihood
		clear(t.all)
		t.LogLikelihood = 0
	})
	return sum, err
}
