package loop

import (
	"context"
	"fmt"
)

// Progress is the state of a running task.
type Progress struct {
	Task        string
	Done, Total int
	Note        string
	Finished    bool
}

// Reach reports that so much is done.
func (p *Progress) Reach(ctx context.Context, done int) {
	p.Done = done
	Report(ctx, *p)
}

// Finish reports that the task is over.
func (p *Progress) Finish(ctx context.Context) {
	p.Finished = true
	Report(ctx, *p)
}

type listenerKey struct{}

// WithListener returns a context whose tasks report to listen. A nil listen silences them.
func WithListener(ctx context.Context, listen func(Progress)) context.Context {
	return context.WithValue(ctx, listenerKey{}, listen)
}

// Report tells ctx's listener, if it has one.
func Report(ctx context.Context, p Progress) {
	if listen, _ := ctx.Value(listenerKey{}).(func(Progress)); listen != nil {
		listen(p)
	}
}

// Within returns a context for the steps of an outer task. Their progress becomes part of its note,
// so that there is one bar.
func Within(ctx context.Context, outer *Progress) context.Context {
	return WithListener(ctx, func(inner Progress) {
		if inner.Finished || inner.Total == 0 {
			return
		}
		p := *outer
		p.Note += fmt.Sprintf(": %d of %d", inner.Done, inner.Total)
		Report(ctx, p)
	})
}

// Stages works through the blocks of a parallel job, so many at a time, and reports before each stage.
// Block b runs from bounds[b] to bounds[b+1].
func Stages[Bounds ~[]int](ctx context.Context, task string, bounds Bounds, perStage int, work func(stage Bounds) error) error {
	progress := Progress{Task: task, Total: bounds[len(bounds)-1]}
	defer progress.Finish(ctx)
	for len(bounds) > 1 {
		Report(ctx, progress)
		last := min(perStage, len(bounds)-1)
		if err := work(bounds[:last+1]); err != nil {
			return err
		}
		bounds = bounds[last:]
		progress.Done = bounds[0]
	}
	return nil
}
