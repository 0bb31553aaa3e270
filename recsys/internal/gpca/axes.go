package gpca

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/prefbook/prefbook/recsys/internal/simd"
)

// balance rewrites UV + Δ without changing it, so that U is centred and both U and V have orthogonal
// axes of the same falling lengths. Of all the ways to write it, this one has the least penalty.
func (f *fit) balance() {
	f.centre()
	rootU, rootV := f.rows.root(), f.columns.root()
	var core, p, q, toU, toV mat.Dense
	var svd mat.SVD
	if core.Mul(rootU.T(), rootV); !svd.Factorize(&core, mat.SVDThin) {
		return
	}
	svd.UTo(&p)
	svd.VTo(&q)
	toU.Mul(rootV, &q)
	toV.Mul(rootU, &p)
	values := svd.Values(nil)
	for l, value := range values {
		if values[l] = 0; value > 1e-12*max(mat.Norm(&core, 1), 1e-30) {
			values[l] = 1 / math.Sqrt(value)
		}
	}
	f.rows.turn(&toU, values)
	f.columns.turn(&toV, values)
}

// centre moves the mean of U into the biases.
func (f *fit) centre() {
	rank, mean := f.rows.rank, simd.Make(f.rows.vectors.Width)
	count := f.rows.total(func(int) float64 { return 1 })
	for l := range rank {
		mean[l] = float32(f.rows.total(func(r int) float64 { return float64(f.rows.vector(r)[l]) }) / count)
	}
	for r := range f.rows.weight {
		simd.Axpy(-1, mean, f.rows.vectors.Row(r))
	}
	for c := range f.columns.weight {
		f.columns.vector(c)[rank] += simd.Dot(mean, f.columns.vectors.Row(c))
	}
}

// root is a matrix R for which R Rᵀ = UᵀU.
func (s *side) root() *mat.Dense {
	gram, u := make([]float64, s.rank*s.rank), make([]float64, s.rank)
	for r, w := range s.weight {
		for l, x := range s.vector(r)[:s.rank] {
			u[l] = float64(x)
		}
		for l, x := range u {
			floats.AddScaled(gram[l*s.rank:][:s.rank], float64(w)*x, u)
		}
	}
	var eigen mat.EigenSym
	root := mat.NewDense(s.rank, s.rank, nil)
	if eigen.Factorize(mat.NewSymDense(s.rank, gram), true) {
		values := eigen.Values(nil)
		eigen.VectorsTo(root)
		root.Apply(func(_, l int, x float64) float64 { return x * math.Sqrt(max(values[l], 0)) }, root)
	}
	return root
}

// turn multiplies the side's factors by a matrix, and then each by its scale.
func (s *side) turn(by *mat.Dense, scales []float64) {
	turned := make([]float64, s.rank)
	for r := range s.weight {
		u := s.vector(r)[:s.rank]
		clear(turned)
		for l, x := range u {
			floats.AddScaled(turned, float64(x), by.RawRowView(l))
		}
		for l, x := range turned {
			u[l] = float32(x * scales[l])
		}
	}
}
