package recsys

import (
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/prefbook/prefbook/recsys/internal/data/cells"
	"github.com/prefbook/prefbook/recsys/internal/evaluation/crossval"
	"github.com/prefbook/prefbook/recsys/internal/numerics/memory"
	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
	"github.com/prefbook/prefbook/recsys/internal/output/show"
)

// CellSplit is a table with some of its cells hidden, for [EvaluateCells].
type CellSplit struct {
	Train *Binary // the hidden cells are missing

	hidden, ones sparse.Pattern // those cells, and the ones among them
}

// HoldOutCells hides each known cell, zero or one, with the given probability.
func (b *Binary) HoldOutCells(fraction float64, seed int64) (CellSplit, error) {
	table, err := asMatrix(b)
	if err != nil {
		return CellSplit{}, fmt.Errorf("HoldOutCells: %w", err)
	}
	if valid := 0 < fraction && fraction < 1; !valid {
		return CellSplit{}, fmt.Errorf("HoldOutCells: the fraction is %v, and must be between 0 and 1", fraction)
	}
	if err := memory.Check("HoldOutCells", cells.HideBytes(fraction*table.cells.Known())); err != nil {
		return CellSplit{}, err
	}
	rows, columns := b.Dims()
	random := rand.New(rand.NewPCG(uint64(seed), 0))
	hidden := sparse.Blank(rows, columns)
	for r := range rows {
		hidden.Col = table.cells.AppendSample(hidden.Col, r, fraction, random)
		hidden.Start[r+1] = hidden.Len()
	}
	if hidden.Len() == 0 {
		return CellSplit{}, fmt.Errorf("HoldOutCells: a fraction of %v hides none of the %d × %d cells", fraction, rows, columns)
	}
	var fold crossval.Fold
	fold.Train, fold.Test = table.cells.Hide(hidden, math.NaN())
	return b.splitOf(fold), nil
}

func (b *Binary) splitOf(fold crossval.Fold) CellSplit {
	train := *b
	train.dataset = b.derived(b.users, b.items)
	train.ones = fold.Train.Values.Pattern
	train.missing = fold.Train.Missing
	ones := fold.Test.Filter(func(_, k int) bool { return fold.Test.Val[k] == 1 })
	return CellSplit{&train, fold.Test.Pattern, ones}
}

// HTML gives the sizes of the two parts.
func (s CellSplit) HTML() string { return s.card().HTML() }

// String gives the sizes of the two parts.
func (s CellSplit) String() string { return s.card().String() }

func (s CellSplit) card() show.Card {
	card := s.Train.card()
	card.Add("held out", fmt.Sprintf("%s of the missing cells, of which %s are ones", show.Count(s.hidden.Len()), show.Count(s.ones.Len())))
	return card
}
