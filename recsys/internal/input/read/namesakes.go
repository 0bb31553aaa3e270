package read

import (
	"fmt"
	"slices"
	"strings"

	"github.com/prefbook/prefbook/recsys/internal/input/table"
)

// Items that are known by their titles may share one, as a film and its remake do.

// tellItemsApart checks inferred items against the unread columns. It moves them to a column of ids that parts
// namesakes. Failing that it may return a check for each row, which refuses a title with two years or authors.
// repeats says that a user may well have an item twice.
func tellItemsApart(t *table.Table, l table.Layout, at []int, repeats bool) (check func([]string, int) error, err error) {
	role, title := l.Roles[atItem], at[atItem]
	if role.Given != "" || t.Header == nil || namesKey(t.Heading(title)) {
		return nil, nil
	}
	key, fact := findItemKey(t, at), findItemFact(t, at)
	titles := distinctRows(t, title)
	ways := []table.Way{table.If("they are one item", t.Naming(l, at, atItem))}
	if key != table.None {
		keys := distinctRows(t, key)
		recurs := 10*keys <= 9*len(t.Head) && keys <= 2*titles // a row's own id does not
		agrees := fact != table.None && keys == distinctRows(t, title, fact)
		switch {
		case keys > titles && (recurs || agrees):
			at[atItem] = key
			t.Use(key)
			return nil, nil
		case recurs || agrees:
			ways = append(t.Choices(role, key), ways...)
		case keys > titles && fact == table.None && !repeats && distinctRows(t, at[atUser], title) == titles:
			problem := t.ColumnsError("rows with one item in %s would be merged, but %s tells them apart", t.ColumnName(title), t.ColumnName(key))
			return nil, table.Refuse(problem, append(t.Choices(role, key), ways...)...)
		}
	}
	if fact == table.None {
		return nil, nil
	}
	if len(ways) == 1 {
		ways = slices.Insert(ways, 0, table.If("they are two items", table.Settings{role.Setting: t.Given(title) + table.Joiner + t.Given(fact)}))
	}
	facts := map[string]string{}
	return func(cells []string, line int) error {
		name, now := cells[title], table.Row{Cells: cells}.Cell(fact)
		switch former, seen := facts[name]; {
		case table.IsMissing(now) || name == "":
		case !seen:
			facts[strings.Clone(name)] = strings.Clone(now)
		case former != now:
			return table.Refuse(t.CellError(line, fact, fmt.Errorf("item %.80q has %.80q here, and %.80q above", name, now, former)), ways...)
		}
		return nil
	}, nil
}

func namesKey(name string) bool {
	return overlap(table.Words(name), keyWords) || strings.HasSuffix(table.Plain(name), "id")
}

// findItemKey finds an unread column of codes, each of which has one title, and which is not named for the row.
func findItemKey(t *table.Table, at []int) int {
	for _, c := range t.Unread(at) {
		sample := t.Sample(c)
		coded := len(sample) == len(t.Head) && !t.HoldsTimes(c) && !slices.ContainsFunc(sample, func(cell string) bool {
			return strings.Contains(cell, " ") || !strings.ContainsAny(cell, "0123456789/")
		})
		if allNumbers(sample) {
			coded = len(sample) == len(t.Head) && namesKey(t.Heading(c))
		}
		if coded && !overlap(table.Words(t.Heading(c)), rowWords) && distinctRows(t, c) == distinctRows(t, c, at[atItem]) {
			return c
		}
	}
	return table.None
}

// findItemFact finds an unread column, such as a year, that varies between titles and seldom within one.
func findItemFact(t *table.Table, at []int) int {
	titles := distinctRows(t, at[atItem])
	for _, c := range t.Unread(at) {
		if itemFactNames.Has(t.Heading(c)) && distinctRows(t, c) >= min(3, titles) && distinctRows(t, at[atItem], c)-titles <= 1+titles/10 {
			return c
		}
	}
	return table.None
}
