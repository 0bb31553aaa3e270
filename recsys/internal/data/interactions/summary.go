package interactions

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/prefbook/prefbook/recsys/internal/output/show"
)

// histogramBars is the most bars in a histogram: enough for −10…10 in whole steps.
const histogramBars = 21

// Histogram counts the values at each level or, if there are many, in ten bins over their Range.
func (s Set) Histogram() (levels []float64, counts []int, binned bool) {
	tally := map[float64]int{}
	for _, v := range s.ByUser.Val {
		tally[v]++
		if len(tally) > histogramBars {
			levels, counts = s.bins(10)
			return levels, counts, true
		}
	}
	levels = slices.Sorted(maps.Keys(tally))
	for _, level := range levels {
		counts = append(counts, tally[level])
	}
	return levels, counts, false
}

func (s Set) bins(n int) (middles []float64, counts []int) {
	low, high := s.Range()
	middles = make([]float64, n)
	counts = make([]int, n)
	for b := range middles {
		middles[b] = low + (high-low)*(float64(b)+0.5)/float64(n)
	}
	for _, v := range s.ByUser.Val {
		counts[min(int((v-low)/(high-low)*float64(n)), n-1)]++
	}
	return middles, counts
}

// indifferentUsers counts the users whose ratings are all equal, and so show no preference.
func (s Set) indifferentUsers() (n int) {
	for u := range s.Users.Len() {
		_, values := s.ByUser.Row(u)
		if slices.Min(values) == slices.Max(values) {
			n++
		}
	}
	return n
}

// Card summarises a set that is not empty.
func (s Set) Card() show.Card {
	kind, value := "ratings", "rating"
	users, items := s.Users.Len(), s.Items.Len()
	facts := []show.Fact{{Label: "density", Value: fmt.Sprintf("%.3g%%", 100*float64(s.ByUser.Len())/float64(users)/float64(items))}}
	if s.Counts {
		kind, value = "counts", "value"
	} else if n := s.indifferentUsers(); n > 0 {
		facts = append(facts, show.Fact{Label: "users whose ratings are all equal", Value: show.Count(n)})
	}
	if s.Scale != [2]float64{} {
		facts = append(facts, show.Fact{Label: "declared scale", Value: fmt.Sprint(s.Scale[0], " to ", s.Scale[1])})
	}
	title := fmt.Sprintf("%s %s: %s users × %s items", show.Count(s.ByUser.Len()), kind, show.Count(users), show.Count(items))
	return show.Card{Title: title, Facts: facts, Tables: []show.Table{s.histogramTable(value)}}
}

func (s Set) histogramTable(value string) show.Table {
	levels, counts, binned := s.Histogram()
	level := show.Column{Name: value, Numeric: true}
	bars := show.Column{Name: "count"}
	for b, n := range counts {
		level.Cells = append(level.Cells, strconv.FormatFloat(levels[b], 'g', 6, 64))
		bars.Cells = append(bars.Cells, show.Count(n))
		bars.Bars = append(bars.Bars, float64(n)/float64(slices.Max(counts)))
	}
	if binned {
		level.Name += ", about"
		level.Cells = show.Numbers(levels)
	}
	return show.Table{Columns: []show.Column{level, bars}}
}
