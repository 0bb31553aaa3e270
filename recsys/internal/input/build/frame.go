package build

import (
	"context"
	"math"
	"reflect"
	"unsafe"

	"github.com/go-gota/gota/dataframe"
	"github.com/go-gota/gota/series"

	"github.com/prefbook/prefbook/recsys/internal/numerics/parallel"
)

// FrameColumn is a column of a frame, in pieces of text or of numbers. NaN marks a missing number.
type FrameColumn struct {
	Name    string
	Texts   []Texts
	Numbers [][]float64
}

// Texts is a piece of a column.
type Texts interface {
	Len() int
	Cell(k int) string
}

// element has the layout of gota's own, which a test checks.
type element[T any] struct {
	value   T
	missing bool
}

// FrameCellBytes is the most that a frame takes for a cell, besides its text.
const FrameCellBytes = int(unsafe.Sizeof(element[string]{}))

// Frame joins the pieces of columns of one length. gota's constructors would copy each cell twice more, on
// one thread, which takes longer than all the rest of reading. So its frame is made empty, and given its cells.
func Frame(ctx context.Context, columns []FrameColumn, rows int) (dataframe.DataFrame, error) {
	empty := make([]series.Series, len(columns))
	for c, column := range columns {
		empty[c] = series.New([]string{}, series.String, column.Name)
		if column.Numbers != nil {
			empty[c] = series.New([]float64{}, series.Float, column.Name)
		}
	}
	df := dataframe.New(empty...)
	if df.Err != nil {
		return df, df.Err
	}
	held := private(&df, "columns").Interface().([]series.Series)
	private(&df, "nrows").SetInt(int64(rows))
	err := parallel.Each(ctx, parallel.Even(len(columns), 1), func(c, _ int) {
		if columns[c].Numbers != nil {
			fillNumbers(newElements[float64](&held[c], rows), columns[c].Numbers)
		} else {
			fillTexts(newElements[string](&held[c], rows), columns[c].Texts)
		}
	})
	return df, err
}

func fillNumbers(to []element[float64], pieces [][]float64) {
	for _, piece := range pieces {
		for k, x := range piece {
			if math.IsNaN(x) {
				to[k].missing = true
			} else {
				to[k].value = x
			}
		}
		to = to[len(piece):]
	}
}

func fillTexts(to []element[string], pieces []Texts) {
	for _, piece := range pieces {
		n := piece.Len()
		for k := range n {
			cell := piece.Cell(k)
			to[k] = element[string]{cell, cell == "NaN"} // as gota has it
		}
		to = to[n:]
	}
}

// newElements gives a series so many elements, and returns them.
func newElements[T string | float64](s *series.Series, n int) []element[T] {
	field := private(s, "elements")
	elements := reflect.MakeSlice(field.Elem().Type(), n, n)
	field.Set(elements)
	return unsafe.Slice((*element[T])(elements.UnsafePointer()), n)
}

// Storage is the elements of a series, which spare gota's two indirect calls for each value.
type Storage[T any] []element[T]

// StorageOf needs the series' own type for T: string, float64, int or bool.
func StorageOf[T any](s series.Series) Storage[T] {
	return unsafe.Slice((*element[T])(private(&s, "elements").Elem().UnsafePointer()), s.Len())
}

// At is a row's value, and gota's flag for a missing one, which a computed NaN lacks.
func (c Storage[T]) At(row int) (value T, missing bool) { return c[row].value, c[row].missing }

// private is an unexported field of a struct, made settable.
func private(pointer any, name string) reflect.Value {
	field := reflect.ValueOf(pointer).Elem().FieldByName(name)
	return reflect.NewAt(field.Type(), field.Addr().UnsafePointer()).Elem()
}
