package eval

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"gonum.org/v1/gonum/stat"

	"github.com/prefbook/prefbook/internal/panics"
	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/evaluation/stats"
	"github.com/prefbook/prefbook/recsys/internal/models/scoring"
	"github.com/prefbook/prefbook/recsys/internal/numerics/parallel"
)

// Model is a model to measure.
type Model struct {
	scoring.Model
	Original any  // as the caller gave it, for a fold that asks for more than scores
	Predicts bool // its scores are ratings
	Scale    Scale
}

// Fold is held-out data of any kind.
type Fold interface {
	// Noun names the cases, as in "ratings".
	Noun() string
	// Users are the test set's independent units.
	Users() *ids.Index
	// Check refuses a fold that is faulty, or that cannot serve the measures.
	Check(measures []Measure) error
	// Observe asks the model for all that the measures need.
	Observe(ctx context.Context, m Model, measures []Measure) (Observation, error)
}

// UnitNamer is a Fold whose units are not called users.
type UnitNamer interface{ Unit() string }

// divided is a Fold that also measures parts of its test set by themselves.
type divided interface {
	parts(measures []Measure) []Measure
}

// Observation is a model's answers on one fold.
type Observation struct {
	Counts
	Zero     float64                    // the rating whose gain is zero
	Fill     func(user int, o *Outcome) // safe for concurrent use
	Cost     func(user int) int
	Exposure func(depth int) []float64 // how many lists of that depth each item is in
	Activity func(user int) int        // their training cases; may be nil
	Groups   []ItemGroup               // nil without lists
}

// Counts is the size of the test sets, and what is awkward in them.
type Counts struct {
	Cases        int
	Unrankable   int // lists whose values are all equal
	UnknownUsers int // users who are not in training
	UnknownItems int // cases with an item that is not in training
}

func (c *Counts) add(more Counts) {
	c.Cases += more.Cases
	c.Unrankable += more.Unrankable
	c.UnknownUsers += more.UnknownUsers
	c.UnknownItems += more.UnknownItems
}

// Report adds up one model's results over the folds and seeds.
type Report struct {
	Counts
	Noun, Unit          string     // of the cases, and of the independent units
	Zero                float64    // the rating whose gain is zero
	Users               *ids.Index // the test users of all folds
	Tallies             []Tally
	Activity            []int // the most training cases that each user had in a fold
	Groups              []ItemGroup
	Fitting, Predicting time.Duration
	Seeds               int   // how many times each fold was fitted
	Runs                []Run // the jobs of a comparison, by fold and then by seed
}

// Tally adds up one metric for each user.
type Tally struct {
	Measure
	Totals, Weights []float64
	Overall         []float64 // one value a fit, for a metric that has none for a user
	Inapplicable    bool      // the model cannot do the task, or one of its jobs failed
	Seeds           stats.Component
}

// ErrNoSplit is the error for an empty list of folds.
var ErrNoSplit = errors.New("there is no split to measure on")

// NewReport checks the folds, and starts an empty report on them.
func NewReport(measures []Measure, folds []Fold) (*Report, error) {
	if len(folds) == 0 {
		return nil, ErrNoSplit
	}
	r := &Report{Noun: folds[0].Noun(), Unit: "users"}
	if named, ok := folds[0].(UnitNamer); ok {
		r.Unit = named.Unit()
	}
	for _, fold := range folds {
		if err := fold.Check(measures); err != nil {
			return nil, err
		}
		r.Users = ids.Union(r.Users, fold.Users())
	}
	if fold, ok := folds[0].(divided); ok {
		measures = slices.Concat(measures, fold.parts(measures))
	}
	for _, m := range measures {
		if r.Find(m.Name) == nil {
			r.Tallies = append(r.Tallies, Tally{Measure: m})
		}
	}
	return r.Blank(), nil
}

// Blank is an empty report on the same metrics and folds.
func (r *Report) Blank() *Report {
	blank := &Report{Noun: r.Noun, Unit: r.Unit, Users: r.Users, Seeds: 1, Activity: make([]int, r.Users.Len())}
	for _, t := range r.Tallies {
		blank.Tallies = append(blank.Tallies, Tally{
			Measure: t.Measure,
			Totals:  make([]float64, r.Users.Len()),
			Weights: make([]float64, r.Users.Len()),
		})
	}
	return blank
}

