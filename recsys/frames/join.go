package frames

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/go-gota/gota/dataframe"
	"github.com/go-gota/gota/series"

	"github.com/prefbook/prefbook/recsys/internal/numerics/memory"
	"github.com/prefbook/prefbook/recsys/internal/output/show"
)

const (
	rightSuffix = "_right"
	cellBytes   = 2 * 24 // gota's largest element, and the copy that it makes of each column
)

// Join pairs each row of left with each row of right that has the same keys, and drops the rows that
// have no match. The result keeps left's order. It has left's columns, and then right's other ones;
// one whose name is taken gets "_right" after it.
func Join(left, right dataframe.DataFrame, keys ...string) dataframe.DataFrame {
	return transform("Join", left, func(t table) (dataframe.DataFrame, error) { return join(t, right, keys, false) })
}

// LeftJoin is [Join] that also keeps the rows of left that have no match, with right's columns missing.
func LeftJoin(left, right dataframe.DataFrame, keys ...string) dataframe.DataFrame {
	return transform("LeftJoin", left, func(t table) (dataframe.DataFrame, error) { return join(t, right, keys, true) })
}

func join(left table, rightFrame dataframe.DataFrame, keys []string, keepAll bool) (dataframe.DataFrame, error) {
	right, err := open(rightFrame)
	if err != nil {
		return rightFrame, err
	}
	leftCodes, rightCodes, err := sharedCodes(left, right, keys)
	if err != nil {
		return rightFrame, err
	}
	var others []series.Series
	for _, column := range right.columns {
		if slices.Contains(keys, column.Name) {
			continue
		}
		if keepAll {
			column = withMissingRow(column)
		}
		if left.has(column.Name) {
			column.Name += rightSuffix
		}
		others = append(others, column)
	}

	matches := rowsByCode(rightCodes, keepAll)
	total := 0
	eachOnce := true
	for _, code := range leftCodes.of {
		total += len(matches[code])
		eachOnce = eachOnce && len(matches[code]) == 1
	}
	job := fmt.Sprintf("a result of %s rows (are the keys %q repeated in both frames?)", show.Count(total), keys)
	if err := memory.Check(job, cellBytes*float64(total)*float64(len(left.columns)+len(others)+1)); err != nil {
		return rightFrame, err
	}

	rightRows := make([]int, 0, total)
	for _, code := range leftCodes.of {
		rightRows = append(rightRows, matches[code]...)
	}
	columns := left.columns
	if !eachOnce {
		leftRows := make([]int, 0, total)
		for row, code := range leftCodes.of {
			for range matches[code] {
				leftRows = append(leftRows, row)
			}
		}
		columns = gather(columns, leftRows)
	}
	return assemble(slices.Concat(columns, gather(others, rightRows)))
}

// rowsByCode lists the rows that have each code; a missing key has none. With padded, a code that has
// none gets the row after the last.
func rowsByCode(c codes, padded bool) [][]int {
	order := c.sort(nil)
	starts := c.starts()
	padding := []int{len(c.of)}
	rows := make([][]int, c.size())
	for code := range rows {
		if code < c.distinct {
			rows[code] = order[starts[code]:starts[code+1]]
		}
		if padded && len(rows[code]) == 0 {
			rows[code] = padding
		}
	}
	return rows
}

// sharedCodes numbers the keys of both tables alike. A key with any part missing counts as missing.
func sharedCodes(left, right table, keys []string) (leftCodes, rightCodes codes, err error) {
	leftKeys, err := left.pick(keys)
	if err != nil {
		return codes{}, codes{}, fmt.Errorf("in the left frame, %w", err)
	}
	rightKeys, err := right.pick(keys)
	if err != nil {
		return codes{}, codes{}, fmt.Errorf("in the right frame, %w", err)
	}
	var all codes // left's rows, and then right's
	for k := range keys {
		key, err := encodeBoth(leftKeys[k], rightKeys[k])
		if err != nil {
			return codes{}, codes{}, err
		}
		if k == 0 {
			all = key
			continue
		}
		pairs := combine(all, key)
		for row := range pairs.of {
			if all.missing(row) || key.missing(row) {
				pairs.of[row] = int32(pairs.distinct)
			}
		}
		all = pairs
	}
	return codes{all.of[:left.rows], all.distinct}, codes{all.of[left.rows:], all.distinct}, nil
}

// encodeBoth numbers the rows of a and then of b, with one code for each value. It compares only the
// distinct values of each, so that neither column is copied.
func encodeBoth(a, b series.Series) (codes, error) {
	aCodes, bCodes := encode(a), encode(b)
	aValues, bValues := a.Subset(aCodes.firstRows()), b.Subset(bCodes.firstRows())
	if a.Type() != b.Type() {
		if err := checkComparable(aValues, bValues); err != nil {
			return codes{}, err
		}
		aValues, bValues = asText(aValues), asText(bValues)
	}
	shared := encode(stack(aValues, bValues))
	both := codes{of: make([]int32, a.Len()+b.Len()), distinct: shared.distinct}
	for row, code := range aCodes.of {
		both.of[row] = shared.of[code]
	}
	for row, code := range bCodes.of {
		both.of[a.Len()+row] = shared.of[aValues.Len()+int(code)]
	}
	return both, nil
}

// checkComparable refuses to match numbers with text such as 007, since they may once have been that text.
func checkComparable(a, b series.Series) error {
	if a.Type() == series.Bool || b.Type() == series.Bool {
		return fmt.Errorf("key %q is %s in the left frame and %s in the right", a.Name, typeName[a.Type()], typeName[b.Type()])
	}
	for _, column := range []series.Series{a, b} {
		if column.Type() != series.String {
			continue
		}
		for row := range column.Len() {
			text := textOf(column.Elem(row))
			if rewritten := asNumber(text); rewritten != text {
				return fmt.Errorf("key %q is numbers in one frame and text in the other, where %q may or may not be %s: read both as text", a.Name, text, rewritten)
			}
		}
	}
	return nil
}

// asNumber is text as it would be written had it been read as a number. Other text stays as it is.
func asNumber(text string) string {
	trimmed := strings.TrimSpace(text)
	if n, err := strconv.Atoi(trimmed); err == nil {
		return strconv.Itoa(n)
	}
	if x, err := strconv.ParseFloat(trimmed, 64); err == nil && strings.ContainsAny(text, "0123456789") {
		return strconv.FormatFloat(x, 'f', -1, 64)
	}
	return text
}

func asText(column series.Series) series.Series {
	texts := textColumn(column.Name, make([]string, column.Len()))
	for row := range column.Len() {
		if e := column.Elem(row); e.IsNA() {
			texts.Elem(row).Set(nil)
		} else {
			texts.Elem(row).Set(textOf(e))
		}
	}
	return texts
}

// stack is gota's Concat, but for keeping the missing values of b missing.
func stack(a, b series.Series) series.Series {
	both := a.Concat(b)
	for row := range b.Len() {
		if b.Elem(row).IsNA() {
			both.Elem(a.Len() + row).Set(nil)
		}
	}
	return both
}
