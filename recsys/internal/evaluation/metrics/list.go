// Package metrics measures a ranking: one user's, or that of all the cells of a table.
package metrics

import (
	"cmp"
	"iter"
	"math"
	"slices"
)

type entry struct{ rating, score float64 }

// List is one user's rated items, ranked by a model's scores. Its zero value is empty.
type List struct {
	ranked  []entry   // by falling score
	ratings []float64 // ascending
}

// Set replaces the list's contents, reusing its memory.
func (l *List) Set(ratings, scores []float64) {
	l.ranked = l.ranked[:0]
	for k, rating := range ratings {
		l.ranked = append(l.ranked, entry{rating, scores[k]})
	}
	slices.SortFunc(l.ranked, func(a, b entry) int { return cmp.Compare(b.score, a.score) })
	l.ratings = append(l.ratings[:0], ratings...)
	slices.Sort(l.ratings)
}

// Len is the number of items.
func (l *List) Len() int { return len(l.ranked) }

// ties yields each run of equal scores, best first, with its first position.
func (l *List) ties() iter.Seq2[int, []entry] {
	return func(yield func(int, []entry) bool) {
		for lo, hi := 0, 0; lo < len(l.ranked); lo = hi {
			hi = lo + 1
			for hi < len(l.ranked) && l.ranked[hi].score == l.ranked[lo].score {
				hi++
			}
			if !yield(lo, l.ranked[lo:hi]) {
				return
			}
		}
	}
}

// Gain is the worth of a rating r, given the user's best. NDCG is a ratio, so a gain may be divided
// by anything that depends on best alone, which keeps it from overflowing.
type Gain func(r, best float64) float64

// Exponential is (2^r − 1) / 2^best.
func Exponential(r, best float64) float64 { return math.Exp2(r-best) * -math.Expm1(-r*math.Ln2) }

// Linear is r / best.
func Linear(r, best float64) float64 { return r / best }

// discount is the weight of a position, counted from 0.
func discount(position int) float64 {
	if position < len(firstDiscounts) {
		return firstDiscounts[position]
	}
	return 1 / math.Log2(float64(position+2))
}

// firstDiscounts spares a search over mixtures millions of logarithms.
var firstDiscounts []float64

func init() {
	for position := range 100 {
		firstDiscounts = append(firstDiscounts, discount(position))
	}
}

// NDCG is the gain of the first k items, discounted by position, as a share of the most possible.
// Ratings count from zero, which must not exceed any of them. Tied items share their mean gain,
// which averages over every way to break the ties. It is not defined if nothing has any gain.
func (l *List) NDCG(k int, gain Gain, zero float64) (value float64, defined bool) {
	n := l.Len()
	best := l.ratings[n-1] - zero
	if best <= 0 {
		return 0, false
	}
	var got, most float64
	for first, run := range l.ties() {
		if first >= k {
			break
		}
		total := 0.0
		for _, e := range run {
			total += gain(e.rating-zero, best)
		}
		for p := first; p < min(first+len(run), k); p++ {
			got += total / float64(len(run)) * discount(p)
			most += gain(l.ratings[n-1-p]-zero, best) * discount(p)
		}
	}
	return min(got/most, 1), true
}

// Pairs counts a list's pairs of items.
type Pairs struct {
	Right, Wrong  float64 // ordered as the ratings are, and against them
	Rated, Scored float64 // those whose ratings differ, and those whose scores differ
}

// Pairs counts in n log n steps, with a Fenwick tree of the ratings that are ranked higher.
func (l *List) Pairs() Pairs {
	levels := slices.Compact(slices.Clone(l.ratings))
	tree, atLevel := make([]int, len(levels)+1), make([]int, len(levels))
	var p Pairs
	for higher, run := range l.ties() {
		for _, e := range run {
			level, _ := slices.BinarySearch(levels, e.rating)
			worse := 0
			for t := level; t > 0; t &= t - 1 {
				worse += tree[t]
			}
			p.Wrong += float64(worse)
			p.Right += float64(higher - worse - atLevel[level])
			p.Scored += float64(higher)
		}
		for _, e := range run {
			level, _ := slices.BinarySearch(levels, e.rating)
			atLevel[level]++
			for t := level + 1; t < len(tree); t += t & -t {
				tree[t]++
			}
		}
	}
	lower := 0
	for _, n := range atLevel {
		p.Rated += float64(lower) * float64(n)
		lower += n
	}
	return p
}

// Accuracy is the share of differently rated pairs in the right order. A tied score is half right.
func (p Pairs) Accuracy() (value float64, defined bool) {
	if p.Rated == 0 {
		return 0, false
	}
	return 0.5 + (p.Right-p.Wrong)/p.Rated/2, true
}

// Tau is Kendall's τ-b. Constant scores get 0, so that a model cannot escape being measured.
func (p Pairs) Tau() (value float64, defined bool) {
	return (p.Right - p.Wrong) / math.Sqrt(max(p.Rated*p.Scored, 1)), p.Rated > 0
}

// Error is the mean of |rating − score|^power, with the scores clipped to low…high.
func (l *List) Error(power, low, high float64) float64 {
	total := 0.0
	for _, e := range l.ranked {
		total += math.Pow(math.Abs(e.rating-min(max(e.score, low), high)), power)
	}
	return total / float64(l.Len())
}