// Find is the tally of the metric with the given name, or nil.
func (r *Report) Find(name string) *Tally {
	for k := range r.Tallies {
		if r.Tallies[k].Name == name {
			return &r.Tallies[k]
		}
	}
	return nil
}

// Add measures a model on one fold.
func (r *Report) Add(ctx context.Context, m Model, fold Fold) error {
	var measures []Measure
	for k := range r.Tallies {
		t := &r.Tallies[k]
		t.Inapplicable = t.Task == PredictRatings && !m.Predicts
		if !t.Inapplicable {
			measures = append(measures, t.Measure)
		}
	}
	start := time.Now()
	seen, err := fold.Observe(ctx, m, measures)
	if err != nil {
		return err
	}
	r.Predicting += time.Since(start)
	r.add(seen.Counts)
	r.Zero = seen.Zero
	r.addGroups(seen.Groups)
	for k, t := range r.Tallies {
		if t.OfLists != nil {
			r.Tallies[k].Overall = append(r.Tallies[k].Overall, t.OfLists(seen.Exposure(t.Depth)))
		}
	}
	serial := slices.ContainsFunc(measures, func(m Measure) bool { return m.Serial })
	return r.addUsers(ctx, fold.Users(), seen, serial)
}

func (r *Report) addUsers(ctx context.Context, users *ids.Index, seen Observation, serial bool) (err error) {
	blocks := parallel.ByCost(users.Len(), 4096, seen.Cost)
	if serial {
		blocks = parallel.Blocks{0, users.Len()}
		defer func() {
			if cause := recover(); cause != nil {
				err = panics.Error(ctx, "a metric failed", cause)
			}
		}()
	}
	pooled := r.Users.FindAll(users.Names())
	return parallel.For(ctx, blocks, func() *Outcome { return new(Outcome) }, func(o *Outcome, lo, hi int) {
		for u := lo; u < hi && ctx.Err() == nil; u++ {
			o.User = users.Name(u)
			seen.Fill(u, o)
			if seen.Activity != nil {
				r.Activity[pooled[u]] = max(r.Activity[pooled[u]], seen.Activity(u))
			}
			for k := range r.Tallies {
				r.Tallies[k].add(pooled[u], o)
			}
		}
	})
}

func (t *Tally) add(user int32, o *Outcome) {
	if t.Inapplicable || t.OfUser == nil {
		return
	}
	if value, weight := t.OfUser(o); weight > 0 {
		t.Totals[user] += weight * value
		t.Weights[user] += weight
	}
}

// CheckMeasured refuses a report with a metric that no user has a value for.
func (r *Report) CheckMeasured() error {
	for _, t := range r.Tallies {
		if t.Needs != "" && !t.Optional && !t.Inapplicable && len(t.Shares()) == 0 {
			return fmt.Errorf("%s needs %s, and no user has that", t.Name, t.Needs)
		}
	}
	return nil
}

// Shares has a value for each user who was measured. Their mean is the metric.
func (t *Tally) Shares() []float64 {
	return t.sharesWhere(func(int) bool { return true })
}

func (t *Tally) sharesWhere(keep func(user int) bool) []float64 {
	var totals, weights []float64
	for u, weight := range t.Weights {
		if weight > 0 && keep(u) {
			totals = append(totals, t.Totals[u])
			weights = append(weights, weight)
		}
	}
	return stats.Shares(totals, weights, t.Root)
}

// Estimate is the metric, with its interval across users and seeds.
func (t *Tally) Estimate() stats.Estimate {
	if t.OfUser == nil {
		return stats.Of([]float64{stat.Mean(t.Overall, nil)})
	}
	return t.Bounds.clip(stats.Of(t.Shares(), t.Seeds))
}

// LeftOut counts the users for whom the metric is not defined.
func (t *Tally) LeftOut() int {
	if t.Needs == "" || t.Inapplicable {
		return 0
	}
	return len(t.Weights) - len(t.Shares())
}

// PerUser has each user's value, or NaN if they were left out.
func (t *Tally) PerUser() []float64 {
	values := make([]float64, len(t.Totals))
	for u, total := range t.Totals {
		values[u] = t.Finish(total / t.Weights[u])
	}
	return values
}
