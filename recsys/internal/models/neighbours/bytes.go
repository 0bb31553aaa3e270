package neighbours

import "runtime"

// IndexBytes estimates what every method holds beyond the pool itself.
func IndexBytes(pool Ratings) float64 {
	const (
		perRating = 4 + (4 + 4) + 4 // its residual, that again by item with an index, and EigenRank's bounded copy
		perLine   = 80              // a user's or item's bias, norm and offsets, and its place in the candidate lists
	)
	return perRating*float64(pool.Len()) + perLine*float64(pool.Rows()+pool.Cols)
}

// ItemsBytes estimates what NewItems needs. An item has no more neighbours than its raters have ratings.
func ItemsBytes(pool Ratings, neighbours int) float64 {
	const perNeighbour = 3 * (4 + 4) // an index and a weight: in a list with room to grow, and in its transpose
	reach := make([]int, pool.Cols)
	for u := range pool.Rows() {
		for _, i := range pool.Columns(u) {
			reach[i] += pool.Count(u) - 1
		}
	}
	kept := 0.0
	for i, raters := range pool.ColumnCounts() {
		if raters > 1 {
			kept += float64(min(neighbours, pool.Cols, reach[i]/2)) // about half of the cosines are positive
		}
	}
	return IndexBytes(pool) + perNeighbour*kept
}

// Bytes estimates what NewEigenRank needs: each thread has a core × core table, and two of neighbours × core.
func (s RankSettings) Bytes(pool Ratings) float64 {
	core := float64(min(s.Core, pool.Cols))
	return IndexBytes(pool) + 4*float64(runtime.GOMAXPROCS(0))*core*(core+2*float64(s.Neighbours))
}
