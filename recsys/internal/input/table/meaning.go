package table

import (
	"math"
	"slices"
)

// Kind is what a whole column of text holds.
type Kind int

// A column holds numbers, or dates, if every cell that is not missing is such.
const (
	KindText Kind = iota
	KindNumbers
	KindDates
)

// Meaning is a column of text, read as a whole.
type Meaning struct {
	Kind   Kind
	Values []float64 // each cell's number or Unix seconds, and NaN for a missing one; nil for text, or in doubt
	Doubt  error     // the cells are of that kind, but 1,234 or 01/02/2024 can be read in two ways
	Why    error     // the first cell that is not a number
}

// probeCells are enough to see that most columns of text are text.
const probeCells = 16

// MeaningOf reads the cells of a column, by the same rules as a file's amounts and times. decimal and
// order are Source.Decimal and Source.DateOrder.
func MeaningOf(cells []string, decimal, order string) Meaning {
	if len(cells) > probeCells {
		if m := MeaningOf(cells[:probeCells], decimal, order); m.Kind == KindText && m.Why != nil {
			return m
		}
	}
	if !slices.ContainsFunc(cells, func(cell string) bool { return !IsMissing(cell) }) {
		return Meaning{}
	}
	t := columnTable(cells)
	numbers := readAs(KindNumbers, t.allNumbers, decimal, ".", ",")
	if numbers.Kind == KindNumbers {
		return numbers
	}
	dates := readAs(KindDates, t.allDates, order, DayFirst, MonthFirst)
	dates.Why = numbers.Why
	return dates
}

// readAs reads a column with a setting. Where that fails but one of the choices does not, it is in doubt.
func readAs(kind Kind, read func(setting string) ([]float64, error), setting string, choices ...string) Meaning {
	values, err := read(setting)
	if err == nil {
		return Meaning{Kind: kind, Values: values}
	}
	for _, choice := range choices {
		if _, other := read(choice); other == nil {
			return Meaning{Kind: kind, Doubt: err}
		}
	}
	return Meaning{Why: err}
}

// columnTable is a table of one column, all of whose rows serve to infer how it is written.
func columnTable(cells []string) *Table {
	t := &Table{Head: make([]Row, len(cells))}
	for k, cell := range cells {
		t.Head[k].Cells = cells[k : k+1]
		if IsMissing(cell) {
			t.Head[k].Cells = []string{""}
		}
	}
	return t
}

func (t *Table) allNumbers(decimal string) ([]float64, error) {
	numbers, err := t.Numbers(0, decimal)
	if err != nil {
		return nil, err
	}
	return t.all(numbers.Parse)
}

// allDates refuses a number among dates, which a column of times would take for a Unix time.
func (t *Table) allDates(order string) ([]float64, error) {
	if slices.ContainsFunc(t.Sample(0), IsNumber) {
		return nil, errNoTime
	}
	return t.allTimes(order)
}

// IsNumber reports whether a cell by itself is a number.
func IsNumber(cell string) bool {
	_, err := Numbers{}.Parse(cell)
	return err == nil
}

func (t *Table) allTimes(order string) ([]float64, error) {
	clock, err := t.Clock(0, order)
	if err != nil {
		return nil, err
	}
	return t.all(func(cell string) (float64, error) {
		seconds, err := clock.Parse(cell)
		return float64(seconds), err
	})
}

// TimesOf reads cells that are known to be times as Unix seconds, with NaN for a missing one.
func TimesOf(cells []string) ([]float64, error) { return columnTable(cells).allTimes("") }

func (t *Table) all(parse func(cell string) (float64, error)) ([]float64, error) {
	values := make([]float64, len(t.Head))
	for k, row := range t.Head {
		values[k] = math.NaN()
		if row.Cells[0] == "" {
			continue
		}
		var err error
		if values[k], err = parse(row.Cells[0]); err != nil {
			return nil, err
		}
	}
	return values, nil
}

// CheckSettings refuses a Source.Decimal or a Source.DateOrder that has none of its values.
func CheckSettings(decimal, order string) error {
	t := columnTable(nil)
	if _, err := t.Numbers(0, decimal); err != nil {
		return err
	}
	_, err := t.Clock(0, order)
	return err
}
