package write

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/go-gota/gota/series"
)

func TestNumbersAreSpelledAsStrconvDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for k := range 200_000 {
		n := random.Int() >> random.IntN(64)
		if k < 20_000 {
			n = (k - 100) * 10_001 // every group of four digits, in both places
		}
		if got := string(appendWhole([]byte("x"), n, series.Int)); got != "x"+strconv.Itoa(n) {
			t.Fatalf("%d became %s", n, got)
		}
		x := float64(n) / math.Pow10(random.IntN(4))
		if k%7 == 0 {
			x = []float64{math.Nextafter(x, 0), math.NaN(), math.Inf(1), 1e300}[k%4]
		}
		want := strconv.FormatFloat(x, 'f', -1, 64)
		if got := string(appendFloat(nil, x, false)); got != want {
			t.Fatalf("%s became %s", want, got)
		}
		if x == math.Floor(x) && !math.IsInf(x, 0) {
			want += ".0"
		}
		if got := string(appendFloat(nil, x, true)); got != want {
			t.Fatalf("with a point, %s became %s", want, got)
		}
	}
}
