package recsys

import (
	"context"
	"fmt"
	"time"

	"github.com/go-gota/gota/dataframe"

	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/models/dynamic"
	"github.com/prefbook/prefbook/recsys/internal/models/scoring"
	"github.com/prefbook/prefbook/recsys/internal/output/board"
	"github.com/prefbook/prefbook/recsys/internal/output/gota"
	"github.com/prefbook/prefbook/recsys/internal/output/settings"
	"github.com/prefbook/prefbook/recsys/internal/output/show"
	"github.com/prefbook/prefbook/recsys/internal/output/store"
)

// DynamicBradleyTerry says who is best now. It is BradleyTerry with strengths that change: each is a skill that
// drifts, a form that fades, an offset for each context, and a gain from experience. The first seven settings are
// chosen by the model's own forecasts, unless they are set. docs/methods/leaderboards.md gives the method.
type DynamicBradleyTerry struct {
	Spread        float64 `max:"100"` // the deviation of newcomers' skills, in log-odds
	Drift         float64 `max:"1e4"` // the deviation of a skill's change in a year
	SkillDays     float64 // in so many, a skill fades to 1/e; without it, it lasts
	Form          float64 `max:"100"` // the deviation of the form
	FormDays      float64 // in so many, the form fades to 1/e
	ContextSpread float64 `max:"100"` // the deviation of a player's offset in a context, such as a surface
	Experience    float64 `max:"100"` // the gain for each unit of log(1 + games played)
	Fixed         bool    // choose nothing: a setting that is 0 leaves its part out

	Absence     float64 // in days without a game, after which a player ranks below all who still play; default about a year
	NoAdvantage bool    // ignore which side was first, or at home
	NoFeatures  bool    // ignore the games' features
}

// Elo is the baseline of DynamicBradleyTerry: after each game, a side's players gain K times its score less its
// expected score. A tie is half a win. It has no intervals, and ignores features and contexts.
// The method of that name, which every leaderboard has, is only a scale.
type Elo struct {
	K           float64 `max:"1e4"` // in rating points; by default it is chosen by the model's own forecasts
	Absence     float64 // as in DynamicBradleyTerry
	NoAdvantage bool    // ignore which side was first, or at home
}

// DynamicModel is a fitted DynamicBradleyTerry or Elo. Its leaderboard, scores and chances are those just after its
// latest game. The leaderboard also has each item's "last game" and whether it is still "active".
type DynamicModel struct {
	ranked
	timeline board.Timeline
}

// dynamicFitter is DynamicBradleyTerry or Elo.
type dynamicFitter interface {
	Fitter
	options() dynamic.Options
	with(chosen dynamic.Settings) dynamicFitter // it chooses nothing
}

func (s DynamicBradleyTerry) options() dynamic.Options {
	return dynamic.Options{
		Settings: dynamic.Settings{Spread: s.Spread, Drift: s.Drift, SkillDays: s.SkillDays, Form: s.Form, FormDays: s.FormDays, ContextSpread: s.ContextSpread, Experience: s.Experience},
		Fixed:    s.Fixed, Absence: s.Absence, NoAdvantage: s.NoAdvantage, NoFeatures: s.NoFeatures,
	}
}

func (s DynamicBradleyTerry) with(c dynamic.Settings) dynamicFitter {
	s.Spread, s.Drift, s.SkillDays = c.Spread, c.Drift, c.SkillDays
	s.Form, s.FormDays, s.ContextSpread, s.Experience = c.Form, c.FormDays, c.ContextSpread, c.Experience
	s.Fixed = true
	return s
}

func (s Elo) options() dynamic.Options {
	return dynamic.Options{Settings: dynamic.Settings{K: s.K}, Elo: true, Fixed: s.K > 0, Absence: s.Absence, NoAdvantage: s.NoAdvantage, NoFeatures: true}
}

func (s Elo) with(c dynamic.Settings) dynamicFitter {
	s.K = c.K
	return s
}

// Fit follows the strengths through games that have times.
func (s DynamicBradleyTerry) Fit(ctx context.Context, train *Pairs) (*DynamicModel, error) {
	return fitDynamic(ctx, s, "Dynamic Bradley–Terry", train)
}

// Fit follows the ratings through games that have times.
func (s Elo) Fit(ctx context.Context, train *Pairs) (*DynamicModel, error) {
	return fitDynamic(ctx, s, "Elo", train)
}

