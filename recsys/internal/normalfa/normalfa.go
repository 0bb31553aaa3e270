// Package normalfa fits normal linear factor analysis by EM: x_n = μ + V z_n + ε_n, with z_n ~ N(0, I)
// and ε_n ~ N(0, diag ψ). Missing cells are integrated out, and zeros cost nothing.
package normalfa

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/prefbook/prefbook/recsys/internal/cells"
	"github.com/prefbook/prefbook/recsys/internal/loop"
	"github.com/prefbook/prefbook/recsys/internal/pca"
)

// leastNoise is the smallest share of a column's variance left to noise. Without a floor the
// likelihood has no maximum when two columns are equal.
const leastNoise = 0.005

var errSingular = errors.New("the factors are not independent: use a lower rank")

// Parameters are V, μ and ψ.
type Parameters struct {
	V           *mat.Dense
	Mean, Noise []float64
}

// Fit maximises the likelihood, from the principal components of the standardised table.
func Fit(ctx context.Context, t cells.Table, rank int, plan loop.Plan) (Parameters, loop.History, error) {
	moments := t.ColumnMoments()
	p, err := start(ctx, t, moments, rank)
	if err != nil {
		return p, loop.History{}, err
	}
	byColumn := t.Transpose()
	history, err := loop.Run(ctx, plan, func(int) (float64, error) {
		q, err := p.Infer(t)
		if err != nil {
			return 0, err
		}
		likelihood := q.evidence
		for d, m := range moments {
			offset := m.Mean - p.Mean[d]
			likelihood -= (m.Known*math.Log(2*math.Pi*p.Noise[d]) + (m.Scatter+m.Known*offset*offset)/p.Noise[d]) / 2
		}
		return likelihood, p.maximise(byColumn, moments, q)
	})
	return p, history, err
}

func start(ctx context.Context, t cells.Table, moments []cells.Moments, rank int) (Parameters, error) {
	p := Parameters{Mean: make([]float64, len(moments)), Noise: make([]float64, len(moments))}
	for d, m := range moments {
		if p.Mean[d], p.Noise[d] = m.Mean, 1; !m.Constant {
			p.Noise[d] = m.Scatter / m.Known
		}
	}
	t.Values.Val = slices.Clone(t.Values.Val)
	for k, d := range t.Values.Col {
		t.Values.Val[k] /= math.Sqrt(p.Noise[d])
	}
	first, err := pca.Fit(loop.WithListener(ctx, nil), t, pca.Settings{Rank: rank, Spare: rank, Plan: loop.Plan{Task: "PCA", Steps: 10}})
	if err != nil {
		return p, err
	}
	p.V = first.V
	for l := range rank {
		spread := mat.Norm(first.U.ColView(l), 2) / math.Sqrt(float64(t.Values.Rows()))
		for d, variance := range p.Noise {
			p.V.Set(d, l, p.V.At(d, l)*spread*math.Sqrt(variance))
		}
	}
	return p, nil
}

// Posterior is each row's normal distribution over z. Rows without a missing cell share one covariance.
type Posterior struct {
	Mean       *mat.Dense
	Covariance []*mat.SymDense
	evidence   float64 // what the factors add to the log-likelihood of the noise alone
}

