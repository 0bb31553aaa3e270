package recsys

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/prefbook/prefbook/recsys/internal/table"
)

// ReadEvents reads a file with a user and an item a row, such as a log of visits.
func ReadEvents(path string, c Columns) (*Binary, error) { return Source{Path: path}.Events(c) }

// Events reads a user and an item a row. Each row is a one, however often it comes. If there is a
// column of values (Columns.Rating, or one called "clicked", "value" or "count"), a row whose value is
// 0, false or missing is not.
func (s Source) Events(c Columns) (*Binary, error) {
	t, err := s.open(2)
	if err != nil {
		return nil, err
	}
	defer t.Close()
	roles := c.roles()
	roles[2].Optional, roles[2].Usual = true, append(slices.Clone(clickNames), "value", "count", "weight", "plays", "playcount")
	at, err := t.Locate(roles, s.NoHeader)
	if err != nil {
		return nil, err
	}
	if t.Header == nil && c.Rating == "" && slices.Contains(t.Sample(2), "0") {
		return nil, fmt.Errorf(`%s has no header, and zeros in column 3: set Columns.Rating to "3" if they mean that nothing happened, else to "-"`, t.Name)
	}
	var events eventBuilder
	room := growth{job: "reading " + t.Name}
	err = t.Each(func(cells []string, line int) error {
		known := events.rows.Len() + events.columns.Len()
		row, err := addID(&events.rows, cells[at[0]])
		if err != nil {
			return t.CellError(line, at[0], err)
		}
		column, err := addID(&events.columns, cells[at[1]])
		if err != nil {
			return t.CellError(line, at[1], err)
		}
		happened := true
		if at[2] != table.None {
			if happened, err = parseEvent(cells[at[2]]); err != nil {
				return t.CellError(line, at[2], err)
			}
		}
		if happened {
			events.ones.add(int(row), int(column))
		}
		return room.add(12 + (events.rows.Len()+events.columns.Len()-known)*(idBytes+len(cells[at[0]])+len(cells[at[1]])))
	})
	if err != nil {
		return nil, err
	}
	return events.build()
}

var clickNames = []string{"clicked", "click", "clicks", "isclick", "isclicked", "label", "visited", "liked"}

// parseEvent reads a yes or a no, or a count.
func parseEvent(cell string) (bool, error) {
	value, err := parseCell(cell)
	if err != nil {
		count, countErr := table.Numbers{}.Parse(cell)
		if countErr != nil || count < 0 {
			return false, err
		}
		return count > 0, nil
	}
	return value == cellOne, nil
}

// ReadBinary reads a wide file of zeros and ones, as [Source.Wide] does.
func ReadBinary(path string) (*Binary, error) { return Source{Path: path}.Wide("") }

// Wide reads a table whose cells are 0/1, true/false or y/n, or are missing. label gives the column of
// row labels, by name or position, or is "-" for none. Left empty, it is one with a name such as "id", or
// else the first column if that holds anything else. The columns in skip are left out. Rows and columns without labels count from 1.
func (s Source) Wide(label string, skip ...string) (*Binary, error) {
	t, err := s.open(2)
	if err != nil {
		return nil, err
	}
	defer t.Close()
	labels, columns, err := s.locateWide(t, label, skip)
	if err != nil {
		return nil, err
	}
	builder := binaryBuilder{columns: labelsOrNumbers(nil, len(columns))}
	for k, c := range columns {
		if t.Header != nil {
			builder.columns[k] = strings.Clone(t.Header[c])
		}
	}
	room := growth{job: "reading " + t.Name}
	err = t.Each(func(cells []string, line int) error {
		name, stored := strconv.Itoa(len(builder.rows)+1), 0
		if labels != table.None {
			name = strings.Clone(cells[labels])
			if err := checkID(name); err != nil {
				return t.CellError(line, labels, err)
			}
		}
		row := builder.addRow(name)
		for k, c := range columns {
			if cells[c] == "0" {
				continue
			}
			value, err := parseWideCell(cells[c])
			if err != nil {
				return t.CellError(line, c, fmt.Errorf("%w (Source.Wide can skip a column, or take it as the labels)", err))
			}
			builder.set(row, k, value)
			stored++
		}
		return room.add(idBytes + len(name) + 12*stored)
	})
	if err != nil {
		return nil, err
	}
	b, err := builder.build()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", t.Name, err)
	}
	return b, nil
}

