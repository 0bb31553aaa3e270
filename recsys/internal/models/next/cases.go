package next

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/prefbook/prefbook/recsys/internal/numerics/parallel"
	"github.com/prefbook/prefbook/recsys/internal/numerics/simd"
)

// example is a sample of the items, as one user saw them at a moment, and which of them the user went on to pick.
type example struct {
	rows    []float32
	hits    []float32
	offsets []float32 // the log of the number of items that each row stands for (Bengio & Senécal 2008)
	outside int       // the first rows are of items outside the shortlist
	fresh   int       // and the rows from here on are of the user's own
}

// lesson is one user's held-back picks, with signals from before them.
type lesson struct {
	user          int
	ranked        example
	content       example // no rows unless there are tags
	whole         bool    // ranked has every candidate, so that lists can be judged on it
	wanted, fresh int     // the items picked, and those that were new to the user, whether or not they have a row
}

// moment is a point in the log: what was known then, and what each user picked next.
type moment struct {
	*tables
	past   Log
	future [][]Event
	ahead  bool
}

func (m moment) newView() *view { return newView(m.tables, m.past, m.ahead) }

// lessons makes one for each of the users, of whom the first so many get whole ones.
func (m moment) lessons(ctx context.Context, users []int, whole int, seed uint64) ([]*lesson, error) {
	lessons := make([]*lesson, len(users))
	return lessons, parallel.For(ctx, parallel.Even(len(users), 16), m.newView, func(v *view, lo, hi int) {
		for k := lo; k < hi; k++ {
			u := users[k]
			v.turnTo(m.past.Users[u])
			lessons[k] = v.lesson(m.past.wantedOf(m.future[u]), k < whole, rand.New(rand.NewPCG(seed, uint64(u))))
			lessons[k].user = u
		}
	})
}

// wantedOf lists, in ascending order, the items of the picks that a list should have had.
func (l Log) wantedOf(picks []Event) (items []int32) {
	for _, e := range picks[:min(len(picks), longestHistory)] {
		if l.wanted(e) {
			items = append(items, e.Item)
		}
	}
	slices.Sort(items)
	return slices.Compact(items)
}

// sample gathers the items of an example.
type sample struct {
	wanted []int32
	random *rand.Rand
	items  []int32
	example
}

func (s *sample) isWanted(item int32) bool { return contains(s.wanted, item) }

func (s *sample) add(item int32, hit, standsFor float32) {
	s.items = append(s.items, item)
	s.hits = append(s.hits, hit)
	s.offsets = append(s.offsets, float32(math.Log(float64(standsFor))))
}

// addRanked adds the wanted items, the first so many, and each later one with a chance that falls with its place.
func (s *sample) addRanked(items []int32, certain int) {
	for place, i := range items {
		odds := max(float32(place+1)/float32(certain), 1)
		if s.isWanted(i) {
			s.add(i, 1, 1)
		} else if s.random.Float32()*odds < 1 {
			s.add(i, 0, odds)
		}
	}
}

// addDrawn adds some of the wanted items that are eligible, and about so many others, spread evenly over the sold.
func (s *sample) addDrawn(sold []int32, draws int, weight float32, eligible func(item int32) bool) {
	const mostHits = 16
	hits := slices.DeleteFunc(slices.Clone(s.wanted), func(i int32) bool { return !eligible(i) })
	s.random.Shuffle(len(hits), func(a, b int) { hits[a], hits[b] = hits[b], hits[a] })
	each := max(float32(len(hits))/mostHits, 1)
	for _, i := range hits[:min(len(hits), mostHits)] {
		s.add(i, weight*each, each)
	}
	stride := len(sold)/draws + 1
	for start := 0; start < len(sold); start += stride {
		k := start + s.random.IntN(stride)
		if k < len(sold) && eligible(sold[k]) && !s.isWanted(sold[k]) {
			s.add(sold[k], 0, float32(stride))
		}
	}
}

// A lesson samples its items, so that many fit in memory.
const (
	certainRanks  = 20 // of the shortlist, and of the user's own
	outsideDraws  = 16
	contentDraws  = 96
	outsideWeight = 0.3 // of a hit outside the shortlist, which few lists could have had
)

func (v *view) lesson(wanted []int32, whole bool, random *rand.Rand) *lesson {
	l := &lesson{whole: whole, wanted: len(wanted)}
	isFresh := func(i int32) bool { return v.place[i] == 0 }
	for _, i := range wanted {
		if isFresh(i) {
			l.fresh++
		}
	}
	certain := certainRanks
	if whole {
		certain = math.MaxInt32
	}
	candidates := v.candidates()
	shortlist, own := candidates[:len(v.shortlist)], candidates[len(v.shortlist):]
	slices.SortFunc(shortlist, func(a, b int32) int { return cmp.Or(cmp.Compare(v.mix[b], v.mix[a]), cmp.Compare(a, b)) })
	slices.SortStableFunc(own, func(a, b int32) int { return cmp.Compare(v.own[v.place[b]-1].mix, v.own[v.place[a]-1].mix) })

	s := sample{wanted: wanted, random: random}
	s.addDrawn(v.sold, outsideDraws, outsideWeight, v.isOutside)
	s.outside = len(s.items)
	s.addRanked(shortlist, certain)
	s.fresh = len(s.items)
	s.addRanked(own, certain)
	s.rows = simd.Make(padRows(len(s.items)) * width)
	v.describe(s.items, s.rows)
	l.ranked = s.example

	if v.tags.Len() > 0 && l.fresh > 0 {
		s = sample{wanted: wanted, random: random}
		s.addDrawn(v.sold, contentDraws, 1, isFresh)
		s.rows = simd.Make(padRows(len(s.items)) * contentWidth)
		v.describeContents(s.items, s.rows)
		l.content = s.example
	}
	return l
}

// isOutside reports whether an item is sold, and is not a candidate.
func (v *view) isOutside(item int32) bool {
	return v.fans[item] > 0 && v.place[item] == 0 && v.share[item] == 0
}

func (v *view) describeContents(items []int32, rows []float32) {
	for k, i := range items {
		v.describeContent(i, rows[k*contentWidth:][:contentWidth])
	}
}