// Infer is the E-step. Sums over a row's known cells are the sums over all, less its missing ones.
func (p Parameters) Infer(t cells.Table) (Posterior, error) {
	rows, columns := t.Dims()
	_, rank := p.V.Dims()
	include := func(precision *mat.SymDense, pull []float64, d int, sign float64) {
		precision.SymRankOne(precision, sign/p.Noise[d], p.V.RowView(d))
		floats.AddScaled(pull, -sign*p.Mean[d]/p.Noise[d], p.V.RawRowView(d))
	}
	fullPrecision, zeroPull := mat.NewSymDense(rank, nil), make([]float64, rank)
	for l := range rank {
		fullPrecision.SetSym(l, l, 1)
	}
	for d := range columns {
		include(fullPrecision, zeroPull, d, 1)
	}
	fullCovariance, fullLogDet, err := invert(fullPrecision)

	q := Posterior{Mean: mat.NewDense(rows, rank, nil), Covariance: make([]*mat.SymDense, rows)}
	precision, pull := mat.NewSymDense(rank, nil), make([]float64, rank)
	for n := 0; n < rows && err == nil; n++ {
		copy(pull, zeroPull)
		logDet := fullLogDet
		if q.Covariance[n] = fullCovariance; t.Missing.Count(n) > 0 {
			precision.CopySym(fullPrecision)
			for _, d := range t.Missing.Columns(n) {
				include(precision, pull, int(d), -1)
			}
			q.Covariance[n], logDet, err = invert(precision)
		}
		stored, values := t.Values.Row(n)
		for k, d := range stored {
			floats.AddScaled(pull, values[k]/p.Noise[d], p.V.RawRowView(int(d)))
		}
		mat.NewVecDense(rank, q.Mean.RawRowView(n)).MulVec(q.Covariance[n], mat.NewVecDense(rank, pull))
		q.evidence += (floats.Dot(pull, q.Mean.RawRowView(n)) - logDet) / 2
	}
	return q, err
}

// maximise is the M-step: each column is regressed on z, over the rows in which it is known.
func (p Parameters) maximise(byColumn cells.Table, moments []cells.Moments, q Posterior) error {
	rows, rank := q.Mean.Dims()
	include := func(second *mat.SymDense, first []float64, n int, sign float64) {
		z, covariance, out := q.Mean.RawRowView(n), q.Covariance[n].RawSymmetric().Data, second.RawSymmetric().Data
		floats.AddScaled(out, sign, covariance)
		for l, x := range z {
			floats.AddScaled(out[l*rank:][:rank], sign*x, z)
		}
		floats.AddScaled(first, sign, z)
	}
	allSecond, allFirst := mat.NewSymDense(rank, nil), make([]float64, rank)
	for n := range rows {
		include(allSecond, allFirst, n, 1)
	}
	scatter, sum, cross := mat.NewSymDense(rank, nil), mat.NewVecDense(rank, nil), mat.NewVecDense(rank, nil)
	var solver mat.Cholesky
	solverIsShared := false
	for d, m := range moments {
		if m.Constant {
			continue
		}
		if missing := byColumn.Missing.Columns(d); len(missing) > 0 || !solverIsShared {
			scatter.CopySym(allSecond)
			copy(sum.RawVector().Data, allFirst)
			for _, n := range missing {
				include(scatter, sum.RawVector().Data, int(n), -1)
			}
			if scatter.SymRankOne(scatter, -1/m.Known, sum); !solver.Factorize(scatter) {
				return errSingular
			}
			solverIsShared = len(missing) == 0
		}
		cross.ScaleVec(-m.Mean, sum)
		stored, values := byColumn.Values.Row(d)
		for k, n := range stored {
			floats.AddScaled(cross.RawVector().Data, values[k], q.Mean.RawRowView(int(n)))
		}
		v := mat.NewVecDense(rank, p.V.RawRowView(d))
		if err := solver.SolveVecTo(v, cross); err != nil {
			return errSingular
		}
		p.Mean[d] = m.Mean - mat.Dot(v, sum)/m.Known
		p.Noise[d] = max(m.Scatter-mat.Dot(v, cross), leastNoise*m.Scatter) / m.Known
	}
	return nil
}

func invert(precision *mat.SymDense) (covariance *mat.SymDense, logDet float64, err error) {
	var c mat.Cholesky
	covariance = mat.NewSymDense(precision.SymmetricDim(), nil)
	if !c.Factorize(precision) || c.InverseTo(covariance) != nil {
		return covariance, 0, errSingular
	}
	return covariance, c.LogDet(), nil
}
