package recsys

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/go-gota/gota/dataframe"
	"gonum.org/v1/gonum/mat"

	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/data/prefs"
	"github.com/prefbook/prefbook/recsys/internal/models/factor"
	"github.com/prefbook/prefbook/recsys/internal/models/plpa"
	"github.com/prefbook/prefbook/recsys/internal/models/scoring"
	"github.com/prefbook/prefbook/recsys/internal/numerics/loop"
	"github.com/prefbook/prefbook/recsys/internal/numerics/simd"
	"github.com/prefbook/prefbook/recsys/internal/output/store"
)

// PLPAModel is a fitted PLPA. Its Profiles are log γ, centred within each class.
type PLPAModel struct {
	mixture
	settings  PLPA
	gamma     factor.Table
	slope     float64       // calibrates the log-odds of Prefers; 0 leaves them as they are
	strengths *factor.Model // the mix of γ (eq. 28); an unknown item has each class's geometric mean
	scores    *factor.Model // that, or by default the mix of log γ
}

// derive sets all that follows from the mixes and γ.
func (m *PLPAModel) derive() {
	m.profiles = factor.NewTable(m.items.Len(), m.classes)
	for k, gamma := range m.gamma.Data {
		m.profiles.Data[k] = float32(math.Log(float64(gamma)))
	}
	centres := m.profiles.Mean()
	for i := range m.profiles.Rows() {
		simd.Axpy(-1, centres, m.profiles.Row(i))
	}
	simd.Exp(centres, centres)
	m.strengths = &factor.Model{Users: m.mix, Items: m.gamma, AnyUser: m.population, AnyItem: centres, Scale: 1}
	m.scores = m.strengths
	if !m.settings.Published {
		m.scores = m.mixer()
	}
	m.engine = m.scores
}

// Gamma is the items × classes matrix of strengths γ, with rows in the order of Profiles.
func (m *PLPAModel) Gamma() *mat.Dense { return m.gamma.Dense(m.classes) }

// Prefers is the probability that the user prefers item a to item b (eq. 17). For the default on
// ratings it is calibrated on held-out pairs. It panics if either item is unknown.
func (m *PLPAModel) Prefers(user, a, b string) float64 {
	found := m.mustKnow("Prefers", a, b)
	return m.prefers(m.mixOf(user), found[0], found[1])
}

func (m *PLPAModel) prefers(mix []float32, i, j int32) float64 {
	chance := plpa.Prefers(mix, m.gamma.Row(int(i)), m.gamma.Row(int(j)))
	chance = m.shrunk.Prefers(chance, i, j)
	if m.slope == 0 {
		return chance
	}
	return plpa.Sharpen(chance, m.slope)
}

// The most items that RankingProbability and BestRanking take.
const mostRanked, mostOrdered = 20, 1000

// chances tabulates Prefers for up to limit distinct items.
func (m *PLPAModel) chances(method, user string, items []string, limit int) (plpa.Chances, error) {
	if len(items) > limit {
		return nil, fmt.Errorf("%s takes at most %d items, and got %d", method, limit, len(items))
	}
	for k, item := range items {
		if slices.Index(items, item) < k {
			return nil, fmt.Errorf("%s: item %q is listed twice", method, item)
		}
	}
	found, err := scoring.FindItems(m.items, items)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", method, err)
	}
	mix := m.mixOf(user)
	table := make(plpa.Chances, len(items))
	for a, i := range found {
		for _, j := range found {
			table[a] = append(table[a], m.prefers(mix, i, j))
		}
	}
	return table, nil
}

// RankingProbability is the probability of one ranking, best first, among all orders of its items
// (eq. 25). Its normaliser takes time exponential in their number, so at most 20 are allowed.
func (m *PLPAModel) RankingProbability(user string, ranking []string) (float64, error) {
	chances, err := m.chances("RankingProbability", user, ranking, mostRanked)
	if err != nil {
		return 0, err
	}
	return chances.Probability(), nil
}

// BestRanking orders up to 1,000 items, best first, by a local search on eq. 27 that starts from their scores.
func (m *PLPAModel) BestRanking(user string, items []string) ([]string, error) {
	chances, err := m.chances("BestRanking", user, items, mostOrdered)
	if err != nil {
		return nil, err
	}
	scores := m.Score(user, items)
	order := ids.Descending[int](scores)
	ranking := make([]string, len(items))
	for place, k := range chances.Improve(order) {
		ranking[place] = items[k]
	}
	return ranking, nil
}

// foldInSteps is enough for a user's mix to settle.
const foldInSteps = 80

// FoldIn returns a model that also knows the users in extra. The classes stay as they are.
func (m *PLPAModel) FoldIn(ctx context.Context, extra *Ratings) (*PLPAModel, error) {
	f, orders, err := m.foldOrders(ctx, extra)
	if err != nil {
		return nil, err
	}
	if err := f.checkNewcomers("comparisons"); err != nil {
		return nil, err
	}
	s := m.settings
	fit := plpa.Mixture{Classes: m.classes, Gamma: m.gamma}
	source := s.source(orders, m.seen)
	if s.Published {
		fit.Mix = factor.NewTable(orders.Rows(), m.classes)
		fit.Mix.Fill(m.population, func(int) bool { return true })
		_, err = plpa.EM(ctx, s.plan(), fit, plpa.AllPairs(orders), true)
	} else {
		fit.Mix, err = plpa.FoldIn(ctx, loop.Plan{Task: "pLPA", Steps: foldInSteps}, source, fit, s.priors(), uint64(s.Seed))
	}
	if err != nil {
		return nil, err
	}
	fit.Mix.Fill(m.population, source.Indifferent)
	folded := &PLPAModel{mixture: m.withUsers(f, fit.Mix), settings: s, gamma: m.gamma, slope: m.slope}
	folded.derive()
	return folded, nil
}

// Explain splits a score among the classes.
func (m *PLPAModel) Explain(user, item string) dataframe.DataFrame {
	return m.explain(user, item, func(u, i int) []reason { return m.classReasons(u, m.scores.Item(i), 1) })
}

func (m *PLPAModel) persist(a *store.Archive, s PLPA) scoring.Engine {
	m.settings = s
	m.persistMix(a)
	m.persistByClass(a, "gamma", &m.gamma, m.items.Len(), float32(math.Exp(-prefs.LogLimit-1)), float32(math.Exp(prefs.LogLimit)))
	if a.Optional("calibration", m.slope != 0) {
		a.Float64("calibration", &m.slope)
		a.Require(m.slope > 0 && m.slope <= plpa.MostSlope, "the calibration is out of range")
	}
	m.derive()
	return m.engine
}
