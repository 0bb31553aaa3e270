package store

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"slices"

	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/numerics/memory"
	"github.com/prefbook/prefbook/recsys/internal/numerics/simd"
	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
)

// Any stands for a length that is not known beforehand.
const Any = -1

type element interface {
	uint8 | int32 | int64 | float32 | float64
}

// array is the one kind of record: a name, a type, a count, and that many little-endian values.
func array[T element](a *Archive, name string, kind byte, values *[]T, length int) {
	a.Require(a.Has(name), "the record %q is missing", name)
	head := binary.LittleEndian.AppendUint64(append(label(name), kind), uint64(len(*values)))
	a.bytes(head)
	count, size := binary.LittleEndian.Uint64(head[len(head)-8:]), binary.Size(T(0))
	a.Require(head[len(head)-9] == kind, "the record %q has the wrong type", name)
	a.Require(length == Any || count == uint64(length), "the record %q has %d values, not %d", name, count, length)
	if a.Loading() {
		a.Require(count <= uint64(a.end-a.offset)/uint64(size), "the record %q claims more values than the file holds", name)
		a.Must(memory.Check(fmt.Sprintf("the record %q", name), float64(count)*float64(size)))
		if floats, ok := any(values).(*[]float32); ok {
			*floats = simd.Make(int(count))
		} else {
			*values = make([]T, count)
		}
	}
	const chunk = 8 << 10
	buffer := make([]byte, min(len(*values), chunk)*size)
	for part := range slices.Chunk(*values, chunk) {
		var err error
		if a.Loading() {
			a.bytes(buffer[:len(part)*size])
			_, err = binary.Decode(buffer, binary.LittleEndian, part)
		} else {
			_, err = binary.Encode(buffer, binary.LittleEndian, part)
			a.bytes(buffer[:len(part)*size])
		}
		a.Must(err)
	}
}

func within[T element](a *Archive, name string, values []T, low, high T) {
	for _, v := range values {
		if inside := low <= v && v <= high; !inside { // NaN is not
			a.Require(false, "the record %q holds %v, which is not from %v to %v", name, v, low, high)
		}
	}
}

// set assigns only when loading: a model that is being saved may be in use.
func set[T any](a *Archive, to *T, value T) {
	if a.Loading() {
		*to = value
	}
}

// Float32s persists length finite values. They are loaded aligned, as by simd.Make.
func (a *Archive) Float32s(name string, values *[]float32, length int) {
	array(a, name, 'f', values, length)
	within(a, name, *values, -math.MaxFloat32, math.MaxFloat32)
}

// Float64s persists length finite values.
func (a *Archive) Float64s(name string, values *[]float64, length int) {
	array(a, name, 'd', values, length)
	within(a, name, *values, -math.MaxFloat64, math.MaxFloat64)
}

// Indices persists length values, each from 0 up to but not including limit.
func (a *Archive) Indices(name string, values *[]int32, length, limit int) {
	array(a, name, 'i', values, length)
	within(a, name, *values, 0, int32(min(limit-1, math.MaxInt32)))
}

// Int64s persists length values.
func (a *Archive) Int64s(name string, values *[]int64, length int) {
	array(a, name, 'q', values, length)
}

// Ints persists length values, each from low to high.
func (a *Archive) Ints(name string, values *[]int, length, low, high int) {
	wide := convert[int64](*values)
	array(a, name, 'q', &wide, length)
	within(a, name, wide, int64(low), int64(high))
	set(a, values, convert[int](wide))
}

func convert[To, From int | int64](values []From) []To {
	converted := make([]To, len(values))
	for k, v := range values {
		converted[k] = To(v)
	}
	return converted
}

// Float64 persists a finite value.
func (a *Archive) Float64(name string, value *float64) {
	one := []float64{*value}
	a.Float64s(name, &one, 1)
	set(a, value, one[0])
}

