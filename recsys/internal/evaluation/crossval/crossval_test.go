package crossval

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/prefbook/prefbook/recsys/internal/data/cells"
)

func randomData(rows, columns int, density, missing float64) Data {
	random := rand.New(rand.NewPCG(1, 1))
	d := Data{Table: cells.FromDense(rows, columns, func(_, _ int) float64 {
		if random.Float64() < missing {
			return math.NaN()
		}
		return math.Floor(random.Float64() + density)
	})}
	for r := range rows {
		d.Labels = append(d.Labels, strconv.Itoa(r))
	}
	return d
}

// checkFold requires that a fold differs from the table in its test cells, and in no other.
func checkFold(t *testing.T, d Data, fold Fold, hiddenAs float64) {
	t.Helper()
	same := func(a, b float64) bool { return a == b || math.IsNaN(a) && math.IsNaN(b) }
	rows, columns := d.Table.Dims()
	for r := range rows {
		for c := range columns {
			want := d.Table.At(r, c)
			if k, hidden := fold.Test.Find(r, int32(c)); hidden {
				if fold.Test.Val[k] != want {
					t.Fatalf("cell (%d, %d) is %v, and is tested as %v", r, c, want, fold.Test.Val[k])
				}
				want = hiddenAs
			}
			if got := fold.Train.At(r, c); !same(got, want) {
				t.Fatalf("cell (%d, %d) is trained on as %v, want %v", r, c, got, want)
			}
		}
	}
}

func TestFoldsOfASmallTableHideEveryKnownCellOnce(t *testing.T) {
	d := randomData(40, 15, 0.4, 0.2)
	tested := map[[2]int]bool{}
	count := 0
	for _, fold := range d.CellFolds() {
		checkFold(t, d, fold, math.NaN())
		count += fold.Test.Len()
		for r := range d.Labels {
			for _, c := range fold.Test.Columns(r) {
				tested[[2]int{r, int(c)}] = true
			}
		}
	}
	if known := int(d.Table.Known()); count != known || len(tested) != known {
		t.Errorf("%d tests of %d cells, and %d are known", count, len(tested), known)
	}
}
