package dynamic

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/floats/scalar"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/prefbook/prefbook/recsys/internal/numerics/parallel"
)

const (
	mostBlocks = 1000      // the runs of games whose forecasts are added up
	mostTuned  = 2_000_000 // more games would hardly move the settings
)

// tuned is the number of games, from the first, that tuning uses.
func (d data) tuned() int { return min(d.first.Len(), mostTuned) }

// forecasts runs a filter over the games, and gives the log-likelihood of its forecasts in each block of them.
func (d data) forecasts(ctx context.Context, s Settings) []float64 {
	const leastChance, nearUnderflow = 1e-15, 1e-200
	b := d.first
	f := newFilter(s, d.scales, d.ladder)
	f.admit(b)
	blocks := make([]float64, min(d.tuned(), mostBlocks))
	for block := 0; block < len(blocks) && ctx.Err() == nil; block++ {
		product := 1.0 // of the latest single games: one logarithm serves for many
		for k := block * d.tuned() / len(blocks); k < (block+1)*d.tuned()/len(blocks); k++ {
			chance := max(f.learn(b, k), leastChance)
			if b.Weight[k] == 1 && product > nearUnderflow {
				product *= chance
			} else {
				blocks[block] += b.Weight[k]*math.Log(chance) + math.Log(product)
				product = 1
			}
		}
		blocks[block] += math.Log(product)
	}
	return blocks
}

// dial is a setting that is free to be tuned.
type dial struct {
	of    func(s *Settings) *float64
	usual float64 // the median of its log-normal prior
	most  float64
}

// optimise moves the dials to the mode of the forecasts' likelihood, on the scale of logarithms. It is the method of
// Berndt, Hall, Hall & Hausman (1974): Newton's, with the covariance of the blocks' slopes for the curvature.
func (d data) optimise(ctx context.Context, s Settings, dials []dial) (Settings, []float64, error) {
	const (
		precision   = 0.5 // of each dial's prior
		nudge       = 1e-4
		longestStep = 1.0
		mostSteps   = 15
		halvings    = 3
	)
	enough := max(0.02, 1e-5*floats.Sum(d.first.Weight[:d.tuned()])) // a gain in log-likelihood
	at := func(x []float64) Settings {
		moved := s
		for k, dial := range dials {
			*dial.of(&moved) = min(dial.usual*math.Exp(x[k]), dial.most)
		}
		return moved
	}
	x := make([]float64, len(dials))
	for k, dial := range dials {
		if value := *dial.of(&s); value > 0 {
			x[k] = math.Log(value / dial.usual)
		}
	}
	objective := func(x, blocks []float64) float64 { return floats.Sum(blocks) - precision*floats.Dot(x, x)/2 }
	blocks := d.forecasts(ctx, at(x))
	for step := 0; step < mostSteps && len(dials) > 0 && len(blocks) > 1; step++ {
		slopes := mat.NewDense(len(dials), len(blocks), nil)
		gradient := mat.NewVecDense(len(dials), nil)
		err := parallel.Each(ctx, parallel.Even(len(dials), 1), func(k, _ int) {
			nudged := slices.Clone(x)
			nudged[k] += nudge
			row := floats.SubTo(slopes.RawRowView(k), d.forecasts(ctx, at(nudged)), blocks)
			floats.Scale(1/nudge, row)
			gradient.SetVec(k, floats.Sum(row)-precision*x[k])
		})
		if err != nil {
			return s, nil, err
		}
		var curvature mat.SymDense
		stat.CovarianceMatrix(&curvature, slopes.T(), nil)
		curvature.ScaleSym(float64(len(blocks)), &curvature)
		for k := range dials {
			curvature.SetSym(k, k, curvature.At(k, k)+precision)
		}
		var move mat.VecDense
		if move.SolveVec(&curvature, gradient) != nil || mat.Dot(&move, gradient)/2 < enough {
			break
		}
		before := objective(x, blocks)
		length := min(longestStep/mat.Norm(&move, math.Inf(1)), 1)
		for range halvings + 1 {
			next := floats.AddScaledTo(make([]float64, len(x)), x, length, move.RawVector().Data)
			if tried := d.forecasts(ctx, at(next)); objective(next, tried) > before {
				x, blocks = next, tried
				break
			}
			length /= 2
		}
		if objective(x, blocks)-before < enough {
			break
		}
	}
	s = at(x)
	for _, dial := range dials { // three digits, so that the settings that are shown rebuild the model
		value := dial.of(&s)
		*value = scalar.Round(*value, 2-int(math.Floor(math.Log10(*value))))
	}
	return s, blocks, ctx.Err()
}
