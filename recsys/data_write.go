package recsys

import (
	"fmt"

	"github.com/go-gota/gota/dataframe"
	"github.com/go-gota/gota/series"

	"github.com/prefbook/prefbook/recsys/internal/output/write"
)

// Write writes a frame in the format that the path ends in: .csv, .tsv or .jsonl, each perhaps with
// .gz, or .parquet or .xlsx. Text stays text, and numbers keep every digit (in a workbook, Excel's 15).
// The file is replaced all at once or not at all.
//
// In .csv and .tsv, text that a spreadsheet would run as a formula gets an apostrophe before it, which
// this package's readers drop.
func Write(path string, df dataframe.DataFrame) error { return Destination{Path: path}.Write(df) }

// Destination is a file to write, with the settings that its name cannot give.
type Destination struct {
	Path          string
	ByteOrderMark bool // start a .csv or .tsv with one, by which Excel knows that it is UTF-8
}

// Write is the function [Write].
func (d Destination) Write(df dataframe.DataFrame) error {
	return writeFrame(df, write.Options{Path: d.Path, ByteOrderMark: d.ByteOrderMark})
}

// WriteCSV is [Write], except that a path with any other ending, or none, gets CSV.
func WriteCSV(path string, df dataframe.DataFrame) error {
	return writeFrame(df, write.Options{Path: path, Default: ".csv"})
}

func writeFrame(df dataframe.DataFrame, o write.Options) error {
	t, err := write.FromFrame(df)
	if err != nil {
		return fmt.Errorf("writing %s: %w", o.Path, err)
	}
	return write.File(t, o)
}

// WriteCSV writes the columns "user", "item", "rating" (or "count", for counts) and, if there are times,
// "timestamp", as the function [WriteCSV] does.
func (r *Ratings) WriteCSV(path string) error {
	if r.Len() == 0 {
		return fmt.Errorf("WriteCSV: %w", errNoRatings)
	}
	users := make([]int32, 0, r.Len())
	for u := range r.data.ByUser.Rows() {
		for range r.data.ByUser.Count(u) {
			users = append(users, int32(u))
		}
	}
	columns := []write.Column{
		{Name: "user", Type: series.String, Text: func(k int) (string, bool) { return r.users.Name(int(users[k])), false }},
		{Name: "item", Type: series.String, Text: func(k int) (string, bool) { return r.items.Name(int(r.data.ByUser.Col[k])), false }},
		{Name: "rating", Type: series.Float, Float: func(k int) (float64, bool) { return r.data.ByUser.Val[k], false }},
	}
	if r.data.Counts {
		columns[2].Name = "count"
	}
	if r.data.Times != nil {
		columns = append(columns, write.Column{Name: r.data.OrderName(), Type: series.Int, Int: func(k int) (int, bool) { return int(r.data.Times[k]), false }})
	}
	return write.File(write.Table{Rows: r.Len(), Columns: columns}, write.Options{Path: path, Default: ".csv"})
}
