package table

import (
	"context"
	"io"

	"github.com/dustin/go-humanize"

	"github.com/prefbook/prefbook/recsys/internal/numerics/loop"
)

// report tells the context that about so many rows have been read, and what share that is, in percent.
func (t *Table) report(rows int) {
	t.progress = loop.Progress{Task: "reading " + t.Name, Note: "about " + humanize.Comma(int64(rows)) + " rows"}
	if t.share != nil {
		t.progress.Total = 100
		t.progress.Done = int(100 * t.share())
	}
	loop.Report(t.ctx, t.progress)
}

func (t *Table) reportEnd() {
	if t.progress.Task != "" && !t.progress.Finished {
		t.progress.Finish(t.ctx)
	}
}

// interruptible stops waiting for a stream, such as a pipe, once its context ends. The read that was
// under way is left to finish by itself, into a buffer that is never used again.
type interruptible struct {
	ctx  context.Context
	from io.Reader
}

func (r interruptible) Read(to []byte) (int, error) {
	if err := r.ctx.Err(); err != nil {
		return 0, err
	}
	var n int
	done := make(chan error, 1)
	go func() {
		var err error
		n, err = r.from.Read(to)
		done <- err
	}()
	select {
	case err := <-done:
		return n, err
	case <-r.ctx.Done():
		return 0, r.ctx.Err()
	}
}
