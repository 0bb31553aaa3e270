package neighbours

import (
	"github.com/prefbook/prefbook/recsys/internal/models/factor"
	"github.com/prefbook/prefbook/recsys/internal/numerics/simd"
)

// scan is one thread's part in comparing a join's batch with the users of the pool.
type scan struct {
	*Users
	batch              []query
	offered            []candidates // to each user of the batch, by this thread
	dots, gaps, floors []float32    // for each of them
	selection[uint64]
}

func newScan(m *Users) *scan {
	const room = batchSize + simd.Line // see nextAtLeast
	return &scan{
		Users:   m,
		offered: newCandidates(batchSize, m.Neighbours),
		dots:    simd.Make(room),
		gaps:    simd.Make(room),
		floors:  simd.Make(batchSize),
	}
}

func (s *scan) begin(batch []query) {
	s.batch = batch
	for q := range s.floors {
		s.floors[q] = 1 // an empty place takes nobody
	}
	for q, query := range batch {
		s.floors[q] = query.list.floor
		s.offered[q].floor = query.list.floor
	}
}

// end hands the batch what it has been offered.
func (s *scan) end() {
	for q, query := range s.batch {
		query.list.takeOver(&s.offered[q], s.Neighbours, &s.selection)
	}
}

// rounding lowers a floor, so that it turns nobody away whom the exact weight would let in.
const rounding = 0.9999

// compare offers user v to each query of the batch whose floor their cosine reaches.
func (s *scan) compare(table factor.Table, v int32) {
	items, residuals := s.residuals.Row(int(v))
	scale := s.cosines.scales[v]
	clear(s.dots)
	simd.AddRows(s.dots[:batchSize], table.Data, batchSize, items, residuals)
	copy(s.gaps, s.dots)
	simd.Axpy(-rounding/scale, s.floors, s.gaps)
	for q := nextAtLeast(s.gaps, 0, 0); q < batchSize; q = nextAtLeast(s.gaps, q+1, 0) {
		if v != s.batch[q].Self {
			s.offered[q].offer(v, s.dots[q]*scale, s.Neighbours, &s.selection)
			s.floors[q] = s.offered[q].floor
		}
	}
}

// offerBatch offers the batch's users to v, who has just been compared with them.
func (s *scan) offerBatch(v int32, list *candidates) {
	scale := s.cosines.scales[v]
	floor := rounding * list.floor / scale
	for q := nextAtLeast(s.dots, 0, floor); q < batchSize; q = nextAtLeast(s.dots, q+1, floor) {
		if query := &s.batch[q]; query.inPool {
			list.offer(query.Self, s.dots[q]*scale, s.Neighbours, &s.selection)
		}
	}
}

// nextAtLeast searches a batch's values from a given place on. They have a line to spare, so that it can take whole ones.
func nextAtLeast(x []float32, from int, floor float32) int {
	return from + simd.FirstAtLeast(x[from:][:simd.Pad(batchSize-from)], floor)
}
