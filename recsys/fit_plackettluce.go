package recsys

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/go-gota/gota/dataframe"

	"github.com/prefbook/prefbook/recsys/internal/data/games"
	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/data/prefs"
	"github.com/prefbook/prefbook/recsys/internal/models/bt"
	"github.com/prefbook/prefbook/recsys/internal/models/latent"
	"github.com/prefbook/prefbook/recsys/internal/models/luce"
	"github.com/prefbook/prefbook/recsys/internal/models/scoring"
	"github.com/prefbook/prefbook/recsys/internal/numerics/loop"
	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
	"github.com/prefbook/prefbook/recsys/internal/output/board"
	"github.com/prefbook/prefbook/recsys/internal/output/gota"
	"github.com/prefbook/prefbook/recsys/internal/output/settings"
	"github.com/prefbook/prefbook/recsys/internal/output/store"
)

// PlackettLuce is a mixture of Plackett–Luce models, for rankings. In each class, the next item of a
// ranking is picked from those left with probability in proportion to its strength.
type PlackettLuce struct {
	Classes           int     `max:"1024"` // default 1 to 4, as held-out rankings support; Tastes tries more
	Steps             int     // at most; default 500
	Prior             float64 // imaginary wins that hold each strength near the average; default 1
	MaximumLikelihood bool    // no prior
	TopK              bool    // a ranking's items beat all that it leaves out; otherwise it says nothing of those
	Seed              int64
}

// PlackettLuceModel is a fitted PlackettLuce. Its users are the voters, and its Profiles are
// log-strengths, centred within each class.
type PlackettLuceModel struct {
	mixture
	settings PlackettLuce
	races    bt.Races
}

// usualLuceClasses is the most that Fit tries by itself. The search costs the square of it.
const usualLuceClasses = 4

// Fit runs EM.
func (s PlackettLuce) Fit(ctx context.Context, train *Rankings) (*PlackettLuceModel, error) {
	m, _, err := s.fit(ctx, train, usualLuceClasses)
	if err == nil && s.Classes == 0 {
		m.rebuiltBy(s)
	}
	return m, err
}

// FitRankingsModel is Fit for the RankingFitter interface.
func (s PlackettLuce) FitRankingsModel(ctx context.Context, train *Rankings) (Model, error) {
	return asModel(s.Fit(ctx, train))
}

// prepare fills in the defaults but for Classes, and checks that the fit can go ahead.
func (s PlackettLuce) prepare(train *Rankings) (PlackettLuce, error) {
	if train.Len() == 0 {
		return s, fmt.Errorf("PlackettLuce: %w", errNoRankings)
	}
	if s.MaximumLikelihood && s.Prior != 0 {
		return s, errors.New("PlackettLuce.MaximumLikelihood has no prior: leave out Prior")
	}
	s.Steps = cmp.Or(s.Steps, 500)
	if !s.MaximumLikelihood {
		s.Prior = cmp.Or(s.Prior, 1)
	}
	if err := settings.Check(s); err != nil {
		return s, err
	}
	return s, checkMemory(s, s.data(train).Bytes(cmp.Or(s.Classes, 2)))
}

func (s PlackettLuce) data(train *Rankings) luce.Rankings {
	return luce.Rankings{Rankings: train.lists, TopK: s.TopK, Prior: s.Prior}.Prepared()
}

// fit tries up to most classes, unless their number is set.
func (s PlackettLuce) fit(ctx context.Context, train *Rankings, most int) (*PlackettLuceModel, latent.Choice, error) {
	s, err := s.prepare(train)
	if err != nil {
		return nil, latent.Choice{}, err
	}
	data := s.data(train)
	plan := loop.Plan{Task: plackettLuceTask, Steps: s.Steps, Tolerance: latent.Tolerance(data)}
	finite := data // held-out rankings need a prior
	if s.MaximumLikelihood {
		finite.Prior = 1
		plan.Tolerance = 1e-13 // it is asked for to match other programs' digits
	}
	choice, err := latent.Choose(ctx, plan.Task, finite, s.Classes, most, uint64(s.Seed))
	if err != nil {
		return nil, choice, err
	}
	fit, history, err := choice.Finish(ctx, plan, data)
	if err != nil {
		return nil, choice, err
	}
	s.Classes = len(fit.Shares)
	m := &PlackettLuceModel{settings: s, races: bt.NewRaces(train.lists, s.TopK, s.Prior)}
	m.fitted = fitted{
		title: "Mixture of Plackett–Luce models", label: train.label, fitter: s, history: history, tuning: choice.Record,
		users: train.users, items: train.items, seen: train.lists.Orders.Transpose().Transpose(),
	}
	m.classes = s.Classes
	m.mix = luce.NewVoter(fit, s.TopK).Mixes(train.lists)
	m.profiles = luce.Profiles(fit)
	m.settle(func(v int) float64 { return train.lists.Counts[v] }, m.profiles)
	m.engine = m.mixer()
	return m, choice, nil
}

