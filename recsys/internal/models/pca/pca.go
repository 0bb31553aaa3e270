// Package pca finds the leading principal components of a sparse table: the truncated SVD of the
// table less its columns' means, X − 1μᵀ ≈ P Σ Qᵀ. The centred table is never formed.
//
//	X − 1μᵀ                   centred
//	P, Σ and Q                Fit, by dense.SVD
//	Σ less a penalty          Result.Shrunk
//	u = (x − μ) V / (σ + λ)   Project
package pca

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/prefbook/prefbook/recsys/internal/data/cells"
	"github.com/prefbook/prefbook/recsys/internal/models/axes"
	"github.com/prefbook/prefbook/recsys/internal/models/factor"
	"github.com/prefbook/prefbook/recsys/internal/numerics/dense"
	"github.com/prefbook/prefbook/recsys/internal/numerics/loop"
)

// Settings says how much to find, and how exactly.
type Settings struct {
	svd   dense.SVD
	exact bool // find even the values that are too small beside the largest for float32
}

// Exact finds each singular value to about five digits. The rank is at most the table's shorter side.
func Exact(rank int) Settings {
	tolerance := 1e-3 // it is the change between two checks, and the error is far smaller
	if rank <= lowRank {
		tolerance = 1e-5
	}
	return Settings{dense.SVD{Rank: rank, Tolerance: tolerance, Task: "Linear PCA"}, true}
}

// lowRank is the rank up to which further digits cost next to nothing.
const lowRank = 16

// Rough is enough to start another method from.
func Rough(rank int, seed uint64) Settings {
	return Settings{svd: dense.SVD{Rank: rank, Tolerance: 1e-2, Seed: seed, Task: "Linear PCA, for a start"}}
}

// Bytes is the memory that Fit needs beyond the table itself.
func (s Settings) Bytes(t cells.Table) float64 {
	const perCell = 2 * (4 + 4) // an index and a float32, by rows and by columns
	rows, columns := t.Dims()
	stored := float64(t.Values.Len() + t.Missing.Len())
	return perCell*stored + s.svd.Bytes(rows, columns) + dense.Bytes(rows+columns, s.svd.Rank+1)
}

// Result has U = P √Σ, V = Q √Σ and Δ = μ.
type Result struct {
	axes.Model
	Values  []float64    // Σ, falling
	History loop.History // of the share of the variance that is explained
}

const (
	// resolution is the smallest share of the largest singular value at which float32 finds another to four digits.
	resolution = 0.02
	// negligible is the share below which a value would not show in a float32 score.
	negligible = 1e-7
)

// Fit decomposes a table. A missing cell counts as its column's mean.
//
// Columns on very different scales give values of very different sizes. Those that one SVD resolves are
// then taken out of the table, in float64, and the rest come from another.
func Fit(ctx context.Context, t cells.Table, s Settings) (Result, error) {
	rank := s.svd.Rank
	rows, columns := t.Dims()
	result := Result{Values: make([]float64, rank)}
	result.Rows = factor.NewTable(rows, rank+1)
	result.Columns = factor.NewTable(columns, rank+1)
	for r := range rows {
		result.Rows.Row(r)[rank] = 1
	}
	means := make([]float64, columns)
	scatter := 0.0
	for c, m := range t.ColumnMoments() {
		means[c] = m.Mean
		result.Columns.Row(c)[rank] = float32(m.Mean)
		if !m.Constant {
			scatter += m.Scatter
		}
	}
	if scatter == 0 {
		return result, nil
	}

	a := centre(t, means)
	unit := math.Sqrt(scatter) // the SVD sees the table in this unit, so that its squares fit float32
	var operator dense.Operator
	if offset := math.Sqrt(float64(rows)) * floats.Norm(means, 2); resolution*offset < unit {
		operator = a.inFloat32(unit)
	} else {
		operator = a.deflated(result.Model, 0, unit)
	}
	for found := 0; found < rank; {
		s.svd.Rank = rank - found
		svd, err := s.svd.Of(ctx, operator)
		if err != nil {
			return Result{}, err
		}
		if found == 0 {
			result.History = svd.History
		}
		largest := unit * svd.Values[0]
		if largest <= negligible*result.Values[0] {
			break
		}
		count := len(svd.Values)
		if small := slices.IndexFunc(svd.Values, func(x float64) bool { return x < resolution*svd.Values[0] }); small > 0 && s.exact {
			count = small
		}
		result.keep(svd, count, found, unit)
		found += count
		if found < rank {
			unit = resolution * largest
			operator = a.deflated(result.Model, found, unit)
		}
	}
	return result, nil
}

// keep makes the SVD's first count axes the result's, from the given one on.
func (r *Result) keep(svd dense.Singular, count, from int, unit float64) {
	roots := make([]float32, count)
	for l := range roots {
		r.Values[from+l] = unit * svd.Values[l]
		roots[l] = float32(math.Sqrt(r.Values[from+l]))
	}
	fill := func(t factor.Table, vectors dense.Matrix) {
		for i := range vectors.Rows {
			out := t.Row(i)[from:]
			for l, x := range vectors.Row(i)[:count] {
				out[l] = roots[l] * x
			}
		}
	}
	fill(r.Rows, svd.U)
	fill(r.Columns, svd.V)
}

// Shrunk takes the penalty off each singular value. That minimises |X − Θ|²/2 + penalty/2·(|U|² + |V|²).
func (r Result) Shrunk(penalty float64) axes.Model {
	if penalty == 0 {
		return r.Model
	}
	rank := len(r.Values)
	factors := make([]float64, rank)
	for l, value := range r.Values {
		if value > penalty {
			factors[l] = math.Sqrt(1 - penalty/value)
		}
	}
	shrunk := axes.Model{Rows: axes.Resize(r.Rows, rank, rank), Columns: axes.Resize(r.Columns, rank, rank)}
	axes.Scale(shrunk.Rows, factors)
	axes.Scale(shrunk.Columns, factors)
	return shrunk
}

// Explained is what the shrunk model takes off the squared error of a complete table.
func (r Result) Explained(penalty float64) (sum float64) {
	for _, value := range r.Values {
		sum += max(value*value-penalty*penalty, 0)
	}
	return sum
}

// Project gives new rows their (u, 1). A missing cell counts as its column's mean.
func Project(ctx context.Context, t cells.Table, columns factor.Table, rank int, penalty float64) (factor.Table, error) {
	u := mat.NewDense(t.Values.Rows(), rank, nil)
	err := centre(t, columns.Column(rank)).times(ctx, columns.Dense(rank), u)
	values := axes.Squares(columns, rank)
	u.Apply(func(_, l int, x float64) float64 {
		if values[l] == 0 {
			return 0
		}
		return x / (values[l] + penalty)
	}, u)
	return axes.Rows(u), err
}
