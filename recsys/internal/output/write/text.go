package write

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/go-gota/gota/series"

	"github.com/prefbook/prefbook/recsys/internal/input/table"
	"github.com/prefbook/prefbook/recsys/internal/numerics/parallel"
)

// blockCells is what one thread spells at a time. Its text stays in the processor's cache.
const blockCells = 1 << 15

// lines spells blocks of rows on every core, and writes them in order.
func lines(t Table, to io.Writer, appendRow func(text []byte, row int) ([]byte, error)) error {
	type block struct {
		text []byte
		err  error
	}
	ctx, stop := context.WithCancelCause(context.Background())
	defer stop(nil)
	spell := func(b *block, lo, hi int) {
		text, err := b.text[:0], error(nil)
		for row := lo; row < hi && err == nil; row++ {
			text, err = appendRow(text, row)
		}
		b.text, b.err = text, err
	}
	flush := func(b *block) {
		if b.err == nil {
			_, b.err = to.Write(b.text)
		}
		if b.err != nil {
			stop(b.err)
		}
	}
	err := parallel.Reduce(ctx, parallel.Even(t.Rows, blockCells/len(t.Columns)+1), func() *block { return new(block) }, spell, flush)
	return cmp.Or(context.Cause(ctx), err)
}

// lateFractions marks the columns in which a whole number is written as 4.0. Polars, which infers types
// from the first rows, would otherwise take them for integers, and fail on a later 3.5.
func lateFractions(t Table) []bool {
	const inferredRows = 100
	marks := make([]bool, len(t.Columns))
	for c, column := range t.Columns {
		for row := 0; column.Type == series.Float && row < t.Rows; row++ {
			if x := column.At(row).Float; x > math.Floor(x) {
				marks[c] = row >= inferredRows
				break
			}
		}
	}
	return marks
}

// appendPlain spells a number, with every digit, or a truth value.
func appendPlain(text []byte, kind series.Type, v Value, point bool) []byte {
	switch whole := int64(v.Float); {
	case kind == series.Int:
		return strconv.AppendInt(text, v.Int, 10)
	case kind == series.Bool:
		return strconv.AppendBool(text, v.Int != 0)
	case float64(whole) != v.Float || math.Abs(v.Float) >= 1<<53:
		return strconv.AppendFloat(text, v.Float, 'f', -1, 64)
	case point:
		return append(strconv.AppendInt(text, whole, 10), ".0"...)
	default:
		return strconv.AppendInt(text, whole, 10)
	}
}

func delimited(separator byte) func(Table, io.Writer) error {
	return func(t Table, to io.Writer) error {
		var header []byte
		for _, column := range t.Columns {
			header = append(appendField(header, column.Name), separator)
		}
		header[len(header)-1] = '\n'
		if _, err := to.Write(header); err != nil {
			return err
		}
		points := lateFractions(t)
		return lines(t, to, func(text []byte, row int) ([]byte, error) {
			start := len(text)
			for c := range t.Columns {
				column := &t.Columns[c]
				switch v := column.At(row); {
				case v.Missing:
				case column.Type == series.String:
					text = appendField(text, v.Text)
				default:
					text = appendPlain(text, column.Type, v, points[c])
				}
				text = append(text, separator)
			}
			if len(text) == start+1 { // readers skip a blank line
				return append(text[:start], "\"\"\n"...), nil
			}
			text[len(text)-1] = '\n'
			return text, nil
		})
	}
}

// quoted marks the bytes that a field is quoted for. A spreadsheet may take any of the first three for the separator.
var quoted = [256]bool{',': true, ';': true, '\t': true, '"': true, '\r': true, '\n': true}

// appendField writes text as RFC 4180 says, and so that a spreadsheet does not run it.
func appendField(text []byte, field string) []byte {
	if field == "" {
		return text
	}
	if first := field[0]; first < '0' || first == '=' || first == '@' {
		if _, err := strconv.ParseFloat(field, 64); err != nil || field[len(field)-1] > '9' { // -2 is no formula, but -Inf is
			field = table.Defuse(field)
		}
	}
	quote := field[0] == ' ' || field[len(field)-1] == ' '
	for i := 0; i < len(field) && !quote; i++ {
		quote = quoted[field[i]]
	}
	if !quote {
		return append(text, field...)
	}
	text = append(text, '"')
	text = append(text, strings.ReplaceAll(field, `"`, `""`)...)
	return append(text, '"')
}

func jsonLines(t Table, to io.Writer) error {
	keys := make([][]byte, len(t.Columns))
	for c, column := range t.Columns {
		keys[c] = append(appendJSONText([]byte{','}, column.Name), ':')
	}
	keys[0][0] = '{'
	points := lateFractions(t)
	return lines(t, to, func(text []byte, row int) ([]byte, error) {
		for c := range t.Columns {
			column := &t.Columns[c]
			text = append(text, keys[c]...)
			switch v := column.At(row); {
			case v.Missing || math.IsNaN(v.Float):
				text = append(text, "null"...)
			case math.IsInf(v.Float, 0):
				return nil, column.cellError(row, "JSON has no %v", v.Float)
			case column.Type == series.String:
				text = appendJSONText(text, v.Text)
			default:
				text = appendPlain(text, column.Type, v, points[c])
			}
		}
		return append(text, "}\n"...), nil
	})
}

func appendJSONText(text []byte, value string) []byte {
	if strings.ContainsFunc(value, func(r rune) bool { return r < ' ' || r > '~' || r == '"' || r == '\\' }) {
		escaped, _ := json.Marshal(value) // a string cannot fail
		return append(text, escaped...)
	}
	text = append(text, '"')
	text = append(text, value...)
	return append(text, '"')
}
