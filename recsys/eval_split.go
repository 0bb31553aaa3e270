package recsys

import (
	"slices"
	"strconv"

	"github.com/go-gota/gota/dataframe"

	"github.com/prefbook/prefbook/recsys/internal/output/show"
)

// Split is ratings in two parts: a model is fitted on Train and measured on Test.
type Split struct{ Train, Test *Ratings }

// Folds is several splits of the same ratings.
type Folds []Split

// Liked keeps only the test ratings of at least the given value. The catalogue metrics count every
// test rating as a hit, so this is how to count only the good ones.
func (s Split) Liked(atLeast float64) Split {
	test := s.Test
	if test.Len() > 0 {
		s.Test = test.subset(func(_, k int) bool { return test.byUser.Val[k] >= atLeast })
	}
	return s
}

// Liked is Split.Liked for every fold.
func (f Folds) Liked(atLeast float64) Folds {
	liked := make(Folds, len(f))
	for k, s := range f {
		liked[k] = s.Liked(atLeast)
	}
	return liked
}

// HTML gives the sizes of the two parts.
func (s Split) HTML() string { return Folds{s}.HTML() }

// String gives the sizes of the two parts.
func (s Split) String() string { return Folds{s}.String() }

// HTML gives the sizes of the folds.
func (f Folds) HTML() string { return f.card().HTML() }

// String gives the sizes of the folds.
func (f Folds) String() string { return f.card().String() }

func (f Folds) card() show.Card {
	card := show.Card{Tables: []show.Table{f.table()}}
	if len(f) == 1 && f[0].Test != nil {
		card.Facts = f[0].Test.notes
	}
	if len(f) == 1 && f[0].Given() != nil {
		card.Facts = append(slices.Clip(card.Facts), show.Fact{Label: "ratings that the new users show", Value: show.Count(f[0].Given().Len())})
	}
	return card
}

// DataFrame has a row for each fold: "fold", "training ratings", "training users", "test ratings", "test users".
func (f Folds) DataFrame() dataframe.DataFrame {
	count := func(of func(Split) int) []int {
		counts := make([]int, len(f))
		for k, s := range f {
			counts[k] = of(s)
		}
		return counts
	}
	users := func(r *Ratings) int {
		if r.Len() == 0 {
			return 0
		}
		return r.users.Len()
	}
	return dataframe.New(
		intColumn("fold", countFrom(1, len(f))),
		intColumn("training ratings", count(func(s Split) int { return s.Train.Len() })),
		intColumn("training users", count(func(s Split) int { return users(s.Train) })),
		intColumn("test ratings", count(func(s Split) int { return s.Test.Len() })),
		intColumn("test users", count(func(s Split) int { return users(s.Test) })))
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
