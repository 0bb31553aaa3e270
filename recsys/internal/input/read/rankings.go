package read

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/prefbook/prefbook/recsys/internal/input/build"
	"github.com/prefbook/prefbook/recsys/internal/input/table"
)

// RankColumns names the columns of rankings.
type RankColumns struct {
	User, Item, Rank, Count string
	Choices, Items          []string
}

// atPeople is the role of a ranking's count, after its voter, item and rank.
const atPeople = atValue + 1

// lastRank stands for the codes in Source.Last.
const lastRank = build.LargestValue

// Rankings reads one ranked item a row, or one ranking a row.
func (s Source) Rankings(c RankColumns) (_ build.Rankings, _ Notes, err error) {
	defer s.advise(&err, "Rankings", c)
	if err := s.checkSettings(); err != nil {
		return build.Rankings{}, nil, err
	}
	t, err := s.open(3)
	if err != nil {
		return build.Rankings{}, nil, err
	}
	defer t.Close()
	layouts, err := s.rankLayouts(c)
	if err != nil {
		return build.Rankings{}, nil, err
	}
	if len(c.Choices)+len(c.Items) == 0 && !isNamed(c.Item, c.Rank) && !s.NoHeader && !t.Fits(layouts[0]) {
		c.Choices, err = findChoices(t)
		if err != nil {
			return build.Rankings{}, nil, err
		}
	}
	if len(c.Choices)+len(c.Items) > 0 {
		return s.ballots(t, c)
	}
	return s.rankedItems(t, c, layouts)
}

// rankLayouts gives the layout in which people rank items, and the one in which contests rank competitors.
func (s Source) rankLayouts(c RankColumns) ([2]table.Layout, error) {
	user, err := s.userRole("RankColumns.User", c.User)
	item := s.itemRole("RankColumns.Item", c.Item)
	rank := table.Role{Setting: "RankColumns.Rank", Given: c.Rank, Holds: "ranks", Names: rankNames, Position: item.Position + 1}
	count := table.Role{Setting: "RankColumns.Count", Given: c.Count, Holds: "counts", Names: multipleNames, Optional: true}
	people := table.Layout{
		Roles: []table.Role{user, item, rank, count},
		Call:  "recsys.RankColumns",
		Hint:  ". The lowest rank is the best; if the highest value is, read the file as ratings. For one ranking a row, name Choices or Items",
	}
	user.Names = contestNames
	item.Names = competitorNames
	rank.Names = placeNames
	contests := people
	contests.Roles = []table.Role{user, item, rank, count}
	return [2]table.Layout{people, contests}, err
}

// locateRanks takes the layout that the names fit. Where both do, as "game" and "player" do, the ranks decide.
func (s Source) locateRanks(t *table.Table, layouts [2]table.Layout) (table.Layout, []int, error) {
	people, contests := layouts[0], layouts[1]
	l := people
	if t.Named(contests) > t.Named(people) {
		l = contests
	}
	at, err := t.Locate(l, s.NoHeader)
	if err != nil {
		return l, nil, offerItemColumns(t, err)
	}
	if t.Header != nil {
		if other, err := t.Assign(contests); err == nil && misfits(t, other) < misfits(t, at) {
			at, err = t.Locate(contests, s.NoHeader)
			return contests, at, err
		}
	}
	return l, at, nil
}

// rankedItems reads one ranked item a row. The ranks are gathered as ratings are, which sorts the ids and
// finds an item that is ranked twice.
func (s Source) rankedItems(t *table.Table, c RankColumns, layouts [2]table.Layout) (build.Rankings, Notes, error) {
	l, at, err := s.locateRanks(t, layouts)
	if err != nil {
		return build.Rankings{}, nil, err
	}
	rows, err := s.newRowReader(t, []int{at[atUser], at[atItem], at[atValue], table.None, table.None}, ranksOnly)
	if err != nil {
		return build.Rankings{}, nil, err
	}
	if err := cmp.Or(checkOtherRanks(t, l, at), s.checkVoters(t, l, at), checkDirection(t, l, at)); err != nil {
		return build.Rankings{}, nil, err
	}
	counts := map[string]float64{}
	if at[atPeople] != table.None {
		rows.inspect = func(cells []string, line int) error {
			voter, _ := rows.users.of(cells) // the row has one
			if err := noteCount(counts, voter, cells[at[atPeople]]); err != nil {
				return t.CellError(line, at[atPeople], err)
			}
			return nil
		}
	}
	notes := columnNotes(t, l, at)
	builder, ranks, err := rows.gather(&notes)
	if err != nil {
		return build.Rankings{}, nil, err
	}
	merger, _ := build.MergerFor(s.Duplicates) // checkSettings has seen it
	if err := builder.Merge(&ranks, merger); err != nil {
		return build.Rankings{}, nil, table.Refuse(err, table.If("the earlier row is right", table.Settings{"Source.Duplicates": "first"}))
	}
	if c.Rank == "" {
		if err := checkZeroRanks(t, ranks, table.If("it is the best rank", t.Naming(l, at, atValue))); err != nil {
			return build.Rankings{}, nil, err
		}
	}
	return rankingsOf(ranks, counts, notes)
}

func rankingsOf(ranks build.Ratings, counts map[string]float64, notes Notes) (build.Rankings, Notes, error) {
	last := 0
	for _, rank := range ranks.ByUser.Val {
		if rank == lastRank {
			last++
		}
	}
	notes.Count("items ranked last by Source.Last", last)
	return build.FromRanks(ranks, counts), notes, nil
}

func noteCount(counts map[string]float64, voter, cell string) error {
	count, err := table.Numbers{}.Parse(cell)
	if err != nil {
		return err
	}
	former, known := counts[voter]
	if known && count != former {
		return fmt.Errorf("user %.80q has the count %v here, and %v above", voter, count, former)
	}
	if !known {
		counts[strings.Clone(voter)] = count
	}
	return build.CheckPeople(count)
}
