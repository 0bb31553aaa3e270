package bt

import (
	"context"
	"errors"
	"sync"

	"github.com/prefbook/prefbook/recsys/internal/data/games"
	"github.com/prefbook/prefbook/recsys/internal/output/store"
)

// Races keeps rankings, and fits their leaderboard when it is first asked for.
type Races struct {
	rankings games.Rankings
	fit      func() (*Model, error)
}

// NewRaces takes the rankings, and a multiple of the usual prior, which may be 0. With topK, the items that
// a ranking leaves out tie for last place in it.
func NewRaces(rankings games.Rankings, topK bool, prior float64) Races {
	return Races{rankings: rankings, fit: sync.OnceValues(func() (*Model, error) {
		return fitRaces(context.Background(), &rankings, topK, Prior{Opponents: prior * UsualPrior().Opponents})
	})}
}

// Standings gives the leaderboard.
func (r Races) Standings() (games.Standings, error) {
	if r.fit == nil {
		return games.Standings{}, errors.New("the model was saved without its rankings, by an earlier version: fit it again")
	}
	m, err := r.fit()
	if err != nil {
		return games.Standings{}, err
	}
	return m.Standings(), nil
}

// Persist saves or loads the rankings, of so many items. The rest is as for NewRaces.
func (r *Races) Persist(a *store.Archive, items int, topK bool, prior float64) {
	if a.Optional("people", r.fit != nil) {
		r.rankings.Persist(a, items)
		*r = NewRaces(r.rankings, topK, prior)
	}
}
