package scoring

import (
	"context"
	"math"
	"slices"

	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/models/topn"
	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
)

// Audience lists the n users who are likeliest to pick an item, of those who have neither seen nor returned it.
// An entry's Item is the user, and its Score their chance.
func (m Model) Audience(ctx context.Context, n int, item int32) ([]topn.Entry, error) {
	returned := m.Returned.Items.Find(m.Items.Name(int(item)))
	returners := m.Returned.Users.FindAll(m.Users.Names())
	users := slices.DeleteFunc(ids.Every(m.Users.Len()), func(u int32) bool {
		_, had := m.Find(int(u), item)
		if !had && returners[u] != ids.Unknown {
			_, had = m.Returned.Find(int(returners[u]), int32(returned))
		}
		return had
	})
	expect := m.expectByPlace
	if forecaster, ok := m.Engine.(Forecaster); ok {
		expect = forecaster.Expect
	}
	chances, err := expect(ctx, users, item)
	if err != nil {
		return nil, err
	}
	for k, expected := range chances {
		chances[k] = -math.Expm1(-expected) // of at least one, for a Poisson count
	}
	return topn.Among(n, users, chances, nil), nil
}

// expectByPlace is Forecaster's method for any model. Scores do not compare between users, but places in their lists
// do. A user is taken to pick a fifth as many items again, with chances that fall with the place as Zipf's law has it.
func (m Model) expectByPlace(ctx context.Context, users []int32, item int32) ([]float64, error) {
	const again, flatHead, batch = 0.2, 20, 512
	rivals, standsFor := m.rivals(item)
	harmonic := math.Log1p(float64(m.Items.Len()) / flatHead)
	var expected []float64
	for part := range slices.Chunk(users, batch) {
		asked := Data{Users: ids.New(m.Users.NamesAt(part)), Items: m.Items, Matrix: sparse.Empty[float64](m.Items.Len())}
		for range part {
			asked.Append(rivals, nil)
		}
		scores, err := m.Cells(ctx, asked)
		if err != nil {
			return nil, err
		}
		for k, u := range part {
			row := scores[asked.Start[k]:asked.Start[k+1]]
			place := 1.0
			for r, score := range row {
				if _, had := m.Find(int(u), rivals[r]); !had && score > row[0] {
					place += standsFor[r]
				}
			}
			expected = append(expected, again*float64(m.Count(int(u)))/(place+flatHead)/harmonic)
		}
	}
	return expected, nil
}

// rivals is the item, and then a sample of all items that thins out as they get less popular.
func (m Model) rivals(item int32) (items []int32, standsFor []float64) {
	const certain = 64
	counts := m.ColumnCounts()
	order := ids.Descending[int32](counts)
	items, standsFor = []int32{item}, []float64{0}
	for place := 0; place < len(order); place += place/certain + 1 {
		if order[place] != item {
			items = append(items, order[place])
			standsFor = append(standsFor, float64(place/certain+1))
		}
	}
	return items, standsFor
}
