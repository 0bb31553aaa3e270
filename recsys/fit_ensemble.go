package recsys

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/go-gota/gota/dataframe"

	"github.com/prefbook/prefbook/recsys/internal/models/blend"
	"github.com/prefbook/prefbook/recsys/internal/models/scoring"
	"github.com/prefbook/prefbook/recsys/internal/output/show"
	"github.com/prefbook/prefbook/recsys/internal/output/store"
)

// ensemble is a model whose score is Σ weight·(member's score − centre).
type ensemble struct {
	fitted
	members          []Model
	names            []string
	weights, centres []float64
	curves           []blend.Curve // if any, they scale the weights by the length of the user's history
}

// term is a member's part of the sum, without its engine.
func (m *ensemble) term(k int) blend.Term {
	term := blend.Term{Weight: m.weights[k], Centre: m.centres[k]}
	if m.curves != nil {
		term.Curve = &m.curves[k]
		term.Seen = m.seen
	}
	return term
}

func (m *ensemble) add(name string, member Model, weight, centre float64) {
	m.names = append(m.names, name)
	m.members = append(m.members, member)
	m.weights = append(m.weights, weight)
	m.centres = append(m.centres, centre)
}

// derive adds up the members' engines, if they all have one that numbers users and items as the
// ensemble does, and else their scores by id.
func (m *ensemble) derive() {
	m.engine, m.byID = nil, nil
	var sum blend.Sum
	for k, member := range m.members {
		engine := m.engineOf(member)
		if engine == nil {
			m.byID = sumByID(m.members, m.weights, m.centres)
			return
		}
		term := m.term(k)
		term.Engine = engine
		sum = append(sum, term)
	}
	m.engine = sum.Engine()
}

func (m *ensemble) engineOf(member Model) scoring.Engine {
	base := baseOf(member)
	if base == nil || !slices.Equal(base.users.Names(), m.users.Names()) || !slices.Equal(base.items.Names(), m.items.Names()) {
		return nil
	}
	return base.scorer().Engine
}

func sumByID(members []Model, weights, centres []float64) func(user string, items []string) []float64 {
	return func(user string, items []string) []float64 {
		sum := make([]float64, len(items))
		for k, member := range members {
			scores := member.Score(user, slices.Clone(items))
			if len(scores) != len(items) {
				return scores // whoever asked reports the fault
			}
			for j, score := range scores {
				sum[j] += weights[k] * (score - centres[k])
			}
		}
		return sum
	}
}

// Members lists the fitted members.
func (m *ensemble) Members() []Model { return slices.Clone(m.members) }

func (m *ensemble) foldIn(ctx context.Context, extra *Ratings) (ensemble, error) {
	f, err := m.fold(extra)
	if err != nil {
		return ensemble{}, err
	}
	folded := *m
	folded.fitted = f.fitted
	folded.members = make([]Model, len(m.members))
	for k, member := range m.members {
		folded.members[k], err = FoldIn(ctx, member, extra)
		if err != nil {
			return ensemble{}, fmt.Errorf("%s: %w", m.memberName(k), err)
		}
	}
	folded.derive()
	return folded, nil
}

// memberName spells out a built-in member's settings, and gives any other its fitter's name.
func (m *ensemble) memberName(k int) string {
	if base := baseOf(m.members[k]); base != nil {
		return fitterName(base.fitter)
	}
	return m.names[k]
}

// Explain splits a score among the members. Each of Members can explain its own part.
func (m *ensemble) Explain(user, item string) dataframe.DataFrame {
	return m.explain(user, item, func(_, _ int) (reasons []reason) {
		for k, member := range m.members {
			score := member.Score(user, []string{item})[0]
			reasons = append(reasons, reason{m.memberName(k), "", m.weights[k] * (score - m.centres[k])})
		}
		return reasons
	})
}

// HTML describes the model and its members.
func (m *ensemble) HTML() string { return m.card().HTML() }

// String describes the model and its members in plain text.
func (m *ensemble) String() string { return m.card().String() }

func (m *ensemble) card() show.Card {
	names := make([]string, len(m.members))
	for k := range names {
		names[k] = m.memberName(k)
	}
	card := m.fitted.card()
	card.Facts = append(card.Facts, show.Fact{Label: "members", Value: strings.Join(names, ", ")})
	return card
}

func (m *ensemble) persistMembers(a *store.Archive) scoring.Engine {
	count := len(m.members)
	a.Int("members", &count, 1, mostMembers)
	a.Require(m.curves == nil || len(m.curves) == count, "the members do not match their weights")
	a.Float64s("weights", &m.weights, count)
	a.Float64s("centres", &m.centres, count)
	members := make([]Model, count)
	copy(members, m.members)
	for k, member := range members {
		members[k] = persistModel(a, member, &m.fitted)
	}
	m.members = members
	m.derive()
	return m.engine
}
