package recsys

import (
	"slices"
	"strconv"

	"github.com/go-gota/gota/dataframe"

	"github.com/prefbook/prefbook/recsys/internal/data/interactions"
	"github.com/prefbook/prefbook/recsys/internal/input/read"
	"github.com/prefbook/prefbook/recsys/internal/output/gota"
	"github.com/prefbook/prefbook/recsys/internal/output/show"
)

// Split is ratings in two parts: a model is fitted on Train and measured on Test.
type Split struct{ Train, Test *Ratings }

// Folds is several splits of the same ratings.
type Folds []Split

// Liked keeps only the test ratings of at least the given value. The catalogue metrics count every
// test rating as a hit, so this is how to count only the good ones.
func (s Split) Liked(atLeast float64) Split {
	if s.Test != nil {
		s.Test = s.Test.ratings(s.Test.data.Filter(func(_, _ string, rating float64) bool { return rating >= atLeast }))
	}
	return s
}

// WithRepeats keeps in the test what a user has had before, and lets the lists offer it again, as a
// grocer's would. The models and searches that are fitted on its Train tune themselves for that.
func (s Split) WithRepeats() Split {
	if s.Train == nil || s.Test == nil {
		return s
	}
	return Split{s.Train.ratings(s.Train.data.WithRepeats()), s.Test.ratings(s.Test.data.WithRepeats())}
}

// Given is what the test users of a NewUsers split show of themselves. It is nil for any other split.
func (s Split) Given() *Ratings {
	if s.Test.Len() == 0 || s.Test.data.Given == nil {
		return nil
	}
	given := s.Test.data.Given.Among(s.Train.set().Items) // the caller may have cut Train down
	if given.Len() == 0 {
		return nil
	}
	return s.Test.ratings(given)
}

// Liked is Split.Liked for every fold.
func (f Folds) Liked(atLeast float64) Folds {
	return each(f, func(s Split) Split { return s.Liked(atLeast) })
}

// WithRepeats is Split.WithRepeats for every fold.
func (f Folds) WithRepeats() Folds { return each(f, Split.WithRepeats) }

// HTML gives the sizes of the two parts.
func (s Split) HTML() string { return Folds{s}.HTML() }

// String gives the sizes of the two parts.
func (s Split) String() string { return Folds{s}.String() }

// HTML gives the sizes of the folds.
func (f Folds) HTML() string { return f.card().HTML() }

// String gives the sizes of the folds.
func (f Folds) String() string { return f.card().String() }

func (f Folds) card() show.Card {
	var facts read.Notes
	if len(f) == 1 && f[0].Test != nil {
		facts = slices.Clip(f[0].Test.notes)
		facts.Count("ratings that the new users show", f[0].Given().Len())
	}
	var test interactions.Makeup
	for _, s := range f {
		test.Add(s.Train.set(), s.Test.set())
	}
	return show.Card{Facts: append(test.Facts(), facts...), Tables: []show.Table{f.table()}}
}

// DataFrame has a row for each fold: "fold", "training ratings", "training users", "test ratings", "test users".
func (f Folds) DataFrame() dataframe.DataFrame {
	users := func(r *Ratings) int { return r.set().Users.Len() }
	return dataframe.New(
		gota.Counting("fold", len(f)),
		gota.Of("training ratings", f, func(s Split) int { return s.Train.Len() }),
		gota.Of("training users", f, func(s Split) int { return users(s.Train) }),
		gota.Of("test ratings", f, func(s Split) int { return s.Test.Len() }),
		gota.Of("test users", f, func(s Split) int { return users(s.Test) }))
}

func (f Folds) table() show.Table {
	table := Show(f.DataFrame()).grid("")
	if len(f) == 1 {
		table.Columns = table.Columns[1:]
	}
	for _, column := range table.Columns {
		for k, cell := range column.Cells {
			if n, err := strconv.Atoi(cell); err == nil {
				column.Cells[k] = show.Count(n)
			}
		}
	}
	return table
}
