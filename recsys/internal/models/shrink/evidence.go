package shrink

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/evaluation/tune"
	"github.com/prefbook/prefbook/recsys/internal/models/scoring"
	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
)

// evidence is held-out ratings, beside what a model and the baseline made of them. All are
// taken relative to a typical item for the same user, so that only what changes an order counts.
type evidence struct {
	items    int
	predicts bool // the model's scores are ratings

	actual, model, baseline []float64
	population              []float64 // the model's scores for an unknown user
}

// typicalItems is the size of the sample that stands for a typical item.
const typicalItems = 16

// add scores the held-out ratings by a model and a baseline that were fitted without them.
func (e *evidence) add(ctx context.Context, m scoring.Model, heldOut scoring.Data) error {
	b := NewBaseline(m.Matrix)
	unit := 1.0
	if e.predicts {
		unit = b.Spread
	}
	typical, typicalEffect := typicalCells(m.Data, b, heldOut.Users)
	usual, err := m.Cells(ctx, typical)
	if err != nil {
		return err
	}
	scores, err := m.Cells(ctx, heldOut)
	if err != nil {
		return err
	}
	items := m.Items.FindAll(heldOut.Items.Names())
	population := make([]float64, len(items))
	m.Engine.Score(ids.Unknown, items, population)
	typicalScores := make([]float64, typicalItems)
	m.Engine.Score(ids.Unknown, typical.Columns(0), typicalScores)
	floats.AddConst(-stat.Mean(typicalScores, nil), population)
	for r, u := range m.Users.FindAll(heldOut.Users.Names()) {
		level := 0.0
		if u != ids.Unknown {
			level = b.level(m.Row(int(u)))
		}
		centre := stat.Mean(usual[r*typicalItems:][:typicalItems], nil)
		for k := heldOut.Start[r]; k < heldOut.Start[r+1]; k++ {
			e.actual = append(e.actual, b.standard(heldOut.Val[k])-level-typicalEffect)
			e.model = append(e.model, (scores[k]-centre)/unit)
			e.population = append(e.population, population[heldOut.Col[k]]/unit)
			e.baseline = append(e.baseline, b.Effect(int(items[heldOut.Col[k]]))-typicalEffect)
		}
	}
	return nil
}

// typicalCells asks about the same few items for every user. Each item's chance follows its audience.
func typicalCells(train scoring.Data, b Baseline, users *ids.Index) (cells scoring.Data, meanEffect float64) {
	items := make([]int32, typicalItems)
	for k := range items {
		items[k] = train.Col[k*train.Len()/typicalItems]
		meanEffect += b.Effects[items[k]] / typicalItems
	}
	cells = scoring.Data{Users: users, Items: train.Items, Matrix: sparse.Empty[float64](train.Cols)}
	for range users.Len() {
		cells.Append(items, nil)
	}
	return cells, meanEffect
}

// correlation is that of the ratings with a mix in which the model has the given weight, or 0 if either is flat.
func (e *evidence) correlation(weight float64) float64 {
	mixed := floats.ScaleTo(make([]float64, len(e.actual)), weight, e.model)
	floats.AddScaled(mixed, 1-weight, e.baseline)
	if r := stat.Correlation(mixed, e.actual, nil); !scoring.NotFinite(r) {
		return r
	}
	return 0
}

// leastWeight is what a model keeps without any evidence, so that it still breaks the baseline's ties.
const leastWeight = 0.001

// distinctWeights is about how many weights give orders that differ. It is the number of candidates that a slope stands for.
const distinctWeights = 6

// weight is the model's share of the best mix, by least squares. Chance gets no credit: the model's
// coefficient is lowered by its uncertainty.
func (e *evidence) weight() float64 {
	weight := e.rankerWeight
	if e.predicts {
		weight = e.predictorWeight
	}
	w := weight()
	if !(w > leastWeight) { // NaN if there is no evidence
		return leastWeight
	}
	return min(w, 1)
}

// predictorWeight fits actual − baseline = w·(model − baseline).
func (e *evidence) predictorWeight() float64 {
	return e.supported(func(x []float64) []float64 { return floats.SubTo(make([]float64, len(e.actual)), x, e.baseline) })
}

// rankerWeight fits actual = a·baseline + c·model, since a ranker's scale is its own, and gives c/(a + c).
func (e *evidence) rankerWeight() float64 {
	c := e.supported(func(x []float64) []float64 { return beyond(e.baseline, x) })
	a := ridgeSlope(e.baseline, e.actual) - c*ridgeSlope(e.baseline, e.model)
	return c / (max(a, 0) + c)
}

// supported is the model's coefficient, once the baseline is taken out. A model whose item effects are
// shrunk less than the baseline's can have the smaller error and yet the worse lists, as lucky rare
// items rise to the top. So for a gain that is not personal, every item is a candidate.
func (e *evidence) supported(lessBaseline func([]float64) []float64) float64 {
	residuals := lessBaseline(e.actual)
	changes := lessBaseline(e.model)
	common := lessBaseline(e.population)
	personal := cautiousSlope(beyond(common, changes), beyond(common, residuals), distinctWeights)
	return max(personal, cautiousSlope(changes, residuals, distinctWeights*e.items))
}

// ridgeSlope is the slope of y = slope·x, with a prior for an x that is flat.
func ridgeSlope(x, y []float64) float64 { return floats.Dot(x, y) / (floats.Dot(x, x) + 1) }

// beyond is what x leaves unexplained of y.
func beyond(x, y []float64) []float64 {
	return floats.AddScaledTo(make([]float64, len(y)), y, -ridgeSlope(x, y), x)
}

// cautiousSlope is the slope of y = slope·x, as far as it is sure among so many candidates.
func cautiousSlope(x, y []float64, candidates int) float64 {
	squares := floats.Dot(x, x)
	if squares == 0 || len(x) < 2 {
		return 0
	}
	slope := ridgeSlope(x, y) // for a tiny x, a plain slope can be huge by chance
	variance := (floats.Dot(y, y) - slope*slope*squares) / float64(len(x)-1)
	return tune.Sure(slope, math.Sqrt(max(variance, 0)/squares), float64(len(x)), candidates)
}
