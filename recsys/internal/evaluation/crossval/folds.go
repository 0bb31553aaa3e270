package crossval

import (
	"hash/fnv"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/prefbook/prefbook/recsys/internal/data/cells"
	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
)

// Data is a table to validate on. A row's label seeds its draws, so they do not depend on the rows' order.
type Data struct {
	Table  cells.Table
	Labels []string
	Seed   uint64
}

// Fold is a table with some cells hidden, and what those held.
type Fold struct {
	Train cells.Table
	Test  sparse.Matrix[float64]
}

// Each use of a row's random numbers has a stream of its own.
const (
	streamOfSample = iota + 1
	streamOfCells
	streamOfOnes // and up, one for each fold
)

func (d Data) random(row int, stream uint64) *rand.Rand {
	hash := fnv.New64a()
	hash.Write([]byte(d.Labels[row]))
	return rand.New(rand.NewPCG(hash.Sum64(), d.Seed<<8|stream))
}

// Sampling the rows of a large table keeps the choice cheaper than the fit.
const (
	enoughStored = 250_000 // cells
	leastSample  = 0.2     // of the rows
	enoughRows   = 1000
)

func sampledShare(t cells.Table) float64 {
	return max(enoughStored/float64(t.Values.Len()), enoughRows/float64(t.Values.Rows()), leastSample)
}

// sampled keeps a share of the rows that is enough to choose by.
func (d Data) sampled() Data {
	share := sampledShare(d.Table)
	if share >= 1 {
		return d
	}
	sample := Data{Table: cells.New(d.Table.Values.Cols), Seed: d.Seed}
	for r, label := range d.Labels {
		if d.random(r, streamOfSample).Float64() < share {
			sample.Table.AppendFrom(d.Table, r)
			sample.Labels = append(sample.Labels, label)
		}
	}
	return sample
}

const (
	mostFolds   = 5
	usualShare  = 0.1    // of the cells, in one fold
	enoughCells = 20_000 // hidden in all folds together
	mostCells   = 1e6    // hidden in one fold
	cellsPerOne = 4      // zeros beyond this many cells for each stored one tell little more
)

// CellFolds hides cells at random, zeros included, and none of them twice. A small table gets five
// folds, which between them hide every cell, and a large one a single fold.
func (d Data) CellFolds() []Fold {
	t := d.Table
	informative := min(t.Known(), cellsPerOne*float64(t.Values.Len()))
	wanted := min(enoughCells/informative, 1)
	count := min(int(math.Ceil(wanted/usualShare)), mostFolds)
	share := min(max(wanted/float64(count), usualShare), mostCells/t.Known())

	hidden := make([]sparse.Pattern, count)
	for f := range hidden {
		hidden[f] = sparse.Pattern{Cols: t.Values.Cols, Start: []int{0}}
	}
	var drawn []int32
	for r := range d.Labels {
		random := d.random(r, streamOfCells)
		drawn = t.AppendSample(drawn[:0], r, min(share*float64(count), 1), random)
		for _, c := range drawn {
			fold := &hidden[random.IntN(count)]
			fold.Col = append(fold.Col, c)
		}
		for f := range hidden {
			hidden[f].Start = append(hidden[f].Start, hidden[f].Len())
		}
	}
	folds := make([]Fold, count)
	for f := range folds {
		folds[f].Train, folds[f].Test = t.Hide(hidden[f], math.NaN())
	}
	return folds
}

const (
	enoughUsers = 1000 // tested in all folds together
	mostUsers   = 4000 // tested in one fold
)

// onesFolds turns a tenth of a row's ones into zeros, and at least one, as a recommender meets what its
// user has yet to find. A row with a single one keeps it.
func (d Data) onesFolds() []Fold {
	t := d.Table
	eligible := 0.0
	for r := range d.Labels {
		if t.Values.Count(r) > 1 {
			eligible++
		}
	}
	folds := make([]Fold, int(min(math.Ceil(enoughUsers/eligible), mostFolds)))
	for f := range folds {
		hidden := sparse.Pattern{Cols: t.Values.Cols, Start: []int{0}}
		for r := range d.Labels {
			ones := t.Values.Columns(r)
			random := d.random(r, streamOfOnes+uint64(f))
			if len(ones) > 1 && random.Float64() < mostUsers/eligible {
				picks := random.Perm(len(ones))[:max(int(usualShare*float64(len(ones))), 1)]
				slices.Sort(picks)
				for _, k := range picks {
					hidden.Col = append(hidden.Col, ones[k])
				}
			}
			hidden.Start = append(hidden.Start, hidden.Len())
		}
		folds[f].Train, folds[f].Test = t.Hide(hidden, 0)
	}
	return folds
}
