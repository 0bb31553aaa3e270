package recsys

import (
	"cmp"
	"context"
	"math"

	"github.com/prefbook/prefbook/recsys/internal/models/events"
	"github.com/prefbook/prefbook/recsys/internal/models/ials"
	"github.com/prefbook/prefbook/recsys/internal/models/scoring"
	"github.com/prefbook/prefbook/recsys/internal/numerics/loop"
	"github.com/prefbook/prefbook/recsys/internal/output/store"
)

// ImplicitALS ranks the whole catalogue by a factorisation in which every cell counts: an event as a 1,
// with a confidence that grows with its amount, and any other cell as a 0 (Hu, Koren & Volinsky 2008).
//
// The default takes the logarithm of amounts, and has less confidence in heavy users and popular items.
type ImplicitALS struct {
	Rank         int     `max:"2048"` // default 128
	Penalty      float64 // by default it follows the data's size and Confidence
	Confidence   float64 // what a typical event adds to a cell's weight of 1; by default, more in sparser data
	Steps        int     // default 5
	NoPopularity bool    // never mix in popularity, even where the data is too thin to beat it
	Published    bool    // the paper's method: a confidence of 1 + Confidence·value, exact solutions, and 10 steps
	Seed         int64
}

// PublishedImplicitALS is the paper's method.
func PublishedImplicitALS(rank int, penalty, confidence float64) ImplicitALS {
	return ImplicitALS{Rank: rank, Penalty: literal(penalty), Confidence: literal(confidence), Published: true}
}

// ImplicitALSModel is a fitted ImplicitALS.
type ImplicitALSModel struct{ eventModel }

// Fit factorises counts, or ratings.
func (s ImplicitALS) Fit(ctx context.Context, train *Ratings) (*ImplicitALSModel, error) {
	if err := checkFit(s, train); err != nil {
		return nil, err
	}
	return asEventModel[ImplicitALSModel](s.method(train).fit(ctx, train))
}

// filled fills in the defaults.
func (s ImplicitALS) filled(train *Ratings) ImplicitALS {
	shorter := min(train.Dims())
	s.Rank = cmp.Or(s.Rank, min(128, shorter))
	s.Confidence = cmp.Or(s.Confidence, rounded(0.7/math.Sqrt(density(train))))
	// The penalty removes factors that are weaker than it, so it is a share of the strongest that noise
	// would make. In a large table the rank removes them too.
	perUser, perItem := float64(train.Len())/float64(train.users.Len()), float64(train.Len())/float64(train.items.Len())
	noise := (1 + s.Confidence) * (math.Sqrt(perUser) + math.Sqrt(perItem))
	s.Penalty = cmp.Or(s.Penalty, rounded(0.55*noise*min(math.Cbrt(8000/float64(shorter)), 1)))
	if s.Published {
		s.Steps = cmp.Or(s.Steps, 10)
	}
	s.Steps = cmp.Or(s.Steps, 5)
	return s
}

func (s ImplicitALS) method(train *Ratings) eventMethod {
	s = s.filled(train)
	problem := ials.Problem{Rank: s.Rank, Penalty: s.Penalty, Confidence: s.Confidence, Exact: s.Published, Seed: uint64(s.Seed)}
	weighing := events.Raw.On(nil)
	if !s.Published {
		weighing = weighingOf(train, events.Damped)
		problem.UserDiscount = 0.3
		problem.ItemDiscount = 0.35
		problem.Graded = weighing.Rule == events.Liked
	}
	return eventMethod{
		title: "Implicit ALS", settings: s, weighing: weighing, bytes: problem.Bytes(train.data.ByUser.Pattern),
		checked: !s.NoPopularity && !s.Published, seed: s.Seed,
		solve: func(ctx context.Context, x events.Matrix) (*events.Model, loop.History, error) {
			return problem.Fit(ctx, loop.Plan{Task: "ImplicitALS", Steps: s.Steps}, x)
		},
	}
}

// FitModel is Fit for the Fitter interface.
func (s ImplicitALS) FitModel(ctx context.Context, train *Ratings) (Model, error) {
	return asModel(s.Fit(ctx, train))
}

// FoldIn returns a model that also knows the users in extra. The items stay as they are.
func (m *ImplicitALSModel) FoldIn(ctx context.Context, extra *Ratings) (*ImplicitALSModel, error) {
	return asEventModel[ImplicitALSModel](m.foldIn(ctx, extra))
}

func (m *ImplicitALSModel) persist(a *store.Archive, _ ImplicitALS) scoring.Engine {
	return m.persistEvents(a, ials.Persist)
}
