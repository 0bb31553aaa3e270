package recsys

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/go-gota/gota/dataframe"
	"github.com/go-gota/gota/series"

	"github.com/prefbook/prefbook/recsys/internal/ids"
	"github.com/prefbook/prefbook/recsys/internal/show"
	"github.com/prefbook/prefbook/recsys/internal/table"
)

// Titles maps items' ids to their names.
type Titles map[string]string

// ReadTitles reads a file of ids and titles, such as MovieLens's movies.csv.
func ReadTitles(path string) (Titles, error) { return Source{Path: path}.Titles("", "") }

// Titles reads ids and titles from the two columns given, by name or position. One left empty is
// found by its usual names, or else by position.
func (s Source) Titles(item, title string) (Titles, error) {
	t, err := s.open(2)
	if err != nil {
		return nil, err
	}
	defer t.Close()
	usualIDs := slices.DeleteFunc(append(slices.Clone(itemNames), "id"), func(name string) bool { return slices.Contains(titleNames, name) })
	at, err := t.Locate([]table.Role{{Setting: "the argument item", Given: item, Usual: usualIDs}, {Setting: "the argument title", Given: title, Usual: titleNames}}, s.NoHeader)
	if err != nil {
		return nil, err
	}
	titles, room := Titles{}, growth{job: "reading " + t.Name}
	err = t.Each(func(cells []string, line int) error {
		id, name := cells[at[0]], cells[at[1]]
		if err := checkID(id); err != nil {
			return t.CellError(line, at[0], err)
		}
		if former := titles[id]; former != "" && name != "" && former != name {
			return t.RowError(line, fmt.Errorf("item %q is called %.80q here, and %.80q above", id, name, former))
		}
		if name != "" {
			titles[strings.Clone(id)] = strings.Clone(name)
		}
		return room.add(100 + len(id) + len(name))
	})
	if err != nil {
		return nil, err
	}
	if len(titles) == 0 {
		return nil, fmt.Errorf("%s has no titles in %s", t.Name, t.ColumnName(at[1]))
	}
	return titles, nil
}

var titleNames = []string{"title", "name", "movietitle", "booktitle", "itemname", "productname", "label"}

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
	switch slices.SortFunc(exact, ids.Compare); len(exact) {
	case 0:
		return "", fmt.Errorf("no title holds %q", title)
	case 1:
		return exact[0], nil
	}
	var some []string
	for _, id := range exact[:min(len(exact), 5)] {
		some = append(some, fmt.Sprintf("%s (item %s)", t[id], id))
	}
	return "", fmt.Errorf("%d titles hold %q, among them %s", len(exact), title, strings.Join(some, "; "))
}

// Attach returns the frame with a column "title" after "item", in the same order of rows. Given other
// columns of ids, or finding "winner" and "loser", it adds "winner title" and so on. An item without
// a title gets its id.
func (t Titles) Attach(df dataframe.DataFrame, columns ...string) dataframe.DataFrame {
	if df.Err != nil {
		return df
	}
	names := df.Names()
	if len(columns) == 0 {
		if columns = []string{"item"}; !slices.Contains(names, "item") && slices.Contains(names, "winner") {
			columns = []string{"winner", "loser"}
		}
	}
	after := map[string]string{}
	for _, column := range columns {
		if !slices.Contains(names, column) {
			return failedFrame("Attach: the frame has no column %q; its columns are %q", column, names)
		}
		after[column] = strings.TrimPrefix(column+" title", "item ")
		names = slices.DeleteFunc(names, func(name string) bool { return name == after[column] }) // attaching again replaces
	}
	var all []series.Series
	for _, name := range names {
		column := df.Col(name)
		if all = append(all, column); after[name] != "" {
			titles := make([]string, column.Len())
			for k := range titles {
				titles[k] = t.Of(table.ElementText(column.Elem(k)))
			}
			all = append(all, textColumn(after[name], titles))
		}
	}
	return dataframe.New(all...)
}

// HTML shows the first and last titles.
func (t Titles) HTML() string { return t.card().HTML() }

// String shows the first and last titles as plain text.
func (t Titles) String() string { return t.card().String() }

func (t Titles) card() show.Card {
	items := make([]string, 0, len(t))
	for id := range t {
		items = append(items, id)
	}
	slices.SortFunc(items, ids.Compare)
	return Table{Frame: t.Attach(dataframe.New(textColumn("item", items))), Rows: 10}.card()
}
