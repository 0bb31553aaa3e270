// Package normalfa fits normal linear factor analysis by EM: x_n = μ + V z_n + ε_n, with z_n ~ N(0, I)
// and ε_n ~ N(0, diag ψ). Missing cells are integrated out, and zeros cost nothing.
//
//	C = (I + Vᵀ Ψ⁻¹ V)⁻¹ and E[z] = C Vᵀ Ψ⁻¹ (x − μ)   em.expect
//	(v, μ) = Σ x E[(z, 1)] · (Σ E[(z, 1)(z, 1)ᵀ])⁻¹    em.maximise
//	ψ = the mean squared residual                      em.maximise
//	parameter expansion (Liu, Rubin & Wu 1998)         em.whiten
package normalfa

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/prefbook/prefbook/recsys/internal/data/cells"
	"github.com/prefbook/prefbook/recsys/internal/models/axes"
	"github.com/prefbook/prefbook/recsys/internal/models/factor"
	"github.com/prefbook/prefbook/recsys/internal/models/pca"
	"github.com/prefbook/prefbook/recsys/internal/numerics/dense"
	"github.com/prefbook/prefbook/recsys/internal/numerics/loop"
)

// Parameters are each column's (v, μ), and its ψ.
type Parameters struct {
	Columns factor.Table
	Noise   []float64
}

// Bytes is the memory that Fit needs beyond the table itself.
func Bytes(t cells.Table, rank int) float64 {
	const (
		tableCopies  = 2 // standardised, by rows and by columns
		rowCopies    = 3 // Vᵀ Ψ⁻¹ (x − μ), the means and the deviations
		columnCopies = 5 // the parameters, momentum's, Ψ⁻¹ V, the M-step's sums and its result
	)
	rows, columns := t.Dims()
	bytes := dense.Bytes(rowCopies*rows+columnCopies*columns, rank+1)
	if t.Missing.Len() > 0 {
		bytes += dense.Bytes(rows+columns, dense.Triangle(rank+1))
	}
	return tableCopies*t.Bytes() + max(bytes, pca.Rough(rank, 0).Bytes(t))
}

// Fit maximises the likelihood, from principal components. The tolerance is a share of what the
// factors add to the log-likelihood, since the whole depends on the columns' units.
func Fit(ctx context.Context, t cells.Table, rank int, plan loop.Plan) (Parameters, loop.History, error) {
	moments := t.ColumnMoments()
	variances, floors := noiseRange(t, moments)
	means := make([]float64, len(moments))
	for d, m := range moments {
		means[d] = m.Mean
	}
	s := standardise(t, means, variances)
	e := newEM(s.table, rank)
	e.byColumn = e.byRow.Transpose()
	e.missingByColumn = e.missing.Transpose()
	e.moments = s.table.ColumnMoments()
	e.floors = floors
	if err := e.start(ctx, s.table); err != nil {
		return Parameters{}, loop.History{}, err
	}

	null := e.noiseLogLikelihood()
	accelerator := loop.NewAccelerator(e.columns.Data, e.noise)
	accelerator.Tolerance = plan.Tolerance
	history, err := loop.Run(ctx, plan, func(int) (float64, error) {
		return accelerator.Step(func() (float64, error) { return e.iterate(ctx, null) })
	})
	for d, m := range moments {
		null -= m.Known * math.Log(s.units[d])
	}
	floats.AddConst(null, history.Objective)
	return s.restore(e), history, err
}

// Infer finds each row's posterior over z.
func (p Parameters) Infer(ctx context.Context, t cells.Table, rank int) (axes.Placement, error) {
	variances := make([]float64, len(p.Noise))
	for d, noise := range p.Noise {
		variances[d] = noise + dense.Squares(p.Columns.Row(d)[:rank])
	}
	s := standardise(t, p.Columns.Column(rank), variances)
	e := newEM(s.table, rank)
	s.load(e, p)
	_, err := e.expect(ctx)
	return axes.Placement{Means: e.means, Deviations: e.deviations}, err
}

