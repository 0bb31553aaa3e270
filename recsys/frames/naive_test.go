package frames

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/go-gota/gota/dataframe"
	"github.com/go-gota/gota/series"
)

// The verbs are checked against naive versions, which work on rows of plain values. nil is a missing value.

func rowsOf(t *testing.T, df dataframe.DataFrame) [][]any {
	t.Helper()
	if df.Err != nil {
		t.Fatal(df.Err)
	}
	rows := make([][]any, df.Nrow())
	for r := range rows {
		for c := range df.Ncol() {
			rows[r] = append(rows[r], df.Elem(r, c).Val())
		}
	}
	return rows
}

func wantRows(t *testing.T, what string, df dataframe.DataFrame, want [][]any) {
	t.Helper()
	got := rowsOf(t, df)
	if len(got) != len(want) {
		t.Fatalf("%s: got %d rows, want %d", what, len(got), len(want))
	}
	for r := range got {
		if !slices.EqualFunc(got[r], want[r], sameValue) {
			t.Fatalf("%s: row %d is %#v, want %#v", what, r, got[r], want[r])
		}
	}
}

func sameValue(a, b any) bool {
	x, aIsFloat := a.(float64)
	y, bIsFloat := b.(float64)
	if aIsFloat && bIsFloat {
		return x == y || math.Abs(x-y) < 1e-9*math.Abs(y) || math.Abs(x-y) < 1e-12
	}
	return a == b
}

var (
	randomHeader = []string{"a", "b", "n", "x", "flag"}
	randomTypes  = []series.Type{series.String, series.String, series.Int, series.Float, series.Bool}
	// These keys run together if they are joined by "_", or read as numbers.
	randomValues = [][]any{
		{"a_b", "a", "7", "007", "10", "2", "1e1", "é", "NA"},
		{"c", "b_c", "1.1", "1.10"},
		{-3, 0, 2, 1 << 53, 1<<53 + 1},
		{-1.5, 0.0, math.Copysign(0, -1), 0.1, 0.1 + 1e-9, 7.0},
		{false, true},
	}
)

func randomFrame(random *rand.Rand, height int) (dataframe.DataFrame, [][]any) {
	rows := make([][]any, height)
	var columns []series.Series
	for c, choices := range randomValues {
		values := make([]any, height)
		for r := range rows {
			if random.IntN(8) > 0 {
				values[r] = choices[random.IntN(len(choices))]
			}
			rows[r] = append(rows[r], values[r])
		}
		columns = append(columns, series.New(values, randomTypes[c], randomHeader[c]))
	}
	return dataframe.New(columns...), rows
}

func randomKeys(random *rand.Rand) (positions []int, names []string) {
	positions = random.Perm(len(randomHeader))[:1+random.IntN(3)]
	for _, c := range positions {
		names = append(names, randomHeader[c])
	}
	return positions, names
}

func forRandomFrames(test func(random *rand.Rand, df dataframe.DataFrame, rows [][]any)) {
	for seed := range uint64(150) {
		random := rand.New(rand.NewPCG(seed, 1))
		df, rows := randomFrame(random, int(seed))
		test(random, df, rows)
	}
}

func naiveCompare(a, b any, descending bool) int {
	if a == nil || b == nil {
		return cmp.Compare(strconv.FormatBool(a == nil), strconv.FormatBool(b == nil))
	}
	if descending {
		a, b = b, a
	}
	switch a := a.(type) {
	case int:
		return cmp.Compare(a, b.(int))
	case float64:
		return cmp.Compare(a, b.(float64))
	}
	key := func(value any) string {
		text := fmt.Sprint(value)
		if _, err := strconv.ParseUint(text, 10, 64); err == nil {
			return fmt.Sprintf("0%20s", text)
		}
		return "1" + text
	}
	return cmp.Compare(key(a), key(b))
}

func naiveSort(rows [][]any, keys []int, descending []bool) [][]any {
	rows = slices.Clone(rows)
	slices.SortStableFunc(rows, func(a, b []any) int {
		for k, c := range keys {
			if order := naiveCompare(a[c], b[c], descending != nil && descending[k]); order != 0 {
				return order
			}
		}
		return 0
	})
	return rows
}

func at(row []any, columns []int) (values []any) {
	for _, c := range columns {
		values = append(values, row[c])
	}
	return values
}

