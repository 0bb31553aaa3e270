package split

import (
	"slices"
	"testing"
)

func TestCountsAreCutAndAddUpAgain(t *testing.T) {
	rows := Cut([]float64{3, 0.5, 2}, 100)
	cases := rows.Cases(Cases{Start: []int{0, 2, 3}, Times: []int64{7, 8, 9}})
	if !slices.Equal(cases.Start, []int{0, 4, 6}) || !slices.Equal(cases.Times, []int64{7, 7, 7, 8, 9, 9}) {
		t.Errorf("the cases are %v", cases)
	}
	sides := []Side{Test, Train, Train, Test, Train, Test}
	if got := rows.On(Test, sides); !slices.Equal(got, []float64{1, 0.5, 1}) {
		t.Errorf("the test side has %v", got)
	}
	if row, weight := rows.Case(5); row != 2 || weight != 1 {
		t.Errorf("the last case is of row %d, and weighs %v", row, weight)
	}
	if n := Cut([]float64{1e9, 1e9, 1}, 1000).Len(); n < 1000 || n > 1003 {
		t.Errorf("huge counts make %d cases", n)
	}
}
