package recsys

import (
	"context"

	"github.com/prefbook/prefbook/recsys/internal/numerics/loop"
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
