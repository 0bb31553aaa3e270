package parallel

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"testing"
)

func TestReduceMergesInOrder(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(8))
	var merged []int
	blocks := ByCost(1000, 50, func(i int) int { return i % 7 })
	err := Reduce(t.Context(), blocks, func() *[]int { return new([]int) }, func(s *[]int, lo, hi int) {
		for i := lo; i < hi; i++ {
			*s = append(*s, i)
			runtime.Gosched()
		}
	}, func(s *[]int) { merged, *s = append(merged, *s...), nil })
	if err != nil || len(merged) != 1000 || !slices.IsSorted(merged) {
		t.Errorf("merged %v, %v", merged, err)
	}
}

func TestAWorkersPanicReachesTheCaller(t *testing.T) {
	defer func() {
		if cause := recover(); cause != "broken" {
			t.Errorf("recovered %v", cause)
		}
	}()
	_ = Reduce(t.Context(), Even(100, 1), func() int { return 0 }, func(_, lo, _ int) {
		if lo == 40 {
			panic("broken")
		}
	}, func(int) {})
}

func TestCancellingStopsTheWork(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	done, err := Sum(ctx, Even(10000, 1), func() int { return 0 }, func(int, int, int) float64 { cancel(); return 1 })
	if !errors.Is(err, context.Canceled) || done > float64(runtime.GOMAXPROCS(0)) {
		t.Errorf("%v blocks ran, and the error is %v", done, err)
	}
}
