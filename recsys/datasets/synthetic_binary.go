package datasets

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/prefbook/prefbook/recsys"
	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/numerics/memory"
)

// SyntheticBinary generates a table whose log-odds have a planted low rank. Its rows fall into the
// classes "group A" and "group B", which differ along the first dimension. The same settings give the same data.
type SyntheticBinary struct {
	Rows, Columns int     // default 1,000 and 100
	Rank          int     // default 2
	Density       float64 // about this share of the cells are ones; default 0.2
	Missing       float64 // the share of cells that are missing
	Seed          int64
}

// Generate makes the data. Rows and columns are numbered from "1".
func (s SyntheticBinary) Generate(ctx context.Context) (*BinarySet, error) {
	s.Rows = cmp.Or(s.Rows, 1000)
	s.Columns = cmp.Or(s.Columns, 100)
	s.Rank = cmp.Or(s.Rank, 2)
	s.Density = cmp.Or(s.Density, 0.2)
	if min(s.Rows, s.Columns, s.Rank) < 1 || max(s.Rows, s.Columns) > 1e9 || s.Rank > 1024 || !(s.Density > 0 && s.Density < 1 && s.Missing >= 0 && s.Missing < 1) {
		return nil, fmt.Errorf("%#v: Rows and Columns must be from 1 to 1e9, Rank from 1 to 1024, and Density and Missing from 0 to below 1", s)
	}
	if err := memory.Check("SyntheticBinary", 80*float64(s.Rows)*float64(s.Columns)*(s.Density+s.Missing)+float64(s.Rows+s.Columns)*float64(100+8*s.Rank)); err != nil {
		return nil, err
	}
	random := rand.New(rand.NewPCG(uint64(s.Seed), 1))
	b := s.plant(random)
	var ones, missing []recsys.Cell
	for i := range s.Rows {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		for j := range s.Columns {
			if random.Float64() < s.Missing {
				missing = append(missing, recsys.Cell{Row: i, Column: j})
			} else if random.Float64() < b.chance(i, j) {
				ones = append(ones, recsys.Cell{Row: i, Column: j})
			}
		}
	}
	table, err := recsys.NewBinary(ids.Numbered(s.Rows), ids.Numbered(s.Columns), ones, missing)
	if err != nil {
		return nil, err
	}
	b.Binary = table.Labelled("Synthetic")
	return b, nil
}

func (b *BinarySet) chance(i, j int) float64 {
	return 1 / (1 + math.Exp(-b.Bias[j]-floats.Dot(b.Scores.RawRowView(i), b.Loadings.RawRowView(j))))
}

func (s SyntheticBinary) plant(random *rand.Rand) *BinarySet {
	normals := func(n int, spread float64) []float64 {
		values := make([]float64, n)
		for k := range values {
			values[k] = spread * random.NormFloat64()
		}
		return values
	}
	b := &BinarySet{
		Origin: Origin{Name: "a synthetic binary table", Synthetic: true}, Titles: recsys.Titles{},
		Scores:   mat.NewDense(s.Rows, s.Rank, normals(s.Rows*s.Rank, 1)),
		Loadings: mat.NewDense(s.Columns, s.Rank, normals(s.Columns*s.Rank, 2.5/math.Sqrt(float64(s.Rank)))),
		Bias:     normals(s.Columns, 1),
	}
	for i := range s.Rows {
		class, centre := "group A", -1.0
		if random.Float64() < 0.35 {
			class, centre = "group B", 1.5
		}
		b.Classes = append(b.Classes, class)
		b.Scores.Set(i, 0, centre+0.6*b.Scores.At(i, 0))
	}
	// Bisection on a common shift of the biases, over a fixed sample of cells, gives the density.
	for step := 16.0; step > 0.001; step /= 2 {
		const sample = 50_000
		cells := rand.New(rand.NewPCG(0, 0))
		total := 0.0
		for range sample {
			total += b.chance(cells.IntN(s.Rows), cells.IntN(s.Columns))
		}
		floats.AddConst(math.Copysign(step, s.Density-total/sample), b.Bias)
	}
	return b
}
