package recsys

import (
	"fmt"
	"slices"

	"github.com/go-gota/gota/dataframe"
	"github.com/go-gota/gota/series"

	"github.com/prefbook/prefbook/recsys/internal/output/show"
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

func init() {
	show.CardOf = func(value any) (show.Card, bool) {
		shown, ok := value.(interface{ card() show.Card })
		if !ok {
			return show.Card{}, false
		}
		return shown.card(), true
	}
}

// grid lays the frame out for a card, cut short if it is too large for a screen.
func (t Table) grid(caption string) show.Table {
	height, width := t.Frame.Dims()
	if t.Rows <= 0 {
		t.Rows = wholeRows
	}
	rows := ends(height, t.Rows, min(endRows, (t.Rows+1)/2))
	columns := ends(width, wholeColumns, endColumns)
	grid := show.Table{Caption: caption, Columns: t.columns(rows, columns), Gap: max(slices.Index(rows, gap), 0)}
	cut := slices.Contains(rows, gap) || slices.Contains(columns, gap)
	if cut || height == 0 {
		grid.Footer = fmt.Sprintf("%s rows × %s columns", partOf(rows, height), partOf(columns, width))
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
		grid.Whole = func() show.Table {
			return show.Table{Caption: caption, Columns: t.columns(countFrom(0, height), countFrom(0, width))}
		}
	}
	return grid
}

// partOf counts n rows or columns, and says how many are shown if not all are.
func partOf(shown []int, n int) string {
	if slices.Contains(shown, gap) {
		return show.Count(len(shown)-1) + " of " + show.Count(n)
	}
	return show.Count(n)
}

// columns writes out the given rows and columns, either of which may have a gap.
func (t Table) columns(rows, columns []int) []show.Column {
	names, types := t.Frame.Names(), t.Frame.Types()
	written := make([]show.Column, len(columns))
	for k, c := range columns {
		if c == gap {
			written[k] = show.Column{Name: "…", Cells: slices.Repeat([]string{"…"}, len(rows))}
			continue
		}
		numeric := types[c] == series.Int || types[c] == series.Float
		written[k] = show.Column{Name: names[c], Cells: t.cells(rows, c, types[c]), Numeric: numeric}
	}
	return written
}

func (t Table) cells(rows []int, c int, kind series.Type) []string {
	cells := make([]string, len(rows))
	numbers := make([]float64, len(rows))
	for k, r := range rows {
		switch {
		case r == gap:
		case kind == series.Float:
			numbers[k] = t.Frame.Elem(r, c).Float()
		case t.Frame.Elem(r, c).IsNA():
			cells[k] = show.Missing
		default:
			cells[k] = t.Frame.Elem(r, c).String()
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
