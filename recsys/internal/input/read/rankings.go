package read

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/prefbook/prefbook/recsys/internal/input/build"
	"github.com/prefbook/prefbook/recsys/internal/input/table"
)

// RankColumns names the columns of rankings.
type RankColumns struct{ User, Item, Rank, Count string }

// Rankings reads one ranked item a row.
func (s Source) Rankings(c RankColumns) (build.Rankings, Notes, error) {
	user, err := s.userRole("RankColumns.User", c.User)
	if err := cmp.Or(err, s.checkSettings()); err != nil {
		return build.Rankings{}, nil, err
	}
	t, err := s.open(3)
	if err != nil {
		return build.Rankings{}, nil, err
	}
	defer t.Close()
	item := s.itemRole("RankColumns.Item", c.Item)
	l := table.Layout{
		Roles: []table.Role{
			user,
			item,
			{Setting: "RankColumns.Rank", Given: c.Rank, Holds: "ranks", Names: rankNames, Position: item.Position + 1},
			{Setting: "RankColumns.Count", Given: c.Count, Holds: "counts", Names: multipleNames, Optional: true},
		},
		Call: "recsys.RankColumns",
		Hint: ". The lowest rank is the best; if the highest value is, read the file as ratings",
	}
	at, err := t.Locate(l, s.NoHeader)
	if err != nil {
		return build.Rankings{}, nil, err
	}
	// Ranks are gathered as ratings are, which sorts the ids and finds an item that is ranked twice.
	rows, err := s.newRowReader(t, []int{at[atUser], at[atItem], at[atValue], table.None, table.None}, numbersOnly)
	if err != nil {
		return build.Rankings{}, nil, err
	}
	counts := map[string]float64{}
	if countAt := at[len(at)-1]; countAt != table.None {
		rows.inspect = func(cells []string, line int) error {
			voter, _ := rows.users.of(cells) // the row has one
			if err := noteCount(counts, voter, cells[countAt]); err != nil {
				return t.CellError(line, countAt, err)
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
		return build.Rankings{}, nil, err
	}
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
