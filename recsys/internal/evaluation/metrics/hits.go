package metrics

import "slices"

// Hits says where a user's relevant items stand in a list of recommendations.
type Hits struct {
	Positions []int // ascending, from 0
	Relevant  int   // how many there are, in the list or not; at least 1
}

func (h Hits) within(k int) []int {
	n, _ := slices.BinarySearch(h.Positions, k)
	return h.Positions[:n]
}

// Precision is the share of the first k places that hold a relevant item.
func (h Hits) Precision(k int) float64 { return float64(len(h.within(k))) / float64(k) }

// Recall is the share of the relevant items that are in the first k places.
func (h Hits) Recall(k int) float64 { return float64(len(h.within(k))) / float64(h.Relevant) }

// NDCG gives each relevant item a gain of 1.
func (h Hits) NDCG(k int) float64 {
	var got, most float64
	for _, p := range h.within(k) {
		got += discount(p)
	}
	for p := range min(k, h.Relevant) {
		most += discount(p)
	}
	return got / most
}

// AveragePrecision adds up the precision at each hit, and divides by the most hits that k places allow.
func (h Hits) AveragePrecision(k int) float64 {
	total := 0.0
	for n, p := range h.within(k) {
		total += float64(n+1) / float64(p+1)
	}
	return total / float64(min(k, h.Relevant))
}

// ReciprocalRank is one over the rank of the first hit, or 0 if the first k places have none.
func (h Hits) ReciprocalRank(k int) float64 {
	if len(h.within(k)) == 0 {
		return 0
	}
	return 1 / float64(h.Positions[0]+1)
}

// Any is 1 if the first k places hold a relevant item, and else 0.
func (h Hits) Any(k int) float64 { return float64(min(len(h.within(k)), 1)) }
