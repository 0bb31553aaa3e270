package recsys

import (
	"cmp"
	"context"
	"fmt"

	"github.com/prefbook/prefbook/recsys/internal/models/neighbours"
	"github.com/prefbook/prefbook/recsys/internal/models/scoring"
	"github.com/prefbook/prefbook/recsys/internal/numerics/loop"
	"github.com/prefbook/prefbook/recsys/internal/output/settings"
	"github.com/prefbook/prefbook/recsys/internal/output/store"
)

// neighbourhood is what UserKNN, ItemKNN and EigenRank embed. Neighbours come from the pool, the
// ratings that were fitted, so folding a user in changes nobody else's scores.
type neighbourhood struct {
	fitted
	pool  *Ratings
	known neighbours.Known
}

// withMethod completes a model whose users are those of the pool, and any that were folded in.
func withMethod(base fitted, method neighbours.Method, pool *Ratings) neighbourhood {
	known := neighbours.Known{Method: method, Ratings: base.train.data.ByUser, Self: pool.users.FindAll(base.users.Names())}
	base.engine = known.Engine()
	return neighbourhood{base, pool, known}
}

// neighbourMethod is a pointer to a fitter whose build fills in its defaults, and makes its method for a pool.
type neighbourMethod[F Fitter] interface {
	*F
	build(ctx context.Context, pool *Ratings) (neighbours.Method, error)
}

// fitNeighbourhood is the body of Fit.
func fitNeighbourhood[M ~struct{ neighbourhood }, F Fitter, B neighbourMethod[F], P modelPointer[M]](ctx context.Context, s F, title string, train *Ratings, defaultDamping bool) (P, error) {
	if err := cmp.Or(checkRatings(s, train), ctx.Err()); err != nil {
		return nil, err
	}
	return fitShrunk(ctx, s, train, defaultDamping, func(ctx context.Context, train *Ratings) (P, error) {
		filled := s
		method, err := B(&filled).build(ctx, train)
		if err != nil {
			return nil, err
		}
		return asNeighbourhood[M](withMethod(fittedOn(train, title, filled, nil, loop.History{}), method, train), ctx.Err())
	})
}

// foldIn is the body of FoldIn.
func (m *neighbourhood) foldIn(ctx context.Context, extra *Ratings) (neighbourhood, error) {
	f, err := m.fold(extra)
	if err != nil {
		return neighbourhood{}, err
	}
	return withMethod(f.fitted, m.known.Method, m.pool), ctx.Err()
}

// reasons is the body of Explain. describe words a part, and names its item if it has one.
func (m *neighbourhood) reasons(u, i int, start string, describe func(p neighbours.Part) (text, item string)) []reason {
	value, parts := m.known.Method.Explain(m.known.User(u), int32(i))
	reasons := []reason{{start, "", value}}
	for _, p := range parts {
		text, item := describe(p)
		reasons = append(reasons, reason{text, item, p.Contribution})
	}
	return reasons
}

// persistPool stores the pool, where it is not simply the base's ratings. Loading builds the method anew.
func (m *neighbourhood) persistPool(a *store.Archive, build func(ctx context.Context, pool *Ratings) (neighbours.Method, error)) scoring.Engine {
	m.requireRatings(a)
	folded := !a.Loading() && m.pool != m.train
	a.Bool("folded", &folded)
	pool := m.train
	if folded {
		pool = m.pool
		if a.Loading() {
			pool = &Ratings{dataset: dataset{items: m.items}}
		}
		a.IDs("pool users", &pool.users)
		a.Pattern("pool", &pool.data.ByUser.Pattern, pool.users.Len(), m.items.Len())
		a.Float64s("pool ratings", &pool.data.ByUser.Val, pool.data.ByUser.Len())
		a.Require(pool.Len() > 0, "the model lacks its neighbours")
		a.Must(pool.checkScale())
	}
	if a.Loading() {
		method, err := build(context.Background(), pool)
		a.Must(err)
		*m = withMethod(m.fitted, method, pool)
	}
	return m.engine
}

// checkPublished refuses settings that the published method would ignore.
func checkPublished(fitter Fitter, published bool, power, damping float64) error {
	if published && (power != 0 || damping != 0) {
		return fmt.Errorf("%s: the published method has no Power or Damping", settings.TypeName(fitter))
	}
	return nil
}

// asNeighbourhood gives a result the type of its own model.
func asNeighbourhood[M ~struct{ neighbourhood }](m neighbourhood, err error) (*M, error) {
	if err != nil {
		return nil, err
	}
	return &M{m}, nil
}