const (
	// leastNoise is the smallest share of a column's variance that is left to noise. Without a floor the
	// likelihood has no maximum when two columns are equal.
	leastNoise = 0.005

	// rareCells raises that floor to rareCells/k where only k cells are not zero. Rare columns are often
	// equal by chance, and the factors would go to the single rows that hold them.
	rareCells = 8.0
)

// noiseRange gives each column's variance, and the least share of it that its noise may be.
func noiseRange(t cells.Table, moments []cells.Moments) (variances []float64, floors []float32) {
	second := make([]float64, len(moments))
	fourth := make([]float64, len(moments))
	for k, d := range t.Values.Col {
		square := t.Values.Val[k] * t.Values.Val[k]
		second[d] += square
		fourth[d] += square * square
	}
	stored := t.Values.ColumnCounts()
	variances = make([]float64, len(moments))
	floors = make([]float32, len(moments))
	for d, m := range moments {
		if m.Constant || fourth[d] == 0 {
			variances[d], floors[d] = 1, 1
			continue
		}
		effectiveCells := second[d] * second[d] / fourth[d] // fewer than are stored, if a few dwarf the rest
		zeros := 1 - float64(stored[d])/m.Known
		variances[d] = m.Scatter / m.Known
		floors[d] = float32(max(leastNoise, zeros*rareCells/effectiveCells))
	}
	return variances, floors
}

// standardised is a table in which each column has a variance of about 1 and a mean below that, as
// float32 needs. Only columns with a larger mean are centred, so a sparse table stays sparse.
type standardised struct {
	table          cells.Table
	origins, units []float64
}

func standardise(t cells.Table, means, variances []float64) standardised {
	s := standardised{origins: make([]float64, len(means)), units: make([]float64, len(means))}
	for d, mean := range means {
		s.units[d] = math.Sqrt(variances[d])
		if math.Abs(mean) > s.units[d] {
			s.origins[d] = mean
		}
	}
	s.table = t.Rescale(s.origins, s.units)
	return s
}

// restore returns the parameters in the table's own units.
func (s standardised) restore(e *em) Parameters {
	p := Parameters{factor.NewTable(len(s.units), e.rank+1), make([]float64, len(s.units))}
	for d, unit := range s.units {
		for l, v := range e.columns.Row(d)[:e.rank] {
			p.Columns.Row(d)[l] = float32(unit * float64(v))
		}
		p.Columns.Row(d)[e.rank] = float32(s.origins[d] + unit*float64(e.columns.Row(d)[e.rank]))
		p.Noise[d] = unit * unit * float64(e.noise[d])
	}
	return p
}

// load is the reverse of restore.
func (s standardised) load(e *em, p Parameters) {
	for d, unit := range s.units {
		for l, v := range p.Columns.Row(d)[:e.rank] {
			e.columns.Row(d)[l] = float32(float64(v) / unit)
		}
		e.columns.Row(d)[e.rank] = float32((float64(p.Columns.Row(d)[e.rank]) - s.origins[d]) / unit)
		e.noise[d] = float32(p.Noise[d] / (unit * unit))
	}
}

// start takes the principal components of the table, with each column in units of its first noise.
func (e *em) start(ctx context.Context, t cells.Table) error {
	units := make([]float64, len(e.noise))
	for d, m := range e.moments {
		e.noise[d] = max(1, e.floors[d])
		e.columns.Row(d)[e.rank] = float32(m.Mean)
		units[d] = math.Sqrt(float64(e.noise[d]))
	}
	linear, err := pca.Fit(ctx, t.Rescale(make([]float64, len(units)), units), pca.Rough(e.rank, 0))
	if err != nil {
		return err
	}
	for d, unit := range units {
		for l, value := range linear.Values {
			deviation := math.Sqrt(value / float64(t.Values.Rows())) // of the rows' coordinates
			e.columns.Row(d)[l] = linear.Columns.Row(d)[l] * float32(deviation*unit)
		}
	}
	return nil
}