// Leaderboard ranks the items for all the voters as one class, with the columns of BradleyTerry's: "games" counts
// an item's rankings. It is a fit of its own, which is made at the first call. Its prior is BradleyTerry's, times Prior.
func (m *PlackettLuceModel) Leaderboard() dataframe.DataFrame {
	standings, err := m.races.Standings()
	if err != nil {
		return gota.Failed("Leaderboard: %w", board.Named("PlackettLuce", err, m.items))
	}
	return board.Leaderboard(standings, m.items, board.LogOdds)
}

// classesWith is the fitted classes, with the given shares.
func (m *PlackettLuceModel) classesWith(shares []float32) latent.Mixture {
	return luce.FromProfiles(m.profiles, shares[:m.classes])
}

// voter classifies rankings under the fitted classes, with the given shares.
func (m *PlackettLuceModel) voter(shares []float32) *luce.Voter {
	return luce.NewVoter(m.classesWith(shares), m.settings.TopK)
}

func (m *PlackettLuceModel) findRanking(method string, ranking []string) ([]int32, error) {
	found := m.items.FindAll(ranking)
	listed := map[int32]bool{}
	for k, i := range found {
		if i == ids.Unknown || listed[i] {
			return nil, fmt.Errorf("%s: item %q is unknown, or listed twice", method, ranking[k])
		}
		listed[i] = true
	}
	if len(found) == 0 {
		return nil, fmt.Errorf("%s: the ranking is empty", method)
	}
	return found, nil
}

// RankingProbability is the probability that a voter gives this ranking, best first. An unknown voter is one of the population.
func (m *PlackettLuceModel) RankingProbability(voter string, ranking []string) (float64, error) {
	found, err := m.findRanking("RankingProbability", ranking)
	if err != nil {
		return 0, err
	}
	return math.Exp(m.voter(m.mixOf(voter)).Classify(found, nil)), nil
}

// FoldIn returns a model that also knows a new voter, from their ranking. The classes stay as they are.
func (m *PlackettLuceModel) FoldIn(ctx context.Context, voter string, ranking []string) (*PlackettLuceModel, error) {
	if m.train != nil {
		return nil, errors.New("FoldIn: this model was fitted on ratings: give the new user's to recsys.FoldIn")
	}
	if m.users.Find(voter) != ids.Unknown {
		return nil, fmt.Errorf("FoldIn: the model already has a ranking by voter %q", voter)
	}
	found, err := m.findRanking("FoldIn", ranking)
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return nil, err
	}
	seen, err := NewRatings(slices.Repeat([]string{voter}, len(ranking)), ranking, make([]float64, len(ranking)))
	if err != nil {
		return nil, err
	}
	f, err := m.fold(seen)
	if err != nil {
		return nil, err
	}
	alone := games.Rankings{Orders: sparse.Pattern{Start: []int{0, len(found)}, Col: found}, Counts: []float64{1}}
	return m.withVoters(f, alone), nil
}

// withVoters is the model of a fold-in, given the rankings of the voters that it added.
func (m *PlackettLuceModel) withVoters(f folding, added games.Rankings) *PlackettLuceModel {
	folded := *m
	folded.mixture = m.withUsers(f, m.voter(m.population).Mixes(added))
	folded.engine = folded.mixer()
	return &folded
}

// Explain splits a score among the classes.
func (m *PlackettLuceModel) Explain(voter, item string) dataframe.DataFrame {
	return m.explain(voter, item, func(u, i int) []reason { return m.classReasons(u, m.profiles.Row(i), 1) })
}

func (m *PlackettLuceModel) persist(a *store.Archive, s PlackettLuce) scoring.Engine {
	m.settings = s
	m.persistMix(a)
	m.persistByClass(a, "profiles", &m.profiles, m.items.Len(), -4*prefs.LogLimit, 4*prefs.LogLimit)
	m.races.Persist(a, m.items.Len(), s.TopK, s.Prior)
	return m.mixer()
}

// FitModel reads each user's ratings as a ranking with ties, for the Fitter interface.
func (s PlackettLuce) FitModel(ctx context.Context, train *Ratings) (Model, error) {
	if err := checkRatings(s, train); err != nil {
		return nil, err
	}
	fit := func(ctx context.Context, r *Ratings) (*PlackettLuceModel, error) {
		m, err := s.fitRatings(ctx, r)
		if err == nil {
			s.Classes = m.classes // the fits that follow only check this one
		}
		return m, err
	}
	return asModel(fitShrunk(ctx, s, train, s.Prior == 0 && !s.MaximumLikelihood, fit))
}

const plackettLuceTask = "Plackett–Luce"

func (s PlackettLuce) fitRatings(ctx context.Context, train *Ratings) (*PlackettLuceModel, error) {
	announce(ctx, loop.Plan{Task: plackettLuceTask})
	m, err := s.Fit(ctx, &Rankings{dataset: train.dataset, lists: games.RankingsOf(train.data.ByUser)})
	if err != nil {
		return nil, err
	}
	m.train = train
	return m, nil
}

func (m *PlackettLuceModel) foldInRatings(ctx context.Context, extra *Ratings) (*PlackettLuceModel, error) {
	f, err := m.fold(extra)
	if err != nil {
		return nil, err
	}
	if err := f.checkNewcomers("a ranking"); err != nil {
		return nil, err
	}
	return m.withVoters(f, games.RankingsOf(f.Rows)), ctx.Err()
}
