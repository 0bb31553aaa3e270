package shrink

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/models/blend"
	"github.com/prefbook/prefbook/recsys/internal/models/scoring"
	"github.com/prefbook/prefbook/recsys/internal/models/topn"
	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
)

// Popularity is the baseline of counts: an item's effect is the centred logarithm of its audience.
func Popularity(seen sparse.Pattern) Baseline {
	b := Baseline{Spread: 1, UserPrior: 1}
	for _, audience := range seen.ColumnCounts() {
		b.Effects = append(b.Effects, math.Log(float64(max(audience, 1))))
	}
	floats.AddConst(-stat.Mean(b.Effects, nil), b.Effects)
	return b
}

// noWeight is lost in rounding, so that a model without evidence does not even reorder popularity's ties.
// They go by id, and where ids were given out in order of first use, that is worth more than a guess.
const noWeight = 1e-20

// listWeights are the model's shares that Lists tries.
var listWeights = [...]float64{noWeight, 0.15, 0.3, 0.5}

const (
	listLength = 10
	mostLists  = 3000 // for each call of Add
)

// Lists is Evidence for a model of counts: how well its mixes with popularity recommend held-out items.
type Lists struct {
	ndcg [len(listWeights)][]float64 // for each weight and user
}

// Add ranks the catalogue for the users of heldOut, by a model that was fitted without it.
func (l *Lists) Add(ctx context.Context, m scoring.Model, heldOut scoring.Data) error {
	q := topn.Query{N: listLength, Seen: m.Pattern, Candidates: ids.Every(m.Cols)}
	var wanted [][]int32
	users := m.Users.FindAll(heldOut.Users.Names())
	for r := 0; r < len(users); r += len(users)/mostLists + 1 {
		q.Users = append(q.Users, users[r])
		wanted = append(wanted, m.Items.FindAll(heldOut.Items.NamesAt(heldOut.Columns(r))))
	}
	popularity := Popularity(m.Pattern).Ranker(m.Rows())
	for k, weight := range listWeights {
		mix := blend.Sum{{Engine: m.Engine, Weight: weight}, {Engine: popularity, Weight: 1 - weight}}
		lists, err := scoring.Top(ctx, mix, q)
		if err != nil {
			return err
		}
		for n, list := range lists {
			l.ndcg[k] = append(l.ndcg[k], ndcg(list, wanted[n]))
		}
	}
	return nil
}

func ndcg(list []topn.Entry, wanted []int32) float64 {
	var gain, ideal float64
	for rank := range listLength {
		discount := 1 / math.Log2(float64(rank+2))
		if rank < len(list) && slices.Contains(wanted, list[rank].Item) {
			gain += discount
		}
		if rank < len(wanted) {
			ideal += discount
		}
	}
	return gain / ideal
}

// Len is the number of lists.
func (l *Lists) Len() int { return len(l.ndcg[0]) }

// Weight is the model's share that gains most on popularity, once each gain is lowered by its uncertainty.
func (l *Lists) Weight() float64 {
	best, most := noWeight, 0.0
	for k, weight := range listWeights {
		gains := floats.SubTo(make([]float64, l.Len()), l.ndcg[k], l.ndcg[0])
		mean, spread := stat.MeanStdDev(gains, nil)
		sure := mean - caution*spread/math.Sqrt(float64(l.Len()))
		if sure > most { // NaN if there is no evidence
			best, most = weight, sure
		}
	}
	return best
}