// FitPairsModel is Fit for the PairFitter interface.
func (s DynamicBradleyTerry) FitPairsModel(ctx context.Context, train *Pairs) (Model, error) {
	return asModel(s.Fit(ctx, train))
}

// FitPairsModel is Fit for the PairFitter interface.
func (s Elo) FitPairsModel(ctx context.Context, train *Pairs) (Model, error) {
	return asModel(s.Fit(ctx, train))
}

// FitModel refuses ratings, which are no games in time.
func (DynamicBradleyTerry) FitModel(context.Context, *Ratings) (Model, error) {
	return nil, fmt.Errorf("DynamicBradleyTerry: %w", errNotRatings)
}

// FitModel refuses ratings, which are no games in time.
func (Elo) FitModel(context.Context, *Ratings) (Model, error) {
	return nil, fmt.Errorf("Elo: %w", errNotRatings)
}

func fitDynamic(ctx context.Context, s dynamicFitter, title string, train *Pairs) (*DynamicModel, error) {
	if train.Len() == 0 {
		return nil, fmt.Errorf("%s: %w", settings.TypeName(s), errNoPairs)
	}
	if err := settings.Check(s); err != nil {
		return nil, err
	}
	name := func(tried dynamic.Settings) string { return settings.Literal(s.with(tried)) }
	fit, record, err := dynamic.Fit(ctx, title, train.games, s.options(), name)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", settings.TypeName(s), err)
	}
	m := &DynamicModel{ranked: ranked{fitted: fittedOnPairs(train)}}
	m.title, m.fitter, m.tuning = title, s.with(fit.Settings()), record
	features := ids.New(train.games.FeatureNames[:fit.Features()])
	m.engine = m.use(board.NewTimeline(fit, m.items, features, ids.New(train.games.ContextNames)))
	return m, nil
}

// use takes a fit, and returns its engine.
func (m *DynamicModel) use(t board.Timeline) scoring.Engine {
	m.timeline, m.board, m.items = t, t.Board, t.Items
	m.seen.Cols = t.Items.Len()
	return itemScores{of: t.Model.Strengths()}
}

// Update returns a model that has also learnt the given games, with no refit: the settings stay as they are.
// The games may have new players, and must be no earlier than the model's latest.
func (m *DynamicModel) Update(ctx context.Context, later *Pairs) (*DynamicModel, error) {
	if later.Len() == 0 {
		return nil, fmt.Errorf("Update: %w", errNoPairs)
	}
	t, err := m.timeline.Update(ctx, later.named())
	if err != nil {
		return nil, fmt.Errorf("Update: %w", err)
	}
	updated := *m
	updated.engine = updated.use(t)
	return &updated, nil
}

// UpdatePairsModel is Update for the PairUpdater interface.
func (m *DynamicModel) UpdatePairsModel(ctx context.Context, later *Pairs) (PairUpdater, error) {
	updated, err := m.Update(ctx, later)
	if err != nil {
		return nil, err
	}
	return updated, nil
}

// LeaderboardAt is the Leaderboard at any time, from the games up to then and no later ones.
func (m *DynamicModel) LeaderboardAt(at time.Time) dataframe.DataFrame {
	table, err := m.timeline.At(at)
	if err != nil {
		return gota.Failed("LeaderboardAt: %w", err)
	}
	return table
}

// Paths has a row for each "item" and each "date" on which it played: its "strength" above the mean of those who
// were active then, with a 95% band in "low" and "high". Each is judged by later games too. With no items
// named, it takes the four best.
func (m *DynamicModel) Paths(items ...string) dataframe.DataFrame {
	table, err := m.timeline.Paths(items)
	if err != nil {
		return gota.Failed("Paths: %w", err)
	}
	return table
}

// FoldIn returns a model that also knows the users in extra, and so what not to recommend to them. For games, use Update.
func (m *DynamicModel) FoldIn(_ context.Context, extra *Ratings) (*DynamicModel, error) {
	return withSeen(m, extra)
}

// HTML describes the model, with its effects and its leaderboard.
func (m *DynamicModel) HTML() string { return m.card().HTML() }

// String describes the same in plain text.
func (m *DynamicModel) String() string { return m.card().String() }

func (m *DynamicModel) card() show.Card { return m.cardWith(m.timeline.Facts()...) }

func persistDynamic[F dynamicFitter](m *DynamicModel, a *store.Archive, s F) scoring.Engine {
	return m.use(m.timeline.Persist(a, s.options(), m.items))
}
