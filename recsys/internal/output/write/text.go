package write

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"math"
	"strconv"
	"strings"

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
				switch {
				case column.Text != nil:
					if field, missing := column.Text(row); !missing {
						text = appendField(text, field)
					}
				case column.Float != nil:
					if x, missing := column.Float(row); !missing {
						text = appendFloat(text, x, points[c])
					}
				default:
					if n, missing := column.Int(row); !missing {
						text = appendWhole(text, n, column.Type)
					}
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
		field = defused(field)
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

// defused leaves a number such as -2 as it is. -Inf is a formula.
func defused(field string) string {
	if _, err := strconv.ParseFloat(field, 64); err == nil && field[len(field)-1] <= '9' {
		return field
	}
	return table.Defuse(field)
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
			switch v := column.Any(row).(type) {
			case nil:
				text = append(text, "null"...)
			case string:
				text = appendJSONText(text, v)
			case float64:
				if math.IsInf(v, 0) {
					return nil, column.cellError(row, "JSON has no %v", v)
				}
				text = appendFloat(text, v, points[c])
			case bool:
				text = strconv.AppendBool(text, v)
			case int64:
				text = strconv.AppendInt(text, v, 10)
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