// parseWideCell adds a file's spellings, such as 1,0 and #N/A, to those of parseCell.
func parseWideCell(cell string) (cellValue, error) {
	value, err := parseCell(strings.Replace(cell, ",", ".", 1))
	if err != nil && table.IsMissing(cell) {
		return cellMissing, nil
	}
	if err != nil || strings.HasPrefix(cell, "1,000") { // a thousand, not one
		return parseCell(cell)
	}
	return value, nil
}

// notBinary counts the cells that cannot be in a binary table.
func notBinary(cells []string) (n int) {
	for _, cell := range cells {
		if _, err := parseWideCell(cell); err != nil {
			n++
		}
	}
	return n
}

// locateWide settles the header, the column of labels and the columns of cells.
func (s Source) locateWide(t *table.Table, label string, skip []string) (labels int, columns []int, err error) {
	if t.Header == nil {
		t.SkipTitles()
		// A header has names where the row below has cells. One stray word among cells is a mistake, not a name.
		first, below := t.Head[0].Cells, t.Head[min(1, len(t.Head)-1)].Cells
		names, usual := notBinary(first), notBinary(below)
		if !s.NoHeader && names > usual && 2*(names-usual) >= len(first)-usual-3 && (names > 1 || len(first) <= 2) {
			t.SetHeader(0)
		}
	}
	at, err := t.Locate(labelAndSkipped("the argument label", label, skip), true)
	if err != nil {
		return 0, nil, err
	}
	if labels = at[0]; label == "" {
		labels = namedLabels(t, at)
	}
	for c := range t.Width() {
		unnamed := t.Header == nil || t.Header[c] == ""
		switch {
		case slices.Contains(at, c) || c == labels:
		case unnamed && (t.Header != nil || c == 0 || c == t.Width()-1) && len(t.Sample(c)) == 0: // a margin
		case label == "" && labels == table.None && len(columns) == 0 && holdsLabels(t, c):
			labels = c
		case unnamed && t.Header != nil:
			return 0, nil, t.CellError(t.Head[0].Line, c, errors.New("the column has values and no name"))
		default:
			columns = append(columns, c)
		}
		if labels == c || len(columns) > 0 && columns[len(columns)-1] == c {
			t.Use(c)
		}
	}
	return labels, columns, nil
}

// labelAndSkipped are the columns of a wide table that hold no cells.
func labelAndSkipped(setting, label string, skip []string) []table.Role {
	roles := []table.Role{{Setting: setting, Given: label, Optional: true}}
	for _, name := range skip {
		roles = append(roles, table.Role{Setting: "a column to skip", Given: cmp.Or(name, table.Ignore), Optional: true, Value: true})
	}
	return roles
}

var labelNames = append(slices.Clone(userNames), "id", "name", "row")

// namedLabels finds a column with a name such as "id". Past the first, it must also hold more than 0 and 1.
func namedLabels(t *table.Table, skipped []int) int {
	for c, name := range t.Header {
		if table.HasName(name, labelNames) && !slices.Contains(skipped, c) && (notBinary(t.Sample(c)) > 0 || c == 0 && isDistinct(t.Sample(c))) {
			return c
		}
	}
	return table.None
}

func holdsLabels(t *table.Table, column int) bool {
	sample := t.Sample(column)
	others := notBinary(sample)
	return t.Header != nil && t.Header[column] == "" || others > 0 && (2*others >= len(sample) || isDistinct(sample))
}

func isDistinct(cells []string) bool {
	return len(slices.Compact(slices.Sorted(slices.Values(cells)))) == len(cells)
}
