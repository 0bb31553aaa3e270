package neighbours

import (
	"context"
	"math"
	"sync"

	"gonum.org/v1/gonum/stat"

	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/numerics/parallel"
	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
)

// moments are the sums over the columns that two rows, x and y, share.
type moments struct{ n, x, y, xx, yy, xy float64 }

func (m *moments) pearson() float64 {
	const rounding = 1e-12 // what is left of a constant row's variance, as a share of its squares
	x, y := m.n*m.xx-m.x*m.x, m.n*m.yy-m.y*m.y
	if x <= rounding*m.n*m.xx || y <= rounding*m.n*m.yy {
		return 0
	}
	return (m.n*m.xy - m.x*m.y) / math.Sqrt(x*y)
}

// addMoments adds one shared column to each row's sums.
func addMoments(sums []moments, x float64, rows []int32, ys []float64) {
	ys = ys[:len(rows)]
	xx := x * x
	for k, r := range rows {
		m, y := &sums[r], ys[k]
		m.n++
		m.x += x
		m.y += y
		m.xx += xx
		m.yy += y * y
		m.xy += x * y
	}
}

// addProducts adds only what the cosine needs.
func addProducts(sums []moments, x float64, rows []int32, ys []float64) {
	ys = ys[:len(rows)]
	xx := x * x
	for k, r := range rows {
		m, y := &sums[r], ys[k]
		m.xx += xx
		m.yy += y * y
		m.xy += x * y
	}
}

func (m *moments) cosine() float64 {
	if m.xx*m.yy == 0 {
		return 0
	}
	return m.xy / math.Sqrt(m.xx*m.yy)
}

// classic is what the two textbook methods share: similarities over co-rated cells, and for each
// prediction a vote of the most similar rows that have one to cast.
type classic struct {
	k          int
	add        func(sums []moments, x float64, rows []int32, ys []float64)
	similarity func(*moments) float64
	baseline   baseline
	byColumn   Ratings
	all        []int32
	scratch    sync.Pool
}

// comparison is one row's similarity to every other.
type comparison struct {
	sums         []moments
	similarities []float64
	touched      []int32
	shortlist
}

// compare fills a comparison, which the caller must hand back with release.
func (c *classic) compare(columns []int32, values []float64, self int32) *comparison {
	b, _ := c.scratch.Get().(*comparison)
	if b == nil {
		b = &comparison{sums: make([]moments, len(c.all)), similarities: make([]float64, len(c.all))}
	}
	for n, column := range columns {
		rows, others := c.byColumn.Row(int(column))
		c.add(b.sums, values[n], rows, others)
	}
	b.touched = reachable(c.byColumn.Pattern, columns, c.all)
	for _, r := range b.touched {
		if r != self {
			b.similarities[r] = c.similarity(&b.sums[r])
		}
		b.sums[r] = moments{}
	}
	return b
}

func (c *classic) release(b *comparison) {
	for _, r := range b.touched {
		b.similarities[r] = 0
	}
	c.scratch.Put(b)
}

// nearestAmong picks the k most similar voters, by their places in the list, with weights that add up to 1.
func (b *comparison) nearestAmong(voters []int32, k int) (places []int32, weights []float64) {
	b.reserve(len(voters))
	n := 0
	similarities := b.similarities
	for place, r := range voters {
		n = b.offer(n, int32(place), similarities[r])
	}
	places, weights = b.keep(n, k)
	total := 0.0
	for _, w := range weights {
		total += w
	}
	for n := range weights {
		weights[n] /= total
	}
	return places, weights
}

// ClassicUsers is UPCC: the user's mean, plus the neighbours' distances from their own means, weighted
// by Pearson's correlation.
type ClassicUsers struct {
	classic
	means []float64
}

// NewClassicUsers indexes the pool.
func NewClassicUsers(pool Ratings, k int) *ClassicUsers {
	m := &ClassicUsers{
		classic{k: k, add: addMoments, similarity: (*moments).pearson, baseline: newBaseline(pool), byColumn: pool.Transpose(), all: ids.Every(pool.Rows())},
		make([]float64, pool.Rows()),
	}
	for v := range m.means {
		_, ratings := pool.Row(v)
		m.means[v] = stat.Mean(ratings, nil)
	}
	return m
}

