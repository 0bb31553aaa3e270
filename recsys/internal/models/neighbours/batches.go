package neighbours

import (
	"context"
	"slices"

	"github.com/prefbook/prefbook/recsys/internal/models/topn"
	"github.com/prefbook/prefbook/recsys/internal/numerics/loop"
	"github.com/prefbook/prefbook/recsys/internal/numerics/parallel"
	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
)

// inBatches is the engine of the methods that start from the neighbours of Users.
type inBatches struct {
	Known
	users *Users
	score func(u User, near nearby, items []int32, out []float64)
}

// each calls the function that newVisit makes for its thread, with each of the users and their neighbours.
func (e inBatches) each(ctx context.Context, users []int32, newVisit func() func(k int, u User, near nearby)) error {
	const stage = 8 * batchSize // users between reports of progress
	type worker struct {
		selection[uint64]
		visit func(k int, u User, near nearby)
	}
	workers := parallel.Recycled(func() *worker { return &worker{visit: newVisit()} })
	progress := loop.Progress{Task: "Finding neighbours", Total: len(users)}
	if len(users) <= stage {
		ctx = loop.WithListener(ctx, nil)
	}
	defer progress.Finish(ctx)
	for joined := range slices.Chunk(users, e.users.mostQueries()) {
		j := e.users.newJoin(e.describe(joined))
		before := progress.Done
		for first := 0; first < len(joined); first += stage {
			loop.Report(ctx, progress)
			size := min(stage, len(joined)-first)
			for lo := first; lo < first+size; lo += batchSize {
				if err := j.compare(ctx, lo, min(lo+batchSize, len(joined))); err != nil {
					return err
				}
			}
			visit := func(w *worker, q, _ int) {
				query := j.queries[first+q]
				w.visit(before+query.asked, query.User, j.found(query, &w.selection))
			}
			if err := parallel.For(ctx, parallel.Even(size, 1), workers(), visit); err != nil {
				return err
			}
			progress.Done += size
		}
	}
	return nil
}

// ScoreAll implements scoring.BatchScorer.
func (e inBatches) ScoreAll(ctx context.Context, users []int32, asked sparse.Pattern, out []float64) error {
	return e.each(ctx, users, func() func(int, User, nearby) {
		return func(k int, u User, near nearby) {
			e.score(u, near, asked.Columns(k), out[asked.Start[k]:asked.Start[k+1]])
		}
	})
}

// Top implements scoring.Ranker.
func (e inBatches) Top(ctx context.Context, q topn.Query) ([][]topn.Entry, error) {
	lists := make([][]topn.Entry, len(q.Users))
	err := e.each(ctx, q.Users, func() func(int, User, nearby) {
		scores := make([]float64, len(q.Candidates))
		return func(k int, u User, near nearby) {
			e.score(u, near, q.Candidates, scores)
			lists[k] = topn.Among(q.N, q.Candidates, scores, q.SeenBy(k))
		}
	})
	return lists, err
}