func naiveGroups(rows [][]any, keys []int) (groups [][][]any) {
	for _, row := range naiveSort(rows, keys, nil) {
		if last := len(groups) - 1; last >= 0 && slices.Equal(at(groups[last][0], keys), at(row, keys)) {
			groups[last] = append(groups[last], row)
		} else {
			groups = append(groups, [][]any{row})
		}
	}
	return groups
}

// naiveStatistics gives the count, distinct, min and max of column c, and for floats the sum, mean, median and sd.
func naiveStatistics(rows [][]any, c int) []any {
	var values []any
	for _, row := range naiveSort(rows, []int{c}, nil) {
		if row[c] != nil {
			values = append(values, row[c])
		}
	}
	n := len(values)
	results := []any{n, len(slices.Compact(slices.Clone(values))), nil, nil, 0.0, nil, nil, nil}
	if n > 0 {
		results[2], results[3] = values[0], values[n-1]
	}
	if randomTypes[c] != series.Float {
		return results[:4]
	}
	total, squares := 0.0, 0.0
	for _, x := range values {
		total += x.(float64)
	}
	for _, x := range values {
		squares += math.Pow(x.(float64)-total/float64(n), 2)
	}
	if n > 0 {
		results[4], results[5] = total, total/float64(n)
		results[6] = (values[(n-1)/2].(float64) + values[n/2].(float64)) / 2
	}
	if n > 1 {
		results[7] = math.Sqrt(squares / float64(n-1))
	}
	return results
}

var statisticNames = []string{"count", "distinct", "min", "max", "sum", "mean", "median", "sd"}

func checkSort(t *testing.T, random *rand.Rand, df dataframe.DataFrame, rows [][]any) {
	t.Helper()
	keys, names := randomKeys(random)
	descending := make([]bool, len(keys))
	for k := range keys {
		descending[k] = random.IntN(2) == 0
		if descending[k] {
			names[k] = "-" + names[k]
		}
	}
	wantRows(t, fmt.Sprint("Sort", names), Sort(df, names...), naiveSort(rows, keys, descending))
}

func TestSortAgreesWithNaive(t *testing.T) {
	forRandomFrames(func(random *rand.Rand, df dataframe.DataFrame, rows [][]any) {
		checkSort(t, random, df, rows)
		wantRows(t, "Head", Head(df, 20), rows[:min(20, len(rows))])
	})
}

func TestGroupAgreesWithNaive(t *testing.T) {
	forRandomFrames(func(random *rand.Rand, df dataframe.DataFrame, rows [][]any) {
		keys, names := randomKeys(random)
		g, groups := Group(df, names...), naiveGroups(rows, keys)
		table := func(of func(group [][]any) []any) (want [][]any) {
			for _, group := range groups {
				want = append(want, append(at(group[0], keys), of(group)...))
			}
			return want
		}
		counts := table(func(group [][]any) []any { return []any{len(group)} })
		wantRows(t, "Count", g.Count(), counts)
		wantRows(t, "Counts", Counts(df, names...), naiveSort(counts, []int{len(keys)}, []bool{true}))
		for c, name := range randomHeader {
			wanted := statisticNames[:len(naiveStatistics(nil, c))]
			wantRows(t, "Stats of "+name, g.Stats(name, wanted...), table(func(group [][]any) []any { return naiveStatistics(group, c) }))
		}
		if !slices.Contains(names, "x") {
			for k, df := range []dataframe.DataFrame{g.Distinct("x"), g.Min("x"), g.Max("x"), g.Sum("x"), g.Mean("x"), g.Median("x")} {
				wantRows(t, statisticNames[k+1], df, table(func(group [][]any) []any { return naiveStatistics(group, 3)[k+1 : k+2] }))
			}
		}
		wantRows(t, "whole sums", g.Stats("n", "sum"), table(func(group [][]any) []any {
			total := 0
			for _, row := range group {
				n, _ := row[2].(int)
				total += n
			}
			return []any{total}
		}))
		var top [][]any
		for _, group := range groups {
			top = append(top, naiveSort(group, []int{3, 0}, []bool{true, false})[:min(2, len(group))]...)
		}
		wantRows(t, "Top", g.Top(2, "-x", "a"), top)
	})
}

func TestJoinsAgreeWithNaive(t *testing.T) {
	notes(t, func() { checkJoins(t) }) // random keys often match nothing
}

