package tune

import (
	"context"
	"errors"
	"strings"

	"github.com/prefbook/prefbook/recsys/internal/numerics/loop"
	"github.com/prefbook/prefbook/recsys/internal/numerics/memory"
)

// Candidate is one setting to try.
type Candidate struct {
	Name string
	// Judge fits it without the hidden data, and measures it on that.
	Judge func(ctx context.Context) (Gains, error)
	// Keep, if it is set, is called when the candidate becomes the best of a Climb.
	Keep func()
}

// Tuner tries candidates under one progress bar, and records how they did.
type Tuner struct {
	Record
	progress loop.Progress
	steps    int
}

// Start shows a bar for about so many steps. Call Finish when they are over.
func Start(ctx context.Context, task string, steps int) *Tuner {
	t := &Tuner{progress: loop.Progress{Task: task, Total: steps}}
	loop.Report(ctx, t.progress)
	return t
}

// Step reports the next piece of work, and returns the context to do it in.
func (t *Tuner) Step(ctx context.Context, note string) context.Context {
	t.progress.Done = t.steps
	t.steps++
	t.progress.Total = max(t.progress.Total, t.steps)
	t.progress.Note = note
	loop.Report(ctx, t.progress)
	return loop.Within(ctx, &t.progress)
}

// Finish ends the bar. An interrupted one stays where it was.
func (t *Tuner) Finish(ctx context.Context) {
	if ctx.Err() == nil {
		t.progress.Done = t.progress.Total
	}
	t.progress.Finish(ctx)
}

// Try judges a candidate. One that there is no memory for is recorded as skipped.
func (t *Tuner) Try(ctx context.Context, c Candidate) (Gains, error) {
	kind, _, _ := strings.Cut(c.Name, "{")
	gains, err := c.Judge(t.Step(ctx, "trying "+kind))
	switch {
	case errors.Is(err, memory.ErrTooLarge):
		t.Skip(c.Name + ", for want of memory")
	case err == nil:
		t.Add(c.Name, gains.Mean())
	}
	return gains, err
}

// Surest tries every candidate, and chooses as the function Surest does.
func (t *Tuner) Surest(ctx context.Context, candidates ...Candidate) (best int, _ Gains, err error) {
	gains := make([]Gains, len(candidates))
	for k, c := range candidates {
		gains[k], err = t.Try(ctx, c)
		if err != nil {
			return 0, nil, err
		}
	}
	best = Surest(gains...)
	return best, gains[best], nil
}

// Climb moves from level 0, whose gains are given, for as long as each level Beats the last, and gains at
// least the given share. It goes up, or else down. at reports false for a level that is out of bounds.
func (t *Tuner) Climb(ctx context.Context, gains Gains, least float64, at func(level int) (Candidate, bool)) (level int, _ Gains, err error) {
	for _, direction := range []int{1, -1} {
		for {
			c, allowed := at(level + direction)
			if !allowed {
				break
			}
			next, err := t.Try(ctx, c)
			if errors.Is(err, memory.ErrTooLarge) {
				break
			}
			if err != nil {
				return 0, nil, err
			}
			if !next.Beats(gains) || next.Mean()-gains.Mean() < least*gains.Mean() {
				break
			}
			level, gains = level+direction, next
			if c.Keep != nil {
				c.Keep()
			}
		}
		if level != 0 {
			break
		}
	}
	return level, gains, nil
}
