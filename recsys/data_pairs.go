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
	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
	"github.com/prefbook/prefbook/recsys/internal/output/board"
	"github.com/prefbook/prefbook/recsys/internal/output/gota"
	"github.com/prefbook/prefbook/recsys/internal/output/show"
)

// Pairs is an immutable set of comparisons of two items or teams: games, or votes. Each has a winner or is a
// tie, and may have sides, a voter, a time, a context and features. Ids are text.
type Pairs struct {
	dataset              // the users are voters, or the one user "all"; ids are in the order of ids.Compare
	games   games.Games  // in the order of Games.Sorted
	byUser  sparse.Pairs // the games that are not ties, added up; a voter may have none
	rolling bool         // it is a part of a rolling split
}

// NewPairs makes Pairs from three lists of one length: users[k] preferred winners[k] to losers[k].
// users is nil if there are no voters.
func NewPairs(users, winners, losers []string) (*Pairs, error) {
	if users != nil && len(users) != len(winners) || len(losers) != len(winners) {
		return nil, fmt.Errorf("got %d users, %d winners and %d losers: the lists must have one length", len(users), len(winners), len(losers))
	}
	builder := build.NewPairsBuilder("the lists", false, nil)
	for k, winner := range winners {
		game := build.Game{Voter: build.Everyone, A: winner, B: losers[k], Result: games.AWins, Weight: 1}
		if users != nil {
			game.Voter = users[k]
		}
		if err := builder.Add(&game); err != nil {
			return nil, fmt.Errorf("the lists, position %d: %w", k+1, err)
		}
	}
	pairs, err := builder.Build()
	return newPairs(pairs, nil, err)
}

func newPairs(p build.Pairs, notes read.Notes, err error) (*Pairs, error) {
	if err != nil {
		return nil, err
	}
	return &Pairs{
		dataset: dataset{users: p.Voters, items: p.Items, notes: notes},
		games:   p.Games,
		byUser:  p.Games.Decisive(p.Voters.Len()),
	}, nil
}

func (p *Pairs) stored() build.Pairs {
	return build.Pairs{Voters: p.users, Items: p.items, Games: p.games}
}

// withCounts gives the games other weights, and leaves out those that get 0.
func (p *Pairs) withCounts(counts []float64) *Pairs {
	counting := *p
	counting.games.Weight = counts
	return counting.subset(func(k int) bool { return counts[k] > 0 })
}

// subset keeps the games for which keep is true, and the voters and items that still have one.
func (p *Pairs) subset(keep func(k int) bool) *Pairs {
	return p.pick(slices.DeleteFunc(ids.Every(p.Len()), func(k int32) bool { return !keep(int(k)) }))
}

// pick is subset for the games at the given positions, which ascend.
func (p *Pairs) pick(positions []int32) *Pairs {
	kept := p.stored().Pick(positions)
	return &Pairs{dataset: p.derived(kept.Voters, kept.Items), games: kept.Games, byUser: kept.Games.Decisive(kept.Voters.Len())}
}

// Len is the number of games, with ties and repeats. A row with a count is one.
func (p *Pairs) Len() int {
	if p == nil {
		return 0
	}
	return p.games.Len()
}

// Labelled returns the same comparisons under a label, such as "synthetic", which their summary shows.
func (p *Pairs) Labelled(label string) *Pairs {
	labelled := *p
	labelled.label = label
	return &labelled
}

// HasVoters reports whether the data says who made each comparison.
func (p *Pairs) HasVoters() bool {
	return p.Len() > 0 && (p.users.Len() > 1 || p.users.Name(0) != build.Everyone)
}

// Users lists the voters' ids in order. Without voters there is one user, "all".
func (p *Pairs) Users() []string { return p.users.List() }

// Items lists the items' ids in order.
func (p *Pairs) Items() []string { return p.items.List() }

// DataFrame lists the comparisons in a form that [PairsFromDataFrame] reads back. Mere winners and losers
// are added up, in the columns "user", "winner", "loser" and "count". Otherwise each game is a row, with
// "timestamp", "context" and the features where there are any; and if it has sides, with "first", "second" and
// "result" ("first", "second" or "tie") for "winner" and "loser", and with "neutral". A team is a JSON list.
func (p *Pairs) DataFrame() dataframe.DataFrame {
	if p == nil {
		p = new(Pairs)
	}
	return p.head(p.Len())
}

// named gives the games with their ids.
func (p *Pairs) named() board.Games {
	return board.Games{Games: &p.games, Voters: p.users, Names: p.items}
}

// head is the first n rows of DataFrame, or all if there are fewer.
func (p *Pairs) head(n int) dataframe.DataFrame {
	const mostColumns = 8 // but for the features
	if err := gota.Check("DataFrame", float64(n), mostColumns+len(p.games.Features)); err != nil {
		return dataframe.DataFrame{Err: err}
	}
	if !p.named().Bare() {
		return p.named().Frame(min(n, p.Len()), p.HasVoters())
	}
	counts := make([]float64, min(n, len(p.byUser.Count)))
	for k := range counts {
		counts[k] = float64(p.byUser.Count[k])
	}
	return dataframe.New(
		gota.Text("user", rowNames(p.users, p.byUser.Start, len(counts))),
		gota.Text("winner", p.items.NamesAt(p.byUser.Winner[:len(counts)])),
		gota.Text("loser", p.items.NamesAt(p.byUser.Loser[:len(counts)])),
		gota.Floats("count", counts))
}

// HTML summarises the comparisons.
func (p *Pairs) HTML() string { return p.card().HTML() }

// String is the summary as plain text.
func (p *Pairs) String() string { return p.card().String() }

func (p *Pairs) card() show.Card {
	if p.Len() == 0 {
		return show.Card{Title: "No comparisons"}
	}
	facts := append(period(p.games.Time), p.named().Facts()...)
	voters := "no voters"
	if p.HasVoters() {
		voters = show.Count(p.users.Len()) + " users"
	}
	title := fmt.Sprintf("%s comparisons: %s, %s items", board.Amount(floats.Sum(p.games.Weight)), voters, show.Count(p.items.Len()))
	return p.summary(title, facts, firstFew(p.head(rowsInSummary)))
}
