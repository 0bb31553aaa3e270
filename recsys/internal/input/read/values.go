package read

import (
	"fmt"
	"math"
	"strings"

	"github.com/prefbook/prefbook/recsys/internal/input/build"
	"github.com/prefbook/prefbook/recsys/internal/input/table"
)

// codes reads the cells that mean yes, no or missing, as 1, 0 and NaN.
type codes struct {
	words         map[string]float64
	numbers       map[float64]float64
	ownYes, ownNo bool // the caller's codes replace the usual spellings
}

func (s Source) codes() (*codes, error) {
	c := &codes{words: map[string]float64{}, numbers: map[float64]float64{}, ownYes: len(s.Yes) > 0, ownNo: len(s.No) > 0}
	for _, list := range []struct {
		codes []string
		value float64
	}{{s.Yes, 1}, {s.No, 0}, {s.Missing, math.NaN()}} {
		for _, code := range list.codes {
			if _, twice := c.declared(code); twice {
				return nil, fmt.Errorf("the code %q is listed twice in Source.Yes, No and Missing", code)
			}
			if x, err := (table.Numbers{}).Parse(code); err == nil {
				c.numbers[x] = list.value
			} else {
				c.words[foldCode(code)] = list.value
			}
		}
	}
	return c, nil
}

func foldCode(cell string) string {
	return strings.ToLower(strings.ReplaceAll(strings.TrimSpace(cell), "’", "'"))
}

func (c *codes) any() bool { return len(c.words)+len(c.numbers) > 0 }

// declared reads one of the caller's codes.
func (c *codes) declared(cell string) (value float64, ok bool) {
	if len(c.numbers) > 0 {
		if x, err := (table.Numbers{}).Parse(cell); err == nil {
			value, ok = c.numbers[x]
			return value, ok
		}
	}
	if len(c.words) > 0 {
		value, ok = c.words[foldCode(cell)]
	}
	return value, ok
}

// isMissingWord ignores numeric codes: 999 may be both a user's id and the code for no answer.
func (c *codes) isMissingWord(cell string) bool {
	return len(c.words) > 0 && math.IsNaN(c.words[foldCode(cell)])
}

// flag reads one of the caller's codes, or one of the usual spellings.
func (c *codes) flag(cell string) (value float64, ok bool) {
	if c.any() {
		if value, ok := c.declared(cell); ok {
			return value, true
		}
	}
	if len(cell) > 1 || cell > "9" {
		cell = strings.ToLower(strings.TrimSpace(cell))
	}
	switch cell {
	case "0", "false", "f", "no", "n":
		return 0, !c.ownNo
	case "1", "true", "t", "yes", "y":
		return 1, !c.ownYes
	case "nan":
		return math.NaN(), true
	}
	if table.IsMissing(cell) {
		return math.NaN(), true
	}
	x, err := table.Numbers{}.Parse(cell)
	return x, err == nil && (x == 0 && !c.ownNo || x == 1 && !c.ownYes)
}

func notAFlag(cell string) error {
	return fmt.Errorf("%.80q is not known to mean yes or no: list the codes in Source.Yes, Source.No and Source.Missing", cell)
}

// valueKind says what a column of values may hold, besides missing values.
type valueKind int

const (
	numbersOnly valueKind = iota
	numbersOrFlags
	flagsOnly
)

// valueParser reads ratings, amounts, or yes and no.
type valueParser struct {
	kind    valueKind
	numbers table.Numbers
	codes   *codes
	coded   bool
}

func (s Source) valueParser(t *table.Table, column int, kind valueKind, c *codes) (valueParser, error) {
	if c.ownYes || c.ownNo {
		kind = flagsOnly
	}
	numbers, err := t.Numbers(column, s.Decimal)
	return valueParser{kind: kind, numbers: numbers, codes: c, coded: c.any()}, err
}

// parse is number, and refuses one that is too large to compute with.
func (p *valueParser) parse(cell string) (float64, error) {
	if len(cell) == 1 && cell[0]-'0' <= 9 && p.kind != flagsOnly && !p.coded { // most ratings
		return float64(cell[0] - '0'), nil
	}
	x, err := p.number(cell)
	if math.Abs(x) > build.LargestValue {
		return 0, build.CheckValue(x)
	}
	return x, err
}

// number gives NaN for a missing value.
func (p *valueParser) number(cell string) (float64, error) {
	if p.kind == flagsOnly {
		if value, ok := p.codes.flag(cell); ok {
			return value, nil
		}
		return 0, fmt.Errorf("%w; for amounts, set Source.Counts instead", notAFlag(cell))
	}
	if p.coded {
		if value, ok := p.codes.declared(cell); ok {
			return value, nil
		}
	}
	x, err := p.numbers.Parse(cell)
	if err == nil {
		return x, nil
	}
	if table.IsMissing(cell) {
		return math.NaN(), nil
	}
	if value, ok := p.codes.flag(cell); ok && p.kind == numbersOrFlags {
		return value, nil
	}
	if strings.ContainsAny(cell, "0123456789") {
		return 0, err
	}
	return 0, fmt.Errorf("%w; if it stands for no value, list it in Source.Missing", err)
}
