package next

import (
	"context"
	"math"
	"slices"

	"github.com/prefbook/prefbook/recsys/internal/models/events"
	"github.com/prefbook/prefbook/recsys/internal/models/topn"
	"github.com/prefbook/prefbook/recsys/internal/numerics/parallel"
	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
)

// The ways in which one item leads to another.
const (
	follows   = iota // it is picked within a few visits after
	precedes         // or before
	sameVisit        // or at once
	sameUser         // or at any time
	ways
)

// links leads from each item, or tag, to the items that go with it most.
type links struct {
	events.Matrix           // the strength of each link, over all ways
	byWay         []float32 // its strength in each way
}

// linker is one thread's scratch space for making rows of links.
type linker struct {
	sums    [][ways]float32
	totals  []float32
	reached []int32
	pruner  topn.Pruner
	done    links // the rows of its block so far
}

// at is where the row in hand adds up its link to an item.
func (l *linker) at(item int32) *[ways]float32 {
	if l.totals[item] == 0 {
		l.totals[item] = 1
		l.reached = append(l.reached, item)
	}
	return &l.sums[item]
}

// finish keeps the row's strongest links, each times its target's scale.
func (l *linker) finish(scales []float32, most int) {
	for _, i := range l.reached {
		l.totals[i] = scales[i] * strength(&l.sums[i])
	}
	for _, i := range l.pruner.Largest(l.totals, l.reached, most) {
		l.done.Col = append(l.done.Col, i)
		for _, sum := range l.sums[i] {
			l.done.byWay = append(l.done.byWay, scales[i]*sum)
		}
	}
	l.done.Append(nil, nil)
	for _, i := range l.reached {
		l.sums[i] = [ways]float32{}
		l.totals[i] = 0
	}
	l.reached = l.reached[:0]
}

// makeLinks has a row for each row of sources, which sum adds up. Every target has a scale.
func makeLinks(ctx context.Context, sources sparse.Pattern, scales []float32, sum func(l *linker, row int)) (links, error) {
	items := len(scales)
	most := linksKept(max(items, sources.Rows()))
	table := links{Matrix: sparse.Empty[float32](items)}
	room := 0
	for r := range sources.Rows() {
		room += min(most, 8*sources.Count(r))
	}
	table.Col = make([]int32, 0, room)
	table.byWay = make([]float32, 0, ways*room)
	newLinker := func() *linker {
		return &linker{sums: make([][ways]float32, items), totals: make([]float32, items), done: links{Matrix: sparse.Empty[float32](items)}}
	}
	work := func(l *linker, lo, hi int) {
		for r := lo; r < hi; r++ {
			sum(l, r)
			l.finish(scales, most)
		}
	}
	merge := func(l *linker) {
		for r := range l.done.Rows() {
			table.Append(l.done.Columns(r), nil)
		}
		table.byWay = append(table.byWay, l.done.byWay...)
		l.done.Start, l.done.Col, l.done.byWay = l.done.Start[:1], l.done.Col[:0], l.done.byWay[:0]
	}
	blocks := parallel.ByCost(sources.Rows(), 1<<14, func(r int) int { return sources.Count(r) + 16 })
	if err := parallel.Reduce(ctx, blocks, newLinker, work, merge); err != nil {
		return links{}, err
	}
	table.standardise(sources)
	return table, nil
}

// linksKept is the length of a row, in a table with so many.
func linksKept(rows int) int {
	const budget, fewest, most = 20_000_000, 64, 300
	return min(max(budget/rows, fewest), most)
}

// standardise scales each way so that the usual row's strongest link is 1.
func (t *links) standardise(sources sparse.Pattern) {
	var usual [ways]float64
	for r := range t.Rows() {
		var strongest [ways]float32
		for k, link := range t.byWay[ways*t.Start[r] : ways*t.Start[r+1]] {
			if link > strongest[k%ways] {
				strongest[k%ways] = link
			}
		}
		for way, link := range strongest {
			usual[way] += float64(link) * float64(sources.Count(r)) / float64(sources.Len())
		}
	}
	var scales [ways]float32
	for way, size := range usual {
		if size > 0 {
			scales[way] = float32(1 / size)
		}
	}
	for k := range t.byWay {
		t.byWay[k] *= scales[k%ways]
	}
}

// wayWeights are the ways' weights in the mix.
var wayWeights = [ways]float32{follows: 0.4, precedes: 0.2, sameVisit: 0.2, sameUser: 0.2}

func strength(link *[ways]float32) (sum float32) {
	for way, weight := range wayWeights {
		sum += weight * link[way]
	}
	return sum
}

func (t *links) total() {
	t.Val = make([]float32, t.Len())
	for k := range t.Val {
		t.Val[k] = strength(t.link(k))
	}
}

