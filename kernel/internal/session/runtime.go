package session

import (
	"context"
	"fmt"
	"os"
	goruntime "runtime"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cosmos72/gomacro/fast"
	"github.com/cosmos72/gomacro/gls"

	"github.com/prefbook/prefbook/kernel/internal/cell"
	"github.com/prefbook/prefbook/kernel/internal/lower"
)

const (
	maxDepth = 20_000                 // of calls; Go's stack overflow cannot be recovered from
	grace    = 500 * time.Millisecond // for a stopped cell to return from compiled code, before it is left behind
	settle   = 100 * time.Millisecond // for a finished cell's goroutines to finish too, or to fail
)

// task is one run of a cell, with the goroutines that it starts.
type task struct {
	ctx        context.Context
	cancel     context.CancelFunc
	failure    atomic.Pointer[Failure] // the first one; once it is set, the task's code stops
	goroutines sync.WaitGroup
}

func newTask(ctx context.Context) *task {
	t := &task{}
	t.ctx, t.cancel = context.WithCancel(ctx)
	return t
}

// stopped is the panic that unwinds a task that has already failed.
type stopped struct{}

func (stopped) Error() string { return "the cell was stopped" }

// runtime implements lower.Runtime.
type runtime struct {
	files    *cell.Files
	current  atomic.Pointer[task]
	owners   sync.Map     // goroutine to *task
	stopping atomic.Int32 // failed tasks that still have goroutines; while it is 0, polling costs one load

	tracing sync.Mutex
	inspect func() // calls record
	trace   []cell.Place
}

// run runs a cell to its end, or until it is interrupted or one of its goroutines fails.
func (r *runtime) run(t *task, body func()) *Failure {
	r.current.Store(t)
	defer r.current.Store(nil)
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

func wait(done <-chan struct{}, limit time.Duration) {
	select {
	case <-done:
	case <-time.After(limit):
	}
}

func (r *runtime) start(t *task, body, finish func()) {
	t.goroutines.Go(func() {
		r.owners.Store(gls.GoID(), t)
		defer finish()
		defer r.owners.Delete(gls.GoID())
		defer func() { r.caught(t, recover()) }()
		body()
	})
}

// caught fails t if the calling goroutine has panicked.
func (r *runtime) caught(t *task, cause any) {
	trace := r.traceback()
	if _, unwinding := cause.(stopped); cause == nil || unwinding {
		return
	}
	failure := describe(cause)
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
	go func() { t.goroutines.Wait(); r.stopping.Add(-1) }()
	return true
}

// owner returns the task of the calling goroutine. One that compiled code started serves the running cell, if any.
func (r *runtime) owner() (t *task, own bool) {
	if t, ok := r.owners.Load(gls.GoID()); ok {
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

func (r *runtime) Poll(env *fast.Env) {
	env.Run.CurrEnv = env
	if r.stopping.Load() > 0 {
		if t, _ := r.owner(); t != nil && t.failure.Load() != nil {
			panic(stopped{})
		}
	}
}

func (r *runtime) Enter(env *fast.Env) {
	if env.CallDepth > maxDepth {
		if _, own := r.owner(); !own {
			env.Run.CurrEnv = nil // or the next goroutine in this one's place would start at this depth
		}
		panic(fmt.Errorf("stack overflow: more than %d nested calls", maxDepth))
	}
	if !env.Run.ExecFlags.IsDefer() { // a stopped cell still cleans up
		r.Poll(env)
	}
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
func (r *runtime) traceback() []cell.Place {
	r.tracing.Lock()
	defer r.tracing.Unlock()
	r.inspect()
	return r.trace
}

func (r *runtime) record(env *fast.Env) {
	const longest = 10
	for r.trace = nil; env != nil; env = env.Caller {
		for ip := min(env.IP, len(env.DebugPos)-1); ip >= 0 && env.DebugPos[ip] != lower.Unlisted; ip-- {
			if place, ok := r.files.Locate(env.DebugPos[ip]); ok {
				place.Column = 0
				if len(r.trace) == longest {
					r.trace = r.trace[1:] // keep the innermost calls and the outermost
				}
				if len(r.trace) == 0 || r.trace[0] != place {
					r.trace = append([]cell.Place{place}, r.trace...)
				}
				break
			}
		}
		for env.Caller == nil && env.CallDepth > 1 && env.Outer != nil {
			env = env.Outer // from a block out to its function
		}
	}
}
