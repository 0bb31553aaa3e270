package exercise

import (
	"fmt"

	"github.com/go-gota/gota/dataframe"
	"github.com/go-gota/gota/series"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// byID maps users or items to numbers.
type byID = map[string]float64

var baselineTasks = []task{{
	name: "density", params: []string{"df"}, reference: density,
	adapt: func(f func(dataframe.DataFrame) float64) func(table) float64 {
		return func(t table) float64 { return f(t.frame()) }
	},
	input: func(d draw) []any { return []any{d.table()} },
	hint:  "Divide the number of rows by (distinct users × distinct items).",
	mistakes: []mistake{
		{func(t table) float64 { return 1 - density(t) }, "That is the share of empty cells, the sparsity. Density is the share that is filled."},
		{func(t table) float64 { return float64(int(density(t))) }, "Dividing one int by another drops the fraction. Convert both to float64 before you divide."},
		{func(t table) float64 { return 1 / float64(len(t.Users)) }, "A user appears in several rows, and so does an item. Count each only once, with a map."},
		{func(t table) float64 { return 100 * density(t) }, "Return a share from 0 to 1, not a percentage."},
	},
}, {
	name: "itemMeans", params: []string{"df"},
	reference: func(t table) byID { return shrunk(t.Items, t.Ratings, 0, 0) },
	adapt: func(f func(dataframe.DataFrame) byID) func(table) byID {
		return func(t table) byID { return f(t.frame()) }
	},
	input: func(d draw) []any { return []any{d.table()} },
	hint:  "Keep two maps, a sum and a count for each item, and divide once all rows are in.",
	mistakes: []mistake{
		{func(t table) byID { return summarise(t.Items, t.Ratings, floats.Sum) }, "These are the sums. Divide each by that item's number of ratings."},
		{func(t table) byID { return shrunk(t.Users, t.Ratings, 0, 0) }, `These are the users' means. Group by the column "item".`},
		{func(t table) byID {
			return summarise(t.Items, t.Ratings, func(r []float64) float64 { return floats.Sum(r) / distinctIn(t.Users) })
		}, "A missing rating is not a 0. Divide by the number of users who rated the item, not by all users."},
	},
}, {
	name: "shrunkMeans", params: []string{"df", "k"},
	reference: func(t table, k float64) byID { return shrunk(t.Items, t.Ratings, k, stat.Mean(t.Ratings, nil)) },
	adapt: func(f func(dataframe.DataFrame, float64) byID) func(table, float64) byID {
		return func(t table, k float64) byID { return f(t.frame(), k) }
	},
	input: func(d draw) []any { return []any{d.table(), d.star()} },
	hint:  "Each item gets k more ratings, all equal to the overall mean: they add to its sum and to its count.",
	mistakes: []mistake{
		{func(t table, k float64) byID { return shrunk(t.Items, t.Ratings, k, 0) }, "This shrinks towards 0 stars. The k imaginary ratings also add k × the overall mean to the sum."},
		{func(t table, _ float64) byID { return shrunk(t.Items, t.Ratings, 0, 0) }, "These are the plain means: k has no effect yet."},
		{func(t table, k float64) byID {
			total := 0.0
			for _, mean := range shrunk(t.Items, t.Ratings, 0, 0) {
				total += mean
			}
			return shrunk(t.Items, t.Ratings, k, total/distinctIn(t.Items))
		}, "The overall mean is that of all ratings, not the mean of the items' means."},
	},
}, {
	name: "userBiases", params: []string{"df", "means", "k"},
	reference: func(t table, means byID, k float64) byID { return shrunk(t.Users, t.above(means, 1), k, 0) },
	adapt: func(f func(dataframe.DataFrame, byID, float64) byID) func(table, byID, float64) byID {
		return func(t table, means byID, k float64) byID { return f(t.frame(), means, k) }
	},
	input: func(d draw) []any {
		t := d.table()
		return []any{t, mapping(int(distinctIn(t.Items)), itemName, func(int) float64 { return d.number(2, 4) }), d.star()}
	},
	hint: "For each user, add up rating − means[item], and divide by the number of their ratings plus k.",
	mistakes: []mistake{
		{func(t table, means byID, k float64) byID { return shrunk(t.Users, t.above(means, -1), k, 0) }, "The sign is reversed. A generous user has a positive bias: rating − mean."},
		{func(t table, means byID, _ float64) byID { return shrunk(t.Users, t.above(means, 1), 0, 0) }, "These biases are not shrunk. Add k to each user's count."},
		{func(t table, means byID, k float64) byID {
			return shrunk(t.Users, t.above(means, 1), k, stat.Mean(t.Ratings, nil))
		}, "A bias shrinks towards 0, not towards the overall mean: the imaginary ratings add nothing to the sum."},
	},
}}

// table is ratings in the form in which they travel.
type table struct {
	Users, Items []string
	Ratings      []float64
}

func (t *table) add(user, item string, rating float64) {
	t.Users, t.Items, t.Ratings = append(t.Users, user), append(t.Items, item), append(t.Ratings, rating)
}

func (d draw) table() (t table) {
	grid := d.grid(d.size(3), d.size(2))
	grid[0][1] = 0
	for u, row := range grid {
		for i, rating := range row {
			if rating > 0 {
				t.add(userName(u), itemName(i), rating)
			}
		}
	}
	return t
}

func (t table) frame() dataframe.DataFrame {
	return dataframe.New(series.New(t.Users, series.String, "user"), series.New(t.Items, series.String, "item"), series.New(t.Ratings, series.Float, "rating"))
}

func (t table) literal() string {
	return fmt.Sprintf(`dataframe.New(
    series.New(%s, series.String, "user"),
    series.New(%s, series.String, "item"),
    series.New(%s, series.Float, "rating"),
)`, literal(t.Users), literal(t.Items), literal(t.Ratings))
}

// above is each rating less its item's mean, times sign.
func (t table) above(means byID, sign float64) []float64 {
	return list(len(t.Items), func(k int) float64 { return sign * (t.Ratings[k] - means[t.Items[k]]) })
}

func density(t table) float64 {
	return float64(len(t.Ratings)) / (distinctIn(t.Users) * distinctIn(t.Items))
}

func distinctIn(ids []string) float64 {
	return float64(len(summarise(ids, make([]float64, len(ids)), floats.Sum)))
}

// shrunk averages each key's values together with k imaginary ones.
func shrunk(keys []string, values []float64, k, imaginary float64) byID {
	return summarise(keys, values, func(group []float64) float64 {
		return (floats.Sum(group) + k*imaginary) / (float64(len(group)) + k)
	})
}

func summarise(keys []string, values []float64, summary func([]float64) float64) byID {
	groups, summaries := map[string][]float64{}, byID{}
	for k, key := range keys {
		groups[key] = append(groups[key], values[k])
	}
	for key, group := range groups {
		summaries[key] = summary(group)
	}
	return summaries
}
