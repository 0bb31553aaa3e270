package eval

import (
	"math"
	"slices"
	"sync"

	"github.com/prefbook/prefbook/recsys/internal/models/scoring"
	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
)

// Catalogue is what the training data says of the items that can be recommended.
type Catalogue struct {
	scoring.Data
	audience  []int
	audiences func() sparse.Pattern
	cosines   sync.Map
}

func newCatalogue(train scoring.Data) *Catalogue {
	return &Catalogue{Data: train, audience: train.ColumnCounts(), audiences: sync.OnceValue(train.Pattern.Transpose)}
}

// popularity is the share of the training users who have an item.
func (c *Catalogue) popularity(item int32) float64 {
	return float64(max(c.audience[item], 1)) / float64(c.Users.Len())
}

// diversity is one less the mean cosine between the audiences of two of the items, of which there are at least two.
func (c *Catalogue) diversity(items []int32) float64 {
	sum := 0.0
	for k, i := range items {
		for _, j := range items[:k] {
			sum += c.cosine(min(i, j), max(i, j))
		}
	}
	return 1 - sum/float64(len(items)*(len(items)-1)/2)
}

// largeAudience is the size from which a cosine is worth keeping. Such items are in many lists.
const largeAudience = 256

func (c *Catalogue) cosine(i, j int32) float64 {
	if c.audience[i] > c.audience[j] {
		i, j = j, i
	}
	if c.audience[i] < largeAudience {
		return c.countCosine(i, j)
	}
	cosine, known := c.cosines.Load([2]int32{i, j})
	if !known {
		cosine = c.countCosine(i, j)
		c.cosines.Store([2]int32{i, j}, cosine)
	}
	return cosine.(float64)
}

func (c *Catalogue) countCosine(rarer, other int32) float64 {
	shared := 0.0
	for _, u := range c.audiences().Columns(int(rarer)) {
		if _, found := c.Find(int(u), other); found {
			shared++
		}
	}
	return shared / math.Sqrt(max(float64(c.audience[rarer])*float64(c.audience[other]), 1))
}

// Coverage is the share of the items that are in some list.
func Coverage(exposure []float64) float64 {
	covered := 0.0
	for _, lists := range exposure {
		covered += min(lists, 1)
	}
	return covered / float64(len(exposure))
}

// Gini is 0 if all items are in equally many lists, and nears 1 if a few take every place.
func Gini(exposure []float64) float64 {
	sorted := slices.Clone(exposure)
	slices.Sort(sorted)
	n := float64(len(sorted))
	var weighted, total float64
	for k, lists := range sorted {
		weighted += (2*float64(k+1) - n - 1) * lists
		total += lists
	}
	return weighted / (n * max(total, 1))
}
