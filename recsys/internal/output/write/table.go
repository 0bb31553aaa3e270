package write

import (
	"errors"
	"fmt"
	"math"

	"github.com/go-gota/gota/dataframe"
	"github.com/go-gota/gota/series"

	"github.com/prefbook/prefbook/recsys/internal/input/table"
)

// Table is what can be written: typed columns of one length.
type Table struct {
	Rows    int
	Columns []Column
}

// Column gives its values on request, from any thread, so that nothing is copied.
type Column struct {
	Name string
	Type series.Type
	At   func(row int) Value
}

// Value is one cell. The column's type says which field holds it; a truth value is the Int 0 or 1.
type Value struct {
	Text    string
	Float   float64
	Int     int64
	Missing bool
}

// FromFrame views a frame as a table.
func FromFrame(df dataframe.DataFrame) (Table, error) {
	if df.Err != nil {
		return Table{}, fmt.Errorf("the frame holds an error: %w", df.Err)
	}
	if df.Ncol() == 0 {
		return Table{}, errors.New("the frame has no columns")
	}
	t := Table{Rows: df.Nrow()}
	for _, column := range table.ColumnsOf(df) {
		t.Columns = append(t.Columns, Column{column.Name, column.Type(), valuesOf(column)})
	}
	return t, nil
}

func valuesOf(column series.Series) func(row int) Value {
	switch column.Type() {
	case series.String:
		return func(row int) Value {
			e := column.Elem(row)
			text := e.String()
			if text == "NaN" && e.IsNA() { // the comparison spares nearly every call
				return Value{Missing: true}
			}
			return Value{Text: text}
		}
	case series.Float:
		return func(row int) Value {
			e := column.Elem(row)
			x := e.Float()
			return Value{Float: x, Missing: math.IsNaN(x) && table.ElementText(e) == ""}
		}
	}
	return func(row int) Value {
		n, err := column.Elem(row).Int()
		return Value{Int: int64(n), Missing: err != nil}
	}
}

// Any is a cell as a string, int64, float64 or bool. A missing value, or NaN, is nil.
func (c Column) Any(row int) any {
	switch v := c.At(row); {
	case v.Missing || math.IsNaN(v.Float):
		return nil
	case c.Type == series.String:
		return v.Text
	case c.Type == series.Float:
		return v.Float
	case c.Type == series.Bool:
		return v.Int != 0
	default:
		return v.Int
	}
}

func (c Column) cellError(row int, format string, args ...any) error {
	return fmt.Errorf("column %q, row %d: %s", c.Name, row+1, fmt.Sprintf(format, args...))
}
