package read

import (
	"fmt"
	"slices"
	"strings"

	"github.com/prefbook/prefbook/recsys/internal/input/table"
)

// The checks of ids against the unread columns, for rows that would be merged: a film and its remake share a title.

// tellItemsApart checks inferred items against the unread columns. It moves them to a column of ids that parts
// namesakes. Failing that it may return a check for each row, which refuses a title with two years or authors.
// repeats says that a user may well have an item twice.
func tellItemsApart(t *table.Table, l table.Layout, at []int, repeats bool) (check func([]string, int) error, err error) {
	role, title := l.Roles[atItem], at[atItem]
	if role.Given != "" || t.Header == nil || namesKey(t.Heading(title)) || t.Unread(at) == nil {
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
		case keys > titles && (agrees || recurs && namesKey(t.Heading(key))):
			at[atItem] = key
			t.Use(key)
			return nil, nil
		case keys > titles && (recurs || fact == table.None && !repeats && distinctRows(t, at[atUser], title) == titles):
			problem := t.ColumnsError("rows with one item in %s would be merged, but %s tells them apart", t.ColumnName(title), t.ColumnName(key))
			return nil, table.Refuse(problem, append(t.Choices(role, key), ways...)...)
		case recurs || agrees: // a later row may have a namesake
			ways = append(t.Choices(role, key), ways...)
		}
	}
	if fact == table.None {
		return nil, nil
	}
	if len(ways) == 1 {
		ways = slices.Insert(ways, 0, table.If("they are two items", joining(t, role, title, fact)))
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

// checkUserNames refuses inferred users that are names, if one of them has two addresses or accounts.
func checkUserNames(t *table.Table, l table.Layout, at []int) error {
	user := at[atUser]
	if l.Roles[atUser].Given != "" || !strings.HasSuffix(table.Plain(t.Heading(user)), "name") {
		return nil
	}
	for _, c := range t.Unread(at) {
		if accountNames.Has(t.Heading(c)) && len(t.Sample(c)) == len(t.Head) && distinctRows(t, user, c) > distinctRows(t, user) {
			problem := t.ColumnsError("rows with one name in %s would be one user's, but %s tells them apart", t.ColumnName(user), t.ColumnName(c))
			return table.Refuse(problem, t.Choices(l.Roles[atUser], c, user)...)
		}
	}
	return nil
}

// checkAspects refuses to merge many ratings of inferred items, if an unread column says what each one rates.
func (s Source) checkAspects(t *table.Table, l table.Layout, at []int) error {
	if s.Counts || s.Duplicates != "" || l.Roles[atItem].Given != "" {
		return nil
	}
	c := findParting(t, at, at[atItem])
	if c == table.None {
		return nil
	}
	problem := t.ColumnsError("users rate an item several times, in rows that %s tells apart", t.ColumnName(c))
	return offerMergers(table.Refuse(problem, table.If("those are different things to rate", joining(t, l.Roles[atItem], at[atItem], c))))
}

// findParting finds an unread column that tells apart the many rows which share their user and item, and which
// belongs with the given one: it leaves several rows to each id of the two, as a score or a time would not.
func findParting(t *table.Table, at []int, with int) int {
	best, fewest := table.None, len(t.Head)/2+1
	unread := t.Unread(at)
	if unread == nil {
		return best
	}
	merged := len(t.Head) - distinctRows(t, at[atUser], at[atItem])
	if 10*merged < len(t.Head) {
		return best
	}
	for _, c := range unread {
		left := len(t.Head) - distinctRows(t, at[atUser], at[atItem], c)
		if n := distinctRows(t, with, c); 10*left <= merged && n < fewest && !t.HoldsTimes(c) {
			best, fewest = c, n
		}
	}
	return best
}

// joining is the setting that makes one id of two columns.
func joining(t *table.Table, role table.Role, first, second int) table.Settings {
	return table.Settings{role.Setting: t.Given(first) + table.Joiner + t.Given(second)}
}
