package loop

import (
	"math"
	"strings"
	"testing"
)

func TestRunStopsAtTheToleranceAndReports(t *testing.T) {
	var last Progress
	ctx := WithListener(t.Context(), func(p Progress) { last = p })
	h, err := Run(ctx, Plan{"halving", 100, 0.01}, func(i int) (float64, error) { return -1 - math.Pow(2, -float64(i)), nil })
	if err != nil || !h.Converged || len(h.Objective) != 8 || !last.Finished || last.Done != 8 || last.Total != 8 {
		t.Errorf("got %+v, %+v, %v", h, last, err)
	}
}

func TestRunNamesDivergence(t *testing.T) {
	_, err := Run(t.Context(), Plan{Task: "root", Steps: 9}, func(i int) (float64, error) { return math.Sqrt(1 - float64(i)), nil })
	if err == nil || !strings.Contains(err.Error(), "root diverged at step 3") {
		t.Errorf("got %v", err)
	}
}
