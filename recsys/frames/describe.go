package frames

import (
	"math"
	"slices"

	"github.com/go-gota/gota/dataframe"
	"github.com/go-gota/gota/series"

	files "github.com/prefbook/prefbook/recsys/internal/input/table"
)

var (
	typeName = map[series.Type]string{series.String: "text", series.Int: "int", series.Float: "float", series.Bool: "bool"}
	kindName = map[files.Kind]string{files.KindText: "text", files.KindNumbers: "number", files.KindDates: "date"}

	describedStatistics = []string{"mean", "sd", "min", "median", "max"}
)

// Describe summarises each column in a row: its "column" name and "type", and how many values it has
// ("count"), lacks ("missing") and tells apart ("distinct"). Numbers also get their "mean", "sd", "min",
// "median" and "max". Text that is all numbers has the type "number", and text that is all dates, "date".
func Describe(df dataframe.DataFrame) dataframe.DataFrame {
	return transform("Describe", df, func(t table) (dataframe.DataFrame, error) {
		rows := make([][]any, len(t.columns))
		for c, column := range t.columns {
			var err error
			if rows[c], err = describe(column); err != nil {
				return df, err
			}
		}
		return fromRows(append([]string{"column", "type", "count", "missing", "distinct"}, describedStatistics...), rows)
	})
}

func describe(column series.Series) ([]any, error) {
	var values codes
	kind := typeName[column.Type()]
	if column.Type() == series.String {
		r := readText(column)
		if numbers, err := r.numbers(); err == nil && r.Kind == files.KindNumbers {
			column = floatColumn(column.Name, numbers)
		}
		kind = kindName[r.Kind]
		values = r.codes()
	} else {
		values = encode(column)
	}
	rows := column.Len()
	missing := values.counts()[values.distinct]
	figures := slices.Repeat([]any{math.NaN()}, len(describedStatistics))
	if column.Type() != series.String && missing < rows {
		whole := Groups{keys: []series.Series{series.Ints(0)}, codes: codes{of: make([]int32, rows), distinct: 1}}
		results, err := whole.statistics(column, describedStatistics)
		if err != nil {
			return nil, err
		}
		for k, result := range results {
			figures[k] = result.Elem(0).Float()
		}
	}
	return append([]any{column.Name, kind, rows - missing, missing, values.distinct}, figures...), nil
}
