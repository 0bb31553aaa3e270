package next

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync"

	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/data/interactions"
	"github.com/prefbook/prefbook/recsys/internal/models/scoring"
	"github.com/prefbook/prefbook/recsys/internal/models/topn"
	"github.com/prefbook/prefbook/recsys/internal/numerics/parallel"
	"github.com/prefbook/prefbook/recsys/internal/numerics/simd"
)

// Model is a fitted model. It is safe for concurrent use.
type Model struct {
	Chosen     string    // the name of the trial that ranks
	Fresh, All []float64 // each trial's NDCG on new items, and with repeats
	Shares     []float64 // of each of the Causes

	*tables
	reading
	log              Log
	ranker, ofUnsold committee
	anyone           []float64 // the scores for someone with no history

	views  *sync.Pool
	basket []int32 // what every user has just picked
}

// unknownScore is for an item of which nothing is known, and for an unsold one where nothing is known of the user.
const unknownScore = -1000

func (m *Model) open() {
	m.views = &sync.Pool{New: func() any { return newView(m.tables, m.log, m.horizon > 0) }}
}

// On returns the same model, for the users of other data of the same items.
func (m *Model) On(data interactions.Set) *Model {
	other := *m
	other.log = m.read(data, m.log.Items)
	other.log.Today = m.log.Today
	other.open()
	return &other
}

// After implements scoring.Follower.
func (m *Model) After(basket []int32) scoring.Engine {
	after := *m
	after.basket = basket
	return &after
}

// history is that of a user, who may be ids.Unknown, followed by the basket.
func (m *Model) history(user int) (h History) {
	if user != ids.Unknown {
		h = m.log.Users[user]
	}
	if len(m.basket) > 0 {
		h = h.with(m.basket, m.log.Today)
	}
	return h
}

// opinion is a view in which the candidates have been scored.
type opinion struct {
	*view
	model  *Model
	items  []int32   // the candidates
	scores []float32 // the ranker's
	total  float64   // the log of the sum of their exponentials
	bar    float64   // the score that no item outside the shortlist reaches
}

// barPlace is the place in the shortlist, by score, that sets the bar. A list up to this long seldom needs other items.
const barPlace = 24

// consider forms an opinion for a history that has a pick. Call release when done with it.
func (m *Model) consider(h History) *opinion {
	o := &opinion{view: m.views.Get().(*view), model: m}
	o.turnTo(h)
	o.items = o.candidates()
	o.scores = o.rank(o.items)
	o.total = logSumExp(o.scores)
	o.bar = math.Inf(1)
	leaders := topn.New(barPlace)
	for k, i := range o.shortlist {
		leaders.Offer(i, float64(o.scores[k])-o.total)
	}
	if len(o.shortlist) > barPlace {
		o.bar = leaders.Floor()
	}
	return o
}

func (o *opinion) release() { o.model.views.Put(o.view) }

func logSumExp(scores []float32) float64 {
	if len(scores) == 0 {
		return 0
	}
	highest, sum := slices.Max(scores), 0.0
	for _, score := range scores {
		sum += math.Exp(float64(score - highest))
	}
	return float64(highest) + math.Log(sum)
}

// rank returns the ranker's scores of sold, distinct items.
func (o *opinion) rank(items []int32) []float32 { return o.rankBy(o.model.ranker, o.describe, items) }

func (o *opinion) rankContents(items []int32) []float32 {
	return o.rankBy(o.model.ofUnsold, o.describeContents, items)
}

func (o *opinion) rankBy(ranker committee, describe func(items []int32, rows []float32), items []int32) (scores []float32) {
	const batch = 2048
	for part := range slices.Chunk(items, batch) {
		rows := o.blank(len(part), ranker[0].signals)
		describe(part, rows)
		scores = append(scores, ranker.score(rows, len(part))...)
	}
	return scores
}

// ceiling is the highest score of an item outside the shortlist. It falls with the item's mix, so a search for
// the best items can go down the mix, and knows when to stop.
func (o *opinion) ceiling(mix float32) float64 {
	const margin = 1e-3
	return o.bar - margin + math.Log(float64(mix/o.cutoff))
}

// scoreOutside calls use with the score of each of some distinct items outside the shortlist.
func (o *opinion) scoreOutside(items []int32, use func(item int32, score float64)) {
	for k, score := range o.rank(items) {
		use(items[k], min(float64(score)-o.total, o.ceiling(o.mix[items[k]])))
	}
}

// contentTotal is total for the ranker of the unsold, estimated from an even sample of the sold items.
func (o *opinion) contentTotal() float64 {
	const size = 256
	stride := len(o.sold)/size + 1
	var items []int32
	for k := 0; k < len(o.sold); k += stride {
		items = append(items, o.sold[k])
	}
	return logSumExp(o.rankContents(items)) + math.Log(float64(stride))
}

// scoreUnsold calls use with the score of each of some unsold items.
func (o *opinion) scoreUnsold(items []int32, use func(item int32, score float64)) {
	if len(items) == 0 {
		return
	}
	total := o.contentTotal()
	for k, score := range o.rankContents(items) {
		use(items[k], float64(score)-total)
	}
}