func checkJoins(t *testing.T) {
	forRandomFrames(func(random *rand.Rand, left dataframe.DataFrame, leftRows [][]any) {
		keys, names := randomKeys(random)
		right, rightRows := randomFrame(random, random.IntN(40))
		if random.IntN(2) == 0 { // a table to look things up in
			right = Group(right, names...).Top(1)
			rightRows = rowsOf(t, right)
		}
		others := slices.DeleteFunc(everyRow(len(randomHeader)), func(c int) bool { return slices.Contains(keys, c) })
		var inner, outer [][]any
		for _, l := range leftRows {
			before := len(inner)
			for _, r := range rightRows {
				if key := at(l, keys); slices.Equal(key, at(r, keys)) && !slices.Contains(key, nil) {
					inner = append(inner, slices.Concat(l, at(r, others)))
				}
			}
			outer = append(outer, inner[before:]...)
			if len(inner) == before {
				outer = append(outer, slices.Concat(l, make([]any, len(others))))
			}
		}
		wantRows(t, fmt.Sprint("Join", names), Join(left, right, names...), inner)
		wantRows(t, fmt.Sprint("LeftJoin", names), LeftJoin(left, right, names...), outer)
		wantRows(t, "the left frame afterwards", left, leftRows)
		if !slices.Equal(right.Names(), randomHeader) {
			t.Fatalf("the right frame's columns became %q", right.Names())
		}
	})
}

func TestRowVerbsAgreeWithNaive(t *testing.T) {
	forRandomFrames(func(_ *rand.Rand, df dataframe.DataFrame, rows [][]any) {
		var positive, sevens, added [][]any
		for _, row := range rows {
			var doubled any
			if x, known := row[3].(float64); known {
				doubled = 2 * x
				if x > 0 && row[1] != nil {
					positive = append(positive, row)
				}
			}
			if row[0] == "7" || row[0] == "é" {
				sevens = append(sevens, row)
			}
			text, _ := row[0].(string)
			added = append(added, []any{strings.ToUpper(text) + "!", doubled})
		}
		wantRows(t, "Filter", Filter(df, func(r Row) bool { return r.Number("x") > 0 && !r.Missing("b") }), positive)
		wantRows(t, "Where", Where(df, "a", "7", "é"), sevens)
		changed := Add(df, "twice", func(r Row) float64 { return 2 * r.Number("x") })
		changed = AddText(changed, "a", func(r Row) string { return strings.ToUpper(r.Text("a")) + "!" })
		wantRows(t, "Add", Select(Rename(changed, "twice", "y"), "a", "y"), added)
		wantRows(t, "the frame afterwards", df, rows)
	})
}

func TestPivotAndDescribeAgreeWithNaive(t *testing.T) {
	forRandomFrames(func(_ *rand.Rand, df dataframe.DataFrame, rows [][]any) {
		var grid [][]any
		for _, down := range naiveGroups(rows, []int{0}) {
			line := []any{down[0][0]}
			for _, across := range naiveGroups(rows, []int{1}) {
				cell := slices.DeleteFunc(slices.Clone(down), func(row []any) bool { return row[1] != across[0][1] })
				line = append(line, naiveStatistics(cell, 3)[5])
			}
			grid = append(grid, line)
		}
		wantRows(t, "Pivot", Pivot(Group(df, "a", "b").Mean("x"), "a", "b", "x"), grid)

		n, x := naiveStatistics(rows, 2), naiveStatistics(rows, 3)
		wantRows(t, "Describe", Select(Describe(Select(df, "n")), "type", "count", "missing", "distinct"), [][]any{{"int", n[0], len(rows) - n[0].(int), n[1]}})
		wantRows(t, "Describe", Describe(Select(df, "x")), [][]any{
			{"x", "float", x[0], len(rows) - x[0].(int), x[1], x[5], x[7], x[2], x[6], x[3]},
		})
	})
}

// Threads number their shares of a long column apart, and then merge their dictionaries.
func TestLongColumnsKeepTheirOrder(t *testing.T) {
	df, _ := randomFrame(rand.New(rand.NewPCG(1, 2)), 2*blockRows+5)
	for c, name := range randomHeader {
		column := df.Col(name)
		values := encode(column)
		first := values.firstRows()
		if len(first) != len(naiveGroups(rowsOf(t, Head(df, 1000)), []int{c})) {
			t.Fatalf("column %s has %d codes", name, len(first))
		}
		for row, code := range values.of {
			if column.Elem(row).Val() != column.Elem(first[code]).Val() {
				t.Fatalf("column %s: rows %d and %d share a code", name, row, first[code])
			}
		}
	}
}
