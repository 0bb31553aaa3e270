package als

import "github.com/prefbook/prefbook/recsys/internal/numerics/sparse"

// The sizes of what a fit keeps for each rating.
const (
	floatBytes = 4
	cellBytes  = 4 + floatBytes // an index and a value
)

func tableBytes(p sparse.Pattern, width int) float64 {
	return floatBytes * float64(width) * float64(p.Rows()+p.Cols)
}

// Bytes estimates what Fit needs: the targets, their transpose, and the two tables.
func (m MF) Bytes(p sparse.Pattern) float64 {
	return (floatBytes+cellBytes)*float64(p.Len()) + tableBytes(p, m.Width())
}

// Bytes estimates what Fit needs: the sorted ratings, a target, a scale and a position for each, and the
// transposes of the last two.
func (m BradleyTerry) Bytes(p sparse.Pattern) float64 {
	return (3*cellBytes+3*floatBytes)*float64(p.Len()) + tableBytes(p, m.Width())
}

// GibbsBytes estimates what Gibbs needs: an MF's, any gains, a table for each sample, and the side features.
func GibbsBytes(p sparse.Pattern, rank, samples int) float64 {
	shape := Shape{Rank: rank, Biases: true}
	return MF{Shape: shape}.Bytes(p) + 2*floatBytes*float64(p.Len()) + tableBytes(p, samples*shape.Width()+2*FeatureWidth)
}
