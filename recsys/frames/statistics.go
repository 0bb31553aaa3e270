package frames

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/go-gota/gota/series"

	"github.com/prefbook/prefbook/internal/nearest"
)

// A statistic reduces a column to one value for each group, under the same name. It skips missing values.
type statistic func(g Groups, column series.Series) (series.Series, error)

var statisticNamed = map[string]statistic{
	"count": count, "distinct": distinct, "sum": sum, "mean": mean, "sd": deviation,
	"min": minimum, "median": median, "max": maximum,
}

// statistics computes the named statistics of one column, each under its own name.
func (g Groups) statistics(column series.Series, names []string) ([]series.Series, error) {
	known := slices.Sorted(maps.Keys(statisticNamed))
	if len(names) == 0 {
		return nil, fmt.Errorf("name at least one of the statistics %q", known)
	}
	var results []series.Series
	for _, name := range names {
		of, ok := statisticNamed[name]
		if !ok {
			return nil, fmt.Errorf("there is no statistic %q%s; choose among %q", name, nearest.Hint(name, known), known)
		}
		result, err := of(g, column)
		if err != nil {
			return nil, err
		}
		result.Name = name
		results = append(results, result)
	}
	return results, nil
}

func count(g Groups, column series.Series) (series.Series, error) {
	counts := make([]int, g.Len())
	missing := missingRows(column)
	for row, group := range g.codes.of {
		if !missing[row] {
			counts[group]++
		}
	}
	return intColumn(column.Name, counts), nil
}

func distinct(g Groups, column series.Series) (series.Series, error) {
	values := encode(column)
	counts := make([]int, g.Len())
	for _, row := range combine(g.codes, values).firstRows() {
		if !values.missing(row) {
			counts[g.codes.of[row]]++
		}
	}
	return intColumn(column.Name, counts), nil
}

// totals adds up each group's values, and counts them.
func (g Groups) totals(values []float64) (sums, counts []float64) {
	sums = make([]float64, g.Len())
	counts = make([]float64, g.Len())
	for row, x := range values {
		if !math.IsNaN(x) {
			sums[g.codes.of[row]] += x
			counts[g.codes.of[row]]++
		}
	}
	return sums, counts
}

func sum(g Groups, column series.Series) (series.Series, error) {
	if column.Type() == series.Int || column.Type() == series.Bool {
		return wholeSum(g, column)
	}
	values, err := numbersOf(column)
	if err != nil {
		return column, err
	}
	sums, _ := g.totals(values)
	if column.Type() == series.String && allWhole(values) && allWhole(sums) {
		return series.New(sums, series.Int, column.Name), nil
	}
	return floatColumn(column.Name, sums), nil
}

// allWhole reports whether every value that is not missing is a whole number that a float holds exactly.
func allWhole(values []float64) bool {
	return !slices.ContainsFunc(values, func(x float64) bool { return x > math.Floor(x) || math.Abs(x) >= 1<<53 })
}

func wholeSum(g Groups, column series.Series) (series.Series, error) {
	sums := make([]int, g.Len())
	for row, group := range g.codes.of {
		e := column.Elem(row)
		if e.IsNA() {
			continue
		}
		n := intOf(e)
		total := sums[group] + n
		if (total < sums[group]) != (n < 0) {
			return column, fmt.Errorf("the sum of column %q is too large for a whole number", column.Name)
		}
		sums[group] = total
	}
	return intColumn(column.Name, sums), nil
}

func (g Groups) means(values []float64) []float64 {
	means, counts := g.totals(values)
	for group, n := range counts {
		means[group] /= n
	}
	return means
}

func mean(g Groups, column series.Series) (series.Series, error) {
	values, err := numbersOf(column)
	if err != nil {
		return column, err
	}
	return floatColumn(column.Name, g.means(values)), nil
}

// deviation is the sample standard deviation, which one value does not have.
func deviation(g Groups, column series.Series) (series.Series, error) {
	values, err := numbersOf(column)
	if err != nil {
		return column, err
	}
	means := g.means(values)
	for row, x := range values {
		gap := x - means[g.codes.of[row]]
		values[row] = gap * gap
	}
	deviations, counts := g.totals(values)
	for group, n := range counts {
		deviations[group] = math.Sqrt(deviations[group] / max(n-1, 0))
		if math.IsInf(means[group], 0) {
			deviations[group] = math.NaN()
		}
	}
	return floatColumn(column.Name, deviations), nil
}

func median(g Groups, column series.Series) (series.Series, error) {
	values, err := numbersOf(column)
	if err != nil {
		return column, err
	}
	starts := g.codes.starts()
	grouped := make([]float64, len(values))
	for k, row := range g.codes.sort(nil) {
		grouped[k] = values[row]
	}
	medians := make([]float64, g.Len())
	inBlocks(g.Len(), g.Len()/64+1, func(lo, hi int) {
		for group := lo; group < hi; group++ {
			medians[group] = middle(grouped[starts[group]:starts[group+1]])
		}
	})
	return floatColumn(column.Name, medians), nil
}

// middle is the median of the values that are not NaN. It reorders them.
func middle(values []float64) float64 {
	values = slices.DeleteFunc(values, math.IsNaN)
	n := len(values)
	if n == 0 {
		return math.NaN()
	}
	slices.Sort(values)
	return values[(n-1)/2]/2 + values[n/2]/2
}

func minimum(g Groups, column series.Series) (series.Series, error) {
	values, err := encodeInOrder(column)
	return g.least(column, values), err
}

func maximum(g Groups, column series.Series) (series.Series, error) {
	values, err := encodeInOrder(column)
	values.reverse()
	return g.least(column, values), err
}

// least takes from each group the value with the lowest code. A missing value has the highest.
func (g Groups) least(column series.Series, values codes) series.Series {
	best := g.codes.firstRows()
	for row, group := range g.codes.of {
		if values.of[row] < values.of[best[group]] {
			best[group] = row
		}
	}
	return column.Subset(best)
}
