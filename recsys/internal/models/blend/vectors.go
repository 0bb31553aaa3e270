package blend

import (
	"math"
	"slices"

	"github.com/prefbook/prefbook/recsys/internal/models/factor"
	"github.com/prefbook/prefbook/recsys/internal/models/scoring"
)

// Vectors gives the coordinates of users and of items whose dot product is an engine's score, a
// dimension at a time. Both are nil if the score is no such product.
func Vectors(e scoring.Engine) (users, items [][]float64) {
	parts := products(e, 1)
	shift := 0.0
	for _, part := range parts {
		shift += part.Shift
		root := math.Sqrt(math.Abs(part.Scale))
		for d := range part.Users.Width {
			u := dimension(part.Users, d, math.Copysign(root, part.Scale))
			i := dimension(part.Items, d, root)
			if u != nil && i != nil {
				users = append(users, u)
				items = append(items, i)
			}
		}
	}
	if shift != 0 {
		users = append(users, slices.Repeat([]float64{1}, parts[0].Users.Rows()))
		items = append(items, slices.Repeat([]float64{shift}, parts[0].Items.Rows()))
	}
	return users, items
}

// products lists the factor models whose scores add up to weight times the engine's, or is nil.
func products(e scoring.Engine, weight float64) (parts []factor.Model) {
	var whole []*factor.Model
	switch e := e.(type) {
	case *factor.Model:
		whole = []*factor.Model{e}
	case interface{ Products() []*factor.Model }:
		whole = e.Products()
	case Sum:
		for _, member := range e {
			more := products(member.Engine, weight*member.Weight)
			if more == nil {
				return nil
			}
			parts = append(parts, more...)
		}
	}
	for _, m := range whole {
		parts = append(parts, factor.Model{Users: m.Users, Items: m.Items, Shift: weight * m.Shift, Scale: weight * m.Scale})
	}
	return parts
}

// dimension is a table's column times a scale. It is nil if all of that is 0, as padding is.
func dimension(t factor.Table, d int, scale float64) []float64 {
	values := make([]float64, t.Rows())
	for r := range values {
		values[r] = scale * float64(t.Row(r)[d])
	}
	if !slices.ContainsFunc(values, func(x float64) bool { return x != 0 }) {
		return nil
	}
	return values
}
