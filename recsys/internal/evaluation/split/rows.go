package split

import (
	"slices"
)

// Rows cuts rows that stand for many games or people into their cases, so that a split can send some to
// each side. Kept whole, a row of wins and a row of losses would be tested against each other.
// Row r has the cases start[r]:start[r+1], which share its count equally.
type Rows struct {
	counts []float64
	start  []int
}

// Cut makes a case of each unit of each count. Where that would add more than spare cases, the large
// counts are cut into fewer and heavier ones.
func Cut(counts []float64, spare int) Rows {
	extra := 0.0
	for _, count := range counts {
		extra += max(count-1, 0)
	}
	kept := min(float64(spare)/max(extra, 1), 1)
	start := make([]int, len(counts)+1)
	for r, count := range counts {
		start[r+1] = start[r] + 1 + int(kept*max(count-1, 0))
	}
	return Rows{counts, start}
}

// Len is the number of cases.
func (r Rows) Len() int { return r.start[len(r.counts)] }

// Case gives the row that a case is part of, and its weight.
func (r Rows) Case(k int) (row int, weight float64) {
	row, first := slices.BinarySearch(r.start, k)
	if !first {
		row--
	}
	return row, r.counts[row] / float64(r.start[row+1]-r.start[row])
}

// Cases turns a description of the rows into one of their cases.
func (r Rows) Cases(rows Cases) Cases {
	cases := Cases{Start: make([]int, len(rows.Start))}
	for u, row := range rows.Start {
		cases.Start[u] = r.start[row]
	}
	for row, moment := range rows.Times {
		for range r.start[row+1] - r.start[row] {
			cases.Times = append(cases.Times, moment)
		}
	}
	return cases
}

// On is how much of each row's count is on one side, given the side of each case.
func (r Rows) On(side Side, sides []Side) []float64 {
	counts := make([]float64, len(r.counts))
	for row, count := range r.counts {
		own := sides[r.start[row]:r.start[row+1]]
		found := 0
		for _, s := range own {
			if s == side {
				found++
			}
		}
		counts[row] = count * float64(found) / float64(len(own))
	}
	return counts
}
