package plots

import (
	"maps"
	"math"
	"slices"

	"github.com/prefbook/prefbook/recsys"
)

// RatingHistogram shows how often each rating is given.
func RatingHistogram(ratings *recsys.Ratings) Figure {
	if ratings.Len() == 0 {
		return failed("RatingHistogram", errNothing)
	}
	r := read(ratings.Histogram())
	t := trace{kind: columnTrace, points: r.points("rating", "count", false), thickness: math.Inf(1)}
	for k, d := range t.points[1:] {
		t.thickness = min(t.thickness, 0.8*(d.x-t.points[k].x))
	}
	if len(t.points) == 1 {
		t.thickness = 1
	}
	// Levels such as 1, 2 and 600 would otherwise get bars too thin to see.
	t.thickness = max(t.thickness, (t.points[len(t.points)-1].x-t.points[0].x)/100)
	f := r.figure("RatingHistogram", panel{xLabel: "rating", yLabel: "count", traces: []trace{t}})
	return f.Size(4.5, 2.8)
}

// LongTail shows how many ratings each item has, from the most rated to the least.
func LongTail(ratings *recsys.Ratings) Figure {
	if ratings.Len() == 0 {
		return failed("LongTail", errNothing)
	}
	counts := map[string]float64{}
	for _, user := range ratings.Users() {
		items, _ := ratings.Of(user)
		for _, item := range items {
			counts[item]++
		}
	}
	var points []point
	for _, count := range slices.Backward(slices.Sorted(maps.Values(counts))) {
		points = append(points, point{float64(len(points) + 1), count, 0, count})
	}
	return single(panel{xLabel: "items, most rated first", yLabel: "ratings", traces: []trace{line("", points)}}).Size(4.5, 2.8)
}
