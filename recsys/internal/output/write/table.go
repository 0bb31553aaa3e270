package write

import (
	"errors"
	"fmt"
	"math"

	"github.com/go-gota/gota/dataframe"
	"github.com/go-gota/gota/series"

	"github.com/prefbook/prefbook/recsys/internal/input/build"
	"github.com/prefbook/prefbook/recsys/internal/input/table"
)

// Table is what can be written: typed columns of one length.
type Table struct {
	Rows    int
	Columns []Column
}

// Column gives its values on request, from any thread, so that nothing is copied. It has one of the three
// functions, as its type says; a truth value is the Int 0 or 1.
type Column struct {
	Name  string
	Type  series.Type
	Text  func(row int) (text string, missing bool)
	Float func(row int) (x float64, missing bool)
	Int   func(row int) (n int, missing bool)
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
		t.Columns = append(t.Columns, columnOf(column))
	}
	return t, nil
}

func columnOf(s series.Series) Column {
	c := Column{Name: s.Name, Type: s.Type()}
	switch c.Type {
	case series.String:
		c.Text = build.StorageOf[string](s).At
	case series.Float:
		c.Float = build.StorageOf[float64](s).At
	case series.Int:
		c.Int = build.StorageOf[int](s).At
	default:
		c.Int = func(row int) (int, bool) {
			truth, err := s.Elem(row).Int()
			return truth, err != nil
		}
	}
	return c
}

// Any is a cell as a string, int64, float64 or bool. A missing value, or NaN, is nil.
func (c Column) Any(row int) any {
	switch {
	case c.Text != nil:
		if text, missing := c.Text(row); !missing {
			return text
		}
	case c.Float != nil:
		if x, missing := c.Float(row); !missing && !math.IsNaN(x) {
			return x
		}
	default:
		n, missing := c.Int(row)
		if !missing && c.Type == series.Bool {
			return n != 0
		}
		if !missing {
			return int64(n)
		}
	}
	return nil
}

func (c Column) cellError(row int, format string, args ...any) error {
	return fmt.Errorf("column %q, row %d: %s", c.Name, row+1, fmt.Sprintf(format, args...))
}
