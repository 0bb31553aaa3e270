package recsys

import (
	"cmp"
	"context"

	"github.com/prefbook/prefbook/recsys/internal/models/events"
	"github.com/prefbook/prefbook/recsys/internal/models/graph"
	"github.com/prefbook/prefbook/recsys/internal/models/scoring"
	"github.com/prefbook/prefbook/recsys/internal/numerics/loop"
	"github.com/prefbook/prefbook/recsys/internal/output/store"
)

// GraphFilter ranks the whole catalogue by smoothing a user's items over the graph of who has what
// (GF-CF, Shen et al. 2021). It adds a linear filter, which links items that share users, to a low-pass
// filter of the graph's leading singular vectors. It needs no table of items × items.
//
// The default keeps only each item's strongest links, and normalises by other powers of the degrees.
type GraphFilter struct {
	Rank         int     `max:"2048"` // of the low-pass filter; by default up to 512, and more in sparser data
	LowPass      float64 // its weight; default 0.4
	LinearOnly   bool    // leave out the low-pass filter
	Neighbours   int     // the links kept from each item; default 300
	NoPopularity bool    // never mix in popularity, even where the data is too thin to beat it
	Published    bool    // the paper's method: every value is a 1, every link is kept, and LowPass is 0.3
	Seed         int64
}

// PublishedGraphFilter is the paper's method.
func PublishedGraphFilter(rank int) GraphFilter { return GraphFilter{Rank: rank, Published: true} }

// GraphFilterModel is a fitted GraphFilter.
type GraphFilterModel struct{ eventModel }

// Fit makes the filters. It takes counts, or ratings.
func (s GraphFilter) Fit(ctx context.Context, train *Ratings) (*GraphFilterModel, error) {
	if err := checkFit(s, train); err != nil {
		return nil, err
	}
	return asEventModel[GraphFilterModel](s.method(train).fit(ctx, train))
}

// usualFilterRank is higher in sparser data, which has more communities, but each vector needs events to be found from.
func usualFilterRank(train *Ratings) int { return min(int(2/density(train)), train.Len()/500+1, 512) }

func (s GraphFilter) method(train *Ratings) eventMethod {
	powers := graph.Powers{User: 0.3, Item: 0.4, From: 0.7, To: 0.3}
	weighing := weighingOf(train, events.Once)
	if s.Published {
		powers = graph.Powers{User: 0.5, Item: 0.5, From: 0.5, To: 0.5}
		weighing = events.Once.On(nil)
		s.LowPass = cmp.Or(s.LowPass, 0.3)
		s.Neighbours = cmp.Or(s.Neighbours, train.items.Len())
	}
	s.Rank = cmp.Or(s.Rank, usualFilterRank(train))
	s.Rank = min(s.Rank, min(train.Dims()))
	s.LowPass = cmp.Or(s.LowPass, 0.4)
	s.Neighbours = cmp.Or(s.Neighbours, 300)
	if s.LinearOnly {
		s.Rank, s.LowPass = 0, 0
	}
	problem := graph.Problem{Powers: powers, Neighbours: s.Neighbours, Rank: s.Rank, LowPass: s.LowPass, Exact: s.Published, Seed: uint64(s.Seed)}
	return eventMethod{
		title: "Graph filter", settings: s, weighing: weighing, bytes: problem.Bytes(train.data.ByUser.Pattern),
		checked: !s.NoPopularity && !s.Published, seed: s.Seed,
		solve: func(ctx context.Context, x events.Matrix) (*events.Model, loop.History, error) {
			problem := problem
			problem.Rank = min(problem.Rank, x.Rows(), x.Cols) // a trial may have fewer of either
			model, err := problem.Fit(ctx, x)
			return model, loop.History{}, err
		},
	}
}

// FitModel is Fit for the Fitter interface.
func (s GraphFilter) FitModel(ctx context.Context, train *Ratings) (Model, error) {
	return asModel(s.Fit(ctx, train))
}

// FoldIn returns a model that also knows the users in extra. The items stay as they are.
func (m *GraphFilterModel) FoldIn(ctx context.Context, extra *Ratings) (*GraphFilterModel, error) {
	return asEventModel[GraphFilterModel](m.foldIn(ctx, extra))
}

func (m *GraphFilterModel) persist(a *store.Archive, _ GraphFilter) scoring.Engine {
	return m.persistEvents(a, graph.Persist)
}
