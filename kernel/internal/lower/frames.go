package lower

import (
	"context"
	"fmt"
	"go/ast"
	"time"

	"github.com/cosmos72/gomacro/fast"

	"github.com/prefbook/prefbook/kernel/internal/cell"
)

const maxDepth = 20_000 // of calls; Go's stack overflow cannot be recovered from

// pollStatement runs between statements and in every loop. It calls nothing unless it is wanted.
func (m *Machine) pollStatement() fast.Stmt {
	return func(env *fast.Env) (fast.Stmt, *fast.Env) {
		env.Run.CurrEnv = env
		if m.stopping.Load()|m.pollsAwaited.Load() != 0 {
			m.answerPoll()
		}
		env.IP++
		return env.Code[env.IP], env
	}
}

// enterStatement runs at the start of every function, and after a call that is a statement.
func (m *Machine) enterStatement() fast.Stmt {
	return func(env *fast.Env) (fast.Stmt, *fast.Env) {
		if env.CallDepth > maxDepth {
			m.overflow(env)
		}
		if !env.Run.ExecFlags.IsDefer() { // a stopped cell still cleans up
			env.Run.CurrEnv = env
			if m.stopping.Load()|m.pollsAwaited.Load() != 0 {
				m.answerPoll()
			}
		}
		env.IP++
		return env.Code[env.IP], env
	}
}

func (m *Machine) answerPoll() {
	if awaited := m.pollsAwaited.Load(); awaited > 0 {
		m.pollsAwaited.CompareAndSwap(awaited, awaited-1)
	}
	m.runtime.Poll()
}

func (m *Machine) overflow(env *fast.Env) {
	if !m.runtime.Started() {
		env.Run.CurrEnv = nil // or the next goroutine in this one's place would start at this depth
	}
	m.runtime.Abort(fmt.Errorf("stack overflow: more than %d nested calls in interpreted code (%%compile allows many more)", maxDepth))
}

// AwaitBusy returns true once interpreted code has been running for that long in all, or false when ctx ends.
// Time inside calls of compiled code does not count.
func (m *Machine) AwaitBusy(ctx context.Context, total time.Duration) bool {
	const (
		period    = 50 * time.Millisecond
		busyPolls = 5_000 // in a period: one every 10 µs
	)
	ticker := time.NewTicker(period)
	defer ticker.Stop()
	defer m.pollsAwaited.Store(0)
	for total > 0 {
		m.pollsAwaited.Store(busyPolls)
		select {
		case <-ctx.Done():
			return false
		case <-ticker.C:
		}
		if m.pollsAwaited.Load() <= 0 {
			total -= period
		}
	}
	return true
}

// Trace implements backend.Backend. It also clears what gomacro remembers of the goroutine.
func (m *Machine) Trace() []cell.Place {
	m.tracing.Lock()
	defer m.tracing.Unlock()
	m.inspect()
	return m.trace
}

// Innermost returns the line that the calling goroutine is running, or has just panicked at.
func (m *Machine) Innermost() (cell.Place, bool) {
	m.tracing.Lock()
	defer m.tracing.Unlock()
	if m.peek(); len(m.trace) == 0 {
		return cell.Place{}, false
	}
	return m.trace[0], true
}

// peeker returns a function that records the calling goroutine's frames, and lets it go on running.
func (m *Machine) peeker() func() {
	const name = "·peek"
	m.declareStep(name, func(env *fast.Env) { m.record(env.Caller) })
	return m.evaluate(procedure(do(call(ast.NewIdent(name))))).Interface().(func())
}

// inspector returns a function that records the calling goroutine's frames.
func (m *Machine) inspector() func() {
	const name = "·inspect"
	m.declareStep(name, func(env *fast.Env) {
		m.record(env.Caller)
		env.Caller = nil
		run := env.Run
		run.ExecFlags = 0
		run.Panic, run.PanicFun, run.DeferOfFun = nil, nil, nil
		// Frames that wait to be used again still hold their last values.
		clear(run.Pool[:])
		run.PoolSize = 0
		clear(env.Vals[:cap(env.Vals)])
	})
	return m.evaluate(procedure(do(call(ast.NewIdent(name))))).Interface().(func())
}

func (m *Machine) record(env *fast.Env) {
	for m.trace = nil; env != nil; env = env.Caller {
		for ip := min(env.IP, len(env.DebugPos)-1); ip >= 0 && env.DebugPos[ip] != unlisted; ip-- {
			if place, ok := m.files.Locate(env.DebugPos[ip]); ok {
				place.Column = 0
				m.trace = append(m.trace, place)
				break
			}
		}
		for env.Caller == nil && env.CallDepth > 1 && env.Outer != nil {
			env = env.Outer // from a block out to its function
		}
	}
}
