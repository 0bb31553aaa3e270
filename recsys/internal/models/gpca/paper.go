package gpca

import (
	"math"

	"gonum.org/v1/gonum/mat"
)

// PaperALS is one iteration of the alternating least squares of Schein, Saul & Ungar (2003), written to
// be read. It is the oracle of Solver.FitPublished.
//
// x is N × D, of zeros and ones, with NaN for a missing cell. u (N × L), v (D × L) and delta (D) are
// updated in place. Each update maximises a quadratic lower bound on the log-likelihood, which touches
// it at the present Θ.
func PaperALS(x, u, v *mat.Dense, delta []float64) error {
	rows, columns := x.Dims()
	_, rank := u.Dims()

	// U-update: u_n solves (Σ_d T_nd v_d v_dᵀ) u_n = Σ_d (S_nd − T_nd Δ_d) v_d.
	s, t := paperBound(x, u, v, delta)
	for n := range rows {
		a, b := mat.NewSymDense(rank, nil), mat.NewVecDense(rank, nil)
		for d := range columns {
			a.SymRankOne(a, t.At(n, d), v.RowView(d))
			b.AddScaledVec(b, s.At(n, d)-t.At(n, d)*delta[d], v.RowView(d))
		}
		if err := mat.NewVecDense(rank, u.RawRowView(n)).SolveVec(a, b); err != nil {
			return err
		}
	}

	// V-update: v_d solves (Σ_n T_nd u_n u_nᵀ) v_d = Σ_n (S_nd − T_nd Δ_d) u_n.
	s, t = paperBound(x, u, v, delta)
	for d := range columns {
		a, b := mat.NewSymDense(rank, nil), mat.NewVecDense(rank, nil)
		for n := range rows {
			a.SymRankOne(a, t.At(n, d), u.RowView(n))
			b.AddScaledVec(b, s.At(n, d)-t.At(n, d)*delta[d], u.RowView(n))
		}
		if err := mat.NewVecDense(rank, v.RawRowView(d)).SolveVec(a, b); err != nil {
			return err
		}
	}

	// Δ-update: Δ_d = Σ_n (S_nd − T_nd u_n·v_d) / Σ_n T_nd.
	s, t = paperBound(x, u, v, delta)
	for d := range columns {
		sum := 0.0
		for n := range rows {
			sum += s.At(n, d) - t.At(n, d)*mat.Dot(u.RowView(n), v.RowView(d))
		}
		delta[d] = sum / mat.Sum(t.ColView(d))
	}
	return nil
}

// paperBound returns S = 2X − 1 and T = tanh(Θ/2)/Θ, where Θ = UV + Δ. Both are 0 in a missing cell.
func paperBound(x, u, v *mat.Dense, delta []float64) (s, t *mat.Dense) {
	rows, columns := x.Dims()
	s, t = mat.NewDense(rows, columns, nil), mat.NewDense(rows, columns, nil)
	for n := range rows {
		for d := range columns {
			if math.IsNaN(x.At(n, d)) {
				continue
			}
			s.Set(n, d, 2*x.At(n, d)-1)
			theta := mat.Dot(u.RowView(n), v.RowView(d)) + delta[d]
			if theta == 0 {
				t.Set(n, d, 0.5) // the limit
			} else {
				t.Set(n, d, math.Tanh(theta/2)/theta)
			}
		}
	}
	return s, t
}
