package gpca

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/prefbook/prefbook/recsys/internal/numerics/simd"
)

// nullAxis is the share of the largest singular value below which an axis is only rounding error.
const nullAxis = 1e-12

// balance rewrites UV + Δ without changing it, so that U is centred and both U and V have orthogonal
// axes of the same falling lengths. Of all the ways to write it, this one has the least penalty.
func (s *Solver) balance() {
	s.centre()
	rootU := s.rows.root()
	rootV := s.columns.root()
	var core mat.Dense // it has the singular values of UV
	core.Mul(rootU, rootV)
	var svd mat.SVD
	if !svd.Factorize(&core, mat.SVDThin) {
		return
	}
	values := svd.Values(nil)
	inverseRoots := mat.NewDiagDense(s.rank, nil)
	for l, value := range values {
		if value > nullAxis*values[0] {
			inverseRoots.SetDiag(l, 1/math.Sqrt(value))
		}
	}
	var left, right, toU, toV mat.Dense
	svd.UTo(&left)
	svd.VTo(&right)
	toU.Product(rootV, &right, inverseRoots)
	toV.Product(rootU, &left, inverseRoots)
	s.rows.transform(&toU)
	s.columns.transform(&toV)
}

// centre moves the mean of U into the biases.
func (s *Solver) centre() {
	mean := simd.Make(s.rows.vectors.Width)
	for l := range s.rank {
		sum := s.rows.total(func(r int) float64 { return float64(s.rows.vector(r)[l]) })
		mean[l] = float32(sum / float64(len(s.rowGroups.Of)))
	}
	for r := range s.rows.weight {
		simd.Axpy(-1, mean, s.rows.vectors.Row(r))
	}
	for c := range s.columns.weight {
		s.columns.vector(c)[s.rank] += simd.Dot(mean, s.columns.vectors.Row(c))
	}
}

// gram is UᵀU.
func (s *side) gram() *mat.SymDense {
	gram := make([]float64, s.rank*s.rank)
	u := make([]float64, s.rank)
	for r, w := range s.weight {
		for l, x := range s.vector(r)[:s.rank] {
			u[l] = float64(x)
		}
		for l, x := range u {
			floats.AddScaled(gram[l*s.rank:][:s.rank], float64(w)*x, u)
		}
	}
	return mat.NewSymDense(s.rank, gram)
}

// root is the square root of UᵀU.
func (s *side) root() *mat.SymDense {
	return applyToEigenvalues(s.gram(), func(x float64) float64 { return math.Sqrt(max(x, 0)) })
}

// transform multiplies the side's factors by a matrix.
func (s *side) transform(by *mat.Dense) {
	product := make([]float64, s.rank)
	for r := range s.weight {
		u := s.vector(r)[:s.rank]
		clear(product)
		for l, x := range u {
			floats.AddScaled(product, float64(x), by.RawRowView(l))
		}
		for l, x := range product {
			u[l] = float32(x)
		}
	}
}
