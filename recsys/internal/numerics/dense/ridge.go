package dense

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/prefbook/prefbook/recsys/internal/numerics/simd"
)

// RidgeWidth is the length of a table's rows for n unknowns: n features, an offset, and zeros up to a whole line.
func RidgeWidth(n int) int { return simd.Pad(n + 1) }

// ridgeChunk is the number of observations packed at a time, few enough to stay in the first-level cache.
const ridgeChunk = 96

var ones = slices.Repeat([]float32{1}, ridgeChunk)

// Ridge solves the small, weighted, penalised least-squares problems of alternating fits. It is the
// normal equations of one, reused for many.
//
// It keeps one matrix, [X y]ᵀ[X y], with the targets as a last column. One pass then builds both
// sides of the equations, and the Cholesky factor's last column is already half the solution.
type Ridge struct {
	n, width              int
	gram, packed, inverse []float32
}

// NewRidge makes a system of n unknowns.
func NewRidge(n int) *Ridge {
	width := RidgeWidth(n)
	return &Ridge{n, width, simd.Make(width * width), simd.Make(ridgeChunk * width), make([]float32, n)}
}

// Prior is a Gaussian prior, laid out as a Ridge is.
type Prior []float32

// NewPrior lays out the penalty xᵀ·precision·x on n unknowns.
func NewPrior(n int, precision func(i, j int) float64) Prior {
	width := RidgeWidth(n)
	p := simd.Make(width * width)
	for i := range n {
		for j := range n {
			p[i*width+j] = float32(precision(i, j))
		}
	}
	return p
}

// Reset starts a new problem from a prior, which may be nil.
func (s *Ridge) Reset(prior Prior) { clear(s.gram[copy(s.gram, prior):]) }

// Penalise adds λ·(x[i] − mean)² to the loss.
func (s *Ridge) Penalise(i int, lambda, mean float32) {
	s.gram[i*s.width+i] += lambda
	s.gram[i*s.width+s.n] += lambda * mean
	s.gram[s.n*s.width+i] += lambda * mean
	s.gram[s.n*s.width+s.n] += lambda * mean * mean
}

// Pull adds −2·pull·x to the loss. With the precision times a mean, it moves the prior to that mean.
func (s *Ridge) Pull(pull []float32) {
	for i, p := range pull[:s.n] {
		s.gram[i*s.width+s.n] += p
	}
}

// Add adds (scales[k]·(targets[k] − offset − features·x))² to the loss for each of table's given
// rows. Nil scales are all 1.
func (s *Ridge) Add(table []float32, rows []int32, targets, scales []float32) {
	for lo := 0; lo < len(rows); lo += ridgeChunk {
		hi, scale := min(lo+ridgeChunk, len(rows)), ones
		if scales != nil {
			scale = scales[lo:hi]
		}
		simd.Pack(s.packed, table, s.width, rows[lo:hi], s.n, targets[lo:hi], scale)
		simd.AddGram(s.gram, s.packed, s.width, s.n+1, hi-lo)
	}
}

// Solve writes the best x and returns its loss. An unknown that the data does not determine is 0.
// It ends the problem: only Perturb and Influence may follow.
func (s *Ridge) Solve(x []float32) (loss float64) {
	simd.Cholesky(s.gram, s.width, s.inverse)
	loss = float64(s.gram[s.n*s.width+s.n])
	for j := range s.n {
		x[j] = s.gram[j*s.width+s.n]
		loss -= float64(x[j]) * float64(x[j])
	}
	s.Perturb(x)
	return max(loss, 0)
}

// Perturb solves R·x = z in place, where RᵀR is the system's matrix. It turns standard normal draws
// into a draw of the posterior's distance from its mean.
func (s *Ridge) Perturb(z []float32) {
	z = z[:s.n]
	for j := s.n - 1; j >= 0; j-- {
		row := s.gram[j*s.width:][:len(z)]
		// The latest unknown is added last, so that one row's sum overlaps the next one's.
		var even, odd float32
		c := len(z) - 1
		for ; c > j+1; c -= 2 {
			even, odd = even+row[c]*z[c], odd+row[c-1]*z[c-1]
		}
		if c > j {
			even += row[c] * z[c]
		}
		z[j] = (z[j] - even - odd) * s.inverse[j]
	}
}

// Influence multiplies v by the inverse of the system's matrix, in place.
func (s *Ridge) Influence(v []float32) {
	for j := range s.n {
		v[j] *= s.inverse[j]
		simd.Axpy(-v[j], s.gram[j*s.width+j+1:j*s.width+s.n], v[j+1:])
	}
	s.Perturb(v)
}

// AddInverse adds the lower triangle of the inverse of the system's matrix to lower. It spoils column.
func (s *Ridge) AddInverse(lower, column []float32) {
	for j := range s.n {
		clear(column[:s.n])
		column[j] = 1
		s.Influence(column)
		simd.Axpy(1, column[:j+1], lower[Triangle(j):])
	}
}

// Load starts a problem from normal equations that are already summed. lower lists the matrix's
// lower triangle row by row.
func (s *Ridge) Load(lower, right []float32) {
	s.Reset(nil)
	for i := range s.n {
		for j, v := range lower[Triangle(i):][:i+1] {
			s.gram[j*s.width+i] = v
		}
		s.gram[i*s.width+s.n] = right[i]
	}
}

// LogDet is the log-determinant of the system's matrix. It may follow Solve.
func (s *Ridge) LogDet() (sum float64) {
	for _, inverse := range s.inverse {
		sum -= 2 * math.Log(float64(inverse))
	}
	return sum
}

// Triangle is the number of entries in the lower triangle of an n × n matrix.
func Triangle(n int) int { return n * (n + 1) / 2 }

// SetOuter writes the lower triangle of scale × v vᵀ, row by row.
func SetOuter(outer, v []float32, scale float32) {
	for i, x := range v {
		x *= scale
		for j, y := range v[:i+1] {
			outer[j] = x * y
		}
		outer = outer[i+1:]
	}
}

// Lower lists scale × the lower triangle, row by row.
func Lower(s *mat.SymDense, scale float64) (list []float32) {
	for i := range s.SymmetricDim() {
		for j := range i + 1 {
			list = append(list, float32(scale*s.At(i, j)))
		}
	}
	return list
}