func (t *links) link(k int) *[ways]float32 { return (*[ways]float32)(t.byWay[ways*k:]) }

// pick is an event as itemLinks reads it.
type pick struct {
	item, visit int32
	inVisit     float32 // its weight, which falls with the size of its visit
	lately      float32 // what is left of it by now
	inHistory   float32 // and with the length of its history, and the number of times that the item is in it
}

// picksOf lays out the users' recent picks in the rows of a matrix.
func picksOf(log Log, lately float64) sparse.Matrix[pick] {
	all := sparse.Empty[pick](log.Items)
	all.Col = make([]int32, 0, log.picks())
	all.Val = make([]pick, 0, cap(all.Col))
	times := make([]float32, log.Items)
	fade := newFading(lately)
	for _, h := range log.Users {
		recent := h.recent()
		distinct := 0
		for _, e := range recent {
			if times[e.Item] == 0 {
				distinct++
			}
			times[e.Item]++
		}
		userScale := float32(math.Pow(float64(distinct+1), -0.25))
		for rest := recent; len(rest) > 0; {
			size := slices.IndexFunc(rest, func(e Event) bool { return e.Visit != rest[0].Visit })
			if size < 0 {
				size = len(rest)
			}
			visitScale := 1 / sqrt(float32(size))
			for _, e := range rest[:size] {
				weight := log.weight(e)
				all.Col = append(all.Col, e.Item)
				all.Val = append(all.Val, pick{e.Item, e.Visit, weight * visitScale, lasting + fade.at(log.age(h, e)), weight * userScale / times[e.Item]})
			}
			rest = rest[size:]
		}
		all.Append(nil, nil)
		for _, e := range recent {
			times[e.Item] = 0
		}
	}
	return all
}

// linkWindow is how many picks on either side of one are linked to it, so that the time is linear in the events.
const linkWindow = 100

// nearness is what a pair keeps of its weight for each visit from one to the other.
const nearness = 0.5

// itemLinks counts the pairs of picks that are near each other in a history. A count is divided by its
// source's number of users to the power 0.75, and its target's to the power 0.2.
func itemLinks(ctx context.Context, log Log, fans []float64, lately float64) (links, error) {
	var near [9]float32 // by the number of visits from one pick to the other
	for gap := range near {
		near[gap] = float32(math.Pow(nearness, float64(gap)))
	}
	all := picksOf(log, lately)
	places := sparse.Matrix[int32]{Pattern: all.Pattern, Val: make([]int32, all.Len())}
	for u := range all.Rows() {
		for k := range all.Count(u) {
			places.Val[all.Start[u]+k] = int32(k)
		}
	}
	byItem := places.Transpose()
	sourceScales := events.Powers(fans, 1, -0.75)
	return makeLinks(ctx, byItem.Pattern, events.Powers(fans, 1, -0.2), func(l *linker, source int) {
		users, places := byItem.Row(source)
		for n, u := range users {
			_, picks := all.Row(int(u))
			place := int(places[n])
			from := picks[place]
			from.inVisit *= sourceScales[source]
			from.inHistory *= sourceScales[source]
			for _, to := range picks[max(place-linkWindow, 0):min(place+linkWindow+1, len(picks))] {
				if to.item == from.item {
					continue
				}
				sum := l.at(to.item)
				to.inHistory *= to.lately
				to.inVisit *= to.lately
				sum[sameUser] += from.inHistory * to.inHistory
				switch gap := int(to.visit - from.visit); {
				case gap >= len(near) || -gap >= len(near):
				case gap > 0:
					sum[follows] += near[gap] * from.inVisit * to.inVisit
				case gap < 0:
					sum[precedes] += near[-gap] * from.inVisit * to.inVisit
				default:
					sum[sameVisit] += from.inVisit * to.inVisit
				}
			}
		}
	})
}

// tagLinks leads from a tag to wherever its items lead, and to those items themselves, in place of sameVisit.
func tagLinks(ctx context.Context, tags events.Matrix, between links, fans []float64) (links, error) {
	byTag := tags.Transpose()
	reach := events.Powers(fans, 1, 0.4)
	return makeLinks(ctx, byTag.Pattern, slices.Repeat([]float32{1}, tags.Rows()), func(l *linker, tag int) {
		members, weights := byTag.Row(tag)
		var mass float32
		for n, j := range members {
			mass += weights[n] * reach[j]
		}
		for n, j := range members {
			weight := weights[n] * reach[j] / sqrt(mass)
			if fans[j] > 0 {
				l.at(j)[sameVisit] += weight
			}
			for k := between.Start[j]; k < between.Start[j+1]; k++ {
				sum, link := l.at(between.Col[k]), between.link(k)
				sum[follows] += weight * link[follows]
				sum[precedes] += weight * link[precedes]
				sum[sameUser] += weight * link[sameUser]
			}
		}
	})
}

func sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }
