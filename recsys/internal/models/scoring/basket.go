package scoring

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/models/topn"
)

// After is the model for users who have just picked the basket's items, oldest first. An unknown user has only those.
// A model with no rule for that averages its scores for the users most like the basket, and the user's own.
func (m Model) After(basket []int32) Model {
	switch engine := m.Engine.(type) {
	case Follower:
		m.Engine = engine.After(basket)
	case BasketScorer:
		m.Engine = basketEngine{engine, m.Data, basket}
	default:
		m.ByID = m.standIns(m.usersLike(ascending(basket)))
		m.Engine = nil
	}
	return m
}

func ascending(items []int32) []int32 { return slices.Compact(slices.Sorted(slices.Values(items))) }

// basketEngine takes a user's items and the basket as one basket.
type basketEngine struct {
	scorer BasketScorer
	data   Data
	basket []int32
}

func (e basketEngine) Score(user int, items []int32, out []float64) {
	basket := e.basket
	if user != ids.Unknown {
		basket = slices.Concat(e.data.Columns(user), basket)
	}
	all := make([]float64, e.data.Items.Len())
	e.scorer.ScoreBasket(ascending(basket), all)
	for k, i := range items {
		out[k] = all[i]
	}
}

// standIns scores as the weighted mean of some users does. A known user counts as much as all of them.
func (m Model) standIns(neighbours []topn.Entry) func(user string, items []string) []float64 {
	return func(user string, items []string) []float64 {
		if len(neighbours) == 0 { // nobody likes any of the basket
			return m.ByID(user, items)
		}
		voters, total := neighbours, 0.0
		for _, neighbour := range neighbours {
			total += neighbour.Score
		}
		if u := m.Users.Find(user); u != ids.Unknown {
			voters = append(slices.Clip(neighbours), topn.Entry{Item: int32(u), Score: total})
			total *= 2
		}
		scores := make([]float64, len(items))
		for _, voter := range voters {
			row := m.ByID(m.Users.Name(int(voter.Item)), items)
			if len(row) != len(items) {
				return row // whoever asked reports the fault
			}
			floats.AddScaled(scores, voter.Score, row)
		}
		floats.Scale(1/total, scores)
		return scores
	}
}

// basketNeighbours is the number of users who stand in for the owner of a basket.
const basketNeighbours = 30

// usersLike finds the users with the highest cosine to a basket. Where there are values, only those
// that reach the mean of the basket's items count.
func (d Data) usersLike(basket []int32) []topn.Entry {
	var cells []int // positions in Col
	var owners []int
	for u := range d.Users.Len() {
		for _, i := range basket {
			if k, found := d.Find(u, i); found {
				cells = append(cells, k)
				owners = append(owners, u)
			}
		}
	}
	liked := func(int) bool { return true }
	if d.Val != nil {
		sum := 0.0
		for _, k := range cells {
			sum += d.Val[k]
		}
		liked = func(k int) bool { return d.Val[k]*float64(len(cells)) >= sum }
	}
	shared := map[int]float64{}
	for n, k := range cells {
		if liked(k) {
			shared[owners[n]]++
		}
	}
	nearest := topn.New(basketNeighbours)
	for u, count := range shared {
		nearest.Offer(int32(u), count/math.Sqrt(float64(d.Count(u))))
	}
	return nearest.Take()
}
