package read

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"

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
	return c, cmp.Or(c.add(s.Yes, 1), c.add(s.No, 0), c.add(s.Missing, math.NaN()))
}

func (c *codes) add(list []string, value float64) error {
	for _, code := range list {
		if former, twice := c.declared(code); twice && cmp.Compare(former, value) != 0 {
			return fmt.Errorf("the code %q is listed twice in Source.Yes, No, Missing and Last", code)
		}
		if x, err := (table.Numbers{}).Parse(code); err == nil {
			c.numbers[x] = value
		} else {
			c.words[foldCode(code)] = value
		}
	}
	return nil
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

func (c *codes) isMissing(cell string) bool {
	value, _ := c.declared(cell)
	return math.IsNaN(value)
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

// flagWays offers both readings of cells that hold just two codes. Beside the usual yes and no, a third is no answer.
func (c *codes) flagWays(cell string, cells []string) []table.Way {
	var known, unknown []string
	for _, code := range sortedSet(append(cells, strings.Clone(cell))) {
		if value, ok := c.flag(code); !ok {
			unknown = append(unknown, code)
		} else if !math.IsNaN(value) {
			known = append(known, code)
		}
	}
	switch all := sortedSet(slices.Concat(known, unknown)); {
	case len(all) == 2 && !c.ownYes && !c.ownNo:
		reading := func(yes, no string) table.Way {
			return table.If(fmt.Sprintf("%q means yes", yes), table.Settings{"Source.Yes": []string{yes}, "Source.No": []string{no}})
		}
		return []table.Way{reading(all[0], all[1]), reading(all[1], all[0])}
	case len(known) > 1 && len(unknown) <= 2:
		return []table.Way{noValue(unknown...)}
	}
	return nil
}

// valueKind says what a column of values may hold, besides missing values.
type valueKind int

const (
	numbersOnly valueKind = iota
	numbersOrFlags
	flagsOnly
	ranksOnly
)

// valueParser reads ratings, amounts, or yes and no.
type valueParser struct {
	kind    valueKind
	numbers table.Numbers
	codes   *codes
	coded   bool
	sample  func() []string // the column's first cells
}

func (s Source) valueParser(t *table.Table, column int, kind valueKind, c *codes) (valueParser, error) {
	if kind == ranksOnly {
		if err := c.add(s.Last, lastRank); err != nil {
			return valueParser{}, err
		}
	} else if c.ownYes || c.ownNo {
		kind = flagsOnly
	}
	numbers, err := t.Numbers(column, s.Decimal)
	return valueParser{kind: kind, numbers: numbers, codes: c, coded: c.any(), sample: func() []string { return t.Sample(column) }}, err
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
		return 0, table.Refuse(fmt.Errorf("%w; for amounts, set Source.Counts instead", notAFlag(cell)), p.codes.flagWays(cell, p.sample())...)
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
	if rank, ok := parseRank(cell); ok && p.kind == ranksOnly && !strings.ContainsAny(cell, ",") {
		return rank, nil
	}
	if strings.ContainsFunc(cell, unicode.IsDigit) {
		return 0, err
	}
	return 0, p.refuseWord(cell, err)
}

// mostCodes is the most cells that a refusal offers to list as codes.
const mostCodes = 12

// refuseWord offers to leave out a word, with any others in the first rows. Where there is nothing
// but words, that would leave nothing.
func (p *valueParser) refuseWord(cell string, err error) error {
	err = fmt.Errorf("%w; if it stands for no value, list it in Source.Missing", err)
	found := []string{strings.Clone(cell)}
	hasValues := false
	for other := range setOf(p.sample()) {
		_, declared := p.codes.declared(other)
		_, isValue := parseRank(other)
		hasValues = hasValues || isValue
		if !declared && !isValue && !table.IsMissing(other) && !strings.ContainsFunc(other, unicode.IsDigit) {
			found = append(found, other)
		}
	}
	found = sortedSet(found)
	switch {
	case len(found) > mostCodes || !hasValues && len(found) > 1:
		return err
	case p.kind == ranksOnly:
		return table.Refuse(err, unrankedWays(found)...)
	}
	return table.Refuse(err, noValue(found...))
}

func noValue(codes ...string) table.Way {
	return table.If("that stands for no value", table.Settings{"Source.Missing": codes})
}

// offerMergers adds the ways to settle two values of one user for one item.
func offerMergers(err error) error {
	return table.Refuse(err,
		table.If("the later row is right", table.Settings{"Source.Duplicates": "last"}),
		table.If("both count", table.Settings{"Source.Duplicates": "mean"}))
}
