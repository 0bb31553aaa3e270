// Package read turns tables into ratings, logs, games, rankings and binary tables. It decides what each
// column and cell means; package table gives it the cells, and package build sorts the result.
//
// Source and the Columns types mirror those of recsys, which documents them and converts to them.
package read

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/go-gota/gota/dataframe"

	"github.com/prefbook/prefbook/recsys/internal/input/table"
	"github.com/prefbook/prefbook/recsys/internal/output/show"
)

// Source is a table and the settings for reading it.
type Source struct {
	Path   string
	Reader io.Reader
	Frame  dataframe.DataFrame
	DB     *sql.DB
	Query  string
	Args   []any

	Context context.Context

	Encoding, Separator, Decimal, DateOrder, TimeUnit, Sheet string
	NoHeader, NoQuotes                                       bool

	Duplicates       string
	Scale            [2]float64
	Counts           bool
	Yes, No, Missing []string
	Last             []string
	Owner            string
	SkipAnonymous    bool
	SkipNoItem       bool
}

// open starts to read a table that usually has at least so many columns.
func (s Source) open(columns int) (*table.Table, error) {
	options := table.Options{Context: s.Context, Encoding: s.Encoding, Separator: s.Separator, Sheet: s.Sheet, NoQuotes: s.NoQuotes, Columns: columns}
	hasFrame := s.Frame.Err != nil || s.Frame.Ncol() > 0
	hasQuery := s.DB != nil || s.Query != ""
	given := 0
	for _, has := range []bool{s.Path != "", s.Reader != nil, hasFrame, hasQuery} {
		if has {
			given++
		}
	}
	switch {
	case given == 0:
		return nil, errors.New("nothing to read: the path or the frame is empty")
	case given > 1:
		return nil, errors.New("a Source takes only one of Path, Reader, Frame and DB")
	case s.Path != "":
		return table.Open(s.Path, options)
	case s.Reader != nil:
		return table.Read("the input", s.Reader, options)
	case hasFrame:
		return table.FromFrame(s.Frame, options)
	case s.DB == nil || s.Query == "":
		return nil, errors.New("to read from a database, set both Source.DB and Source.Query")
	}
	return table.FromQuery(s.DB, s.Query, s.Args, options)
}

// fileNotes counts the files of a folder or a glob, and names those that were skipped.
func fileNotes(t *table.Table) Notes {
	const most = 3
	var notes Notes
	read, skipped := t.Files()
	notes.Count("files", len(read))
	if skipped != nil {
		names := strings.Join(skipped[:min(len(skipped), most)], ", ")
		if len(skipped) > most {
			names += ", …"
		}
		notes = append(notes, show.Fact{Label: "files skipped", Value: fmt.Sprintf("%s (%s)", show.Count(len(skipped)), names)})
	}
	return notes
}

// Notes say what reading did, for a summary.
type Notes []show.Fact

// Count notes how often something happened, if it did.
func (n *Notes) Count(label string, count int) {
	if count > 0 {
		*n = append(*n, show.Fact{Label: label, Value: show.Count(count)})
	}
}

// columnNotes says which columns were read as what, and which were not read.
func columnNotes(t *table.Table, l table.Layout, columns []int) Notes {
	var read []string
	var held []string
	holding := map[string][]int{}
	for k, role := range l.Roles {
		if columns[k] == table.None || role.Holds == "" {
			continue
		}
		if holding[role.Holds] == nil {
			held = append(held, role.Holds)
		}
		holding[role.Holds] = slices.Concat(holding[role.Holds], columns[k:k+1], t.Joined(columns[k]))
	}
	for _, holds := range held {
		read = append(read, holds+" from "+listColumns(t, holding[holds]))
	}
	notes := Notes{{Label: "read", Value: strings.Join(read, ", ")}}
	if unread := t.Unread(columns); unread != nil {
		notes = append(notes, show.Fact{Label: "not read", Value: listColumns(t, unread)})
	}
	return append(notes, fileNotes(t)...)
}

func listColumns(t *table.Table, columns []int) string {
	const most = 8
	var names []string
	for _, c := range columns[:min(len(columns), most)] {
		names = append(names, t.ColumnName(c))
	}
	if len(columns) > most {
		names = append(names, fmt.Sprintf("and %s more", show.Count(len(columns)-most)))
	}
	return strings.Join(names, ", ")
}

const anonymousNote = "rows with no user, left out"

// userRole is the column of users. A file that has an owner needs none, and none is sought.
func (s Source) userRole(setting, given string) (table.Role, error) {
	role := table.Role{Setting: setting, Given: given, Holds: "users", Names: userNames, Position: 1, Joins: true}
	if s.Owner == "" {
		return role, nil
	}
	if given != "" && given != table.Ignore {
		return role, fmt.Errorf("set Source.Owner or %s, not both", setting)
	}
	role.Given = table.Ignore
	role.Optional = true
	return role, nil
}

// itemRole is the column of items. In one person's file, a column called "Name" cannot be the users'.
func (s Source) itemRole(setting, given string) table.Role {
	if s.Owner != "" {
		return table.Role{Setting: setting, Given: given, Holds: "items", Names: ownItemNames, Position: 1, Joins: true}
	}
	return table.Role{Setting: setting, Given: given, Holds: "items", Names: itemNames, Position: 2, Joins: true}
}

// idColumn gives each row's user, or its item.
type idColumn struct {
	column  int
	more    []int    // columns whose cells are joined to the id
	owner   string   // of every row, if there is no column
	skip    bool     // the rows with no id are left out
	nobody  []string // the words for no id, besides those for no value
	missing error    // if they are not
	codes   *codes
}

var (
	skipAnonymous = table.If("those rows are nobody's, as a shop's guests are", table.Settings{"Source.SkipAnonymous": true})

	errAnonymous = table.Refuse(errors.New("the id is missing: to leave out rows with no user, set Source.SkipAnonymous"), skipAnonymous)
	errNoItem    = table.Refuse(errors.New("the id is missing: to leave out rows with no item, set Source.SkipNoItem"),
		table.If("those rows are for no item, as a line for shipping is", table.Settings{"Source.SkipNoItem": true}))
)

func (s Source) users(t *table.Table, column int, c *codes) idColumn {
	return idColumn{column: column, more: t.Joined(column), owner: s.Owner, skip: s.SkipAnonymous, nobody: guestNames, missing: errAnonymous, codes: c}
}

// of is a row's id, or "" for a row to leave out.
func (c *idColumn) of(cells []string) (string, error) {
	if c.column == table.None {
		return c.owner, nil
	}
	id := cells[c.column]
	switch {
	case c.skip && (table.IsMissing(id) || isAmong(id, c.nobody) || c.codes.isMissingWord(id)):
		return "", nil
	case id == "":
		return "", c.missing
	}
	for _, column := range c.more {
		id += table.Joiner + cells[column]
	}
	return id, nil
}
