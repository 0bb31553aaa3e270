// Package shrink pulls a model towards a baseline that knows nothing of taste, as far as held-out data calls for:
//
//	score = weight × the model's score + (1 − weight) × the baseline's
package shrink

import (
	"fmt"
	"math"

	"github.com/prefbook/prefbook/recsys/internal/models/blend"
	"github.com/prefbook/prefbook/recsys/internal/models/factor"
	"github.com/prefbook/prefbook/recsys/internal/models/scoring"
	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
	"github.com/prefbook/prefbook/recsys/internal/output/show"
	"github.com/prefbook/prefbook/recsys/internal/output/store"
)

// Mix is a model's weight, and its baseline. The methods that only read it take nil for a model that stands alone.
type Mix struct {
	Weight   float64 // of the model
	predicts bool    // the scores are ratings
	counts   bool    // the baseline is popularity, and not the item means
	baseline Baseline
	engine   *factor.Model // the baseline's
}

// For is the same mix for the given users.
func (m *Mix) For(ratings sparse.Matrix[float64]) *Mix {
	if m == nil {
		return nil
	}
	mix := *m
	if m.predicts {
		mix.engine = m.baseline.Predictor(ratings)
	} else {
		mix.engine = m.baseline.Ranker(ratings.Rows())
	}
	return &mix
}

// Refitted is the same weight, with the item means of other ratings.
func (m *Mix) Refitted(ratings sparse.Matrix[float64]) *Mix {
	if m == nil {
		return nil
	}
	return (&Mix{Weight: m.Weight, predicts: m.predicts, baseline: NewBaseline(ratings)}).For(ratings)
}

// Apply mixes the baseline into a model's scores.
func (m *Mix) Apply(model scoring.Engine) scoring.Engine {
	if m == nil {
		return model
	}
	return blend.Sum{{Engine: model, Weight: m.Weight}, {Engine: m.engine, Weight: 1 - m.Weight}}
}

// ModelWeight is the model's share of a score.
func (m *Mix) ModelWeight() float64 {
	if m == nil {
		return 1
	}
	return m.Weight
}

// Prefers mixes the model's chance that item i beats item j with the baseline's.
func (m *Mix) Prefers(chance float64, i, j int32) float64 {
	if m == nil {
		return chance
	}
	lead := m.baseline.Effects[i] - m.baseline.Effects[j]
	return m.Weight*chance + (1-m.Weight)/(1+math.Exp(-lead))
}

// Reason words the baseline's part of a score.
func (m *Mix) Reason(user, item int) (text string, part float64) {
	score := make([]float64, 1)
	m.engine.Score(user, []int32{int32(item)}, score)
	text = "with few ratings to go on, how everyone rates"
	if m.counts {
		text = "the popularity of"
	}
	return text, (1 - m.Weight) * score[0]
}

// Facts are the mix's lines of a summary.
func (m *Mix) Facts() []show.Fact {
	switch {
	case m == nil:
		return nil
	case m.counts:
		return []show.Fact{{Label: "score", Value: fmt.Sprintf("%.0f%% from this model, by held-out counts; the rest is the item's popularity", 100*m.Weight)}}
	}
	return []show.Fact{{Label: "thin data", Value: fmt.Sprintf("held-out ratings support %.0f%% of this model; the rest of a score is the item's mean", 100*m.Weight)}}
}

// Persist saves or loads the mix of a model of the given ratings, if it has one.
func Persist(a *store.Archive, saved *Mix, ratings sparse.Matrix[float64]) *Mix {
	if !a.Optional("model weight", saved != nil) {
		return nil
	}
	a.Require(ratings.Val != nil, "the model lacks its ratings")
	m := store.Copy(a, saved)
	a.Float64("model weight", &m.Weight)
	a.Require(0 < m.Weight && m.Weight < 1, "the model's weight is not between 0 and 1")
	a.Bool("predicts", &m.predicts)
	a.Flag("baseline of counts", &m.counts)
	m.baseline.Persist(a, ratings.Cols)
	return m.For(ratings)
}
