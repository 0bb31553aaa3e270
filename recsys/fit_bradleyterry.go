package recsys

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/go-gota/gota/dataframe"

	"github.com/prefbook/prefbook/recsys/internal/data/games"
	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/models/bt"
	"github.com/prefbook/prefbook/recsys/internal/models/scoring"
	"github.com/prefbook/prefbook/recsys/internal/numerics/loop"
	"github.com/prefbook/prefbook/recsys/internal/output/board"
	"github.com/prefbook/prefbook/recsys/internal/output/settings"
	"github.com/prefbook/prefbook/recsys/internal/output/show"
	"github.com/prefbook/prefbook/recsys/internal/output/store"
)

// BradleyTerry makes a leaderboard from games or votes. Each item has a strength, and the log-odds of a
// win against a loss are the difference of two. Where the data has ties (Davidson 1970), sides, features
// or teams, it models those too. docs/methods/leaderboards.md gives the method.
type BradleyTerry struct {
	Penalty           float64 // the precision of a normal prior about 0 on each strength and effect; by default a strength's is about its opponents, and for ratings it is 2
	MaximumLikelihood bool    // no prior; an unbeaten item is then an error
	HalfLife          float64 // in days: a game so much older than the latest counts half; default none
	HalfWins          bool    // count a tie as half a win for each side, as the arenas do
	NoAdvantage       bool    // ignore which side was first, or at home
	NoFeatures        bool    // ignore the games' features
	Independent       bool    // take one voter's votes as independent: the intervals are then for these voters, not for people like them
	StyleControl      bool    // standardise and penalise any features, and weigh all pairs alike, as the arenas do
	Steps             int     // of Newton's method, at most; default 100
}

// ArenaBradleyTerry is the method of the language-model arenas: half wins, no advantage and no prior,
// and their style control if there are features. Their scale is that of [BradleyTerryModel.Elo].
func ArenaBradleyTerry() BradleyTerry {
	return BradleyTerry{HalfWins: true, NoAdvantage: true, MaximumLikelihood: true, StyleControl: true}
}

// BradleyTerryModel is a fitted BradleyTerry. Every user's scores are the strengths; of thin ratings,
// they are shrunk towards the item means.
type BradleyTerryModel struct {
	ranked
	fit *bt.Model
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
	return asModel(fitShrunk(ctx, s, train, s.Penalty == 0 && !s.MaximumLikelihood, s.fitRatings))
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
	}
	s.Steps = cmp.Or(s.Steps, bt.UsualSteps)
	options := s.options(g)
	if err := checkMemory(s, bt.Bytes(g, options)); err != nil {
		return nil, err
	}
	fit, history, err := bt.Fit(ctx, bt.Plan(bradleyTerryTask, s.Steps), g, options)
	if err != nil {
		return nil, board.Named("BradleyTerry", err, base.items)
	}
	base.title, base.fitter, base.history = bradleyTerryTask, s, history
	m := &BradleyTerryModel{ranked: ranked{fitted: base}}
	m.engine = m.use(fit, ids.New(g.FeatureNames[:fit.Features]))
	return m, nil
}

func (s BradleyTerry) options(g *games.Games) bt.Options {
	prior := bt.Prior{Penalty: s.Penalty}
	if s.Penalty == 0 && !s.MaximumLikelihood {
		prior = bt.UsualPrior()
	}
	return bt.Options{
		Prior:        prior,
		HalfWins:     s.HalfWins,
		Advantage:    !s.NoAdvantage && g.HasAdvantage(),
		Features:     !s.NoFeatures,
		HalfLife:     s.HalfLife * games.Day,
		Clustered:    !s.Independent && bt.HasClusters(g),
		StyleControl: s.StyleControl,
	}
}

// use takes a fit, and returns its engine. That gives an unknown item the average, which is 0.
func (m *BradleyTerryModel) use(fit *bt.Model, features *ids.Index) scoring.Engine {
	m.fit = fit
	m.board = board.Board{League: fit, Items: m.items, Features: features, Groups: fit.Groups, Unequal: fit.Unequal}
	return itemScores{of: fit.Estimates[:fit.Items]}
}

// StandardErrors lists each "item", its "strength", and the standard errors that other programs print, with
// no correction for small samples: "model", "sandwich", and where there are voters, "clustered". For over
// 1,000 items it has only those that the intervals rest on.
func (m *BradleyTerryModel) StandardErrors() dataframe.DataFrame {
	return board.StandardErrors(m.fit, m.items)
}

// FoldIn returns a model that also knows the users in extra, and so what not to recommend to them. The strengths stay as they are.
func (m *BradleyTerryModel) FoldIn(_ context.Context, extra *Ratings) (*BradleyTerryModel, error) {
	return withSeen(m, extra)
}

// HTML describes the model, with its effects and its leaderboard.
func (m *BradleyTerryModel) HTML() string { return m.card().HTML() }

// String describes the same in plain text.
func (m *BradleyTerryModel) String() string { return m.card().String() }

func (m *BradleyTerryModel) card() show.Card {
	facts := []show.Fact{{Label: "intervals", Value: "95%, with each game independent"}}
	if m.fit.Errors.Clustered != nil {
		facts[0].Value = "95%, clustered by voter"
	}
	if !m.history.Converged {
		facts = append(facts, show.Fact{Label: "not converged", Value: "allow more Steps"})
	}
	return m.cardWith(facts...)
}

func (m *BradleyTerryModel) persist(a *store.Archive, _ BradleyTerry) scoring.Engine {
	var fit bt.Model
	if !a.Loading() {
		fit = *m.fit
	}
	fit.Persist(a, m.items.Len())
	features := m.board.Features
	if fit.Features > 0 {
		a.IDs("feature names", &features)
		a.Require(features.Len() == fit.Features, "the features and their names differ in number")
	}
	return m.use(&fit, features)
}
