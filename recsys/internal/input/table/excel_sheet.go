package table

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
)

// noResult starts a cell that holds a formula with no stored result. The cell's name follows. No valid XML holds it.
const noResult = "\x00"

const sheetColumns = 1 << 14 // A to XFD

// sheetSource streams the rows of one sheet.
type sheetSource struct {
	book   *workbook
	tags   tags
	line   int
	ended  bool
	times  timeText
	merges []merged // still to come, by their first rows
	active []merged // those that the current row is in
}

// merged is a range of cells, counted from 0 for columns and 1 for rows, that shows its first cell's value.
type merged struct {
	left, top, right, bottom int
	value                    string
}

func (b *workbook) open(sheet sheetEntry) (*sheetSource, error) {
	data, err := b.part(b.paths[sheet.Relationship])
	if err != nil {
		return nil, err
	}
	return &sheetSource{book: b, tags: tags{rest: data}, merges: mergedRanges(data)}, nil
}

// mergedRanges reads the list that follows a sheet's rows.
func mergedRanges(sheet string) (merges []merged) {
	end := strings.LastIndex(sheet, "sheetData>")
	if end < 0 {
		return nil
	}
	for t := (tags{rest: sheet[end:]}); t.next(); {
		if t.name != "mergeCell" || !t.opens {
			continue
		}
		var m merged
		first, last, _ := strings.Cut(attribute(t.attributes, "ref"), ":")
		m.left, m.top = coordinates(first)
		m.right, m.bottom = coordinates(last)
		if m.left >= 0 && m.right >= m.left {
			merges = append(merges, m)
		}
	}
	slices.SortFunc(merges, func(a, b merged) int { return a.top - b.top })
	return merges
}

// coordinates reads a name such as "C2". The column is -1 if it is none.
func coordinates(name string) (column, row int) {
	const letters = 'Z' - 'A' + 1
	for name != "" && name[0] >= 'A' && name[0] <= 'Z' && column <= sheetColumns {
		column = column*letters + int(name[0]-'A') + 1
		name = name[1:]
	}
	if column == 0 || column > sheetColumns {
		return -1, 0
	}
	row, _ = strconv.Atoi(name) // 0 is no row
	return column - 1, row
}

func (s *sheetSource) nextBlock() (block, error) {
	var rows []Row
	for size := 0; size < blockCells; {
		cells, err := s.nextRow()
		if errors.Is(err, errEnd) && rows != nil {
			break
		}
		if err != nil {
			return block{}, err
		}
		if filled(cells) > 0 {
			rows = append(rows, Row{cells, s.line})
			size += len(cells)
		}
	}
	return block{rows: len(rows), each: func(visit Visit) error {
		for _, row := range rows {
			if err := visit(row.Cells, row.Line); err != nil {
				return err
			}
		}
		return nil
	}}, nil
}

// nextRow ends at its last value. It gives errEnd after the last row.
func (s *sheetSource) nextRow() ([]string, error) {
	const usualWidth = 4
	cells := make([]string, 0, usualWidth)
	column := -1
	for t := &s.tags; !s.ended; {
		if !t.next() {
			return nil, errCutXML
		}
		switch t.name {
		case "c":
			named, _ := coordinates(attribute(t.attributes, "r"))
			column = max(named, column+1)
			value, err := s.cell()
			if err != nil {
				return nil, err
			}
			cells = setCell(cells, column, value)
		case "row":
			if t.opens {
				number, _ := strconv.Atoi(attribute(t.attributes, "r")) // it may be left out
				s.line = max(number, s.line+1)
			}
			if t.closes {
				return s.fillMerged(cells), nil
			}
		case "sheetData", "worksheet", "chartsheet", "dialogsheet":
			s.ended = t.closes
		}
	}
	return nil, errEnd
}

func setCell(cells []string, column int, value string) []string {
	if value == "" {
		return cells
	}
	for len(cells) <= column {
		cells = append(cells, "")
	}
	cells[column] = value
	return cells
}

// cell reads to the end of the current cell, and spells its stored value.
func (s *sheetSource) cell() (string, error) {
	attributes := s.tags.attributes
	held, err := s.tags.value()
	if err != nil {
		return "", err
	}
	kind := attribute(attributes, "t")
	value := cmp.Or(held.stored, held.text)
	if kind == "inlineStr" {
		value = cmp.Or(held.text, held.stored)
	}
	number := kind == "" || kind == "n"
	// openpyxl stores nothing for a formula, and XlsxWriter stores 0.
	pending := s.book.Calculation.Pending && (value == "" || value == "0")
	switch {
	case held.formula && (number && value == "" || pending):
		return noResult + attribute(attributes, "r"), nil
	case number:
		return s.number(trim(value), attribute(attributes, "s")), nil
	case kind == "d":
		return s.storedDate(trim(value)), nil
	case kind == "s" && value != "":
		k, err := strconv.Atoi(trim(value))
		if err != nil || k < 0 || k >= len(s.book.strings) {
			return "", fmt.Errorf("there is no shared string %.20q", value)
		}
		return s.book.strings[k], nil
	}
	return cellText(value), nil
}

// escapedCharacter is a pair of surrogates, or one other unit of UTF-16.
var escapedCharacter = regexp.MustCompile(`_x[Dd][89ABab][[:xdigit:]]{2}__x[Dd][C-Fc-f][[:xdigit:]]{2}_|_x[[:xdigit:]]{4}_`)

// cellText undoes a workbook's escapes, such as _x000D_ (ECMA-376 Part 1, 22.9.2.19).
func cellText(text string) string {
	if strings.Contains(text, "_x") {
		text = escapedCharacter.ReplaceAllStringFunc(text, unescapeCharacter)
	}
	return typedText(text)
}

// unescapeCharacter keeps an escape of what text cannot hold, so that two ids stay apart.
func unescapeCharacter(escape string) string {
	var units []rune
	for digits := range strings.SplitSeq(strings.Trim(escape, "_x"), "__x") {
		unit, _ := strconv.ParseUint(digits, 16, 16) // the pattern has checked it
		units = append(units, rune(unit))
	}
	switch {
	case len(units) == 2:
		return string(utf16.DecodeRune(units[0], units[1]))
	case units[0] == 0 || utf16.IsSurrogate(units[0]):
		return escape
	}
	return string(units)
}

// fillMerged gives each merged cell of the current row its range's value. A title that is merged across
// a row of its own stays one cell.
func (s *sheetSource) fillMerged(cells []string) []string {
	for len(s.merges) > 0 && s.merges[0].top <= s.line {
		m := s.merges[0]
		s.merges = s.merges[1:]
		if m.top == s.line && m.left < len(cells) && (filled(cells) > 1 || m.left == m.right) {
			m.value = cells[m.left]
			s.active = append(s.active, m)
		}
	}
	s.active = slices.DeleteFunc(s.active, func(m merged) bool { return m.bottom < s.line })
	if len(cells) == 0 {
		return nil
	}
	room := sheetColumns // ranges overlap only in a damaged file
	for _, m := range s.active {
		for column := m.left; column <= m.right && room > 0; column++ {
			cells = setCell(cells, column, m.value)
			room--
		}
	}
	return cells
}
