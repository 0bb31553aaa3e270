package show

import (
	"fmt"
	"slices"

	"github.com/go-gota/gota/dataframe"
	"github.com/go-gota/gota/series"
)

const (
	wholeRows, endRows       = 40, 5 // a frame longer than wholeRows shows endRows at each end
	wholeColumns, endColumns = 20, 8
	longestCell              = 200
	gap                      = -1 // stands for the rows or columns left out
)

// Frame lays a frame out, cut short if it has more than the most rows given, or is too large for a screen.
func Frame(df dataframe.DataFrame, mostRows int, caption string) Table {
	height, width := df.Dims()
	if mostRows <= 0 {
		mostRows = wholeRows
	}
	rows := ends(height, mostRows, min(endRows, (mostRows+1)/2))
	columns := ends(width, wholeColumns, endColumns)
	grid := Table{Caption: caption, Columns: frameColumns(df, rows, columns), Gap: max(slices.Index(rows, gap), 0)}
	cut := slices.Contains(rows, gap) || slices.Contains(columns, gap)
	if cut || height == 0 {
		grid.Footer = fmt.Sprintf("%s rows × %s columns", Part(withoutGap(rows), height), Part(withoutGap(columns), width))
	}
	for _, column := range grid.Columns {
		for r, cell := range column.Cells {
			if short := fmt.Sprintf("%.*s", longestCell, cell); short != cell {
				column.Cells[r] = short + "…"
				cut = true
			}
		}
	}
	if cut {
		grid.Whole = func() Table {
			return Table{Caption: caption, Columns: frameColumns(df, ends(height, height, 0), ends(width, width, 0))}
		}
	}
	return grid
}

func withoutGap(shown []int) int {
	if slices.Contains(shown, gap) {
		return len(shown) - 1
	}
	return len(shown)
}

// frameColumns writes out the given rows and columns, either of which may have a gap.
func frameColumns(df dataframe.DataFrame, rows, columns []int) []Column {
	names, types := df.Names(), df.Types()
	written := make([]Column, len(columns))
	for k, c := range columns {
		if c == gap {
			written[k] = Column{Name: "…", Cells: slices.Repeat([]string{"…"}, len(rows))}
			continue
		}
		numeric := types[c] == series.Int || types[c] == series.Float
		written[k] = Column{Name: names[c], Cells: frameCells(df, rows, c, types[c]), Numeric: numeric}
	}
	return written
}

func frameCells(df dataframe.DataFrame, rows []int, c int, kind series.Type) []string {
	cells := make([]string, len(rows))
	numbers := make([]float64, len(rows))
	for k, r := range rows {
		switch {
		case r == gap:
		case kind == series.Float:
			numbers[k] = df.Elem(r, c).Float()
		case df.Elem(r, c).IsNA():
			cells[k] = Missing
		default:
			cells[k] = df.Elem(r, c).String()
		}
	}
	if kind == series.Float {
		cells = Numbers(numbers)
	}
	if k := slices.Index(rows, gap); k >= 0 {
		cells[k] = "…"
	}
	return cells
}

// ends lists 0:n if it is no longer than whole, else its two ends around a gap.
func ends(n, whole, end int) (kept []int) {
	for k := 0; k < n; k++ {
		if k == end && n > max(whole, 2*end) {
			kept, k = append(kept, gap), n-end
		}
		kept = append(kept, k)
	}
	return kept
}
