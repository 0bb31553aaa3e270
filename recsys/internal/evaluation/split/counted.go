package split

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/prefbook/prefbook/recsys/internal/numerics/memory"
)

// Counted is comparisons or rankings, as a rule takes them: a row may stand for many games or people.
type Counted struct {
	Noun   string
	Counts []float64
	Bytes  float64 // of a copy
	// Voters describes the rows. If it has none, each person is a voter.
	Voters Cases
}

// Parts says how much of each row's count is on each side.
type Parts struct{ Train, Test []float64 }

// cut makes a case of each game or person, so that a row with a count can be on both sides.
func (c Counted) cut(copies int) (Rows, error) {
	const spareCases, perCase = 4_000_000, 32 // a place in a shuffle, a time and a side
	rows := Cut(c.Counts, spareCases)
	return rows, memory.Check("splitting the "+c.Noun, float64(copies)*c.Bytes+perCase*float64(rows.Len()))
}

// Split applies a rule.
func (c Counted) Split(rule func(Cases) ([]Side, error)) (Parts, error) {
	rows, err := c.cut(1)
	if err != nil {
		return Parts{}, err
	}
	var cases Cases
	if c.Voters.Start != nil {
		cases = rows.Cases(c.Voters)
	} else {
		for person := range rows.Len() + 1 {
			cases.Start = append(cases.Start, person)
		}
	}
	sides, err := rule(cases)
	if err != nil {
		return Parts{}, err
	}
	return c.divide(rows, sides)
}

// Folds cuts each voter's cases into k parts, or else all the people.
func (c Counted) Folds(k int, seed int64) ([]Parts, error) {
	rows, err := c.cut(k)
	if err != nil {
		return nil, err
	}
	cases := Cases{Start: []int{0, rows.Len()}}
	if c.Voters.Start != nil {
		cases = rows.Cases(c.Voters)
	}
	sides := cases.Folds(k, seed, func(int) Side { return Test })
	folds := make([]Parts, k)
	for f := 0; f < k && err == nil; f++ {
		folds[f], err = c.divide(rows, sides(f))
	}
	return folds, err
}

func (c Counted) divide(rows Rows, sides []Side) (Parts, error) {
	p := Parts{rows.On(Train, sides), rows.On(Test, sides)}
	if slices.Max(p.Train) == 0 || slices.Max(p.Test) == 0 {
		return p, fmt.Errorf("this leaves %d %s to train on and %d to test on, and needs some of each", Total(p.Train), c.Noun, Total(p.Test))
	}
	return p, nil
}

// Total is the sum of some counts, to the nearest whole number.
func Total(counts []float64) int { return int(math.Round(floats.Sum(counts))) }
