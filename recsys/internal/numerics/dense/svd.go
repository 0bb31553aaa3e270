package dense

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/prefbook/prefbook/recsys/internal/numerics/loop"
	"github.com/prefbook/prefbook/recsys/internal/numerics/simd"
)

// SVD finds an operator's leading singular values and vectors by block Lanczos iteration (Golub &
// Underwood 1977) on AᵀA or AAᵀ, whichever is smaller, with full reorthogonalisation.
//
// Squaring in float32 gives a value σ a relative error of about 1e-7·(σ₁/σ)². A value that is repeated
// more often than a block is wide, which is at least 16, may be found too few times.
type SVD struct {
	Rank      int     // at most the operator's shorter side
	Tolerance float64 // stop once no value grows by this share between two checks; 0 fills the basis
	Basis     int     // the most vectors to hold; by default 5·Rank + 256
	Seed      uint64
	Task      string // shown on the progress bar
}

// Singular is an operator as about U·diag(Values)·Vᵀ. Where a value is only rounding error it is
// zero, and so is its vector on the operator's longer side.
type Singular struct {
	U, V    Matrix
	Values  []float64    // falling
	History loop.History // the sum of the squared values at each check
}

// block is the number of vectors that a step adds. Narrow blocks need a smaller basis, and wide ones
// fewer passes over it.
func (s SVD) block() int { return min(max(s.Rank/8/simd.Line, 1), 4) * simd.Line }

func (s SVD) basis(side int) int {
	if s.Basis == 0 {
		return min(5*s.Rank+256, side)
	}
	return min(max(s.Basis, s.Rank), side)
}

// Bytes estimates what Of allocates.
func (s SVD) Bytes(rows, cols int) float64 {
	side := min(rows, cols)
	basis := s.basis(side)
	const squares = 8 // the projection, its copy, and the list of rotations
	return Bytes(side, basis) + Bytes(rows+cols, s.Rank+2*s.block()) + squares*Bytes(basis, basis)
}

// Of decomposes a.
func (s SVD) Of(ctx context.Context, a Operator) (Singular, error) {
	rows, cols := a.Dims()
	if rows < cols {
		result, err := s.Of(ctx, a.T())
		result.U, result.V = result.V, result.U
		return result, err
	}
	l := newLanczos(a, s.basis(cols), s.block(), s.Seed)
	progress := loop.Progress{Task: s.Task, Total: l.basis.Cols}
	defer func() {
		progress.Total = progress.Done
		progress.Finish(ctx)
	}()
	var (
		result  Singular
		reduced tridiagonal
		squares []float64
	)
	for size := 2 * s.Rank; l.size < l.basis.Cols && !result.History.Converged; size = l.size + max(l.size/8, 2*s.block()) {
		for l.size < l.basis.Cols && (l.size < size || s.Tolerance == 0) {
			if err := l.step(ctx); err != nil {
				return Singular{}, err
			}
			progress.Reach(ctx, l.size)
		}
		var err error
		if reduced, err = l.reduce(ctx); err != nil {
			return Singular{}, err
		}
		latest, err := reduced.values()
		if err != nil {
			return Singular{}, err
		}
		result.History.Converged = l.size == cols || squares != nil && settled(squares, latest, s.Tolerance)
		squares = latest[:s.Rank]
		result.History.Objective = append(result.History.Objective, floats.Sum(squares))
	}
	vectors, err := reduced.vectors(ctx, s.Rank)
	if err != nil {
		return Singular{}, err
	}
	result.V = New(cols, s.Rank)
	if err := Mul(ctx, result.V, l.basis.Columns(0, l.size), vectors.T()); err != nil {
		return Singular{}, err
	}
	result.U = New(rows, s.Rank)
	if err := a.Mul(ctx, result.U, result.V); err != nil {
		return Singular{}, err
	}
	result.Values = normalise(result.U, squares)
	return result, nil
}

// rounding is the share of the largest squared singular value below which another is only rounding error.
const rounding = 1e-6

func settled(before, after []float64, tolerance float64) bool {
	for k, square := range before {
		if after[k]-square > 2*tolerance*after[k]+rounding*after[0] {
			return false
		}
	}
	return true
}

