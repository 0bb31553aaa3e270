package session

import (
	"context"
	"fmt"
	"os"
	goruntime "runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prefbook/prefbook/kernel/internal/backend"
	"github.com/prefbook/prefbook/kernel/internal/cell"
	"github.com/prefbook/prefbook/kernel/internal/compile/hook"
	"github.com/prefbook/prefbook/kernel/internal/goroutine"
)

const (
	grace  = 500 * time.Millisecond // for a stopped cell to return from compiled code, before it is left behind
	settle = 100 * time.Millisecond // for a finished cell's goroutines to finish too, or to fail
)

// task is one run of a cell, with the goroutines that it starts.
type task struct {
	ctx        context.Context
	cancel     context.CancelFunc
	failure    atomic.Pointer[Failure]        // the first one; once it is set, the task's code stops
	aborted    atomic.Pointer[backend.Unseen] // it fails with this, even if it recovers
	goroutines sync.WaitGroup
	compiled   bool // the cell's own statements are
}

func newTask(ctx context.Context) *task {
	t := &task{}
	t.ctx, t.cancel = context.WithCancel(ctx)
	return t
}

// stopped is the panic that unwinds a task that has already failed.
type stopped struct{}

func (stopped) Error() string { return "the cell was stopped" }

// runtime implements backend.Runtime.
type runtime struct {
	current  atomic.Pointer[task]
	owners   sync.Map     // goroutine to *task
	stopping atomic.Int32 // failed tasks that still have goroutines; while it is 0, polling costs one load

	interpreter, compiler backend.Backend
}

// run runs a cell to its end, or until it is interrupted or one of its goroutines fails.
func (r *runtime) run(t *task, body func()) *Failure {
	r.current.Store(t)
	defer r.current.Store(nil)
	return r.await(t, body)
}

// runWithin is run, for a task that the running cell waits for. If that cell is left behind, it stays so.
func (r *runtime) runWithin(cell, t *task, body func()) *Failure {
	r.current.CompareAndSwap(cell, t)
	defer r.current.CompareAndSwap(t, cell)
	return r.await(t, body)
}

func (r *runtime) await(t *task, body func()) *Failure {
	done := make(chan struct{})
	r.start(t, body, func() { close(done) })
	select {
	case <-done:
		settled := make(chan struct{})
		go func() { t.goroutines.Wait(); close(settled) }()
		wait(settled, settle)
	case <-t.ctx.Done():
		r.fail(t, interrupted())
		wait(done, grace)
	}
	return t.failure.Load()
}

// wait reports whether done was closed within the limit.
func wait(done <-chan struct{}, limit time.Duration) bool {
	select {
	case <-done:
		return true
	case <-time.After(limit):
		return false
	}
}

func (r *runtime) start(t *task, body, finish func()) {
	t.goroutines.Go(func() {
		r.owners.Store(goroutine.ID(), t)
		defer finish()
		defer r.owners.Delete(goroutine.ID())
		defer func() { r.caught(t, recover()) }()
		body()
	})
}

// caught fails t if the calling goroutine has panicked.
func (r *runtime) caught(t *task, cause any) {
	trace := r.traceback(t)
	if aborted := t.aborted.Load(); aborted != nil {
		cause = *aborted
	}
	if _, unwinding := cause.(stopped); cause == nil || unwinding {
		return
	}
	failure := describe(cause)
	failure.Message += gotaAdvice()
	failure.Trace = trace
	if t.ctx.Err() != nil {
		failure = interrupted() // whatever Fit made of it
	}
	if r.fail(t, failure) && r.current.Load() != t {
		fmt.Fprintf(os.Stderr, "A goroutine failed after its cell had ended.\n%s\n", strings.Join(failure.Lines(), "\n"))
	}
}

// fail stops t, and reports whether this was its first failure.
func (r *runtime) fail(t *task, failure *Failure) bool {
	if !t.failure.CompareAndSwap(nil, failure) {
		return false
	}
	r.stopping.Add(1)
	t.cancel()
	ended := make(chan struct{})
	go func() {
		t.goroutines.Wait()
		r.stopping.Add(-1)
		close(ended)
	}()
	go alert(ended)
	return true
}

// alert has compiled loops poll until a failed task has ended. If that is left behind in a call, they
// poll only now and then, so that it does not slow every later cell.
func alert(ended <-chan struct{}) {
	const on, off = 2 * time.Millisecond, 100 * time.Millisecond
	for length := grace; ; length = on {
		hook.Alert.Add(1)
		wait(ended, length)
		hook.Alert.Add(-1)
		if wait(ended, off) {
			return
		}
	}
}

// owner returns the task of the calling goroutine. One that compiled code started serves the running cell, if any.
func (r *runtime) owner() (t *task, own bool) {
	if t, ok := r.owners.Load(goroutine.ID()); ok {
		return t.(*task), true
	}
	return r.current.Load(), false
}

func (r *runtime) ownerOrNew() (t *task, own bool) {
	if t, own = r.owner(); t == nil {
		t = newTask(context.Background())
	}
	return t, own
}

func (r *runtime) Stopping() *atomic.Int32 { return &r.stopping }

func (r *runtime) Stopped() bool {
	if r.stopping.Load() == 0 {
		return false
	}
	t, _ := r.owner()
	return t != nil && t.failure.Load() != nil
}

func (r *runtime) Poll() {
	if r.stopping.Load() > 0 && r.Stopped() {
		panic(stopped{})
	}
}

func (r *runtime) Started() bool {
	_, own := r.owner()
	return own
}

func (r *runtime) Abort(err error) {
	cause := backend.Unseen{Err: err}
	if t, _ := r.owner(); t != nil {
		t.aborted.CompareAndSwap(nil, &cause)
	}
	panic(cause)
}

func (r *runtime) Go(run func()) {
	t, _ := r.ownerOrNew()
	r.start(t, run, func() {})
}

func (r *runtime) Shield(run func()) {
	if t, own := r.ownerOrNew(); !own {
		defer func() {
			if cause := recover(); cause != nil {
				r.caught(t, cause)
				goruntime.Goexit()
			}
		}()
	}
	run()
}

// traceback returns the lines that the calling goroutine was running, outermost first.
func (r *runtime) traceback(t *task) []cell.Place {
	const longest = 10
	inner, outer := r.compiler.Trace(), r.interpreter.Trace()
	if t.compiled {
		inner, outer = outer, inner
	}
	trace := slices.Compact(slices.Concat(inner, outer))
	if len(trace) > longest {
		trace = slices.Delete(trace, longest-1, len(trace)-1) // keep the innermost calls and the outermost
	}
	slices.Reverse(trace)
	return trace
}
