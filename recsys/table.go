package recsys

import (
	"fmt"
	"slices"

	"github.com/go-gota/gota/dataframe"
	"github.com/go-gota/gota/series"

	"github.com/prefbook/prefbook/recsys/internal/show"
)

const (
	wholeRows, endRows       = 40, 5 // a frame longer than wholeRows shows endRows at each end
	wholeColumns, endColumns = 20, 8
	longestCell              = 200
	gap                      = -1 // stands for the rows or columns left out
)

// Table shows a frame as HTML or text, with sensible digits.
type Table struct {
	Frame dataframe.DataFrame
	Rows  int // show up to this many rows whole, and only the head and tail of a longer frame; default 40
}

// Show prepares a frame for display. A notebook does this by itself.
func Show(df dataframe.DataFrame) Table { return Table{Frame: df} }

// HTML renders the table. Its cells stay text, whatever they hold.
func (t Table) HTML() string { return t.card().HTML() }

// String renders the table as plain text.
func (t Table) String() string { return t.card().String() }

func (t Table) card() show.Card {
	if t.Frame.Err != nil {
		return show.Card{Title: "error: " + t.Frame.Err.Error()}
	}
	return show.Card{Tables: []show.Table{t.grid("")}}
}

// grid lays the frame out for a card.
func (t Table) grid(caption string) show.Table {
	height, width := t.Frame.Dims()
	if t.Rows <= 0 {
		t.Rows = wholeRows
	}
	rows, columns := ends(height, t.Rows, min(endRows, (t.Rows+1)/2)), ends(width, wholeColumns, endColumns)
	grid := show.Table{Caption: caption}
	names, types := t.Frame.Names(), t.Frame.Types()
	for _, c := range columns {
		column := show.Column{Name: "…", Cells: slices.Repeat([]string{"…"}, len(rows))}
		if c != gap {
			column = show.Column{Name: names[c], Cells: t.cells(rows, c, types[c]), Numeric: types[c] == series.Int || types[c] == series.Float}
		}
		grid.Columns = append(grid.Columns, column)
	}
	if height == 0 || slices.Contains(rows, gap) || slices.Contains(columns, gap) {
		grid.Footer = fmt.Sprintf("%s rows × %s columns", show.Count(height), show.Count(width))
	}
	return grid
}

func (t Table) cells(rows []int, c int, kind series.Type) []string {
	cells, numbers := make([]string, len(rows)), make([]float64, len(rows))
	for k, r := range rows {
		switch {
		case r == gap:
		case kind == series.Float:
			numbers[k] = t.Frame.Elem(r, c).Float()
		default:
			text := t.Frame.Elem(r, c).String()
			if cells[k] = fmt.Sprintf("%.*s", longestCell, text); cells[k] != text {
				cells[k] += "…"
			}
		}
	}
	if kind == series.Float {
		cells = show.Numbers(numbers)
	}
	if k := slices.Index(rows, gap); k >= 0 {
		cells[k] = "…"
	}
	return cells
}

// ends lists 0:n if it is no longer than whole, else its two ends around a gap.
func ends(n, whole, end int) []int {
	if n <= max(whole, 2*end) {
		return countFrom(0, n)
	}
	return slices.Concat(countFrom(0, end), []int{gap}, countFrom(n-end, end))
}
