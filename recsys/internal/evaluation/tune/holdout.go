// Package tune judges models of events on a part of their own training data, and finds how to mix them.
package tune

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/models/events"
	"github.com/prefbook/prefbook/recsys/internal/models/topn"
	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
)

// Depth is the length of the lists that are judged, by their NDCG.
const Depth = 20

// Cases are people to make lists for.
type Cases struct {
	Known  events.Values // what a model is told of each
	Wanted events.Values // what their lists should have
}

func noCases(items int) Cases {
	return Cases{sparse.Empty[float64](items), sparse.Empty[float64](items)}
}

// Len is the number of cases.
func (c Cases) Len() int { return c.Known.Rows() }

// Holdout is training data, less some events of some users.
type Holdout struct {
	Train events.Values
	Users []int32 // the user of each case, ascending
	Cases
}

// Limits bounds what Hide hides.
type Limits struct{ Users, PerUser int }

// Bytes estimates what Hide needs.
func Bytes(values events.Values) float64 { return 26*float64(values.Len()) + 16*float64(values.Rows()) }

// Hide takes about a sixth of the events of random users. Every user and item keeps one, and a user
// keeps all unless something wanted is hidden.
func Hide(values events.Values, w events.Weighing, most Limits, seed uint64) Holdout {
	const share = 0.15
	random := rand.New(rand.NewPCG(seed, 1))
	left := values.ColumnCounts()
	hidden := make([]bool, values.Len())
	h := Holdout{Train: sparse.Empty[float64](values.Cols), Cases: noCases(values.Cols)}
	for _, u := range random.Perm(values.Rows()) {
		if len(h.Users) == most.Users {
			break
		}
		count := values.Count(u)
		places := random.Perm(count)[:min(int(math.Ceil(share*float64(count))), most.PerUser, count-1)]
		for k := range places {
			places[k] += values.Start[u]
		}
		places = slices.DeleteFunc(places, func(k int) bool { return left[values.Col[k]] == 1 })
		if !slices.ContainsFunc(places, func(k int) bool { return w.Wanted(values.Val[k]) }) {
			continue
		}
		h.Users = append(h.Users, int32(u))
		for _, k := range places {
			hidden[k] = true
			left[values.Col[k]]--
		}
	}
	slices.Sort(h.Users)
	h.Train.Col = make([]int32, 0, values.Len())
	h.Train.Val = make([]float64, 0, values.Len())
	for u := range values.Rows() {
		appendWhere(&h.Train, values, u, func(k int) bool { return !hidden[k] })
	}
	for _, u := range h.Users {
		h.Known.Append(h.Train.Row(int(u)))
		appendWhere(&h.Wanted, values, int(u), func(k int) bool { return hidden[k] && w.Wanted(values.Val[k]) })
	}
	return h
}

// appendWhere appends those cells of a row whose position in from passes a test.
func appendWhere(to *events.Values, from events.Values, row int, keep func(position int) bool) {
	for k := from.Start[row]; k < from.Start[row+1]; k++ {
		if keep(k) {
			to.Col = append(to.Col, from.Col[k])
			to.Val = append(to.Val, from.Val[k])
		}
	}
	to.Append(nil, nil)
}

// WithBaskets adds up to so many cases of someone who is known only by a basket of the given size. It
// is drawn from a user's hidden items, so that no model has seen it beside the rest of their items,
// which are wanted.
func (h Holdout) WithBaskets(w events.Weighing, most, size int, seed uint64) Cases {
	random := rand.New(rand.NewPCG(seed, 2))
	all := noCases(h.Train.Cols)
	for c := range h.Len() {
		all.Known.Append(h.Known.Row(c))
		all.Wanted.Append(h.Wanted.Row(c))
	}
	for _, c := range random.Perm(h.Len()) {
		_, values := h.Known.Row(c)
		if all.Len() == h.Len()+most || h.Wanted.Count(c) < size || !slices.ContainsFunc(values, w.Wanted) {
			continue
		}
		basket := random.Perm(h.Wanted.Count(c))[:size]
		appendWhere(&all.Known, h.Wanted, c, func(k int) bool { return slices.Contains(basket, k-h.Wanted.Start[c]) })
		appendWhere(&all.Wanted, h.Known, c, func(k int) bool { return w.Wanted(h.Known.Val[k]) })
	}
	return all
}

// lists returns a model of the cases, and their n best items by it.
func (c Cases) lists(ctx context.Context, m *events.Model, n int) (*events.Model, [][]topn.Entry, error) {
	m, err := m.For(ctx, c.Known)
	if err != nil {
		return nil, nil, err
	}
	lists, err := m.Top(ctx, topn.Query{N: n, Users: ids.Every(c.Len()), Seen: c.Known.Pattern, Candidates: ids.Every(c.Known.Cols)})
	return m, lists, err
}

// Gains is each case's NDCG.
type Gains []float64

// Judge measures a model.
func (c Cases) Judge(ctx context.Context, m *events.Model) (Gains, error) {
	_, lists, err := c.lists(ctx, m, Depth)
	gains := make(Gains, len(lists))
	for k, list := range lists {
		for rank, e := range list {
			if _, found := c.Wanted.Find(k, e.Item); found {
				gains[k] += gainAt(rank, c.Wanted.Count(k))
			}
		}
	}
	return gains, err
}

// discounts[r] is the DCG of a hit at rank r, from 0, and ideals[n] that of n hits at the top.
var discounts, ideals = func() (discounts [Depth]float64, ideals [Depth + 1]float64) {
	for r := range discounts {
		discounts[r] = 1 / math.Log2(float64(r+2))
		ideals[r+1] = ideals[r] + discounts[r]
	}
	return discounts, ideals
}()

// gainAt is what a hit at a rank, from 0, adds to the NDCG of someone who wants so many items.
func gainAt(rank, wanted int) float64 {
	if rank >= Depth {
		return 0
	}
	return discounts[rank] / ideals[min(wanted, Depth)]
}

// Mean is the mean gain, or 0 of no cases.
func (g Gains) Mean() float64 { return floats.Sum(g) / float64(max(len(g), 1)) }

// over is the mean gain over other's, less the given number of its standard errors.
func (g Gains) over(other Gains, errors float64) float64 {
	if len(g) < 3 {
		return 0
	}
	errors *= 1 + 3/float64(len(g)) // about as Student's t widens
	mean, deviation := stat.MeanStdDev(floats.SubTo(make([]float64, len(g)), g, other), nil)
	return mean - errors*stat.StdErr(deviation, float64(len(g)))
}

// Beats reports whether g is ahead by more than a standard error.
func (g Gains) Beats(other Gains) bool { return g.over(other, 1) > 0 }
