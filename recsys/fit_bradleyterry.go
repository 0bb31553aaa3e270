package recsys

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/go-gota/gota/dataframe"

	"github.com/prefbook/prefbook/recsys/internal/data/games"
	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/models/bt"
	"github.com/prefbook/prefbook/recsys/internal/models/scoring"
	"github.com/prefbook/prefbook/recsys/internal/numerics/loop"
	"github.com/prefbook/prefbook/recsys/internal/output/settings"
	"github.com/prefbook/prefbook/recsys/internal/output/store"
)

// BradleyTerry makes a leaderboard from games or votes. Each item has a strength, and the log-odds of a
// win against a loss are the difference of two. Where the data has ties (Davidson 1970), sides or
// features, it models those too. docs/leaderboards.md gives the method.
type BradleyTerry struct {
	Penalty           float64 // the precision of a normal prior on each strength and effect; default 0.1, or 2 for ratings
	MaximumLikelihood bool    // no prior; an unbeaten item is then an error
	HalfLife          float64 // in days: a game so much older than the latest counts half; default none
	HalfWins          bool    // count a tie as half a win for each side, as the arenas do
	NoAdvantage       bool    // ignore which side was first, or at home
	NoFeatures        bool    // ignore the games' features
	Independent       bool    // take one voter's votes as independent: the intervals are then for these voters, not for people like them
	Steps             int     // of Newton's method, at most; default 100
}

// ArenaBradleyTerry is the method of the language-model arenas: half wins, no advantage and no prior.
// Their scale is that of [BradleyTerryModel.Elo].
func ArenaBradleyTerry() BradleyTerry {
	return BradleyTerry{HalfWins: true, NoAdvantage: true, MaximumLikelihood: true}
}

// BradleyTerryModel is a fitted BradleyTerry. Every user's scores are the strengths; of thin ratings,
// they are shrunk towards the item means.
type BradleyTerryModel struct {
	fitted
	fit      *bt.Model
	features *ids.Index // nil if none was fitted
}

// Fit finds the strengths and their intervals.
func (s BradleyTerry) Fit(ctx context.Context, train *Pairs) (*BradleyTerryModel, error) {
	if train.Len() == 0 {
		return nil, fmt.Errorf("BradleyTerry: %w", errNoPairs)
	}
	if err := settings.Check(s); err != nil {
		return nil, err
	}
	return s.fit(ctx, fittedOnPairs(train), &train.games)
}

// FitPairsModel is Fit for the PairFitter interface.
func (s BradleyTerry) FitPairsModel(ctx context.Context, train *Pairs) (Model, error) {
	return asModel(s.Fit(ctx, train))
}

// FitModel takes two items that a user rated differently as a game, for the Fitter interface. Of a
// user with many ratings it samples the pairs. Each rating counts as one game at most.
func (s BradleyTerry) FitModel(ctx context.Context, train *Ratings) (Model, error) {
	if err := checkRatings(s, train); err != nil {
		return nil, err
	}
	return asModel(fitShrunk(ctx, train, s.Penalty == 0 && !s.MaximumLikelihood, s.fitRatings))
}

const bradleyTerryTask = "Bradley–Terry"

func (s BradleyTerry) fitRatings(ctx context.Context, train *Ratings) (*BradleyTerryModel, error) {
	if !s.MaximumLikelihood {
		s.Penalty = cmp.Or(s.Penalty, 2) // about ten ratings' worth, as in ItemMean, lest an item with two come first
	}
	if err := checkMemory(s, bt.FromRatingsBytes(train.Len())); err != nil {
		return nil, err
	}
	announce(ctx, loop.Plan{Task: bradleyTerryTask})
	return s.fit(ctx, fittedOn(train, "", nil, nil, loop.History{}), bt.FromRatings(train.data.ByUser))
}

func (s BradleyTerry) fit(ctx context.Context, base fitted, g *games.Games) (*BradleyTerryModel, error) {
	switch {
	case s.MaximumLikelihood && s.Penalty != 0:
		return nil, errors.New("BradleyTerry.MaximumLikelihood has no prior: leave out Penalty")
	case s.HalfLife > 0 && g.Time == nil:
		return nil, errors.New("BradleyTerry.HalfLife needs games with times: name their column as PairColumns.Time")
	case !s.MaximumLikelihood:
		s.Penalty = cmp.Or(s.Penalty, 0.1)
	}
	s.Steps = cmp.Or(s.Steps, 100)
	options := s.options(g)
	if err := checkMemory(s, bt.Bytes(g, options)); err != nil {
		return nil, err
	}
	fit, history, err := bt.Fit(ctx, loop.Plan{Task: bradleyTerryTask, Steps: s.Steps, Tolerance: 1e-10}, g, options)
	if infinite, ok := errors.AsType[bt.InfiniteError](err); ok {
		return nil, fmt.Errorf("BradleyTerry: no chain of wins or ties leads from %q to %q, so without a prior the gap between them is infinite: leave out MaximumLikelihood",
			base.items.Name(infinite.Weaker), base.items.Name(infinite.Stronger))
	}
	if err != nil {
		return nil, err
	}
	m := &BradleyTerryModel{fitted: base, fit: fit}
	m.title = "Bradley–Terry"
	m.fitter = s
	m.history = history
	m.engine = m.strengths()
	if fit.Features > 0 {
		m.features = ids.New(g.FeatureNames)
	}
	return m, nil
}

func (s BradleyTerry) options(g *games.Games) bt.Options {
	const day = 24 * time.Hour
	return bt.Options{
		Penalty:   s.Penalty,
		HalfWins:  s.HalfWins,
		Advantage: !s.NoAdvantage && g.HasAdvantage(),
		Features:  !s.NoFeatures,
		HalfLife:  s.HalfLife * day.Seconds(),
		Clustered: !s.Independent && bt.HasClusters(g),
	}
}

// strengths gives an unknown item the average, which is 0.
func (m *BradleyTerryModel) strengths() itemScores {
	return itemScores{of: m.fit.Estimates[:m.fit.Items]}
}

// FoldIn returns a model that also knows the users in extra, and so what not to recommend to them. The strengths stay as they are.
func (m *BradleyTerryModel) FoldIn(_ context.Context, extra *Ratings) (*BradleyTerryModel, error) {
	f, err := m.fold(extra)
	if err != nil {
		return nil, err
	}
	folded := *m
	folded.fitted = f.fitted
	return &folded, nil
}

// Explain gives the item's strength, which is the same for any user.
func (m *BradleyTerryModel) Explain(user, item string) dataframe.DataFrame {
	return m.explain(user, item, func(_, i int) []reason {
		return []reason{{"its strength in everyone's comparisons", item, m.fit.Estimates[i]}}
	})
}

func (m *BradleyTerryModel) persist(a *store.Archive, _ BradleyTerry) scoring.Engine {
	var fit bt.Model
	if !a.Loading() {
		fit = *m.fit
	}
	fit.Persist(a, m.items.Len())
	m.fit = &fit
	if fit.Features > 0 {
		a.IDs("feature names", &m.features)
		a.Require(m.features.Len() == fit.Features, "the features and their names differ in number")
	}
	return m.strengths()
}
