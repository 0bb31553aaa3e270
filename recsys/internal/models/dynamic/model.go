package dynamic

import (
	"context"
	"math"
	"slices"

	"github.com/prefbook/prefbook/recsys/internal/data/games"
	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/models/bt"
	"github.com/prefbook/prefbook/recsys/internal/numerics/memory"
)

// Model is a filter with the games that it has learnt, from which it replays the past. It is immutable.
type Model struct {
	Advantage, Unequal bool    // some game had one, or had sides of different sizes
	Played             float64 // the number of games
	Latest             int64   // the time of the last

	options Options
	ladder  bt.Ladder
	scales  []float64 // of the features
	batches []*batch
	filter  *filter
	links   games.Links
	breaks  struct{ count, total, longest float64 } // between a player's games, in seconds
}

// Settings are those that were given or chosen.
func (m *Model) Settings() Settings { return m.options.Settings }

// Features is the number that the model has.
func (m *Model) Features() int { return len(m.scales) }

// blank is the model before any game.
func (m *Model) blank() *Model {
	return &Model{options: m.options, ladder: m.ladder, scales: m.scales, filter: newFilter(m.options.Settings, m.scales, m.ladder)}
}

// learn takes in a batch's games up to a time, in place. It calls any visit after each.
func (m *Model) learn(ctx context.Context, b *batch, until int64, visit func(b *batch, k int)) error {
	const between = 1 << 16 // checks for cancellation
	m.batches = append(slices.Clip(m.batches), b)
	m.filter.admit(b)
	m.links = append(m.links, games.NewLinks(b.Items)[len(m.links):]...)
	played := b.Until(until)
	m.links.JoinSides(played.Teams, played.A, played.B)
	for k := range played.Len() {
		if k%between == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		first, second := b.Sides(k)
		m.noteBreaks(first, b.Time[k])
		m.noteBreaks(second, b.Time[k])
		m.filter.learn(b, k)
		m.Advantage = m.Advantage || b.Advantage[k]
		m.Unequal = m.Unequal || len(first) != len(second)
		m.Played += b.Weight[k]
		m.Latest = b.Time[k]
		if visit != nil {
			visit(b, k)
		}
	}
	return nil
}

func (m *Model) noteBreaks(players []int32, time int64) {
	for _, i := range players {
		if p := &m.filter.players[i]; p.games > 0 && time > p.time {
			m.breaks.count++
			m.breaks.total += float64(time - p.time)
			m.breaks.longest = max(m.breaks.longest, float64(time-p.time))
		}
	}
}

// Update returns a model that has also learnt g, which is no earlier than its latest game.
// items and contexts give the model's number for each of g's,
// counting on for new ones, and names lists all its contexts.
func (m *Model) Update(ctx context.Context, g games.Games, items, contexts []int32, names []string) (*Model, error) {
	if err := memory.Check(job, offsetBytes(len(m.links)+len(items), len(names))); err != nil {
		return nil, err
	}
	b := &batch{Games: inOrder(m.options.chosen(g))}
	for _, list := range b.ItemLists() {
		ids.Renumber(list, items)
	}
	b.SetItems(max(len(m.links), int(slices.Max(items))+1))
	b.RenumberContexts(contexts)
	b.ContextNames = names
	b.setNu(m.Played)
	updated := *m
	updated.filter = m.filter.clone()
	updated.links = slices.Clone(m.links)
	return &updated, updated.learn(ctx, b, math.MaxInt64, nil)
}

// replay learns the games again in fresh, up to a time.
func (m *Model) replay(fresh *Model, until int64, visit func(b *batch, k int)) {
	for _, b := range m.batches {
		if b.Time[0] <= until {
			_ = fresh.learn(context.Background(), b, until, visit) // only a cancellation fails it
		}
	}
}

// First is the time of the first game.
func (m *Model) First() int64 { return m.batches[0].Time[0] }

// IsLadder reports whether the players were found to meet their neighbours.
func (m *Model) IsLadder() bool { return m.ladder.Means != nil }

// Groups are those of the players whom chains of games link.
func (m *Model) Groups() games.Groups { return slices.Clone(m.links).Groups() }

// Chances gives A's chances. A game with no time, or with an earlier one, is taken as played at the latest's.
func (m *Model) Chances(f bt.Fixture) bt.Chances {
	f.Time = max(f.Time, m.Latest)
	f.Advantage = f.Advantage && m.Advantage
	return m.filter.chances(f)
}

// Effects lists the effects, given the features' names.
func (m *Model) Effects(features []string) []bt.Effect {
	f := m.filter
	ties := f.ties && f.K == 0
	var beliefs []normal
	if m.Advantage {
		beliefs = append(beliefs, f.effects[advantage])
	}
	beliefs = append(beliefs, f.effects[firstFeature:]...)
	if m.Unequal {
		// What the centring of the strengths takes from each player, an extra one is worth as well.
		extra := f.effects[extraPlayer]
		strengths, _ := m.strengthsAt(m.Latest)
		extra.mean += m.levels(m.Groups(), strengths, m.stopped())[0]
		beliefs = append(beliefs, extra)
	}
	if ties {
		beliefs = append(beliefs, f.logNu)
	}
	effects := bt.NamedEffects(m.Advantage, features, m.Unequal, ties)
	for k, belief := range beliefs {
		effects[k].Estimate, effects[k].Margin = belief.mean, bt.Multiple(1)*math.Sqrt(belief.variance)
	}
	return effects
}