// Int persists a value from low to high.
func (a *Archive) Int(name string, value *int, low, high int) {
	one := []int{*value}
	a.Ints(name, &one, 1, low, high)
	set(a, value, one[0])
}

// Bool persists a truth value.
func (a *Archive) Bool(name string, value *bool) {
	n := 0
	if *value {
		n = 1
	}
	a.Int(name, &n, 0, 1)
	set(a, value, n == 1)
}

// Flag persists a truth value that has a record only if it is true.
func (a *Archive) Flag(name string, value *bool) {
	if a.Optional(name, *value) {
		a.Bool(name, value)
	}
}

// String persists text.
func (a *Archive) String(name string, value *string) {
	text := []byte(*value)
	array(a, name, 'B', &text, Any)
	set(a, value, string(text))
}

// Starts persists where each of rows rows starts in a list, and returns the length of that list.
func (a *Archive) Starts(name string, start *[]int, rows int) int {
	if rows != Any {
		rows++
	}
	a.Ints(name, start, rows, 0, math.MaxInt)
	a.Require(len(*start) > 0 && (*start)[0] == 0 && slices.IsSorted(*start), "the record %q is out of order", name)
	return (*start)[len(*start)-1]
}

// IDs persists at least one id, all distinct.
func (a *Archive) IDs(name string, index **ids.Index) {
	start, text := []int{0}, []byte{}
	if !a.Loading() {
		for _, id := range (*index).Names() {
			text = append(text, id...)
			start = append(start, len(text))
		}
	}
	array(a, name+".text", 'B', &text, a.Starts(name+".start", &start, Any))
	a.Require(len(start) > 1, "the record %q has no ids", name)
	if !a.Loading() {
		return
	}
	a.Must(memory.Check(fmt.Sprintf("the record %q", name), 80*float64(len(start))+float64(len(text))))
	all, names := string(text), make([]string, len(start)-1)
	for k := range names {
		names[k] = all[start[k]:start[k+1]]
	}
	*index = ids.New(names)
	for k, id := range names {
		if (*index).Find(id) != k {
			a.Require(false, "the record %q has the id %.80q twice", name, id)
		}
	}
}

// Pattern persists the cells of a sparse matrix, each of whose rows is ascending.
func (a *Archive) Pattern(name string, p *sparse.Pattern, rows, columns int) {
	set(a, &p.Cols, columns)
	a.Indices(name+".columns", &p.Col, a.Starts(name+".start", &p.Start, rows), columns)
	for r := range p.Rows() {
		row := p.Columns(r)
		for k := 1; k < len(row); k++ {
			if row[k] <= row[k-1] {
				a.Require(false, "row %d of the record %q is out of order", r, name)
			}
		}
	}
}

// Settings persists, as one JSON object, the fields of a struct that are numbers, text, truth values or
// lists of those, exported or not. A field that the file lacks stays as it is.
func (a *Archive) Settings(name string, pointer any) {
	fields := map[string]any{}
	for field, value := range reflect.ValueOf(pointer).Elem().Fields() {
		kind := field.Type.Kind()
		if kind == reflect.Slice {
			kind = field.Type.Elem().Kind()
		}
		if kind <= reflect.Float64 || kind == reflect.String {
			fields[field.Name] = reflect.NewAt(field.Type, value.Addr().UnsafePointer()).Interface()
		}
	}
	text, err := json.Marshal(fields)
	a.Must(err)
	if array(a, name, 'B', &text, Any); !a.Loading() {
		return
	}
	var saved map[string]json.RawMessage
	a.Require(len(text) < 1<<20 && json.Unmarshal(text, &saved) == nil, "the record %q is not a small JSON object", name)
	for key, value := range saved {
		a.Require(fields[key] != nil, "it has the setting %.40q, from a newer prefbook than this one", key)
		a.Require(json.Unmarshal(value, fields[key]) == nil, "the setting %s has the wrong type", key)
	}
}
