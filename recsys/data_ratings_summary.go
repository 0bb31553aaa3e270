package recsys

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/go-gota/gota/dataframe"

	"github.com/prefbook/prefbook/recsys/internal/input/read"
	"github.com/prefbook/prefbook/recsys/internal/output/show"
)

// histogramBars is the most bars in a histogram: enough for −10…10 in whole steps.
const histogramBars = 21

// Histogram counts the ratings at each level, in the columns "rating" and "count". A scale of more
// than 21 levels is cut into ten equal bins, each named by its middle.
func (r *Ratings) Histogram() dataframe.DataFrame {
	levels, counts, _ := r.histogram()
	return dataframe.New(floatColumn("rating", levels), intColumn("count", counts))
}

func (r *Ratings) histogram() (levels []float64, counts []int, binned bool) {
	tally := map[float64]int{}
	for _, v := range r.data.ByUser.Val {
		tally[v]++
		if len(tally) > histogramBars {
			levels, counts = r.bins(10)
			return levels, counts, true
		}
	}
	levels = slices.Sorted(maps.Keys(tally))
	for _, level := range levels {
		counts = append(counts, tally[level])
	}
	return levels, counts, false
}

func (r *Ratings) bins(n int) (middles []float64, counts []int) {
	low, high := r.Scale()
	middles = make([]float64, n)
	counts = make([]int, n)
	for b := range middles {
		middles[b] = low + (high-low)*(float64(b)+0.5)/float64(n)
	}
	for _, v := range r.data.ByUser.Val {
		counts[min(int((v-low)/(high-low)*float64(n)), n-1)]++
	}
	return middles, counts
}

// indifferentUsers counts the users whose ratings are all equal, and so show no preference.
func (r *Ratings) indifferentUsers() (n int) {
	for u := range r.users.Len() {
		_, values := r.data.ByUser.Row(u)
		if slices.Min(values) == slices.Max(values) {
			n++
		}
	}
	return n
}

// HTML summarises the ratings: counts, density and histogram.
func (r *Ratings) HTML() string { return r.card().HTML() }

// String is the summary as plain text.
func (r *Ratings) String() string { return r.card().String() }

func (r *Ratings) card() show.Card {
	if r.Len() == 0 {
		return show.Card{Title: "No ratings"}
	}
	kind, value := "ratings", "rating"
	users, items := r.Dims()
	facts := read.Notes{{Label: "density", Value: fmt.Sprintf("%.3g%%", 100*float64(r.Len())/float64(users)/float64(items))}}
	if r.data.Counts {
		kind, value = "counts", "value"
	} else {
		facts.Count("users whose ratings are all equal", r.indifferentUsers())
	}
	if r.data.Scale != [2]float64{} {
		facts = append(facts, show.Fact{Label: "declared scale", Value: fmt.Sprint(r.data.Scale[0], " to ", r.data.Scale[1])})
	}
	title := fmt.Sprintf("%s %s: %s users × %s items", show.Count(r.Len()), kind, show.Count(users), show.Count(items))
	return r.summary(title, facts, r.histogramTable(value))
}

func (r *Ratings) histogramTable(value string) show.Table {
	levels, counts, binned := r.histogram()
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
