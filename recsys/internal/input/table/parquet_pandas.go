package table

import (
	"encoding/json"
	"strconv"

	"github.com/parquet-go/parquet-go"
)

// rangeIndex is an index of evenly spaced whole numbers, for which pandas stores no column.
type rangeIndex struct {
	Name              string
	Start, Stop, Step int64
}

// pandasIndex reads what pandas noted of a frame's index: the columns that hold it, or else its range
// if that has a name.
func pandasIndex(file *parquet.File) (columns []string, named *rangeIndex) {
	var noted struct {
		Index []json.RawMessage `json:"index_columns"`
	}
	text, _ := file.Lookup("pandas")
	if json.Unmarshal([]byte(text), &noted) != nil {
		return nil, nil
	}
	for _, level := range noted.Index {
		var column string
		var r rangeIndex
		if json.Unmarshal(level, &column) == nil {
			columns = append(columns, column)
			continue
		}
		// Each file of a folder has the range of the whole frame, which says nothing of its own rows.
		if json.Unmarshal(level, &r) == nil && r.Name != "" && r.Step != 0 && r.covers(file.NumRows()) {
			named = &r
		}
	}
	return columns, named
}

func (r rangeIndex) covers(rows int64) bool {
	beyond := r.Start + rows*r.Step - r.Stop // less than one step, in its direction
	return beyond/r.Step == 0 && beyond*r.Step >= 0
}

// withIndex puts the index before each row's cells.
func (r rangeIndex) withIndex(b block) block {
	return block{rows: b.rows, floats: b.floats, each: func(visit Visit) error {
		var row []string
		return b.each(func(cells []string, line int) error {
			row = append(row[:0], strconv.FormatInt(r.Start+int64(line-1)*r.Step, 10))
			row = append(row, cells...)
			return visit(row, line)
		})
	}}
}
