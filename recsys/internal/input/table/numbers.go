package table

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"unicode"
)

// IsMissing reports whether a cell says that it has no value. NaN does not: it is a failed calculation.
func IsMissing(cell string) bool {
	if cell == "" || cell[0]-'0' <= 9 {
		return cell == ""
	}
	switch strings.ToLower(strings.TrimSpace(cell)) {
	case "", "na", "n/a", "#n/a", "<na>", "null", "none", `\n`, "?", "-", "–", "—":
		return true
	}
	return false
}

// Numbers reads a column of numbers.
type Numbers struct {
	mark      byte // the decimal mark, or 0 where the first rows do not show it
	typed     bool // only cells typed as text have commas, and those may be either
	semicolon bool // the separator of the countries that write 1.234 for a thousand and more
}

// Numbers prepares to read a column. decimal is "." or ",", or empty to infer it.
func (t *Table) Numbers(column int, decimal string) (Numbers, error) {
	n := Numbers{semicolon: t.Separator == ";"}
	switch decimal {
	case ".", ",":
		n.mark = decimal[0]
		return n, nil
	case "":
	default:
		return n, fmt.Errorf(`Source.Decimal is %q: it must be "." or ","`, decimal)
	}
	if t.typed {
		n.mark = '.'
		n.typed = true
		return n, nil
	}
	var points, commas bool
	for _, cell := range t.Sample(column) {
		if strings.ContainsAny(cell, ".,") {
			_, point := spelled(cell, '.')
			_, comma := spelled(cell, ',')
			points = points || point && !comma
			commas = commas || comma && !point
			if points && !commas && t.Separator == "," {
				break
			}
		}
	}
	switch {
	case points && !commas:
		n.mark = '.'
	case commas && !points:
		n.mark = ','
	}
	return n, nil
}

// Parse reads a finite number.
func (n Numbers) Parse(cell string) (float64, error) {
	// Up to 15 digits are exact as an integer, so one division rounds correctly.
	digits, point := 0, -1
	for i := 0; i < len(cell); i++ {
		if d := cell[i] - '0'; d <= 9 {
			digits = digits*10 + int(d)
		} else if point < 0 && i > 0 && (cell[i] == '.' || cell[i] == ',') {
			point = i
		} else {
			return n.parseAny(cell)
		}
	}
	switch decimals := len(cell) - 1 - point; {
	case len(cell) == 0 || len(cell) > 15:
	case point < 0:
		return float64(digits), nil
	case decimals != 3 || cell[point] == n.mark: // three digits might be a group of thousands
		return float64(digits) / math.Pow10(decimals), nil
	}
	return n.parseAny(cell)
}

func (n Numbers) parseAny(cell string) (float64, error) {
	x, point := spelled(cell, '.')
	if point && (n.mark == '.' && !n.typed || n.mark != ',' && !n.semicolon && !strings.Contains(cell, ",")) {
		return x, nil
	}
	switch y, comma := spelled(cell, ','); {
	case comma && (n.mark == ',' || !point):
		return y, nil
	case point && (!comma || x == y):
		return x, nil
	case point:
		return 0, Refuse(fmt.Errorf(`%q could be %v or %v: set Source.Decimal to "." or ","`, cell, x, y),
			If(fmt.Sprintf("it is %v", x), Settings{"Source.Decimal": "."}),
			If(fmt.Sprintf("it is %v", y), Settings{"Source.Decimal": ","}))
	}
	return 0, fmt.Errorf("%.80q is not a finite number", cell)
}

var (
	grouped     = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}((_\d{3})+|\d?(_\d\d)+_\d{3})(\.\d*)?$`)
	withPoint   = strings.NewReplacer(",", "_", " ", "_", "\u00a0", "_", "\u202f", "_", "'", "_", "’", "_", "−", "-")
	withComma   = strings.NewReplacer(",", ".", ".", "_", " ", "_", "\u00a0", "_", "\u202f", "_", "'", "_", "’", "_", "−", "-")
	notInNumber = "_xXnN" // Go's own spellings, Inf and NaN
)

// spelled reads a number with the given decimal mark, perhaps with its thousands grouped, or as an amount of money.
func spelled(cell string, mark byte) (float64, bool) {
	if strings.ContainsAny(cell, notInNumber) {
		return 0, false
	}
	replacer := withComma
	if mark == '.' {
		if x, err := strconv.ParseFloat(cell, 64); err == nil {
			return x, true
		}
		replacer = withPoint
	}
	cell = replacer.Replace(withoutCurrency(strings.TrimSpace(cell)))
	if strings.Contains(cell, "_") {
		if !grouped.MatchString(cell) {
			return 0, false
		}
		cell = strings.ReplaceAll(cell, "_", "")
	}
	x, err := strconv.ParseFloat(cell, 64)
	return x, err == nil
}

// withoutCurrency drops the sign of a currency from either end, and gives an accountant's (1) as -1.
func withoutCurrency(cell string) string {
	sign := ""
	switch {
	case len(cell) > 2 && cell[0] == '(' && cell[len(cell)-1] == ')':
		sign, cell = "-", cell[1:len(cell)-1]
	case strings.HasPrefix(cell, "-"):
		sign, cell = "-", cell[1:]
	}
	return sign + strings.TrimSpace(strings.TrimFunc(cell, func(r rune) bool { return unicode.Is(unicode.Sc, r) }))
}
