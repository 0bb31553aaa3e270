package gpca

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/prefbook/prefbook/recsys/internal/models/axes"
	"github.com/prefbook/prefbook/recsys/internal/numerics/dense"
)

// expansion is the parameter expansion of Liu, Rubin & Wu (1998) for logit-normal factor analysis. The
// rows' prior is N(m, B⁻¹) and the penalty λ/2·vᵀB⁻¹v, which is the same model in other coordinates:
// u′ = B^½(u − m). Fitting m and B changes in one step the scales that EM takes hundreds to find.
type expansion struct {
	mean      *mat.VecDense // m
	precision *mat.SymDense // B
	inverse   *mat.SymDense
}

// standardPrior is N(0, I).
func standardPrior(rank int) expansion {
	identity := mat.NewSymDense(rank, nil)
	for l := range rank {
		identity.SetSym(l, l, 1)
	}
	return expansion{mat.NewVecDense(rank, nil), identity, identity}
}

// bestExpansion maximises the bound over m and B. With S the rows' scatter and Q = VᵀV, B solves
// B S B = N B + λ Q, and so X = S^½ B S^½ solves X² = N X + λ S^½ Q S^½.
func bestExpansion(rows posterior, columns *side, penalty float64) expansion {
	count, mean, scatter := rows.totalMoments()
	const leastVariance = 1e-4 // momentum may overshoot zero
	root := applyToEigenvalues(scatter, func(x float64) float64 { return math.Sqrt(max(x, leastVariance*count)) })
	var product mat.Dense
	product.Product(root, columns.gram(), root)
	x := applyToEigenvalues(symmetric(&product), func(e float64) float64 { return (count + math.Sqrt(count*count+4*penalty*max(e, 0))) / 2 })
	inverseRoot := power(root, -1)
	product.Product(inverseRoot, x, inverseRoot)
	precision := symmetric(&product)
	return expansion{mean, precision, power(precision, -1)}
}

// totalMoments is the number of lines, the mean of their vectors, and their expected scatter about it.
func (p posterior) totalMoments() (count float64, mean *mat.VecDense, scatter *mat.SymDense) {
	sums := make([]float64, dense.Triangle(p.rank+1))
	for r, w := range p.weight {
		for k, x := range p.second.Row(r)[:len(sums)] {
			sums[k] += float64(w) * float64(x)
		}
	}
	count = sums[len(sums)-1]
	mean = mat.NewVecDense(p.rank, sums[dense.Triangle(p.rank):][:p.rank])
	mean.ScaleVec(1/count, mean)
	scatter = mat.NewSymDense(p.rank, nil)
	for i := range p.rank {
		for j := range i + 1 {
			scatter.SetSym(j, i, sums[dense.Triangle(i)+j]-count*mean.AtVec(i)*mean.AtVec(j))
		}
	}
	return count, mean, scatter
}

// rowCost is the rows' expected negative log-prior, but for constants.
func (e expansion) rowCost(rows posterior) float64 {
	count, mean, scatter := rows.totalMoments()
	mean.SubVec(mean, e.mean)
	logDet, _ := mat.LogDet(e.precision)
	return (traceOfProduct(e.precision, scatter) + count*mat.Inner(mean, e.precision, mean) - count*logDet) / 2
}

// columnCost is the penalty on V.
func (e expansion) columnCost(columns *side, penalty float64) float64 {
	return penalty / 2 * traceOfProduct(e.inverse, columns.gram())
}

// standardise rewrites a model in the coordinates in which the prior is N(0, I). Θ stays as it is.
func (e expansion) standardise(m axes.Model) axes.Model {
	rank := e.mean.Len()
	u := m.Rows.Dense(rank)
	v := m.Columns.Dense(rank)
	biases := m.Columns.Column(rank)
	mean := e.mean.RawVector().Data
	for r := range m.Rows.Rows() {
		floats.Sub(u.RawRowView(r), mean)
	}
	for c := range biases {
		biases[c] += floats.Dot(v.RawRowView(c), mean)
	}
	u.Mul(u, power(e.precision, 0.5))
	v.Mul(v, power(e.precision, -0.5))
	return axes.Model{Rows: axes.Rows(u), Columns: axes.Columns(v, biases)}
}

// applyToEigenvalues is the matrix function f(s). It is NaN if s is not finite.
func applyToEigenvalues(s *mat.SymDense, f func(float64) float64) *mat.SymDense {
	n := s.SymmetricDim()
	result := mat.NewSymDense(n, nil)
	var eigen mat.EigenSym
	if !eigen.Factorize(s, true) {
		result.ScaleSym(math.NaN(), result)
		return result
	}
	var vectors mat.Dense
	eigen.VectorsTo(&vectors)
	for l, value := range eigen.Values(nil) {
		result.SymRankOne(result, f(value), vectors.ColView(l))
	}
	return result
}

func power(s *mat.SymDense, exponent float64) *mat.SymDense {
	return applyToEigenvalues(s, func(x float64) float64 { return math.Pow(x, exponent) })
}

// symmetric copies a matrix that is symmetric but for rounding.
func symmetric(m *mat.Dense) *mat.SymDense {
	n, _ := m.Dims()
	return mat.NewSymDense(n, mat.DenseCopyOf(m).RawMatrix().Data)
}

func traceOfProduct(a, b mat.Matrix) float64 {
	var product mat.Dense
	product.MulElem(a, b)
	return mat.Sum(&product)
}
