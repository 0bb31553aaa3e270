package table

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"strings"
	"unicode"
)

// separators are those that are recognised, the least likely to be mere content first.
var separators = []string{"\t", "::", ";", "|", ","}

// Spaces is the separator that stands for any run of spaces and tabs.
const Spaces = " "

// Lines is the separator that leaves each line whole, as no text holds it.
const Lines = "\x00"

var (
	errOpenQuote = errors.New("a quotation mark opens a value and is never closed")
	errTooWide   = fmt.Errorf("the row has more than the limit of %d columns", MaxColumns)
)

// dialect splits delimited text. encoding/csv cannot: it has no "::" and no runs of spaces, allocates
// for each row, and cannot start in the middle of a file.
type dialect struct {
	separator string
	newline   byte
	class     [256]uint8
}

// The classes of bytes.
const (
	ending  = 1 << iota // may end a cell
	padding             // is skipped before a cell
	quoting
	plainly // at either end of a cell, needs no care
)

func newDialect(separator string, newline byte, quotes bool) *dialect {
	d := &dialect{separator: separator, newline: newline}
	for b := byte('!'); b <= '~' && separator != Spaces; b++ {
		d.class[b] = plainly
	}
	d.class[' '], d.class['\t'], d.class['\r'], d.class['\''] = padding, padding, padding, 0
	if quotes {
		d.class['"'] = quoting
	}
	d.class[separator[0]], d.class[newline] = ending, ending
	if separator == Spaces {
		d.class[' '], d.class['\t'] = ending|padding, ending|padding
	}
	return d
}

const (
	eachByte = 0x0101010101010101
	highBits = 0x80 * eachByte
)

// matches sets the high bit of word's first byte that equals pattern's, and of none before it.
func matches(word, pattern uint64) uint64 { return ((word ^ pattern) - eachByte) &^ (word ^ pattern) }

// split appends the cells of text's first row, and returns the rest of text and the line ends within quotes.
func (d *dialect) split(text string, cells []string) (row []string, rest string, inner int, err error) {
	separators, newlines := eachByte*uint64(d.separator[0]), eachByte*uint64(d.newline)
	for i := 0; len(cells) < MaxColumns; i += len(d.separator) {
		// Most cells are just the bytes up to the next separator. Eight are searched at once, which
		// spares a mispredicted branch for each cell.
		start, found := i, uint64(0)
		for ; found == 0 && i+8 < len(text); i += bits.TrailingZeros64(found) / 8 {
			word := binary.LittleEndian.Uint64([]byte(text[i : i+8]))
			found = (matches(word, separators) | matches(word, newlines)) & highBits
		}
		cell := text[start:i]
		if n := len(cell) - 1; n > 0 && cell[n] == '\r' {
			cell = cell[:n]
		}
		ended := found != 0 && (len(d.separator) == 1 || d.ends(text[i:]))
		switch {
		case ended && d.isPlain(cell):
		case ended && d.isSimplyQuoted(cell):
			cell = cell[1 : len(cell)-1]
		default:
			cell, i = d.cell(text, start)
			if i < 0 {
				return nil, text, 0, errOpenQuote
			}
			inner += strings.Count(text[start:i], string(rune(d.newline)))
		}
		cells = append(cells, cell)
		if i == len(text) || text[i] == d.newline {
			if cell == "" && d.separator == Spaces {
				cells = cells[:len(cells)-1]
			}
			return cells, text[min(i+1, len(text)):], inner, nil
		}
	}
	return nil, text, 0, errTooWide
}

func (d *dialect) isPlain(cell string) bool {
	return cell != "" && d.class[cell[0]]&d.class[cell[len(cell)-1]] == plainly
}

// isSimplyQuoted is true of a plain cell in quotes, as R and many exports write all text.
func (d *dialect) isSimplyQuoted(cell string) bool {
	n := len(cell) - 1
	return n > 1 && d.class[cell[0]] == quoting && cell[n] == '"' && d.isPlain(cell[1:n]) && strings.IndexByte(cell[1:n], '"') < 0
}

