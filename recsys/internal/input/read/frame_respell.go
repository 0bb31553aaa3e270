package read

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-gota/gota/dataframe"
	"github.com/go-gota/gota/series"

	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/input/table"
)

// respell rewrites, in place, the columns that some of their rows alone would misread or leave in doubt.
// A frame cannot carry Decimal and DateOrder with it, so 1.234,5 becomes 1234.5, and 02/03/2024, 2024-03-02.
func (s Source) respell(df dataframe.DataFrame) error {
	for c, kind := range df.Types() {
		if kind != series.String || !s.mayNeedRespelling(df, c) {
			continue
		}
		var distinct ids.Interner
		rows := make([]int32, df.Nrow())
		for r := range rows {
			rows[r] = distinct.Add(table.ElementText(df.Elem(r, c)))
		}
		plain := s.plainSpellings(distinct.Names())
		for r, k := range rows {
			if plain != nil {
				df.Elem(r, c).Set(plain[k])
			}
		}
	}
	return table.CheckSettings(s.Decimal, s.DateOrder)
}

// mayNeedRespelling judges by the first rows, so that most columns cost nothing.
func (s Source) mayNeedRespelling(df dataframe.DataFrame, c int) bool {
	const firstRows = 200
	cells := make([]string, min(df.Nrow(), firstRows))
	for r := range cells {
		cells[r] = table.ElementText(df.Elem(r, c))
	}
	commas := slices.ContainsFunc(cells, func(cell string) bool { return strings.Contains(cell, ",") })
	if !commas && s.Decimal == "" && s.DateOrder == "" {
		return false
	}
	m := table.MeaningOf(cells, s.Decimal, s.DateOrder)
	return m.Kind != table.KindText || m.Why == nil
}

// plainSpellings is nil if the cells can stay as they are.
func (s Source) plainSpellings(cells []string) []string {
	m := table.MeaningOf(cells, s.Decimal, s.DateOrder)
	needed := false
	for k, x := range m.Values {
		needed = needed || !math.IsNaN(x) && s.unclearAlone(cells[k], m.Kind, x)
	}
	if !needed {
		return nil
	}
	layout := time.DateOnly
	if slices.ContainsFunc(m.Values, func(seconds float64) bool { return math.Abs(math.Mod(seconds, 24*60*60)) > 0 }) {
		layout = time.DateTime
	}
	plain := slices.Clone(cells)
	for k, x := range m.Values {
		switch {
		case math.IsNaN(x):
		case m.Kind == table.KindDates:
			plain[k] = time.Unix(int64(x), 0).UTC().Format(layout)
		default:
			plain[k] = strconv.FormatFloat(x, 'f', -1, 64)
		}
	}
	return plain
}

// unclearAlone reports whether a cell by itself has another value, or has a doubt that a setting removed.
func (s Source) unclearAlone(cell string, kind table.Kind, value float64) bool {
	if kind == table.KindDates {
		_, err := new(table.Clock).Parse(cell)
		return err != nil && s.DateOrder != ""
	}
	alone, err := table.Numbers{}.Parse(cell)
	if err != nil {
		return s.Decimal != ""
	}
	return alone != value
}
