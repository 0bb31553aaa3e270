package frames

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/go-gota/gota/dataframe"
	"github.com/go-gota/gota/series"

	"github.com/prefbook/prefbook/recsys/internal/numerics/memory"
)

// Select keeps the named columns, in the order given.
func Select(df dataframe.DataFrame, names ...string) dataframe.DataFrame {
	return transform("Select", df, func(t table) (dataframe.DataFrame, error) {
		columns, err := t.pick(names)
		if err != nil {
			return df, err
		}
		return assemble(columns)
	})
}

// Rename gives a column another name.
func Rename(df dataframe.DataFrame, from, to string) dataframe.DataFrame {
	return transform("Rename", df, func(t table) (dataframe.DataFrame, error) {
		if _, err := t.column(from); err != nil {
			return df, err
		}
		t.columns[slices.Index(t.names, from)].Name = to
		return assemble(t.columns)
	})
}

// Pivot makes a grid, with a row for each value of the column rows and a column for each value of the
// column columns, both sorted. Its cells come from the column values, and are missing where no row of
// the frame fills them. Two rows for one cell are an error: summarise them first, with [Group].
func Pivot(df dataframe.DataFrame, rows, columns, values string) dataframe.DataFrame {
	return transform("Pivot", df, func(t table) (dataframe.DataFrame, error) {
		picked, err := t.pick([]string{rows, columns, values})
		if err != nil {
			return df, err
		}
		return pivot(picked[0], picked[1], picked[2])
	})
}

func pivot(rowKeys, columnKeys, values series.Series) (dataframe.DataFrame, error) {
	down, across := encode(rowKeys), encode(columnKeys)
	rowNames := rowKeys.Subset(down.firstRows())
	columnNames := columnKeys.Subset(across.firstRows())
	height, width := rowNames.Len(), columnNames.Len()
	if err := memory.Check(fmt.Sprintf("a grid of %d × %d", height, width), (cellBytes+8)*float64(height)*float64(width)); err != nil {
		return dataframe.DataFrame{}, err
	}
	empty := values.Len()
	sources := slices.Repeat([]int{empty}, height*width) // each cell's row of the frame, by columns
	for row := range values.Len() {
		cell := int(across.of[row])*height + int(down.of[row])
		if sources[cell] != empty {
			return dataframe.DataFrame{}, fmt.Errorf("two rows have %s %q and %s %q: summarise them first, as with frames.Group(df, %q, %q).Mean(%q)",
				rowKeys.Name, textOf(rowKeys.Elem(row)), columnKeys.Name, textOf(columnKeys.Elem(row)), rowKeys.Name, columnKeys.Name, values.Name)
		}
		sources[cell] = row
	}
	padded := withMissingRow(values)
	grid := []series.Series{rowNames}
	for c := range width {
		column := padded.Subset(sources[c*height : (c+1)*height])
		column.Name = heading(columnNames.Elem(c))
		grid = append(grid, column)
	}
	return assemble(grid)
}

// heading names a column after a value.
func heading(e series.Element) string {
	return cmp.Or(textOf(e), "(missing)")
}
