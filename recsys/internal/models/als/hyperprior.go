package als

import (
	"errors"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distmat"

	"github.com/prefbook/prefbook/recsys/internal/models/factor"
	"github.com/prefbook/prefbook/recsys/internal/numerics/dense"
)

// Population is the Gaussian from which one side's rows come. Its mean is linear in a row's features.
type Population struct {
	Precision   dense.Prior
	NaturalMean factor.Table // features × unknowns: a row's features times this is the precision times its mean
}

// solve puts in w.x the posterior mean of a row with the given features and ratings.
func (p Population) solve(w *worker, features []float32, other factor.Table, columns []int32, targets, scales []float32) {
	w.Reset(p.Precision)
	times(w.x, features, p.NaturalMean)
	w.Pull(w.x)
	w.Add(other.Data, columns, targets, scales)
	w.Solve(w.x)
}

const (
	slopePrecision = 2    // β₀
	priorScatter   = 3    // W₀⁻¹ is this times the identity
	rounding       = 1e-5 // covers the error of sums taken in float32
)

var errIndefinite = errors.New("the factors' covariance is not positive definite: use a smaller rank")

// drawPopulation draws a side's population given its rows: the Gaussian–Wishart step, with
// a regression on features in place of one mean.
func drawPopulation(s *side, features factor.Table, random *rand.Rand) (Population, error) {
	n := s.Unknowns()
	unknown := func(j int) int { return j + j/s.Rank } // the column of a held row: the bias lies past the 1
	xx := crossProduct(s.table, s.table)
	fx := crossProduct(features, s.table)
	ff := crossProduct(features, features)

	evidence := mat.NewSymDense(FeatureWidth, ff.RawMatrix().Data)
	moments := mat.NewDense(FeatureWidth, n, nil)
	for f := range FeatureWidth {
		evidence.SetSym(f, f, (1+rounding)*evidence.At(f, f)+slopePrecision)
		for j := range n {
			moments.Set(f, j, fx.At(f, unknown(j)))
		}
	}
	var evidenceRoot, scatterRoot mat.Cholesky
	var slopes, explained mat.Dense
	if !evidenceRoot.Factorize(evidence) || evidenceRoot.SolveTo(&slopes, moments) != nil {
		return Population{}, errIndefinite
	}
	explained.Mul(moments.T(), &slopes)

	scatter, inverse := mat.NewSymDense(n, nil), mat.NewSymDense(n, nil)
	for i := range n {
		for j := i; j < n; j++ {
			scatter.SetSym(i, j, xx.At(unknown(i), unknown(j))-explained.At(i, j))
		}
		scatter.SetSym(i, i, scatter.At(i, i)+rounding*xx.At(unknown(i), unknown(i))+priorScatter)
	}
	if !scatterRoot.Factorize(scatter) || scatterRoot.InverseTo(inverse) != nil {
		return Population{}, errIndefinite
	}
	wishart, ok := distmat.NewWishart(inverse, float64(n+s.table.Rows()), random)
	if !ok {
		return Population{}, errIndefinite
	}
	var precisionRoot mat.Cholesky
	wishart.RandCholTo(&precisionRoot)

	// With evidence = UᵀU and precision = RᵀR, the slopes' draw is slopes + U⁻¹·noise·R⁻ᵀ.
	noise := mat.NewDense(FeatureWidth, n, nil)
	noise.Apply(func(int, int, float64) float64 { return random.NormFloat64() }, noise)
	var perturbation, weighted mat.Dense
	if perturbation.Solve(evidenceRoot.RawU(), noise) != nil {
		return Population{}, errIndefinite
	}
	precision := mat.NewSymDense(n, nil)
	precisionRoot.ToSym(precision)
	noise.Mul(&perturbation, precisionRoot.RawU())
	weighted.Mul(&slopes, precision)
	weighted.Add(&weighted, noise)

	p := Population{dense.NewPrior(n, precision.At), factor.NewTable(FeatureWidth, s.Width())}
	for f := range FeatureWidth {
		for j := range n {
			p.NaturalMean.Row(f)[j] = float32(weighted.At(f, j))
		}
	}
	return p, nil
}
