package read

import (
	"math"
	"slices"

	"github.com/go-gota/gota/dataframe"
	"github.com/go-gota/gota/series"

	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/input/build"
	"github.com/prefbook/prefbook/recsys/internal/input/table"
)

// frameCellBytes is a cell as a list holds it, as a series does, and in gota's copy of that.
const frameCellBytes = 64

// frameColumn gathers one column of a frame.
type frameColumn struct {
	parser  *valueParser // nil for text
	texts   []string
	numbers []any // nil marks a missing one
}

func (c *frameColumn) add(cell string) error {
	if c.parser == nil {
		c.texts = append(c.texts, cell)
		return nil
	}
	x, err := c.parser.number(cell)
	if math.IsNaN(x) {
		c.numbers = append(c.numbers, nil)
	} else {
		c.numbers = append(c.numbers, x)
	}
	return err
}

// DataFrame reads any table. Every column is text, except those named in numeric.
func (s Source) DataFrame(numeric ...string) (dataframe.DataFrame, error) {
	t, err := s.open(2)
	if err != nil {
		return dataframe.DataFrame{}, err
	}
	defer t.Close()
	columns, err := s.frameColumns(t, numeric)
	if err != nil {
		return dataframe.DataFrame{}, err
	}
	room := build.Growth{Job: "reading " + t.Name}
	err = t.Each(func(cells []string, line int) error {
		size := frameCellBytes * len(columns)
		for c := range columns {
			cell := ""
			if c < len(cells) {
				cell = cells[c]
			}
			size += len(cell)
			if err := columns[c].add(cell); err != nil {
				return t.CellError(line, c, err)
			}
		}
		return room.Add(size)
	})
	if err != nil {
		return dataframe.DataFrame{}, err
	}
	names := t.Header
	if names == nil {
		names = ids.Numbered(t.Width())
	}
	var all []series.Series
	for c, name := range names {
		switch column := columns[c]; {
		case column.parser != nil:
			all = append(all, series.New(column.numbers, series.Float, name))
		case c == 0 && t.RowNumbers:
		case name != "" || slices.ContainsFunc(column.texts, func(cell string) bool { return cell != "" }): // or it is a margin
			all = append(all, series.New(column.texts, series.String, name))
		}
	}
	df := dataframe.New(all...)
	return df, s.respell(df)
}

func (s Source) frameColumns(t *table.Table, numeric []string) ([]frameColumn, error) {
	codes, err := s.codes()
	if err != nil {
		return nil, err
	}
	if t.Header == nil && !s.NoHeader {
		t.SkipTitles()
		t.SetHeader(0)
	}
	var l table.Layout
	for _, name := range numeric {
		l.Roles = append(l.Roles, table.Role{Setting: "a numeric column", Given: name, Optional: name == ""})
	}
	at, err := t.Locate(l, true)
	if err != nil {
		return nil, err
	}
	columns := make([]frameColumn, t.Width())
	for c := range columns {
		t.Watch(c)
		if t.Header != nil && t.Header[c] != "" {
			t.Use(c)
		}
		if !slices.Contains(at, c) {
			continue
		}
		parser, err := s.valueParser(t, c, numbersOnly, codes)
		if err != nil {
			return nil, err
		}
		columns[c].parser = &parser
	}
	return columns, nil
}
