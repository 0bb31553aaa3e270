package read

import (
	"fmt"
	"strings"

	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/input/build"
	"github.com/prefbook/prefbook/recsys/internal/input/table"
)

// Titles reads items' ids and their titles.
func (s Source) Titles(item, title string) (map[string]string, error) {
	t, err := s.open(2)
	if err != nil {
		return nil, err
	}
	defer t.Close()
	// The titles pick first, as "Film Title" would also do for the ids.
	at, err := t.Locate(table.Layout{
		Roles: []table.Role{
			{Setting: "the argument title", Given: title, Holds: "titles", Names: titleNames, Position: 2},
			{Setting: "the argument item", Given: item, Holds: "ids", Names: titledNames, Position: 1},
		},
		Call: "recsys.Source{Path: …}.Titles(%[2]s, %[1]s)",
	}, s.NoHeader)
	if err != nil {
		return nil, err
	}
	titleAt, itemAt := at[0], at[1]
	titles := map[string]string{}
	room := build.Growth{Job: "reading " + t.Name}
	err = t.Each(func(cells []string, line int) error {
		id, name := cells[itemAt], cells[titleAt]
		if err := ids.Check(id); err != nil {
			return t.CellError(line, itemAt, err)
		}
		if former := titles[id]; former != "" && name != "" && former != name {
			return t.RowError(line, fmt.Errorf("item %q is called %.80q here, and %.80q above", id, name, former))
		}
		if name != "" {
			titles[strings.Clone(id)] = strings.Clone(name)
		}
		return room.Add(build.IDBytes + len(id) + len(name))
	})
	if err != nil {
		return nil, err
	}
	if len(titles) == 0 {
		return nil, fmt.Errorf("%s has no titles in %s", t.Name, t.ColumnName(titleAt))
	}
	return titles, nil
}