// normalise turns A·V into U, and returns the singular values.
func normalise(u Matrix, squares []float64) []float64 {
	values := make([]float64, len(squares))
	scales := make([]float32, len(squares))
	for k, square := range squares {
		if square > rounding*squares[0] && square > 0 {
			values[k] = math.Sqrt(square)
			scales[k] = float32(1 / values[k])
		}
	}
	for i := range u.Rows {
		row := u.Row(i)
		for k, scale := range scales {
			row[k] *= scale
		}
	}
	return values
}

// lanczos grows an orthonormal basis Q of a Krylov space of AᵀA.
type lanczos struct {
	a          Operator
	basis      Matrix
	projection Matrix // the upper triangle of QᵀAᵀA·Q, which is block tridiagonal
	size       int    // columns of the basis so far
	next       Matrix // the directions that the next step adds
	spare      Matrix
	image      Matrix
	random     *rand.Rand
}

func newLanczos(a Operator, basis, block int, seed uint64) *lanczos {
	rows, cols := a.Dims()
	random := rand.New(rand.NewPCG(seed, 0))
	return &lanczos{
		a: a, basis: New(cols, basis), projection: New(basis, basis),
		next: Random(cols, block, 1, random), spare: New(cols, block), image: New(rows, block), random: random,
	}
}

func (l *lanczos) step(ctx context.Context) error {
	lo := l.size
	hi := min(lo+l.next.Cols, l.basis.Cols)
	next, block, image := l.next.Columns(0, hi-lo), l.spare.Columns(0, hi-lo), l.image.Columns(0, hi-lo)
	if err := l.orthonormalise(ctx, block, next); err != nil {
		return err
	}
	l.basis.Columns(lo, hi).Copy(block)
	l.size = hi
	if err := l.a.Mul(ctx, image, block); err != nil {
		return err
	}
	if err := l.a.T().Mul(ctx, next, image); err != nil {
		return err
	}
	// But for rounding, the product has parts only along the last two blocks.
	recent := max(lo-l.next.Cols, 0)
	return projectOut(ctx, next, l.basis.Columns(recent, hi), l.projection.Slice(recent, hi, lo, hi))
}

// projectOut takes from x its parts along the orthonormal columns of q, and writes their sizes to parts.
func projectOut(ctx context.Context, x, q, parts Matrix) error {
	if err := Mul(ctx, parts, q.T(), x); err != nil {
		return err
	}
	return MulAdd(ctx, x, -1, q, parts)
}

// orthonormalise sets out to orthonormal columns that span x, which it spoils, and are orthogonal to
// the basis. Random directions replace any that x lacks.
func (l *lanczos) orthonormalise(ctx context.Context, out, x Matrix) error {
	const mostRounds = 20
	parts := New(l.size, x.Cols)
	for range mostRounds {
		lengths, err := choleskyQR(ctx, out, x)
		if err != nil {
			return err
		}
		for j, length := range lengths {
			if length == 0 {
				out.Columns(j, j+1).Copy(Random(out.Rows, 1, float32(math.Sqrt(3/float64(out.Rows))), l.random))
			}
		}
		x.Copy(out)
		if err := projectOut(ctx, x, l.basis.Columns(0, l.size), parts); err != nil {
			return err
		}
		if lengths, err = choleskyQR(ctx, out, x); err != nil {
			return err
		}
		// Unit vectors that kept most of their length have not magnified any rounding error.
		if slices.Min(lengths) > 0.5 {
			return nil
		}
		x.Copy(out)
	}
	return errors.New("the singular vectors cannot be kept orthogonal: the values are too large or not finite")
}

// choleskyQR sets q to x·R⁻¹, and returns R's diagonal: what is left of each column's length once
// the earlier columns are taken out.
func choleskyQR(ctx context.Context, q, x Matrix) (lengths []float32, err error) {
	gram, err := Gram(ctx, x)
	if err != nil {
		return nil, err
	}
	r, inverse := Cholesky(gram)
	return r.diagonal(), Mul(ctx, q, x, inverse)
}

func (l *lanczos) reduce(ctx context.Context) (tridiagonal, error) {
	projection := New(l.size, l.size)
	projection.Copy(l.projection.Slice(0, l.size, 0, l.size))
	if err := mirror(ctx, projection); err != nil {
		return tridiagonal{}, err
	}
	return tridiagonalise(ctx, projection)
}