// Score implements scoring.Engine.
func (m *Model) Score(user int, items []int32, out []float64) {
	all := m.anyone
	if h := m.history(user); len(h.Picks) > 0 {
		o := m.consider(h)
		defer o.release()
		all = o.scoreAmong(items)
	}
	for k, i := range items {
		out[k] = unknownScore
		if i != ids.Unknown {
			out[k] = all[i]
		}
	}
}

// scoreAmong returns a score for every item, which is right for those given.
func (o *opinion) scoreAmong(items []int32) []float64 {
	note := func(item int32, score float64) { o.results[item] = score }
	for k, i := range o.items {
		note(i, float64(o.scores[k])-o.total)
	}
	var outside, unsold []int32
	for _, i := range slices.Compact(slices.Sorted(slices.Values(items))) {
		switch {
		case i == ids.Unknown:
		case o.fans[i] == 0:
			unsold = append(unsold, i)
		case o.isOutside(i):
			outside = append(outside, i)
		}
	}
	o.scoreOutside(outside, note)
	o.scoreUnsold(unsold, note)
	return o.results
}

// Top implements scoring.Ranker.
func (m *Model) Top(ctx context.Context, q topn.Query) ([][]topn.Entry, error) {
	allowed := make([]bool, m.log.Items)
	var unsold []int32
	for _, i := range q.Candidates {
		allowed[i] = true
		if m.fans[i] == 0 {
			unsold = append(unsold, i)
		}
	}
	lists := make([][]topn.Entry, len(q.Users))
	return lists, parallel.Each(ctx, parallel.Even(len(q.Users), 1), func(k, _ int) {
		list, seen := topn.New(q.N), q.SeenBy(k)
		offer := func(item int32, score float64) {
			if score < list.Floor() || !allowed[item] {
				return
			}
			if !contains(seen, item) {
				list.Offer(item, score)
			}
		}
		if h := m.history(int(q.Users[k])); len(h.Picks) > 0 {
			o := m.consider(h)
			defer o.release()
			for n, i := range o.items {
				offer(i, float64(o.scores[n])-o.total)
			}
			o.scoreUnsold(unsold, offer)
			o.searchOutside(q.Candidates, list, offer)
		} else {
			for _, i := range q.Candidates {
				offer(i, m.anyone[i])
			}
		}
		lists[k] = list.Take()
	})
}

// searchOutside offers those of the items that are outside the shortlist, highest mix first, until no other could get into the list.
func (o *opinion) searchOutside(items []int32, list *topn.List, offer func(item int32, score float64)) {
	if list.Floor() > o.ceiling(o.cutoff) {
		return
	}
	left := slices.DeleteFunc(slices.Clone(items), func(i int32) bool { return !o.isOutside(i) })
	for batch := 128; len(left) > 0; batch *= 2 {
		next := o.pruner.Largest(o.mix, left, batch)
		o.scoreOutside(next, offer)
		lowest := o.cutoff
		for _, i := range next {
			lowest = min(lowest, o.mix[i])
			o.mix[i] = topn.Never
		}
		if list.Floor() > o.ceiling(lowest) {
			return
		}
		left = slices.DeleteFunc(left, func(i int32) bool { return math.IsNaN(float64(o.mix[i])) })
	}
}

// Similarities implements scoring.ItemComparer: the cosine of two sold items' factors, and else of their tags.
func (m *Model) Similarities(item int, out []float64) {
	for j := range out {
		out[j] = min(float64(simd.Dot(m.factors.Row(item), m.factors.Row(j))), 1)
	}
	m.tags.Similarities(item, func(i int) bool { return m.fans[i] > 0 }, out)
}

// Expect implements scoring.Forecaster: the item's share of a user's picks, times how many they are likely to make.
func (m *Model) Expect(ctx context.Context, users []int32, item int32) ([]float64, error) {
	expected := make([]float64, len(users))
	return expected, parallel.Each(ctx, parallel.Even(len(users), 16), func(lo, hi int) {
		for k := lo; k < hi; k++ {
			m.Score(int(users[k]), []int32{item}, expected[k:k+1])
			expected[k] = math.Exp(expected[k]) * m.pace(m.history(int(users[k])))
		}
	})
}

// pace is how many picks a user is likely to make: over the horizon or a month, at their rate of the last quarter or so;
// with no clock, in a visit of their usual size.
func (m *Model) pace(h History) float64 {
	const month = 30
	recent := h.recent()
	if len(recent) == 0 {
		return 0
	}
	if !m.log.Dated {
		return float64(len(recent)) / float64(h.last().Visit-recent[0].Visit+1)
	}
	picks := 0.0
	for _, e := range recent {
		picks += float64(m.fades[2].at(m.log.age(h, e)))
	}
	return picks * math.Ln2 / m.log.halfLives()[2] * float64(cmp.Or(m.horizon, month))
}
