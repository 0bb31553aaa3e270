package recsys

import (
	"slices"

	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/data/interactions"
	"github.com/prefbook/prefbook/recsys/internal/input/build"
	"github.com/prefbook/prefbook/recsys/internal/input/read"
	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
	"github.com/prefbook/prefbook/recsys/internal/output/show"
)

// dataset is what every kind of data embeds. A table's rows are its users, and its columns its items.
type dataset struct {
	users, items *ids.Index
	label        string     // names the data, as in "synthetic", and stays with any part of it
	notes        read.Notes // what reading or splitting did; no part of the data keeps them
}

var (
	errNoRatings  = build.ErrNoRatings
	errNoPairs    = build.ErrNoPairs
	errNoRankings = build.ErrNoRankings
	errNoCells    = build.ErrNoCells
)

// Label is what Labelled was given.
func (d *dataset) Label() string { return d.label }

// derived is the dataset of something that is made from d, and has the given ids.
func (d *dataset) derived(users, items *ids.Index) dataset {
	return dataset{users: users, items: items, label: d.label}
}

// ratings are made from d.
func (d *dataset) ratings(data interactions.Set) *Ratings {
	return &Ratings{d.derived(data.Users, data.Items), data}
}

// summary puts the label before the title, and the notes after the facts.
func (d *dataset) summary(title string, facts read.Notes, tables ...show.Table) show.Card {
	if d.label != "" {
		title = d.label + " · " + title
	}
	users := read.Lookalikes("users", d.users.Names())
	items := read.Lookalikes("items", d.items.Names())
	return show.Card{Title: title, Facts: slices.Concat(facts, d.notes, users, items), Tables: tables}
}

// rowsInSummary is how many of its first rows a summary shows.
const rowsInSummary = 5

// rowNames gives the name of the row of each of a sparse table's first n cells.
func rowNames(rows *ids.Index, start []int, n int) []string {
	names := make([]string, 0, n)
	for r, name := range rows.Names() {
		for len(names) < min(start[r+1], n) {
			names = append(names, name)
		}
	}
	return names
}

func emptyRows(p sparse.Pattern) (n int) {
	for r := range p.Rows() {
		if p.Count(r) == 0 {
			n++
		}
	}
	return n
}
