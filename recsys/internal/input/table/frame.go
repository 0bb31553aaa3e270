package table

import (
	"errors"
	"fmt"
	"io"
	"reflect"
	"strconv"

	"github.com/go-gota/gota/dataframe"
	"github.com/go-gota/gota/series"
)

// blockCells is the size of a block of a source that is not text.
const blockCells = 1 << 16

// FromFrame reads a gota frame. Its rows are numbered from 1.
func FromFrame(df dataframe.DataFrame) (*Table, error) {
	if df.Err != nil {
		return nil, fmt.Errorf("the frame holds an error: %w", df.Err)
	}
	height, width := df.Dims()
	t := &Table{Name: "the frame", Header: df.Names(), unit: "row", typed: true}
	for _, kind := range df.Types() {
		t.floats = append(t.floats, map[series.Type]float64{series.Float: 1 << 53}[kind])
	}
	done := 0
	t.next = func() (block, error) {
		if done == height {
			return block{}, io.EOF
		}
		lo, hi := done, min(done+blockCells/width+1, height)
		done = hi
		return block{hi - lo, func(visit Visit) error {
			cells := make([]string, width)
			for r := lo; r < hi; r++ {
				for c := range cells {
					cells[c] = ElementText(df.Elem(r, c))
				}
				if err := visit(cells, r+1); err != nil {
					return err
				}
			}
			return nil
		}}, nil
	}
	if height == 0 {
		return nil, errors.New("the frame has no rows")
	}
	return t, t.sample()
}

// ElementText is empty for a missing value, and keeps all of a float's digits.
func ElementText(e series.Element) string {
	switch kind := e.Type(); {
	// IsNA is also true of a NaN that was computed, which is a fault. Only gota's flag tells them apart.
	case e.IsNA() && (kind != series.Float || reflect.Indirect(reflect.ValueOf(e)).FieldByName("nan").Bool()):
		return ""
	case kind == series.Float:
		return strconv.FormatFloat(e.Float(), 'f', -1, 64)
	case kind == series.Int:
		n, _ := e.Int() // it is an integer, and not missing
		return strconv.Itoa(n)
	}
	return e.String()
}
