package recsys

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/prefbook/prefbook/recsys/internal/table"
)

// Grid reads ratings with a row for each user and a column for each item, as a survey gives them. The
// header names the items, and an empty cell is no rating. user gives the column of users, by name or
// position, and defaults to the first. The columns in skip are left out.
func (s Source) Grid(user string, skip ...string) (*Ratings, error) {
	t, err := s.open(2)
	if err != nil {
		return nil, err
	}
	defer t.Close()
	if t.Header == nil {
		t.SkipTitles()
		t.SetHeader(0)
	}
	first := 0
	for first < t.Width()-1 && t.Header[first] == "" && len(t.Sample(first)) == 0 { // a margin
		first++
	}
	at, err := t.Locate(labelAndSkipped("the argument user", cmp.Or(user, strconv.Itoa(first+1)), skip), true)
	if err != nil {
		return nil, err
	}
	if at[0] == table.None {
		return nil, errors.New("a grid needs a column of users")
	}
	parsers := make([]table.Numbers, t.Width())
	for c := range parsers {
		if parsers[c], err = t.Numbers(c, s.Decimal); err != nil {
			return nil, err
		}
	}
	g := s.newSerialRatings(t.Name, t.Unit(), false)
	err = t.Each(func(cells []string, line int) error {
		for c, cell := range cells[:min(len(cells), len(parsers))] {
			if table.IsMissing(cell) || slices.Contains(at, c) {
				continue
			}
			rating, err := parsers[c].Parse(cell)
			if err == nil {
				err = g.add(cells[at[0]], t.Header[c], rating, 0, line)
			}
			if err != nil {
				return t.CellError(line, c, err)
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return g.builder.build()
}

// refuseGrid keeps two items' ratings from being taken, by position, for ids and ratings. In a grid no
// user has two rows, and all other cells are on a rating scale.
func (rows ratingRows) refuseGrid() error {
	t := rows.table
	if t.Header == nil || t.Width() < 4 || len(t.Head) < 3 || table.HasName(t.Header[rows.item], itemNames) || table.HasName(t.Header[rows.rating], rateNames) {
		return nil
	}
	for _, row := range t.Head {
		for c, cell := range row.Cells {
			if x, err := rows.numbers.Parse(cell); c > rows.user && !table.IsMissing(cell) && (err != nil || math.Abs(x) > 100) {
				return nil
			}
		}
	}
	if !isDistinct(t.Sample(0)) || t.Header[0] == "" && !slices.ContainsFunc(t.Sample(0), func(cell string) bool { return strings.Trim(cell, "0123456789") != "" }) {
		return nil // an unnamed column of numbers is the index that pandas writes
	}
	return fmt.Errorf("%s seems to have a column for each item: read it with Source.Grid, or name its columns in Columns", t.Name)
}
