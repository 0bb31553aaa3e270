package frames

import (
	"fmt"
	"slices"
	"strings"

	"github.com/go-gota/gota/dataframe"
)

// Sort orders the rows by the first key, then by the second, and so on. A key with a minus before it,
// such as "-rating", is descending. Rows that tie keep their order, and missing values come last.
// Text that is all numbers or all dates is in their order. Other text is in the order of ids: whole
// numbers first, with 2 before 10, and then the rest by code point.
func Sort(df dataframe.DataFrame, keys ...string) dataframe.DataFrame {
	return transform("Sort", df, func(t table) (dataframe.DataFrame, error) {
		order, err := t.order(keys)
		if err != nil {
			return df, err
		}
		return df.Subset(order), nil
	})
}

// order lists the rows as sorted by the keys.
func (t table) order(keys []string) ([]int, error) {
	if len(keys) == 0 {
		return nil, errNoColumnNamed
	}
	var passes []codes // from the last key to the first: each sort is stable, so the first ends up deciding
	for _, key := range slices.Backward(keys) {
		descending := strings.HasPrefix(key, "-") && !t.has(key)
		if descending {
			key = key[1:]
		}
		column, err := t.column(key)
		if err != nil {
			return nil, err
		}
		values, err := encodeInOrder(column)
		if err != nil {
			return nil, err
		}
		if descending {
			values.reverse()
		}
		if len(passes) == 0 || !passes[len(passes)-1].absorb(values) {
			passes = append(passes, values)
		}
	}
	var order []int
	for _, pass := range passes {
		order = pass.sort(order)
	}
	return order, nil
}

// Head keeps the first n rows, or all if there are fewer.
func Head(df dataframe.DataFrame, n int) dataframe.DataFrame {
	return transform("Head", df, func(t table) (dataframe.DataFrame, error) {
		if err := checkCount(n); err != nil {
			return df, err
		}
		return df.Subset(everyRow(min(n, t.rows))), nil
	})
}

func checkCount(n int) error {
	if n < 0 {
		return fmt.Errorf("the number of rows is %d, and cannot be negative", n)
	}
	return nil
}
