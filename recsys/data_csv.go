package recsys

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/go-gota/gota/dataframe"
	"github.com/go-gota/gota/series"
	"github.com/klauspost/compress/gzip"

	"github.com/prefbook/prefbook/internal/atomicfile"
	"github.com/prefbook/prefbook/recsys/internal/input/table"
)

// WriteCSV writes a frame with every digit of its numbers, where gota keeps six decimals. Text that a
// spreadsheet would run as a formula gets an apostrophe before it, which this package's readers drop.
// A path that ends in .gz is packed. The file is replaced all at once or not at all.
func WriteCSV(path string, df dataframe.DataFrame) error {
	if df.Err != nil {
		return fmt.Errorf("WriteCSV: the frame holds an error: %w", df.Err)
	}
	return writeRows(path, df.Names(), df.Nrow(), func(r int, cells []string) {
		for c := range cells {
			e := df.Elem(r, c)
			cells[c] = table.ElementText(e)
			if e.Type() == series.String {
				cells[c] = table.Defuse(cells[c])
			}
		}
	})
}

// WriteCSV writes the columns "user", "item", "rating" (or "count", for counts) and, if there are times,
// "timestamp", as the function [WriteCSV] does.
func (r *Ratings) WriteCSV(path string) error {
	if r.Len() == 0 {
		return fmt.Errorf("WriteCSV: %w", errNoRatings)
	}
	header := []string{"user", "item", "rating"}
	if r.counts {
		header[2] = "count"
	}
	if r.times != nil {
		header = append(header, "timestamp")
	}
	u := 0
	return writeRows(path, header, r.Len(), func(k int, cells []string) {
		for k >= r.byUser.Start[u+1] {
			u++
		}
		cells[0] = table.Defuse(r.users.Name(u))
		cells[1] = table.Defuse(r.items.Name(int(r.byUser.Col[k])))
		cells[2] = strconv.FormatFloat(r.byUser.Val[k], 'g', -1, 64)
		if r.times != nil {
			cells[3] = strconv.FormatInt(r.times[k], 10)
		}
	})
}

func writeRows(path string, header []string, rows int, fill func(row int, cells []string)) error {
	write := func(to io.Writer) error {
		w := csv.NewWriter(to)
		cells := make([]string, len(header))
		for c, name := range header {
			cells[c] = table.Defuse(name)
		}
		err := w.Write(cells)
		for r := 0; r < rows && err == nil; r++ {
			fill(r, cells)
			err = w.Write(cells)
		}
		w.Flush()
		return cmp.Or(err, w.Error())
	}
	if !strings.HasSuffix(path, ".gz") {
		return atomicfile.Write(path, write)
	}
	return atomicfile.Write(path, func(to io.Writer) error {
		packed := gzip.NewWriter(to)
		return cmp.Or(write(packed), packed.Close())
	})
}
