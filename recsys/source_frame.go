package recsys

import (
	"github.com/go-gota/gota/dataframe"
	"github.com/go-gota/gota/series"

	"github.com/prefbook/prefbook/recsys/internal/table"
)

// DataFrame reads any table with a header into a frame, for a look at it or for joining. Every column
// is text, so that ids stay as they were typed, except those named in numeric.
func (s Source) DataFrame(numeric ...string) dataframe.DataFrame {
	t, err := s.open(2)
	if err != nil {
		return dataframe.DataFrame{Err: err}
	}
	defer t.Close()
	if t.Header == nil {
		if t.SkipTitles(); !s.NoHeader {
			t.SetHeader(0)
		}
	}
	roles := make([]table.Role, len(numeric))
	for k, name := range numeric {
		roles[k] = table.Role{Setting: "a numeric column", Given: name, Usual: []string{"numbers"}, Value: true}
	}
	at, err := t.Locate(roles, true)
	if err != nil {
		return dataframe.DataFrame{Err: err}
	}
	texts, numbers, parsers := make([][]string, t.Width()), make([][]any, t.Width()), map[int]table.Numbers{}
	for _, c := range at {
		if parsers[c], err = t.Numbers(c, s.Decimal); err != nil {
			return dataframe.DataFrame{Err: err}
		}
	}
	room := growth{job: "reading " + t.Name}
	err = t.Each(func(cells []string, line int) error {
		size := 64 * len(texts)
		for c := range texts {
			cell := ""
			if c < len(cells) {
				cell, size = cells[c], size+len(cells[c])
			}
			if parser, ok := parsers[c]; !ok {
				texts[c] = append(texts[c], cell)
			} else if table.IsMissing(cell) {
				numbers[c] = append(numbers[c], nil)
			} else if x, err := parser.Parse(cell); err == nil {
				numbers[c] = append(numbers[c], x)
			} else {
				return t.CellError(line, c, err)
			}
		}
		return room.add(size)
	})
	if err != nil {
		return dataframe.DataFrame{Err: err}
	}
	names, columns := labelsOrNumbers(t.Header, t.Width()), make([]series.Series, t.Width())
	for c, name := range names {
		if columns[c] = textColumn(name, texts[c]); numbers[c] != nil {
			columns[c] = series.New(numbers[c], series.Float, name)
		}
	}
	return dataframe.New(columns...)
}
