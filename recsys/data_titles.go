package recsys

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-gota/gota/dataframe"
	"github.com/go-gota/gota/series"

	"github.com/prefbook/prefbook/internal/nearest"
	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/input/table"
	"github.com/prefbook/prefbook/recsys/internal/output/gota"
	"github.com/prefbook/prefbook/recsys/internal/output/show"
)

// Titles maps items' ids to their names.
type Titles map[string]string

// Of is an item's title, or its id if it has none.
func (t Titles) Of(item string) string { return cmp.Or(t[item], item) }

// ID finds an item by its title, or by a part that only one title has, in any case.
func (t Titles) ID(title string) (string, error) {
	var exact, partial []string
	for id, name := range t {
		if strings.EqualFold(name, title) {
			exact = append(exact, id)
		} else if strings.Contains(strings.ToLower(name), strings.ToLower(title)) {
			partial = append(partial, id)
		}
	}
	if len(exact) == 0 {
		exact = partial
	}
	slices.SortFunc(exact, ids.Compare)
	switch len(exact) {
	case 0:
		return "", fmt.Errorf("no title holds %q%s", title, t.hint(title))
	case 1:
		return exact[0], nil
	}
	var some []string
	for _, id := range exact[:min(len(exact), 5)] {
		some = append(some, fmt.Sprintf("%s (item %s)", t[id], id))
	}
	return "", fmt.Errorf("%d titles hold %q, among them %s", len(exact), title, strings.Join(some, "; "))
}

// hint offers the nearest title. A year in brackets need not have been typed.
func (t Titles) hint(typed string) string {
	names := slices.Collect(maps.Values(t))
	for _, name := range t {
		if short, _, found := strings.Cut(name, " ("); found {
			names = append(names, short)
		}
	}
	slices.Sort(names)
	return nearest.Hint(typed, names)
}

// Attach returns the frame with a column "title" after "item", in the same order of rows. Given other
// columns of ids, or finding "winner" and "loser" or "first" and "second", it adds "winner title" and
// so on. An item without a title gets its id, but titles that match no item at all are an error.
func (t Titles) Attach(df dataframe.DataFrame, columns ...string) dataframe.DataFrame {
	if df.Err != nil {
		return df
	}
	names := df.Names()
	if len(columns) == 0 {
		columns = itemColumns(names)
	}
	titleColumn := map[string]string{}
	for _, column := range columns {
		if !slices.Contains(names, column) {
			return gota.Failed("Attach: the frame has no column %q%s; its columns are %q", column, nearest.Hint(column, names), names)
		}
		titleColumn[column] = strings.TrimPrefix(column+" title", "item ")
		names = slices.DeleteFunc(names, func(name string) bool { return name == titleColumn[column] }) // attaching again replaces
	}
	var all []series.Series
	matched := len(t) == 0 || df.Nrow() == 0
	var item string
	for _, name := range names {
		column := df.Col(name)
		all = append(all, column)
		if titleColumn[name] == "" {
			continue
		}
		titles := make([]string, column.Len())
		for k := range titles {
			item = table.ElementText(column.Elem(k))
			titles[k] = t.Of(item)
			matched = matched || t[item] != ""
		}
		all = append(all, gota.Text(titleColumn[name], titles))
	}
	if !matched {
		id := t.ids()[0]
		return gota.Failed("Attach: no item of the frame has a title: it has ids such as %.60q, and the titles have ids such as %.60q (for %.60q). Source.Titles can name their columns", item, id, t[id])
	}
	return dataframe.New(all...)
}

func itemColumns(names []string) []string {
	for _, columns := range [][]string{{"item"}, {"winner", "loser"}, {"first", "second"}} {
		if slices.Contains(names, columns[0]) {
			return columns
		}
	}
	return []string{"item"}
}

func (t Titles) ids() []string { return slices.SortedFunc(maps.Keys(t), ids.Compare) }

// HTML shows the first and last titles.
func (t Titles) HTML() string { return t.card().HTML() }

// String shows the first and last titles as plain text.
func (t Titles) String() string { return t.card().String() }

func (t Titles) card() show.Card {
	return Table{Frame: t.Attach(dataframe.New(gota.Text("item", t.ids()))), Rows: 10}.card()
}
