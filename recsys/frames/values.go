package frames

import (
	"math"
	"strconv"

	"github.com/go-gota/gota/dataframe"
	"github.com/go-gota/gota/series"
)

// blockRows is enough rows to be worth a thread's while.
const blockRows = 1 << 16

// Numbers returns a column of numbers, or of text that is all numbers. A missing one is NaN; true is 1 and false is 0.
func Numbers(df dataframe.DataFrame, name string) ([]float64, error) {
	column, err := columnOf(df, name)
	if err != nil {
		return nil, failed("Numbers", err).Err
	}
	values, err := numbersOf(column)
	if err != nil {
		return nil, failed("Numbers", err).Err
	}
	return values, nil
}

// Texts returns any column as text, with every digit of its numbers. A missing value is empty.
func Texts(df dataframe.DataFrame, name string) ([]string, error) {
	column, err := columnOf(df, name)
	if err != nil {
		return nil, failed("Texts", err).Err
	}
	texts := make([]string, column.Len())
	for row := range texts {
		texts[row] = textOf(column.Elem(row))
	}
	return texts, nil
}

func columnOf(df dataframe.DataFrame, name string) (series.Series, error) {
	t, err := open(df)
	if err != nil {
		return series.Series{}, err
	}
	return t.column(name)
}

func numbersOf(column series.Series) ([]float64, error) {
	if column.Type() == series.String {
		return readText(column).numbers()
	}
	values := make([]float64, column.Len())
	inBlocks(len(values), blockRows, func(lo, hi int) {
		for row := lo; row < hi; row++ {
			values[row] = column.Elem(row).Float()
		}
	})
	return values, nil
}

// missingRows marks the rows that have no value.
func missingRows(column series.Series) []bool {
	if column.Type() == series.String {
		values := encode(column)
		return spread(values, make([]bool, values.distinct), true)
	}
	missing := make([]bool, column.Len())
	for row := range missing {
		missing[row] = column.Elem(row).IsNA()
	}
	return missing
}

func textOf(e series.Element) string {
	switch {
	case e.IsNA():
		return ""
	case e.Type() == series.Float:
		return strconv.FormatFloat(e.Float(), 'f', -1, 64)
	case e.Type() == series.Int:
		return strconv.Itoa(intOf(e))
	}
	return e.String()
}

// intOf reads a whole number or a truth value that is not missing.
func intOf(e series.Element) int {
	n, _ := e.Int() // only a missing value fails
	return n
}

// floatColumn marks each NaN as gota's own missing value, which recsys.Write writes as an empty cell.
func floatColumn(name string, values []float64) series.Series {
	column := series.New(values, series.Float, name)
	for row, x := range values {
		if math.IsNaN(x) {
			column.Elem(row).Set(nil)
		}
	}
	return column
}

func intColumn(name string, values []int) series.Series { return series.New(values, series.Int, name) }

func textColumn(name string, values []string) series.Series {
	return series.New(values, series.String, name)
}
