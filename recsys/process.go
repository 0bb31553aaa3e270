package recsys

import (
	"context"

	"github.com/prefbook/prefbook/recsys/internal/numerics/loop"
	"github.com/prefbook/prefbook/recsys/internal/numerics/memory"
)

// Progress is the state of a running fit, evaluation or download.
type Progress struct {
	Task        string
	Done, Total int    // Total is 0 where it is not known
	Note        string // such as the current objective
	Finished    bool   // the task's last report, whether or not it succeeded
}

// WithProgress returns a context whose tasks report to listen. In a notebook, ctx already draws a bar.
func WithProgress(ctx context.Context, listen func(Progress)) context.Context {
	return loop.WithListener(ctx, func(p loop.Progress) { listen(Progress(p)) })
}

// MemoryLimit is the most bytes that this process can use as things stand, under the machine's and any
// container's limits. This package changes no setting of its host: a program that runs close to a limit
// should pass this to debug.SetMemoryLimit, as the notebook's kernel does, lest garbage end a job that fits.
func MemoryLimit() int64 { return memory.Limit() }
