package neighbours

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync"

	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/models/factor"
	"github.com/prefbook/prefbook/recsys/internal/numerics/memory"
	"github.com/prefbook/prefbook/recsys/internal/numerics/parallel"
	"github.com/prefbook/prefbook/recsys/internal/numerics/simd"
)

// batchSize is the number of users whose neighbours are found together.
const batchSize = 8 * simd.Line

// join finds the neighbours of many users, a batch at a time. A batch's residuals stand side by side in a
// dense table, so that each rating of the pool is one vector operation for them all.
//
// Two users who are both asked about are compared once, in the earlier one's batch. That costs as much as
// the later one has ratings, so those with most go first.
type join struct {
	*Users
	queries []query
	batched bool // otherwise each query is quicker alone, and what follows is empty

	turn  []int32       // for each user of the pool: the place of their query, or noQuery
	lists []*candidates // and its list
	table factor.Table  // items × the batch: residuals over their norm
	scans func() func() *scan
}

const noQuery = math.MaxInt32

// query is the search for one user's neighbours.
type query struct {
	User
	asked  int  // the user's place among those asked about
	inPool bool // row Self has these very ratings, and no other query stands for it
	list   *candidates
}

// mostQueries bounds a join's memory by that of the pool.
func (m *Users) mostQueries() int {
	const keysPerRating = 3
	return max(keysPerRating*m.pool.Len()/candidateRoom(m.Neighbours), 8*batchSize)
}

// newJoin searches one by one if there is no room for the batches.
func (m *Users) newJoin(users []User) *join {
	j := &join{Users: m, queries: m.queries(users)}
	bytes := 8*len(users)*candidateRoom(m.Neighbours) + 4*batchSize*m.pool.Cols
	j.batched = j.worthBatching() && memory.Check("finding neighbours", float64(bytes)) == nil
	if !j.batched {
		return j
	}
	j.turn = slices.Repeat([]int32{noQuery}, m.pool.Rows())
	j.lists = make([]*candidates, m.pool.Rows())
	j.table = factor.NewTable(m.pool.Cols, batchSize)
	j.scans = parallel.Recycled(func() *scan { return newScan(m) })
	lists := newCandidates(len(users), m.Neighbours)
	for q := range j.queries {
		query := &j.queries[q]
		query.list = &lists[query.asked]
		if query.inPool {
			j.turn[query.Self] = int32(q)
			j.lists[query.Self] = query.list
		}
	}
	return j
}

// queries puts the users in order. Those not in the pool go first, as no other batch compares anyone for them.
func (m *Users) queries(users []User) []query {
	queries := make([]query, len(users))
	taken := make(map[int32]bool, len(users))
	for k, u := range users {
		queries[k] = query{User: u, asked: k}
		if u.Self != ids.Unknown && !taken[u.Self] {
			items, ratings := m.pool.Row(int(u.Self))
			queries[k].inPool = slices.Equal(items, u.Items) && slices.Equal(ratings, u.Ratings)
			taken[u.Self] = true
		}
	}
	slices.SortFunc(queries, func(a, b query) int {
		return cmp.Or(count(a.inPool)-count(b.inPool), len(b.Items)-len(a.Items), a.asked-b.asked)
	})
	return queries
}

// worthBatching compares the costs of the two searches, in scalar operations.
func (j *join) worthBatching() bool {
	const (
		mostItems   = 1 << 15 // bounds the table
		poolPerKept = 8       // with more neighbours than this allows, a floor turns too few away
		ratingCost  = 8       // of one of the pool's ratings, for a whole batch
		userCost    = 100     // and of one of its users
	)
	if simd.Path() == "Go" || j.pool.Cols > mostItems || j.Neighbours > j.pool.Rows()/poolPerKept {
		return false
	}
	oneByOne, inBatches := 0, 0
	pass := ratingCost*(j.pool.Len()+j.pool.Cols) + userCost*j.pool.Rows()
	for q, query := range j.queries {
		for _, i := range query.Items {
			oneByOne += j.cosines.byColumn.Count(int(i))
		}
		if q%batchSize == 0 {
			inBatches += pass
		}
		if query.inPool {
			pass -= ratingCost*len(query.Items) + userCost
		}
	}
	return inBatches < oneByOne
}

// compare offers every user of the pool to the queries lo to hi, and those to the later queries.
func (j *join) compare(ctx context.Context, lo, hi int) error {
	if !j.batched {
		return nil
	}
	batch := j.queries[lo:hi]
	j.tabulate(batch)
	var (
		lock  sync.Mutex
		scans []*scan
	)
	recycled := j.scans()
	begin := func() *scan {
		s := recycled()
		s.begin(batch)
		lock.Lock()
		defer lock.Unlock()
		scans = append(scans, s)
		return s
	}
	const usersPerBlock = 512
	err := parallel.For(ctx, parallel.Even(j.pool.Rows(), usersPerBlock), begin, func(s *scan, first, end int) {
		for v := first; v < end; v++ {
			switch turn := int(j.turn[v]); {
			case turn < lo: // their own batch has compared them with this one
			case turn < hi || turn == noQuery:
				s.compare(j.table, int32(v))
			default:
				j.lists[v].prefetch()
				s.compare(j.table, int32(v))
				s.offerBatch(int32(v), j.lists[v]) // no other thread has v
			}
		}
	})
	for _, s := range scans {
		s.end()
	}
	return err
}

func (j *join) tabulate(batch []query) {
	clear(j.table.Data)
	var residuals []float32
	for q, query := range batch {
		residuals = j.baseline.residuals(residuals[:0], query.Items, query.Ratings)
		scale := inverseNorm(residuals)
		for k, i := range query.Items {
			j.table.Row(int(i))[q] = scale * residuals[k]
		}
	}
}

// found gives a query's neighbours, once its batch and all earlier ones have been compared.
// The weights may differ from those of Users.neighbours by rounding.
func (j *join) found(query query, scratch *selection[uint64]) nearby {
	if !j.batched {
		return j.neighbours(query.User)
	}
	users, weights := query.list.take(j.Neighbours, scratch)
	weigh(weights, j.Power)
	return nearby{users, weights}
}
