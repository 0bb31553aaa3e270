package ials

import (
	"math"

	"github.com/prefbook/prefbook/recsys/internal/models/factor"
	"github.com/prefbook/prefbook/recsys/internal/numerics/dense"
	"github.com/prefbook/prefbook/recsys/internal/numerics/simd"
)

// Update is eq. 4, and with users and items swapped eq. 5:
//
//	xᵤ = (YᵀY + λI + Yᵀ(Cᵘ − I)Y)⁻¹·YᵀCᵘp(u)
//
// The rows of y are the items' factors, in the basis in which YᵀY + λI is the identity. had lists the items whose
// p is 1, and excess their c − 1. Update returns the user's part of the loss, and leaves the matrix factored in system.
func Update(x []float32, y factor.Table, had []int32, excess []float32, system *dense.Ridge) (loss float64) {
	system.Reset(nil)
	for k := range y.Width - 1 {
		system.Penalise(k, 1, 0) // YᵀY + λI
	}
	roots := make([]float32, len(had))
	right := simd.Make(y.Width)
	for k, i := range had {
		confidence := 1 + excess[k]
		roots[k] = float32(math.Sqrt(float64(excess[k])))
		simd.Axpy(confidence, y.Row(int(i)), right) // YᵀCᵘp(u)
		loss += float64(confidence)
	}
	system.Add(y.Data, had, make([]float32, len(had)), roots) // Yᵀ(Cᵘ − I)Y
	system.Pull(right)
	system.Solve(x)
	return loss - float64(simd.Dot(x, right))
}
