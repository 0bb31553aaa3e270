package table

import (
	"fmt"
	"reflect"
	"strconv"

	"github.com/go-gota/gota/dataframe"
	"github.com/go-gota/gota/series"
)

// blockCells is the size of a block of a source that is not text.
const blockCells = 1 << 16

// FromFrame reads a gota frame. Its rows are numbered from 1.
func FromFrame(df dataframe.DataFrame, o Options) (*Table, error) {
	if df.Err != nil {
		return nil, fmt.Errorf("the frame holds an error: %w", df.Err)
	}
	height, width := df.Dims()
	t := newTable("the frame", o)
	t.Header = df.Names()
	t.traits = traits{unit: "row", typed: true}
	var floats []float64
	for _, kind := range df.Types() {
		floats = append(floats, map[series.Type]float64{series.Float: exactFloat64}[kind])
	}
	columns := ColumnsOf(df)
	done := 0
	t.next = func() (block, error) {
		if done == height {
			return block{}, errEnd
		}
		lo, hi := done, min(done+blockCells/width+1, height)
		done = hi
		return block{rows: hi - lo, floats: floats, each: func(visit Visit) error {
			cells := make([]string, width)
			for r := lo; r < hi; r++ {
				for c := range cells {
					cells[c] = ElementText(columns[c].Elem(r))
				}
				if err := visit(cells, r+1); err != nil {
					return err
				}
			}
			return nil
		}}, nil
	}
	t.share = func() float64 { return float64(done) / float64(height) }
	return t.ready(t.sample(sampleRows))
}

// ElementText is empty for a missing value, and keeps all of a float's digits.
func ElementText(e series.Element) string {
	switch kind := e.Type(); {
	// IsNA is also true of a NaN that was computed, which is a fault. Only gota's flag tells them apart.
	case e.IsNA() && (kind != series.Float || reflect.Indirect(reflect.ValueOf(e)).FieldByName("nan").Bool()):
		return ""
	case kind == series.Float:
		var room [32]byte
		return string(appendFloat(room[:0], e.Float(), 64))
	case kind == series.Int:
		n, _ := e.Int() // it is an integer, and not missing
		return strconv.Itoa(n)
	}
	return e.String()
}

// ColumnsOf lists a frame's own columns, not copies of them. Nothing may change their values.
func ColumnsOf(df dataframe.DataFrame) (columns []series.Series) {
	df.Capply(func(column series.Series) series.Series { // gota's only way to see a column without copying it
		columns = append(columns, column)
		return column.Empty()
	})
	return columns
}
