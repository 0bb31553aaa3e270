package read

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/prefbook/prefbook/recsys/internal/input/build"
	"github.com/prefbook/prefbook/recsys/internal/input/table"
	"github.com/prefbook/prefbook/recsys/internal/output/show"
)

// The checks of ratings, logs and events against the shape of their kind.

// gatherPeople is gather for a table whose users are people: not a total, and not all guests under one id.
func (r *rowReader) gatherPeople(named bool, notes *Notes) (*build.RatingsBuilder, build.Ratings, error) {
	builder, rows, err := r.gather(notes)
	if err != nil {
		return nil, rows, err
	}
	if err := checkTotals(r.table, rows); err != nil {
		return nil, rows, err
	}
	for u := 0; u < rows.Users.Len() && r.users.column != table.None; u++ {
		name, count := rows.Users.Name(u), rows.ByUser.Count(u)
		switch {
		case !isGuests(rows, u):
		case r.users.skip:
			notes.Count(fmt.Sprintf("rows of user %q, left out", name), count)
			guests := u
			rows = rows.Subset(func(user, _ int) bool { return user != guests })
			u--
		case named:
			*notes = append(*notes, show.Fact{Label: fmt.Sprintf("rows of user %q, who may be no person (see Source.SkipAnonymous)", name), Value: show.Count(count)})
		default:
			problem := fmt.Errorf("%s: user %q has %s of the %s rows, and may stand for all who have no id: to leave them out, set Source.SkipAnonymous",
				r.table.Name, name, show.Count(count), show.Count(rows.ByUser.Len()))
			return nil, rows, table.Refuse(problem, skipAnonymous, table.If("that is one person", table.Settings{"Columns.User": r.table.Given(r.users.column)}))
		}
	}
	return builder, rows, nil
}

// isGuests reports whether a user has the name of nobody, and a large share of the rows. A number such as 0,
// or a name such as "guest 7", is often a real id, so it must also dwarf every other.
func isGuests(rows build.Ratings, u int) bool {
	const (
		fewest = enoughRows / 3
		share  = 0.05
		dwarfs = 2.5 // by Zipf's law, the first has twice the rows of the second
	)
	name, count := rows.Users.Name(u), rows.ByUser.Count(u)
	number := slices.Contains(guestNumbers, name)
	if count < fewest || !number && !table.IsMissing(name) && !startsAsGuests(name) || rows.Users.Len() == 1 {
		return false
	}
	rival := 0
	for other := range rows.Users.Len() {
		if other != u {
			rival = max(rival, rows.ByUser.Count(other))
		}
	}
	if number || !table.IsMissing(name) && !isAmong(name, guestNames) {
		return count >= enoughRows && float64(count) > dwarfs*float64(rival)
	}
	return count > rival || float64(count) >= share*float64(rows.ByUser.Len())
}

// startsAsGuests takes "Guest checkout" and "guest@example.com", but not "Guesthouse".
func startsAsGuests(name string) bool {
	return slices.ContainsFunc(guestNames, func(word string) bool {
		n := len(word)
		return len(name) >= n && strings.EqualFold(name[:n], word) && (len(name) == n || n >= len("guest") && strings.IndexByte(" @_-", name[n]) >= 0)
	})
}

// checkTotals refuses a user with a total's name whose items nobody else has, and an item with such a name
// whose value is the sum of its user's others.
func checkTotals(t *table.Table, rows build.Ratings) error {
	m := rows.ByUser
	if u := slices.IndexFunc(rows.Users.Names(), isTotal); u >= 0 && rows.Users.Len() > 1 {
		holders := m.ColumnCounts()
		for _, item := range m.Columns(u) {
			holders[item]--
		}
		if !slices.ContainsFunc(m.Columns(u), func(item int32) bool { return holders[item] > 0 }) {
			return fmt.Errorf("%s: %w", t.Name, totalRow(rows.Users.Name(u), "Source.SkipAnonymous"))
		}
	}
	item := slices.IndexFunc(rows.Items.Names(), isTotal)
	for u := 0; item >= 0 && u < m.Rows(); u++ {
		items, values := m.Row(u)
		k := slices.Index(items, int32(item))
		if k >= 0 && len(items) > 2 && math.Abs(build.Sum(slices.Clone(values))-2*values[k]) < 1e-9*math.Abs(values[k]) {
			return fmt.Errorf("%s: %w", t.Name, totalRow(rows.Items.Name(item), "Source.SkipNoItem"))
		}
	}
	return nil
}

func isTotal(name string) bool { return isAmong(name, totalNames) }

// totalRow refuses a row of totals. skip is the setting that leaves out rows with no id in its column.
func totalRow(name, skip string) error {
	return table.Refuse(fmt.Errorf("the row %q sums up the others: delete it, or list its name in Source.Missing and set %s", name, skip),
		table.If("the file is to stay as it is", table.Settings{"Source.Missing": []string{strings.Clone(name)}, skip: true}))
}

// checkZeros refuses ratings of 0 that stand apart from a scale which starts above them, as sites write "not rated".
func (s Source) checkZeros(name string, values []float64) error {
	if s.Counts || s.hasScale() || !slices.Contains(values, 0) || slices.Min(values) < 0 {
		return nil
	}
	highest := slices.Max(values)
	lowest := highest
	for _, x := range values {
		if x > 0 {
			lowest = min(lowest, x)
		}
	}
	var zeros, low, between int
	for _, x := range values {
		switch {
		case x == 0:
			zeros++
		case x == lowest || x <= 0.3*highest:
			low++
		case x < highest:
			between++
		}
	}
	const spike = 4 // times the low ratings; the end of a scale is often the commoner, but not by so much
	farBelow := 2*lowest > highest && lowest < highest && (zeros > 1 || len(values) >= enoughRows)
	if !farBelow && (between == 0 || zeros < enoughRows || zeros <= spike*low) {
		return nil
	}
	problem := fmt.Errorf("%s: %s ratings are 0, and stand apart from the others, which are from %v to %v: say what 0 is with Source.Missing or Source.Scale",
		name, show.Count(zeros), lowest, highest)
	return table.Refuse(problem, noValue("0"), table.If("it is the lowest rating", table.Settings{"Source.Scale": [2]float64{0, highest}}))
}
