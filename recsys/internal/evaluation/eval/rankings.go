package eval

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/evaluation/split"
	"github.com/prefbook/prefbook/recsys/internal/input/build"
	"github.com/prefbook/prefbook/recsys/internal/models/latent"
	"github.com/prefbook/prefbook/recsys/internal/models/luce"
	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
)

// RankingResults has the people as its units.
func RankingResults(train, test build.Rankings) *Results {
	counts := Counts{Cases: split.Total(test.Counts)}
	if train.Len() > 0 {
		counts.UnknownItems = withUnknown(train.Items, test.Items, test.Counts, test.Orders.Columns)
	}
	if slices.ContainsFunc(test.Counts, func(count float64) bool { return count > 1 }) {
		return resultsByCase("rankings", test.Counts, counts)
	}
	return resultsByVoter("rankings", test.Voters, sparse.Starts(slices.Repeat([]int{1}, test.Len())), test.Counts, counts)
}

// RowsUnder measures rankings under a mixture of the given items. It takes each voter as one of the population,
// and an unknown item as an average one.
func RowsUnder(ctx context.Context, r build.Rankings, classes latent.Mixture, items *ids.Index, topK bool) ([]Row, error) {
	numbers := items.FindAll(r.Items.Names())
	for k, i := range numbers {
		if i != ids.Unknown {
			continue
		}
		numbers[k] = int32(len(classes.Gamma[0]))
		for z := range classes.Gamma {
			classes.Gamma[z] = append(classes.Gamma[z], 1)
		}
	}
	voter := luce.NewVoter(classes, topK)
	rows := make([]Row, r.Len())
	for v := 0; v < len(rows) && ctx.Err() == nil; v++ {
		ranking, tied := r.Of(v)
		ranking = slices.Clone(ranking)
		ids.Renumber(ranking, numbers)
		rows[v] = rankingRow(classes, voter, ranking, tied)
	}
	return rows, ctx.Err()
}

// RowsByScores asks for each voter's scores in the order of the items' ids, which does not give the ranking away.
func RowsByScores(ctx context.Context, r build.Rankings, m Model) ([]Row, error) {
	class := latent.Even(r.Items.Len(), 1)
	voter := luce.NewVoter(class, false)
	rows := make([]Row, r.Len())
	for v := range rows {
		items := slices.Sorted(slices.Values(r.Orders.Columns(v)))
		scores, err := m.Ask(ctx, r.Voters.Name(v), r.Items.NamesAt(items))
		if err != nil {
			return nil, err
		}
		middle := floats.Max(scores)/2 + floats.Min(scores)/2
		for k, i := range items {
			class.Gamma[0][i] = latent.Bounded(math.Exp(scores[k] - middle))
		}
		ranking, tied := r.Of(v)
		rows[v] = rankingRow(class, voter, ranking, tied)
	}
	return rows, nil
}

// mostOpponents is how many of a ranking's other items each is paired with, on each side in the order of their numbers.
const mostOpponents = 16

// RankingBytes estimates what the rows of some rankings take.
func RankingBytes(orders sparse.Pattern) (bytes float64) {
	const perRow, perPair = 32, 40
	for r := range orders.Rows() {
		n := float64(orders.Count(r))
		bytes += perRow + perPair*n*min((n-1)/2, mostOpponents)
	}
	return bytes
}

// rankingRow measures one ranking under a mixture, of which voter is the scratch space.
// Its pairs are chosen by the items' numbers, and so whatever their order.
func rankingRow(m latent.Mixture, voter *luce.Voter, ranking []int32, tied []bool) Row {
	row := Row{LogLoss: -voter.Classify(ranking, tied)}
	row.Pairs = make([]Forecast, 0, len(ranking)*min(len(ranking)-1, 2*mostOpponents)/2)
	type entry struct{ item, rank int32 }
	entries := make([]entry, len(ranking))
	for place, item := range ranking {
		entries[place] = entry{item, int32(place)}
		if tied != nil && tied[place] {
			entries[place].rank = entries[place-1].rank
		}
	}
	slices.SortFunc(entries, func(a, b entry) int { return int(a.item - b.item) })
	for k, a := range entries {
		for _, b := range entries[k+1 : min(k+1+mostOpponents, len(entries))] {
			if a.rank == b.rank {
				continue
			}
			pair := Forecast{Happened: Loss}
			if a.rank < b.rank {
				pair.Happened = Win
			}
			for z, gamma := range m.Gamma {
				share := m.Shares[z] / (gamma[a.item] + gamma[b.item])
				pair.Chances[Win] += share * gamma[a.item]
				pair.Chances[Loss] += share * gamma[b.item]
			}
			row.Pairs = append(row.Pairs, pair)
		}
	}
	for k := range row.Pairs {
		row.Pairs[k].Weight = 1 / float64(len(row.Pairs))
	}
	return row
}
