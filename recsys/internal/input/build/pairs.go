package build

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/prefbook/prefbook/recsys/internal/data/games"
	"github.com/prefbook/prefbook/recsys/internal/data/ids"
)

// ErrNoPairs is the error for data without a comparison.
var ErrNoPairs = errors.New("there are no comparisons")

// LargestCount is the limit on how often a row says that a comparison or a ranking was made.
const LargestCount = 1e9

// Everyone is the one voter of games that have none.
const Everyone = "all"

// GameBytes is the size of a game without its time and features: two sides, a voter, a weight, and a
// byte each for the result and the advantage.
const GameBytes = 3*IndexBytes + ValueBytes + 2

// Pairs are games with their ids, in the order of ids.Compare. Each id is in a game.
type Pairs struct {
	Voters, Items *ids.Index
	Games         games.Games // in the order of Games.Sorted
}

// Pick copies the games at the given positions, and the ids that are still in one.
func (p Pairs) Pick(positions []int32) Pairs {
	g := p.Games.Pick(positions)
	items := p.Items.Used(g.ItemLists()...)
	g.SetItems(items.Len())
	return Pairs{Voters: p.Voters.Used(g.Voter), Items: items, Games: g}
}

// Game is one row for a PairsBuilder.
type Game struct {
	Voter, A, B string
	Teams       [2][]string // in place of A and B, for a builder that has Teams
	Context     string
	Result      games.Result
	Advantage   bool
	Weight      float64
	Time        int64
	Features    []float64
}

// PairsBuilder gathers games in any order.
type PairsBuilder struct {
	// What the games have. Set these before adding any.
	Teams, Contexts bool

	name          string
	timed         bool
	voters, items ids.Interner
	contexts      ids.Interner
	teams         teamInterner
	games         games.Games
	room          Growth
}

// NewPairsBuilder starts on the games of the source that name stands for in messages.
func NewPairsBuilder(name string, timed bool, features []string) *PairsBuilder {
	return &PairsBuilder{
		name:  name,
		timed: timed,
		games: games.Games{FeatureNames: features, Features: make([][]float64, len(features))},
		room:  Growth{Job: "gathering the comparisons of " + name},
	}
}

// Add adds a game. It keeps no reference to it.
func (p *PairsBuilder) Add(game *Game) error {
	if game.Weight < 1/LargestCount || game.Weight > LargestCount {
		return fmt.Errorf("the count %v is not from %g to %g", game.Weight, 1/LargestCount, LargestCount)
	}
	known := p.voters.Len() + p.items.Len()
	voter, voterErr := p.voters.AddChecked(game.Voter)
	a, b, err := p.sides(game)
	if voterErr != nil || err != nil {
		return cmp.Or(voterErr, err)
	}
	g := &p.games
	g.Voter = push(g.Voter, voter)
	g.A = push(g.A, a)
	g.B = push(g.B, b)
	g.Result = push(g.Result, game.Result)
	g.Advantage = push(g.Advantage, game.Advantage)
	g.Weight = push(g.Weight, game.Weight)
	bytes := GameBytes + ValueBytes*len(game.Features)
	if p.Teams {
		bytes += IDBytes + 2*IndexBytes*(len(game.Teams[0])+len(game.Teams[1])) // if both teams are new
	}
	if p.Contexts {
		g.Context = push(g.Context, p.contexts.Add(game.Context))
		bytes += IndexBytes
	}
	if p.timed {
		g.Time = push(g.Time, game.Time)
		bytes += ValueBytes
	}
	for f, x := range game.Features {
		g.Features[f] = push(g.Features[f], x+0) // −0 + 0 is 0
	}
	newIDs := p.voters.Len() + p.items.Len() - known
	const copies = 2 // as gathered, and as sorted
	return p.room.Add(copies*bytes + newIDs*(IDBytes+len(game.Voter)+len(game.A)))
}

// Len is the number of games so far.
func (p *PairsBuilder) Len() int { return p.games.Len() }

// sides numbers a game's two items, or its two teams.
func (p *PairsBuilder) sides(game *Game) (a, b int32, err error) {
	if p.Teams {
		return p.teams.addGame(&p.items, game.Teams)
	}
	a, aErr := p.items.AddChecked(game.A)
	b, bErr := p.items.AddChecked(game.B)
	if aErr == nil && a == b {
		return a, b, fmt.Errorf("item %.80q is on both sides", game.A)
	}
	return a, b, cmp.Or(aErr, bErr)
}

// push is append that doubles: append grows a long slice by a quarter, and so copies it four times as much.
func push[T any](values []T, v T) []T {
	if len(values) == cap(values) {
		values = append(make([]T, 0, 2*len(values)+1), values...)
	}
	return append(values, v)
}

// Build sorts the ids and the games.
func (p *PairsBuilder) Build() (Pairs, error) {
	g := &p.games
	if g.Len() == 0 {
		return Pairs{}, fmt.Errorf("%s: %w", p.name, ErrNoPairs)
	}
	voters := p.voters.Sorted(g.Voter)
	if p.Teams {
		g.Teams = p.teams.pattern()
	}
	items := p.items.Sorted(g.ItemLists()...)
	g.SetItems(items.Len())
	if p.Teams {
		sortTeams(g)
	}
	if p.Contexts {
		all := p.contexts.Sorted(g.Context).Names()
		g.ContextNames = slices.DeleteFunc(slices.Clone(all), func(name string) bool { return name == "" })
		g.RenumberContexts(ids.New(g.ContextNames).FindAll(all))
	}
	return Pairs{Voters: voters, Items: items, Games: g.Sorted(voters.Len())}, nil
}
