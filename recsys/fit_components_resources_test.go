package recsys

import (
	"math/rand/v2"
	"runtime"
	"testing"

	"github.com/prefbook/prefbook/recsys/internal/data/cells"
	"github.com/prefbook/prefbook/recsys/internal/models/gpca"
	"github.com/prefbook/prefbook/recsys/internal/models/mpca"
	"github.com/prefbook/prefbook/recsys/internal/models/normalfa"
	"github.com/prefbook/prefbook/recsys/internal/models/pca"
)

// scatteredOnes is synthetic, and has no structure.
func scatteredOnes(rows, columns, count int) *Binary {
	random := rand.New(rand.NewPCG(1, 17))
	ones := make([]Cell, count)
	for k := range ones {
		ones[k] = Cell{random.IntN(rows), random.IntN(columns)}
	}
	return sure(NewBinary(labelsOrNumbers(nil, rows), labelsOrNumbers(nil, columns), ones, nil))
}

func liveHeap() float64 {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}

// The heap is weighed at every report of progress, so this also needs a fit to report from its start.
func TestComponentMemoryEstimatesAreWithinAFactorOfTwo(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	for _, c := range []struct{ rank, ones int }{{2, 150_000}, {24, 30_000}} {
		data := scatteredOnes(3000, 600, c.ones)
		table := sure(asMatrix(data)).cells
		for fitter, estimate := range map[Fitter]func(cells.Table, int) float64{
			LogisticPCA{Rank: c.rank, Penalty: 1, Steps: 2}:          gpca.Bytes,
			LogitFA{Rank: c.rank, Penalty: 1e3, Steps: 2}:            gpca.LogitNormalBytes,
			NormalFA{Rank: c.rank, Steps: 2}:                         normalfa.Bytes,
			MultinomialPCA{Rank: c.rank, Concentration: 1, Steps: 2}: mpca.Bytes,
			PCA{Rank: c.rank}: func(t cells.Table, rank int) float64 { return pca.Exact(rank).Bytes(t) },
		} {
			runtime.GC()                                  // pools take two collections to empty
			before := liveHeap() + 8*float64(data.Ones()) // the fit's float64 for each one is part of the table
			peak := 0.0
			ctx := WithProgress(t.Context(), func(Progress) { peak = max(peak, liveHeap()-before) })
			sure(fitTable(fitter)(ctx, data))
			ratio := estimate(table, c.rank) / peak
			t.Logf("%s: %.1f MB, and %.2f times that estimated", fitterName(fitter), peak/1e6, ratio)
			if !(0.5 < ratio && ratio < 2) {
				t.Error("that is too far off")
			}
		}
	}
}

// Rare columns that are equal by chance must not take the factors from the structure that many rows share.
func TestNormalFAIgnoresColumnsThatOneRowHolds(t *testing.T) {
	const rows, common, rare = 200, 20, 300
	random := rand.New(rand.NewPCG(1, 18))
	var ones []Cell
	for r := range rows {
		for c := range common {
			if random.Float64() < []float64{0.7, 0.1}[(r+c)%2] {
				ones = append(ones, Cell{r, c})
			}
		}
	}
	for c := range rare {
		ones = append(ones, Cell{c % 10, common + c})
	}
	data := sure(NewBinary(labelsOrNumbers(nil, rows), labelsOrNumbers(nil, common+rare), ones, nil))
	m := sure(NormalFA{Rank: 1}.Fit(t.Context(), data))
	linear := sure(PCA{Rank: 1}.Fit(t.Context(), data))
	if !m.history.Converged || !(m.DevianceExplained() > 0.9*linear.DevianceExplained()) {
		t.Errorf("got\n%v\nbeside\n%v", m, linear)
	}
}
