package read

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/input/build"
	"github.com/prefbook/prefbook/recsys/internal/input/table"
	"github.com/prefbook/prefbook/recsys/internal/output/note"
	"github.com/prefbook/prefbook/recsys/internal/output/show"
)

// Titles reads items' ids and their titles.
func (s Source) Titles(item, title string) (_ map[string]string, err error) {
	defer s.advise(&err, "Titles", struct{ Item, Title string }{item, title})
	t, err := s.open(2)
	if err != nil {
		return nil, err
	}
	defer t.Close()
	// The titles pick first, as "Film Title" would also do for the ids.
	l := table.Layout{
		Roles: []table.Role{
			{Setting: "the argument title", Given: title, Holds: "titles", Names: titleNames, Position: 2},
			{Setting: "the argument item", Given: item, Holds: "ids", Names: titledNames, Position: 1},
		},
		Call: "recsys.Source{Path: …}.Titles(%[2]s, %[1]s)",
	}
	at, err := t.Locate(l, s.NoHeader)
	if err != nil {
		return nil, err
	}
	titleAt, itemAt := at[0], at[1]
	titles := map[string]string{}
	uses := map[[2]string]int{} // of each id and title
	renamed := map[string]bool{}
	room := build.Growth{Job: "reading " + t.Name}
	err = t.Each(func(cells []string, line int) error {
		id, name := cells[itemAt], cells[titleAt]
		if err := ids.Check(id); err != nil {
			return t.CellError(line, itemAt, err)
		}
		if name == "" {
			return nil
		}
		pair := [2]string{strings.Clone(id), strings.Clone(name)}
		uses[pair]++
		former, known := titles[id]
		if known && former != name {
			renamed[pair[0]] = true
		}
		// Of two titles that are as common, the first in the alphabet is taken, so that the rows' order does not matter.
		if cmp.Or(uses[[2]string{id, former}]-uses[pair], strings.Compare(name, former)) < 0 {
			titles[pair[0]] = pair[1]
		}
		if uses[pair] > 1 {
			return nil
		}
		return room.Add(2 * (build.IDBytes + len(id) + len(name)))
	})
	if err != nil {
		return nil, err
	}
	if len(titles) == 0 {
		return nil, fmt.Errorf("%s has no titles in %s", t.Name, t.ColumnName(titleAt))
	}
	rows, agreeing := 0, 0
	for pair, count := range uses {
		rows += count
		if titles[pair[0]] == pair[1] {
			agreeing += count
		}
	}
	if (item == "" || title == "") && rows >= enoughRows && 4*agreeing < 3*rows {
		problem := t.ColumnsError("many ids in %s have several titles in %s, so these may not be ids and titles", t.ColumnName(itemAt), t.ColumnName(titleAt))
		return nil, table.Refuse(problem, table.If("they are", t.Naming(l, at, 0, 1)))
	}
	if len(renamed) > 0 {
		id := slices.MinFunc(slices.Collect(maps.Keys(renamed)), ids.Compare)
		note.Printf(cmp.Or(s.Context, context.Background()), "%s: items with more than one title: %s. Each has its commonest, as item %.80q has %.80q.", t.Name, show.Count(len(renamed)), id, titles[id])
	}
	return titles, nil
}