// cell reads any cell that starts at i, and returns where it ends, or -1 if its quotes never close.
func (d *dialect) cell(text string, i int) (cell string, end int) {
	for i < len(text) && d.class[text[i]]&padding != 0 {
		i++
	}
	start, closed := i, 0
	if i < len(text) && d.class[text[i]] == quoting {
		closed = afterQuotes(text, i)
		if closed < 0 {
			return "", -1
		}
		i = closed
	}
	for i < len(text) && (d.class[text[i]]&ending == 0 || len(d.separator) > 1 && !d.ends(text[i:])) {
		i++
	}
	// Where text follows the closing mark, as in `"Weird Al" Yankovic`, the marks are content.
	cell = trim(text[start:i])
	if closed > 0 && len(cell) == closed-start {
		cell = trim(strings.ReplaceAll(cell[1:len(cell)-1], `""`, `"`))
	}
	if len(cell) > 1 && cell[0] == '\'' && isFormula(cell) {
		cell = cell[1:] // undoes Defuse
	}
	return cell, i
}

// Defuse puts an apostrophe before text that a spreadsheet would run as a formula.
func Defuse(cell string) string {
	if isFormula(cell) {
		return "'" + cell
	}
	return cell
}

// isFormula looks past apostrophes, so that text which already has one comes back with it.
func isFormula(cell string) bool {
	cell = strings.TrimLeft(cell, "' \t\r\n")
	return cell != "" && strings.IndexByte("=+-@", cell[0]) >= 0
}

// ends reports whether text starts with a line end or the whole of a long separator.
func (d *dialect) ends(text string) bool {
	if len(d.separator) == 2 && len(text) > 1 { // spares MovieLens's "::" a call
		return text[1] == d.separator[1] || text[0] == d.newline
	}
	return text[0] == d.newline || strings.HasPrefix(text, d.separator)
}

// afterQuotes is the position after the mark that closes the one at open, or -1.
func afterQuotes(text string, open int) int {
	for i := open + 1; i < len(text); i++ {
		if text[i] == '"' {
			if i++; i == len(text) || text[i] != '"' {
				return i
			}
		}
	}
	return -1
}

// trim drops what cannot be seen from both ends of a cell.
func trim(cell string) string {
	if cell == "" || cell[0]-'!' <= '~'-'!' && cell[len(cell)-1]-'!' <= '~'-'!' {
		return cell
	}
	return strings.TrimFunc(cell, func(r rune) bool { return unicode.IsSpace(r) || r == '\x1a' || r == '\uFEFF' || r == '\u200B' })
}

// whole is the length of the complete rows at the start of text.
func (d *dialect) whole(text string) int {
	text = text[:strings.LastIndexByte(text, d.newline)+1]
	var cells []string
	for rest := text; d.class['"'] == quoting; {
		quote := strings.IndexByte(rest, '"')
		if quote < 0 {
			break
		}
		rest = rest[strings.LastIndexByte(rest[:quote], d.newline)+1:] // rows with no quotes end with their lines
		var err error
		if cells, rest, _, err = d.split(rest, cells[:0]); errors.Is(err, errOpenQuote) {
			return len(text) - len(rest)
		} else if err != nil {
			break // parsing the block will report it, with its line
		}
	}
	return len(text)
}

// sniff picks the separator that gives the most of text's first rows the columns wanted.
func sniff(text string, newline byte, o Options) string {
	count := func(separator string, columns int) (wide, all int) {
		d := newDialect(separator, newline, !o.NoQuotes)
		var cells []string
		for rest, err := text, error(nil); rest != "" && all < 4*headerRows; {
			if cells, rest, _, err = d.split(rest, cells[:0]); errors.Is(err, errTooWide) {
				return wide + 1, all + 1
			} else if err != nil {
				break
			}
			if filled(cells) > 0 {
				all++
				if len(cells) >= columns {
					wide++
				}
			}
		}
		return wide, all
	}
	for columns := max(o.Columns, 2); columns >= 2; columns-- {
		best, most, rows := "", 0, 0
		for _, separator := range separators {
			if wide, all := count(separator, columns); wide > most {
				best, most, rows = separator, wide, all
			}
		}
		// Titles and dates hold spaces, so those separate only where little else does.
		wide, all := count(Spaces, columns)
		splitsMore := func(separator string) bool {
			split, _ := count(separator, 2)
			return split > wide
		}
		if 2*wide > all && 4*most <= rows && !slices.ContainsFunc(separators, splitsMore) {
			return Spaces
		}
		if most > 0 {
			return best
		}
	}
	return ","
}
