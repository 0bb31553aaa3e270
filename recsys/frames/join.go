package frames

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/go-gota/gota/dataframe"
	"github.com/go-gota/gota/series"

	"github.com/prefbook/prefbook/recsys/internal/numerics/memory"
	"github.com/prefbook/prefbook/recsys/internal/output/note"
	"github.com/prefbook/prefbook/recsys/internal/output/show"
)

const (
	rightSuffix = "_right"
	cellBytes   = 2 * 24 // gota's largest element, and the copy that it makes of each column
)

// Join pairs each row of left with each row of right that has the same keys, and drops the rows that
// have no match. The result keeps left's order. It has left's columns, and then right's other ones;
// one whose name is taken gets "_right" after it. If most keys of both frames match nothing, a note counts them.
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
	noteUnmatched(left, right, keys, leftCodes, rightCodes)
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

// noteUnmatched counts the keys that match nothing, if they are most of each side's. A small table that
// picks some rows of a large one is no cause for a note.
func noteUnmatched(left, right table, keys []string, leftCodes, rightCodes codes) {
	inLeft, inRight := leftCodes.counts(), rightCodes.counts()
	var both int
	var onlyLeft, onlyRight []int32
	for code := range int32(leftCodes.distinct) {
		switch {
		case inLeft[code] > 0 && inRight[code] > 0:
			both++
		case inLeft[code] > 0:
			onlyLeft = append(onlyLeft, code)
		case inRight[code] > 0:
			onlyRight = append(onlyRight, code)
		}
	}
	if len(onlyLeft) <= both || len(onlyRight) <= both {
		return
	}
	example := func(t table, c codes, code int32) string {
		var parts []string
		for _, key := range keys {
			parts = append(parts, textOf(t.columns[slices.Index(t.names, key)].Elem(slices.Index(c.of, code))))
		}
		return strings.Join(parts, ", ")
	}
	note.Printf(context.Background(), "joining on %s, %s of the left frame's %s keys match nothing, such as %.60q; nor do %s of the right frame's %s, such as %.60q",
		strings.Join(keys, ", "), show.Count(len(onlyLeft)), show.Count(len(onlyLeft)+both), example(left, leftCodes, onlyLeft[0]),
		show.Count(len(onlyRight)), show.Count(len(onlyRight)+both), example(right, rightCodes, onlyRight[0]))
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
	missing := int32(shared.distinct)
	aRows := spread(aCodes, shared.of[:aCodes.distinct], missing)
	bRows := spread(bCodes, shared.of[aValues.Len():][:bCodes.distinct], missing)
	return codes{slices.Concat(aRows, bRows), shared.distinct}, nil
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
