package table

import (
	"bytes"
	"database/sql"
	"encoding/hex"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

// querySource streams the rows of a query.
type querySource struct {
	rows    *sql.Rows
	columns []queryColumn
	targets []any // the columns, as Scan takes them
	done    int
}

// FromQuery runs a query. Its rows are numbered from 1. No message quotes it, as it may hold a secret.
func FromQuery(db *sql.DB, query string, args []any, o Options) (*Table, error) {
	t := newTable("the query", o)
	t.unit = "row"
	t.typed = true
	t.report(0)
	rows, err := db.QueryContext(t.ctx, query, args...)
	if err != nil {
		return t.ready(queryError{"failed", err})
	}
	t.closers = append(t.closers, rows)
	types, err := rows.ColumnTypes()
	if err != nil {
		return t.ready(queryError{"failed", err})
	}
	if len(types) == 0 {
		return t.ready(t.noRows())
	}
	s := &querySource{rows: rows, columns: make([]queryColumn, len(types))}
	for c, column := range types {
		t.Header = append(t.Header, typedText(column.Name()))
		kind, _, _ := strings.Cut(strings.ToUpper(column.DatabaseTypeName()), "(")
		s.columns[c] = queryColumn{kind: kind}
		s.targets = append(s.targets, &s.columns[c])
	}
	t.next = s.next
	return t.ready(t.sample(sampleRows))
}

func (s *querySource) next() (block, error) {
	texts := make([]Cells, len(s.columns))
	for c := range texts {
		s.columns[c].text = &texts[c]
	}
	first := s.done + 1
	for cells, size := 0, 0; cells < blockCells && size < MaxLine && s.rows.Next(); s.done++ {
		if err := s.rows.Scan(s.targets...); err != nil {
			return block{}, queryError{"failed", err}
		}
		cells += len(texts)
		size = 0
		for c := range texts {
			size += len(texts[c].bytes)
		}
	}
	if err := s.rows.Err(); err != nil {
		return block{}, queryError{fmt.Sprintf("failed after %d rows", s.done), err}
	}
	if s.done < first {
		return block{}, errEnd
	}
	floats := make([]float64, len(texts))
	for c, column := range s.columns {
		floats[c] = column.exactBelow
	}
	return columnBlock(texts, first, floats), nil
}

// queryColumn spells a column's values as a text file would.
type queryColumn struct {
	kind       string // the database's name for its type
	text       *Cells
	exactBelow float64 // once it has given a float
	times      timeText
}

// Scan implements sql.Scanner.
func (c *queryColumn) Scan(value any) error {
	c.text.add(c.spell(c.text.bytes, value))
	return nil
}

func (c *queryColumn) spell(to []byte, value any) []byte {
	switch v := value.(type) {
	case nil:
		return to
	case int64:
		return strconv.AppendInt(to, v, 10)
	case float32:
		c.exactBelow = exactFloat32
		return appendFloat(to, float64(v), 32)
	case float64:
		if c.kind == "FLOAT4" { // PostgreSQL's real, which its drivers widen
			return c.spell(to, float32(v))
		}
		c.exactBelow = exactFloat64
		return appendFloat(to, v, 64)
	case time.Time:
		if c.kind == "DATE" && v.Format(time.TimeOnly) == "00:00:00" {
			return v.AppendFormat(to, time.DateOnly)
		}
		return c.times.append(to, v.Unix(), v.Nanosecond())
	case []byte:
		if isBinary(v) {
			return hex.AppendEncode(append(to, `\x`...), v)
		}
		return c.spell(to, string(v))
	case string:
		if (c.kind == "NUMERIC" || c.kind == "DECIMAL") && strings.Contains(v, ".") && !strings.ContainsFunc(v, unicode.IsLetter) {
			v = strings.TrimSuffix(strings.TrimRight(v, "0"), ".") // the id 12.00 is 12
		}
		return append(to, typedText(v)...)
	}
	return fmt.Append(to, value)
}

// isBinary tells bytes from text, which many drivers also give as bytes.
func isBinary(b []byte) bool {
	return !utf8.Valid(b) || bytes.ContainsFunc(b, func(r rune) bool { return r < ' ' && !unicode.IsSpace(r) })
}

// queryError is a driver's error, without the address or the password that it may quote.
type queryError struct {
	what  string
	cause error
}

var credentials = regexp.MustCompile("(?i)[a-z][a-z0-9+]*://[^\\s`\"]+|[^\\s`\"]+:[^\\s`\"]+@[^\\s`\"]+|\\w*(password|pwd)\\s*=\\s*('(\\\\.|[^'])*'|[^\\s`]+)")

func (e queryError) Error() string {
	return fmt.Sprintf("the query %s: %s", e.what, credentials.ReplaceAllString(e.cause.Error(), "[hidden]"))
}

func (e queryError) Unwrap() error { return e.cause }
