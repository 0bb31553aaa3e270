package crossval

import (
	"hash/fnv"
	"math"
	"math/rand/v2"
	"strconv"

	"github.com/prefbook/prefbook/recsys/internal/data/cells"
	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/data/interactions"
	"github.com/prefbook/prefbook/recsys/internal/evaluation/tune"
	"github.com/prefbook/prefbook/recsys/internal/input/build"
	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
)

// Data is a table to validate on. A row's label seeds its draws, so they do not depend on the rows' order.
type Data struct {
	Table  cells.Table
	Labels []string
	Seed   uint64
	Events *interactions.Set // the data whose cells are the table's ones, if it came from any
}

// Fold is a table with some cells hidden, and what those held.
type Fold struct {
	Train   cells.Table
	Test    sparse.Matrix[float64]
	holdout tune.Holdout // instead of Test, for recommending
}

// Each use of a row's random numbers has a stream of its own.
const (
	streamOfSample = iota + 1
	streamOfCells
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
	kept := make([]bool, len(d.Labels))
	for r, label := range d.Labels {
		kept[r] = d.random(r, streamOfSample).Float64() < share
		if kept[r] {
			sample.Table.AppendFrom(d.Table, r)
			sample.Labels = append(sample.Labels, label)
		}
	}
	if d.Events != nil {
		sample.Events = new(d.Events.Subset(func(u, _ int) bool { return kept[u] }))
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
		hidden[f] = sparse.Blank(0, t.Values.Cols)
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

// onesFolds turns some of a row's ones into zeros, as a recommender meets what its user has yet to find.
// It also says what they hide.
func (d Data) onesFolds() (folds []Fold, hidden string) {
	const enoughUsers, mostUsers = 1000, 4000 // in all folds together, and in one
	events := d.Events
	if events == nil {
		columns := make([]string, d.Table.Values.Cols)
		for c := range columns {
			columns[c] = strconv.Itoa(c)
		}
		events = &interactions.Set{Counts: true, Ratings: build.Ratings{Users: ids.New(d.Labels), Items: ids.New(columns), ByUser: d.Table.Values}}
	}
	var holdouts []tune.Holdout
	tested := 0
	for h := range tune.Hide(*events, tune.Plan{Lists: true, Share: usualShare, Users: mostUsers, Folds: mostFolds, Seed: d.Seed}) {
		ones := sparse.Map(h.Train.ByUser, func(float64) float64 { return 1 })
		folds = append(folds, Fold{Train: cells.Table{Values: ones, Missing: sparse.Blank(ones.Rows(), ones.Cols)}, holdout: h})
		holdouts = append(holdouts, h)
		tested += len(h.Users)
		if tested >= enoughUsers {
			break
		}
	}
	return folds, tune.Describe(holdouts...)
}
