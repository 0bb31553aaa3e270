package recsys

import (
	"context"
	"slices"

	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/models/plpa"
	"github.com/prefbook/prefbook/recsys/internal/models/shrink"
)

// The default trains on draws of γ and predicts from their means, and a user's mix fits their own
// ratings too well. So eq. 17 is too sure; or, once shrunk to the item means, not sure enough.
const (
	// With this many ratings that are not thin, every set tried called for about usualSlope, and a
	// second fit would only cost time.
	calibratedRatings = 500_000
	usualSlope        = 0.9

	enoughPairs = 2_000
	mostPairs   = 100_000
)

// fitRatings fits the default to ratings, shrinks it if they are thin, and calibrates Prefers.
func (s PLPA) fitRatings(ctx context.Context, train *Ratings) (*PLPAModel, error) {
	var trials []*PLPAModel // those that shrinking fits serve for calibration too
	m, err := fitShrunk(ctx, train, s.Prior == 0, func(ctx context.Context, r *Ratings) (*PLPAModel, error) {
		m, err := s.fit(ctx, r)
		if r != train {
			trials = append(trials, m)
		}
		return m, err
	})
	if err != nil {
		return nil, err
	}
	if len(trials) == 0 && train.Len() >= calibratedRatings {
		m.slope = usualSlope
		return m, nil
	}
	var chances []float64
	for _, trial := range trials {
		if m.shrunk != nil {
			trial.shrunk = shrinkage{weight: m.shrunk.weight, baseline: shrink.NewBaseline(trial.train.data.ByUser)}.on(trial.train)
		}
		chances = append(chances, trial.heldOutChances(train)...)
	}
	if len(trials) == 0 {
		err = s.eachTrial(ctx, train, func(trial *PLPAModel, _ *Ratings) (bool, error) {
			chances = append(chances, trial.heldOutChances(train)...)
			return len(chances) >= enoughPairs, nil
		})
	}
	if err != nil {
		return nil, err
	}
	m.slope = plpa.Calibrate(chances)
	return m, nil
}

// heldOutChances is Prefers for the winners of pairs of ratings, neither of which the model was fitted on.
// Each rating is paired with a few others, so that heavy users do not swamp the rest.
func (m *PLPAModel) heldOutChances(all *Ratings) (chances []float64) {
	const partners = 4
	known := m.items.FindAll(all.items.Names())
	for r := 0; r < all.users.Len() && len(chances) < mostPairs; r++ {
		user := all.users.Name(r)
		var fittedItems []int32
		if u := m.users.Find(user); u != ids.Unknown {
			fittedItems = m.seen.Columns(u)
		}
		var items []int32
		var ratings []float64
		rated, values := all.data.ByUser.Row(r)
		for k, i := range rated {
			_, fitted := slices.BinarySearch(fittedItems, known[i])
			if !fitted && known[i] != ids.Unknown {
				items = append(items, known[i])
				ratings = append(ratings, values[k])
			}
		}
		mix := m.mixOf(user)
		stride := len(items)/(2*partners) + 1 // partners lie far apart, since items with near ids may be alike
		for a := range items {
			for b := a + stride; b < len(items); b += stride {
				switch {
				case ratings[a] > ratings[b]:
					chances = append(chances, m.prefers(mix, items[a], items[b]))
				case ratings[a] < ratings[b]:
					chances = append(chances, m.prefers(mix, items[b], items[a]))
				}
			}
		}
	}
	return chances
}
