package read

import (
	"fmt"
	"slices"

	"github.com/prefbook/prefbook/recsys/internal/input/build"
	"github.com/prefbook/prefbook/recsys/internal/input/table"
)

// The checks of a reading of rankings: against the columns that it leaves out, and against the shape of rankings.

// rankShape counts the first rows that have a rank, those that tie with another of their voter's, and those
// whose rank is beyond the length of their ranking.
func rankShape(t *table.Table, voter, rank int) (ranked, tied, beyond int) {
	rankings := map[string][]float64{}
	for _, row := range t.Head {
		if x, ok := parseRank(row.Cell(rank)); ok && x > 0 {
			rankings[row.Cell(voter)] = append(rankings[row.Cell(voter)], x)
		}
	}
	for _, ranks := range rankings {
		slices.Sort(ranks)
		for k, x := range ranks {
			ranked++
			switch {
			case k > 0 && x == ranks[k-1], k+1 < len(ranks) && x == ranks[k+1]:
				tied++
			case x > float64(len(ranks)):
				beyond++
			}
		}
	}
	return ranked, tied, beyond
}

// misfits counts the first rows that a strict ranking from 1 would not have.
func misfits(t *table.Table, at []int) int {
	_, tied, beyond := rankShape(t, at[atUser], at[atValue])
	return tied + beyond
}

// checkDirection refuses inferred voters if most of their items tie, while another column, taken for the voters, gives rankings.
func checkDirection(t *table.Table, l table.Layout, at []int) error {
	ranked, tied, _ := rankShape(t, at[atUser], at[atValue])
	if l.Roles[atUser].Given != "" || ranked < enoughRows/2 || 2*tied <= ranked {
		return nil
	}
	for _, voter := range append([]int{at[atItem]}, t.Unread(at)...) {
		other := []int{voter, at[atItem], at[atValue]}
		if voter == at[atItem] {
			other[atItem] = at[atUser]
		}
		if 10*misfits(t, other) <= ranked && l.Roles[atItem].Given == "" {
			return table.Refuse(t.ColumnsError("most items tie in the rankings by %s, and few in those by %s", t.ColumnName(at[atUser]), t.ColumnName(voter)),
				table.If("the latter ranks", t.Naming(l, other, atUser, atItem)),
				table.If("the ties are right", t.Naming(l, at, atUser, atItem)))
		}
	}
	return nil
}

// checkOtherRanks refuses inferred ranks, if an unread column is as plainly named for ranks, and differs.
func checkOtherRanks(t *table.Table, l table.Layout, at []int) error {
	role := l.Roles[atValue]
	for _, c := range t.Unread(at) {
		differs := slices.ContainsFunc(t.Head, func(row table.Row) bool {
			ours, known := parseRank(row.Cell(at[atValue]))
			theirs, ok := parseRank(row.Cell(c))
			return known && ok && ours != theirs
		})
		if role.Given == "" && plainRankNames.Has(t.Heading(c)) && differs {
			return table.Refuse(t.ColumnsError("%s and %s both look like ranks, and differ", t.ColumnName(at[atValue]), t.ColumnName(c)), t.Choices(role, at[atValue], c)...)
		}
	}
	return nil
}

// checkVoters refuses voters who rank an item twice, if an unread column parts their rows into rankings.
func (s Source) checkVoters(t *table.Table, l table.Layout, at []int) error {
	voter := at[atUser]
	if s.Duplicates != "" || voter == table.None || t.Joined(voter) != nil {
		return nil
	}
	best := findParting(t, at, voter)
	if best == table.None {
		return nil
	}
	return table.Refuse(t.ColumnsError("a ranking by %s has an item twice, in rows that %s tells apart", t.ColumnName(voter), t.ColumnName(best)),
		table.If("the two together tell one ranking from another", joining(t, l.Roles[atUser], voter, best)))
}

// checkZeroRanks refuses a rank of 0 or less that would be the best, unless all rankings start that way, each
// with one item.
func checkZeroRanks(t *table.Table, ranks build.Ratings, otherwise ...table.Way) error {
	var codes []float64
	fromOne, tiedFirst := 0, 0
	for v := range ranks.Users.Len() {
		_, values := ranks.ByUser.Row(v)
		best := slices.Min(values)
		switch first := slices.Index(values, best); {
		case best == 1:
			fromOne++
		case best <= 0 && slices.Contains(values[first+1:], best):
			tiedFirst++
		}
		if best <= 0 && !slices.Contains(codes, best) && len(codes) <= mostCodes {
			codes = append(codes, best)
		}
	}
	if len(codes) != 1 || fromOne == 0 && 2*tiedFirst <= ranks.Users.Len() {
		return nil
	}
	code := []string{plainNumber(codes[0])}
	problem := fmt.Errorf("%s: some rankings start at 1, and others at %s, which may stand for no rank (see Source.Missing and Source.Last)", t.Name, code[0])
	if fromOne == 0 {
		problem = fmt.Errorf("%s: most rankings start with several items at %s, which may stand for no rank (see Source.Missing and Source.Last)", t.Name, code[0])
	}
	return table.Refuse(problem, append(unrankedWays(code), otherwise...)...)
}

func unrankedWays(codes []string) []table.Way {
	return []table.Way{
		table.If("such items are not ranked", table.Settings{"Source.Missing": codes}),
		table.If("they come last", table.Settings{"Source.Last": codes}),
	}
}
