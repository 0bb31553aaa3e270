package table

import (
	"errors"
	"fmt"
)

// mostKeys bounds the cost of a row, which has a cell for every key that any of the first objects has.
const mostKeys = 4096

// jsonSource reads objects as rows, with a column for each key of the first ones. Lists and nested
// objects are left out.
type jsonSource struct {
	table   *Table
	objects *Table // whose rows have one cell, an object's text
	keys    []string
	counts  []int // of the first objects that have each key
	columns map[string]int
}

// openJSON takes the blocks of whole objects that t.next gives.
func (t *Table) openJSON() error {
	s := &jsonSource{table: t, objects: &Table{Name: t.Name, ctx: t.ctx, next: t.next}, columns: map[string]int{}}
	if err := s.objects.sample(sampleRows); err != nil {
		return err
	}
	for _, row := range s.objects.Head {
		if err := s.addKeys(row.Cells[0]); err != nil {
			return t.RowError(row.Line, err)
		}
	}
	if s.keys == nil {
		return fmt.Errorf("%s is JSON with only lists and nested objects: write one flat object a line, as pandas does with orient=\"records\", lines=True", t.Name)
	}
	for c, key := range s.keys {
		if s.counts[c] < len(s.objects.Head) {
			t.optional = append(t.optional, key)
		}
	}
	s.objects.Head = nil
	t.Header = s.keys
	t.typed = true
	t.next = s.next
	return nil
}

func (s *jsonSource) addKeys(object string) error {
	err := eachField(object, func(key, _ string) {
		if c, known := s.columns[key]; known {
			s.counts[c]++
		} else if len(s.keys) <= mostKeys {
			s.columns[key] = len(s.keys)
			s.keys = append(s.keys, key)
			s.counts = append(s.counts, 1)
		}
	})
	if len(s.keys) > mostKeys {
		return fmt.Errorf("the objects have more than the limit of %d keys", mostKeys)
	}
	return err
}

func (s *jsonSource) next() (block, error) {
	objects, err := s.objects.nextBlock()
	return block{rows: objects.rows, recycle: objects.recycle, each: func(visit Visit) error { return s.parse(objects, visit) }}, err
}

func (s *jsonSource) parse(objects block, visit Visit) error {
	cells := make([]string, len(s.keys))
	return objects.each(func(object []string, line int) error {
		if object[0] == "" {
			return nil
		}
		clear(cells)
		next := 0 // most objects have their keys in one order, which spares a search
		err := eachField(object[0], func(key, cell string) {
			c, known := next, next < len(s.keys) && s.keys[next] == key
			if !known {
				c, known = s.columns[key]
			}
			if known {
				cells[c] = cell
				next = c + 1
			}
		})
		if err != nil {
			return s.table.RowError(line, err)
		}
		return visit(cells, line)
	})
}

// jsonList cuts one list of objects into blocks, without holding all of it.
type jsonList struct {
	*textSource
	entries int
	closed  bool
}

func (l *jsonList) next() (block, error) {
	first := l.entries + 1
	objects, err := l.cut()
	for ; objects == nil && err == nil; objects, err = l.cut() {
		switch {
		case l.ended && l.closed:
			return block{}, errEnd
		case l.ended:
			return block{}, fmt.Errorf("%s is a JSON list that is cut short in entry %d", l.table.Name, first)
		case len(l.text) > MaxLine:
			return block{}, l.table.RowError(first, fmt.Errorf("it is longer than the limit of %d MiB", MaxLine>>20))
		}
		if err := l.fill(); err != nil {
			return block{}, err
		}
	}
	return block{rows: len(objects), each: func(visit Visit) error {
		for k := range objects {
			if !isText(objects[k]) {
				return l.table.RowError(first+k, notText(objects[k]))
			}
			if err := visit(objects[k:k+1], first+k); err != nil {
				return err
			}
		}
		return nil
	}}, err
}

// cut takes the whole entries that have been read, each with the comma or the bracket after it.
func (l *jsonList) cut() (objects []string, err error) {
	for {
		l.text = l.text[skipSpace(l.text, 0):]
		if l.text == "" {
			return objects, nil
		}
		if l.closed {
			return nil, fmt.Errorf("%s has %.60q after its JSON list", l.table.Name, l.text)
		}
		if l.text[0] != '{' {
			return nil, l.table.RowError(l.entries+1, fmt.Errorf("%.60q is not a JSON object", l.text))
		}
		end := afterNested(l.text, 0)
		if end < 0 {
			return objects, nil
		}
		mark := skipSpace(l.text, end)
		if mark == len(l.text) {
			return objects, nil
		}
		l.entries++
		l.closed = l.text[mark] == ']'
		if !l.closed && l.text[mark] != ',' {
			return nil, l.table.RowError(l.entries, errors.New("no comma follows it"))
		}
		objects = append(objects, l.text[:end])
		l.text = l.text[mark+1:]
	}
}
