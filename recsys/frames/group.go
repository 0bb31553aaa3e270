package frames

import (
	"slices"

	"github.com/go-gota/gota/dataframe"
	"github.com/go-gota/gota/series"

	"github.com/prefbook/prefbook/recsys/internal/output/show"
)

// Groups is a frame whose rows are grouped by their keys. Each statistic of it is a frame with a row for
// each group, sorted by the keys: first the key columns, and then the statistic.
type Groups struct {
	Err error

	table table
	keys  []series.Series // a row for each group
	codes codes           // each row's group
}

// Group puts together the rows that agree in all the key columns.
func Group(df dataframe.DataFrame, keys ...string) Groups {
	t, err := open(df)
	if err != nil {
		return Groups{Err: failed("Group", err).Err}
	}
	g, err := t.group(keys)
	if err != nil {
		return Groups{Err: failed("Group", err).Err}
	}
	return g
}

func (t table) group(keys []string) (Groups, error) {
	columns, err := t.pick(keys)
	if err != nil {
		return Groups{}, err
	}
	groups := encodeAll(columns)
	return Groups{table: t, keys: gather(columns, groups.firstRows()), codes: groups}, nil
}

// Len is the number of groups.
func (g Groups) Len() int {
	if len(g.keys) == 0 {
		return 0
	}
	return g.keys[0].Len()
}

// String says how many groups there are, and what to do with them.
func (g Groups) String() string {
	if err := g.check(); err != nil {
		return "error: " + err.Error()
	}
	return show.Count(g.Len()) + " groups: call Count, Sum, Mean, Median, Min, Max, Distinct, Stats or Top"
}

// Count gives each group's number of rows, in the column "count".
func (g Groups) Count() dataframe.DataFrame {
	return g.summarise("Count", func() ([]series.Series, error) {
		return []series.Series{intColumn("count", g.codes.counts()[:g.Len()])}, nil
	})
}

// Sum adds up each of the columns. The sum of no values is 0.
func (g Groups) Sum(columns ...string) dataframe.DataFrame { return g.each("Sum", sum, columns) }

// Mean averages each of the columns.
func (g Groups) Mean(columns ...string) dataframe.DataFrame { return g.each("Mean", mean, columns) }

// Median gives the middle value of each of the columns, or the mean of the two middle ones.
func (g Groups) Median(columns ...string) dataframe.DataFrame {
	return g.each("Median", median, columns)
}

// Min gives the least value of each of the columns, which may hold text.
func (g Groups) Min(columns ...string) dataframe.DataFrame { return g.each("Min", minimum, columns) }

// Max gives the greatest value of each of the columns, which may hold text.
func (g Groups) Max(columns ...string) dataframe.DataFrame { return g.each("Max", maximum, columns) }

// Distinct counts the different values in each of the columns.
func (g Groups) Distinct(columns ...string) dataframe.DataFrame {
	return g.each("Distinct", distinct, columns)
}

// Stats gives several statistics of one column, each under its own name: "count" (of the values that are
// not missing), "distinct", "sum", "mean", "sd", "min", "median" or "max".
func (g Groups) Stats(column string, names ...string) dataframe.DataFrame {
	return g.summarise("Stats", func() ([]series.Series, error) {
		values, err := g.table.column(column)
		if err != nil {
			return nil, err
		}
		return g.statistics(values, names)
	})
}

// Top keeps the first n rows of each group, in the order of the given keys, which are as for [Sort].
// With no keys, the rows keep the frame's order.
func (g Groups) Top(n int, keys ...string) dataframe.DataFrame {
	rows, err := g.top(n, keys)
	if err != nil {
		return failed("Top", err)
	}
	return dataframe.New(gather(g.table.columns, rows)...)
}

func (g Groups) top(n int, keys []string) ([]int, error) {
	if err := g.check(); err != nil {
		return nil, err
	}
	if err := checkCount(n); err != nil {
		return nil, err
	}
	var order []int
	if len(keys) > 0 {
		var err error
		if order, err = g.table.order(keys); err != nil {
			return nil, err
		}
	}
	order = g.codes.sort(order)
	starts := g.codes.starts()
	kept := []int{}
	for group := range g.Len() {
		rows := order[starts[group]:starts[group+1]]
		kept = append(kept, rows[:min(n, len(rows))]...)
	}
	return kept, nil
}

func (g Groups) check() error {
	if g.Err != nil {
		return passedOn{g.Err}
	}
	if len(g.keys) == 0 {
		return errNoColumnNamed
	}
	return nil
}

// each computes one statistic of several columns.
func (g Groups) each(verb string, of statistic, names []string) dataframe.DataFrame {
	return g.summarise(verb, func() ([]series.Series, error) {
		columns, err := g.table.pick(names)
		if err != nil {
			return nil, err
		}
		for k, column := range columns {
			if columns[k], err = of(g, column); err != nil {
				return nil, err
			}
		}
		return columns, nil
	})
}

// summarise sets the keys before the columns that compute returns.
func (g Groups) summarise(verb string, compute func() ([]series.Series, error)) dataframe.DataFrame {
	if err := g.check(); err != nil {
		return failed(verb, err)
	}
	columns, err := compute()
	if err != nil {
		return failed(verb, err)
	}
	df, err := assemble(slices.Concat(g.keys, columns))
	if err != nil {
		return failed(verb, err)
	}
	return df
}

// Counts lists the values of a column, or the combinations of several, each with its "count", the most
// common first.
func Counts(df dataframe.DataFrame, columns ...string) dataframe.DataFrame {
	return transform("Counts", df, func(t table) (dataframe.DataFrame, error) {
		g, err := t.group(columns)
		if err != nil {
			return df, err
		}
		return Sort(g.Count(), "-count"), nil
	})
}