// Score predicts ratings.
func (m *ClassicUsers) Score(u User, items []int32, out []float64) {
	if indifferent(u.Ratings) {
		m.baseline.score(u, items, out)
		return
	}
	mean := stat.Mean(u.Ratings, nil)
	b := m.compare(u.Items, u.Ratings, u.Self)
	defer m.release(b)
	for k, i := range items {
		out[k] = mean
		if i != ids.Unknown {
			m.vote(b, i, func(p Part) { out[k] += p.Contribution })
		}
	}
}

func (m *ClassicUsers) vote(b *comparison, item int32, add func(Part)) {
	voters, ratings := m.byColumn.Row(int(item))
	places, weights := b.nearestAmong(voters, m.k)
	for n, p := range places {
		add(Part{voters[p], ratings[p], weights[n] * (ratings[p] - m.means[voters[p]])})
	}
}

// Explain has a part for each neighbour.
func (m *ClassicUsers) Explain(u User, item int32) (start float64, parts []Part) {
	if indifferent(u.Ratings) {
		return m.baseline.of(u, item), nil
	}
	b := m.compare(u.Items, u.Ratings, u.Self)
	defer m.release(b)
	m.vote(b, item, func(p Part) { parts = append(parts, p) })
	return stat.Mean(u.Ratings, nil), parts
}

// ClassicItems is IVS: the mean of the user's ratings of the most similar items, weighted by cosine.
type ClassicItems struct {
	classic
	byItem Ratings
}

// NewClassicItems indexes the pool.
func NewClassicItems(pool Ratings, k int) *ClassicItems {
	return &ClassicItems{
		classic{k: k, add: addProducts, similarity: (*moments).cosine, baseline: newBaseline(pool), byColumn: pool, all: ids.Every(pool.Cols)},
		pool.Transpose(),
	}
}

func (m *ClassicItems) compareItem(item int32) *comparison {
	users, ratings := m.byItem.Row(int(item))
	return m.compare(users, ratings, item)
}

// Similarities writes the item's similarity to every item to out.
func (m *ClassicItems) Similarities(item int, out []float64) {
	b := m.compareItem(int32(item))
	defer m.release(b)
	copy(out, b.similarities)
}

// vote starts from the overall mean, so that it is the prediction where no item votes.
func (m *ClassicItems) vote(b *comparison, u User, item int32, add func(Part)) (start float64) {
	if indifferent(u.Ratings) {
		return m.baseline.of(u, item)
	}
	places, weights := b.nearestAmong(u.Items, m.k)
	for n, p := range places {
		add(Part{u.Items[p], u.Ratings[p], weights[n] * (u.Ratings[p] - m.baseline.mean)})
	}
	return m.baseline.mean
}

// Explain has a part for each neighbour.
func (m *ClassicItems) Explain(u User, item int32) (start float64, parts []Part) {
	b := m.compareItem(item)
	defer m.release(b)
	start = m.vote(b, u, item, func(p Part) { parts = append(parts, p) })
	return start, parts
}

// Score predicts ratings.
func (m *ClassicItems) Score(u User, items []int32, out []float64) {
	asked := sparse.Pattern{Start: []int{0, len(items)}, Col: items}
	_ = m.ScoreAll(context.Background(), []User{u}, asked, out) // it fails only when cancelled
}

// ScoreAll scores the items in row r of asked for users[r]. It goes item by item, so that each item's
// similarities are found once.
func (m *ClassicItems) ScoreAll(ctx context.Context, users []User, asked sparse.Pattern, out []float64) error {
	type request struct{ user, position int }
	requests := make([][]request, len(m.all))
	for r, u := range users {
		m.baseline.score(u, asked.Columns(r), out[asked.Start[r]:])
		for k, i := range asked.Columns(r) {
			if i != ids.Unknown {
				requests[i] = append(requests[i], request{r, asked.Start[r] + k})
			}
		}
	}
	const requestsPerBlock = 8
	blocks := parallel.ByCost(len(requests), requestsPerBlock, func(i int) int { return len(requests[i]) })
	return parallel.Each(ctx, blocks, func(lo, hi int) {
		for i := int32(lo); i < int32(hi); i++ {
			if requests[i] == nil {
				continue
			}
			b := m.compareItem(i)
			for _, r := range requests[i] {
				moved := 0.0
				start := m.vote(b, users[r.user], i, func(p Part) { moved += p.Contribution })
				out[r.position] = start + moved
			}
			m.release(b)
		}
	})
}
