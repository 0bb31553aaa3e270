package recsys

import (
	"fmt"
	"slices"

	"github.com/go-gota/gota/dataframe"
	"gonum.org/v1/gonum/floats"

	"github.com/prefbook/prefbook/recsys/internal/data/games"
	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/input/build"
	"github.com/prefbook/prefbook/recsys/internal/input/read"
	"github.com/prefbook/prefbook/recsys/internal/output/board"
	"github.com/prefbook/prefbook/recsys/internal/output/gota"
	"github.com/prefbook/prefbook/recsys/internal/output/show"
)

// Rankings is an immutable set of rankings, one for each voter, of all the items or of some. Items may tie.
// A voter may stand for many people who gave the same ranking. Ids are text.
type Rankings struct {
	dataset // the users are voters; ids are in the order of ids.Compare; an item may be in no ranking
	lists   games.Rankings
}

// NewRankings makes Rankings from lists of items, best first. The voters are numbered from "1".
// counts says how many people gave each list; nil means one each.
func NewRankings(lists [][]string, counts []int) (*Rankings, error) {
	if counts == nil {
		counts = slices.Repeat([]int{1}, len(lists))
	}
	if len(counts) != len(lists) {
		return nil, fmt.Errorf("got %d rankings and %d counts", len(lists), len(counts))
	}
	var builder build.RankingsBuilder
	for k, list := range lists {
		if err := builder.Add(list, nil, float64(counts[k])); err != nil {
			return nil, fmt.Errorf("ranking %d: %w", k+1, err)
		}
	}
	rankings, err := builder.Build()
	return newRankings(rankings, nil, err)
}

func newRankings(r build.Rankings, notes read.Notes, err error) (*Rankings, error) {
	if err != nil {
		return nil, err
	}
	return &Rankings{dataset: dataset{users: r.Voters, items: r.Items, notes: notes}, lists: r.Rankings}, nil
}

func (r *Rankings) stored() build.Rankings {
	return build.Rankings{Voters: r.users, Items: r.items, Rankings: r.lists}
}

// withCounts gives the rankings other counts, and leaves out those that get 0, with the items that are then in none.
func (r *Rankings) withCounts(counts []float64) *Rankings {
	all := r.stored()
	all.Counts = counts
	kept := all.Subset(func(v int) bool { return counts[v] > 0 })
	return &Rankings{dataset: r.derived(kept.Voters, kept.Items), lists: kept.Rankings}
}

// Labelled returns the same rankings under a label, such as "synthetic", which their summary shows.
func (r *Rankings) Labelled(label string) *Rankings {
	labelled := *r
	labelled.label = label
	return &labelled
}

// Len is the number of voters.
func (r *Rankings) Len() int {
	if r == nil {
		return 0
	}
	return r.lists.Len()
}

// Voters lists the voters' ids in order.
func (r *Rankings) Voters() []string { return r.users.List() }

// Items lists the items' ids in order.
func (r *Rankings) Items() []string { return r.items.List() }

// Of is a voter's ranking, best first, and how many people gave it. It is empty for an unknown voter.
// Tied items are in the order of their ids; DataFrame shows which they are.
func (r *Rankings) Of(voter string) (items []string, count int) {
	v := r.users.Find(voter)
	if v == ids.Unknown {
		return []string{}, 0
	}
	return r.items.NamesAt(r.lists.Orders.Columns(v)), int(r.lists.Counts[v])
}

// DataFrame lists the rankings in the columns "user", "rank", "item" and "count". Tied items share
// the best of their ranks.
func (r *Rankings) DataFrame() dataframe.DataFrame {
	if r == nil {
		r = new(Rankings)
	}
	var counts []int
	for v, count := range r.lists.Counts {
		counts = append(counts, slices.Repeat([]int{int(count)}, r.lists.Orders.Count(v))...)
	}
	return dataframe.New(
		gota.Text("user", rowNames(r.users, r.lists.Orders.Start, r.lists.Orders.Len())),
		gota.Ints("rank", r.lists.Ranks()),
		gota.Text("item", r.items.NamesAt(r.lists.Orders.Col)),
		gota.Ints("count", counts))
}

// HTML summarises the rankings.
func (r *Rankings) HTML() string { return r.card().HTML() }

// String is the summary as plain text.
func (r *Rankings) String() string { return r.card().String() }

func (r *Rankings) card() show.Card {
	if r.Len() == 0 {
		return show.Card{Title: "No rankings"}
	}
	withTies := 0
	var lists []string
	var counts []int
	for v, count := range r.lists.Counts {
		if _, tied := r.lists.Of(v); slices.Contains(tied, true) {
			withTies += int(count)
		}
		if v < rowsInSummary {
			lists = append(lists, r.lists.Spell(v, r.items))
			counts = append(counts, int(count))
		}
	}
	facts := read.Notes{{Label: "voters", Value: show.Count(r.Len())}, {Label: "items in a ranking", Value: board.Lengths(r.lists.Orders)}}
	facts.Count("rankings with ties", withTies)
	title := fmt.Sprintf("%s rankings of %s items", board.Amount(floats.Sum(r.lists.Counts)), show.Count(r.items.Len()))
	first := dataframe.New(gota.Text("user", r.users.Names()[:len(lists)]), gota.Ints("count", counts), gota.Text("ranking", lists))
	return r.summary(title, facts, firstFew(first))
}
