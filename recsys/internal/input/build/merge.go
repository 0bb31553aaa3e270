package build

import (
	"fmt"
	"math"
	"slices"

	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
)

// Merger makes one value of several, which are in the source's order. It may reorder them.
type Merger func(values []float64) float64

// MergerFor gives the rule that Source.Duplicates names, or nil for none.
func MergerFor(duplicates string) (Merger, error) {
	switch duplicates {
	case "":
		return nil, nil
	case "first":
		return func(values []float64) float64 { return values[0] }, nil
	case "last":
		return func(values []float64) float64 { return values[len(values)-1] }, nil
	case "mean":
		return func(values []float64) float64 { return Sum(values) / float64(len(values)) }, nil
	case "sum":
		return Sum, nil
	case "max":
		return slices.Max[[]float64], nil
	}
	return nil, fmt.Errorf(`Source.Duplicates is %q: it must be "first", "last", "mean", "sum" or "max"`, duplicates)
}

// Sum does not depend on the values' order, and gives exactly 0 for 0.1 + 0.2 − 0.3.
func Sum(values []float64) float64 {
	const roundingError = 1e-14
	slices.Sort(values)
	var sum, size float64
	for _, v := range values {
		sum += v
		size += math.Abs(v)
	}
	if math.Abs(sum) < roundingError*size {
		return 0
	}
	return sum
}

// Totals sums each user's values for each item. It copies nothing if no item is repeated.
func (r Ratings) Totals() Ratings {
	size := r.ByUser.Len() - r.Repeats()
	if size == r.ByUser.Len() {
		return r
	}
	totals := Ratings{Users: r.Users, Items: r.Items, Steps: r.Steps, ByUser: sparse.Empty[float64](r.ByUser.Cols)}
	m := &totals.ByUser
	m.Col = slices.Grow(m.Col, size)
	m.Val = slices.Grow(m.Val, size)
	if r.Times != nil {
		totals.Times = make([]int64, 0, size)
	}
	var amounts []float64 // Sum reorders them
	for u := range r.Users.Len() {
		for lo, hi := r.ByUser.Start[u], 0; lo < r.ByUser.Start[u+1]; lo = hi {
			hi = r.endOfRepeats(u, lo)
			amounts = append(amounts[:0], r.ByUser.Val[lo:hi]...)
			m.Col = append(m.Col, r.ByUser.Col[lo])
			m.Val = append(m.Val, Sum(amounts))
			if r.Times != nil {
				totals.Times = append(totals.Times, slices.Max(r.Times[lo:hi]))
			}
		}
		m.Start = append(m.Start, len(m.Col))
	}
	return totals
}

// endOfRepeats is the position after the last of a user's values for the item at the given one.
func (r Ratings) endOfRepeats(user, position int) int {
	end := position + 1
	for end < r.ByUser.Start[user+1] && r.ByUser.Col[end] == r.ByUser.Col[position] {
		end++
	}
	return end
}

// Repeats counts the values whose user has an earlier one for the same item.
func (r Ratings) Repeats() (n int) {
	for u := range r.Users.Len() {
		items := r.ByUser.Columns(u)
		for k := 1; k < len(items); k++ {
			if items[k] == items[k-1] {
				n++
			}
		}
	}
	return n
}

// conflict is two ratings of one item by one user, with nothing to choose between them.
type conflict struct {
	user   int
	item   int32
	time   int64
	values [2]float64
}

// merge works in place, on sorted rows. A merged value has the latest of the times.
func (r *Ratings) merge(merger Merger) *conflict {
	m := &r.ByUser
	kept, lo := 0, 0
	for u := range r.Users.Len() {
		for end := m.Start[u+1]; lo < end; kept++ {
			hi := r.endOfRepeats(u, lo)
			latest, rival := r.latest(lo, hi)
			value := m.Val[latest]
			switch {
			case merger != nil && hi-lo > 1:
				value = merger(m.Val[lo:hi])
			case rival >= 0:
				return &conflict{user: u, item: m.Col[lo], time: r.timeAt(latest), values: [2]float64{value, m.Val[rival]}}
			}
			m.Col[kept] = m.Col[lo]
			m.Val[kept] = value
			if r.Times != nil {
				r.Times[kept] = r.Times[latest]
			}
			lo = hi
		}
		m.Start[u+1] = kept
	}
	m.Col = m.Col[:kept]
	m.Val = m.Val[:kept]
	if r.Times != nil {
		r.Times = r.Times[:kept]
	}
	return nil
}

func (r *Ratings) timeAt(position int) int64 {
	if r.Times == nil {
		return 0
	}
	return r.Times[position]
}

// latest finds the latest of the ratings at lo:hi, and another of the same time that differs, or -1.
func (r *Ratings) latest(lo, hi int) (latest, rival int) {
	latest, rival = lo, -1
	for k := lo + 1; k < hi; k++ {
		switch {
		case r.timeAt(k) > r.timeAt(latest):
			latest, rival = k, -1
		case r.timeAt(k) == r.timeAt(latest) && r.ByUser.Val[k] != r.ByUser.Val[latest] && rival < 0:
			rival = k
		}
	}
	return latest, rival
}
