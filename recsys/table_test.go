package recsys

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/go-gota/gota/dataframe"

	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/output/gota"
	"github.com/prefbook/prefbook/recsys/internal/output/show"
)

func TestTableShowsEndsAndKeepsTextAsText(t *testing.T) {
	frame := dataframe.New(gota.Ints("<b>n", countFrom(1, 1234)), gota.Text("title", slices.Repeat([]string{"<script>x</script>"}, 1234)))
	page := Show(frame).HTML()
	if strings.Contains(page, "<script>") || strings.Contains(page, "<b>") || strings.Count(page, "&lt;script&gt;") != 10 {
		t.Errorf("got %s", page)
	}
	if text := Show(frame).String(); !strings.Contains(text, "1234") || !strings.HasSuffix(text, "\n10 of 1,234 rows × 2 columns") {
		t.Errorf("got %s", text)
	}
}

func TestSensibleDigits(t *testing.T) {
	for want, numbers := range map[string][]float64{
		"1 2 5": {1, 2, 5}, "4.5 3.0": {4.5, 3}, "0.8123 0.0500": {0.812345, 0.05}, "-164768.2 12.3": {-164768.2, 12.3},
		"1234.56 0.30 7.00": {1234.56, 0.1 + 0.2, 7}, "98765.43": {98765.4321}, "1200 34": {1200, 34},
		"0.5 1.2e-09 –": {0.5, 1.234e-9, math.NaN()}, "1e+300 0": {1e300, 0},
	} {
		if got := strings.Join(show.Numbers(numbers), " "); got != want {
			t.Errorf("%v is shown as %q, want %q", numbers, got, want)
		}
	}
}

// countFrom lists the n whole numbers from first.
func countFrom(first, n int) []int {
	return each(ids.Every(n), func(k int32) int { return first + int(k) })
}
