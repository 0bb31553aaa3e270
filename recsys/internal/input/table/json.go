package table

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
)

// mostKeys bounds the cost of a row, which has a cell for every key that any of the first lines has.
const mostKeys = 4096

// openJSONLines turns a table of whole lines, each a JSON object, into one with a column for each key
// of the first lines. Lists and nested objects are left out.
func (t *Table) openJSONLines() error {
	if err := t.sample(sampleRows); err != nil {
		return err
	}
	columns := map[string]int{}
	for _, row := range t.Head {
		line := row.Cells[0]
		var fresh []string
		err := eachField(line, func(key, _ string) {
			if _, known := columns[key]; !known {
				fresh = append(fresh, key)
			}
		})
		if err != nil {
			return t.RowError(row.Line, err)
		}
		if len(columns)+len(fresh) > mostKeys {
			return t.RowError(row.Line, fmt.Errorf("the objects have more than the limit of %d keys", mostKeys))
		}
		for _, key := range inOrder(fresh, line) {
			columns[key] = len(columns)
			t.Header = append(t.Header, key)
		}
	}
	if t.Header == nil {
		return fmt.Errorf("%s is JSON with only lists and nested objects: write one flat object a line, as pandas does with orient=\"records\", lines=True", t.Name)
	}
	lines := &Table{Name: t.Name, ctx: t.ctx, pending: t.pending, next: t.next}
	t.Head = nil
	t.pending = nil
	t.Separator = ""
	t.typed = true
	t.sparse = true
	t.next = func() (block, error) {
		b, err := lines.nextBlock()
		return block{rows: b.rows, each: func(visit Visit) error { return t.parseObjects(b, columns, visit) }}, err
	}
	return nil
}

func (t *Table) parseObjects(lines block, columns map[string]int, visit Visit) error {
	cells := make([]string, len(columns))
	return lines.each(func(line []string, number int) error {
		if line[0] == "" {
			return nil
		}
		clear(cells)
		err := eachField(line[0], func(key, value string) {
			if c, known := columns[key]; known {
				cells[c] = value
			}
		})
		if err != nil {
			return t.RowError(number, err)
		}
		return visit(cells, number)
	})
}

// eachField visits an object's plain values, as cells, in no order.
func eachField(line string, visit func(key, cell string)) error {
	var object map[string]json.RawMessage
	if err := json.Unmarshal([]byte(line), &object); err != nil {
		var syntax *json.SyntaxError
		if !errors.As(err, &syntax) {
			return fmt.Errorf("%.60q is not a JSON object", line)
		}
		return fmt.Errorf("%.60q is not a whole JSON object on one line: %w", line, err)
	}
	for key, raw := range object {
		switch raw[0] {
		case '[', '{':
		case 'n':
			visit(key, "")
		case 't', 'f':
			visit(key, string(raw))
		case '"':
			var text string
			if err := json.Unmarshal(raw, &text); err != nil {
				return err
			}
			visit(key, typedText(text))
		default:
			visit(key, numberText(string(raw)))
		}
	}
	return nil
}

// inOrder lists some keys of a valid object as they stand in it.
func inOrder(keys []string, object string) (ordered []string) {
	if keys == nil {
		return nil
	}
	wanted := map[string]bool{}
	for _, key := range keys {
		wanted[key] = true
	}
	decoder := json.NewDecoder(strings.NewReader(object))
	_, _ = decoder.Token() // the brace; no call can fail, as the object has been parsed
	for decoder.More() {
		token, _ := decoder.Token()
		if key, _ := token.(string); wanted[key] {
			ordered = append(ordered, key)
			delete(wanted, key)
		}
		_ = decoder.Decode(new(json.RawMessage))
	}
	return ordered
}

// isJSONLines reports whether text starts with an object.
func isJSONLines(start string) bool { return strings.HasPrefix(start, `{"`) }
