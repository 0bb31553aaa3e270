package compile

import (
	"fmt"
	"reflect"
	"runtime"
	"slices"
	"strings"

	"github.com/prefbook/prefbook/kernel/internal/backend"
	"github.com/prefbook/prefbook/kernel/internal/box"
	"github.com/prefbook/prefbook/kernel/internal/cell"
	"github.com/prefbook/prefbook/kernel/internal/compile/hook"
	"github.com/prefbook/prefbook/kernel/internal/goroutine"
)

// Trace implements backend.Backend.
func (c *Compiler) Trace() (trace []cell.Place) {
	for frame := range callers(deepestTrace) {
		if u := c.unit(strings.TrimPrefix(frame.File, "/")); u != nil {
			trace = append(trace, cell.PlaceIn(u.name.Load().(string), u.checked.Text, frame.Line, 0))
		}
	}
	return trace
}

const (
	deepestTrace = 200
	largestStack = 120 << 20 // Go ends the process at 1 GB, and doubles a stack to grow it
)

// callers yields the innermost n frames of the calling goroutine.
func callers(n int) func(yield func(runtime.Frame) bool) {
	return func(yield func(runtime.Frame) bool) {
		counters := make([]uintptr, n)
		frames := runtime.CallersFrames(counters[:runtime.Callers(0, counters)])
		for more := true; more; {
			var frame runtime.Frame
			if frame, more = frames.Next(); !yield(frame) {
				return
			}
		}
	}
}

func setHooks(r backend.Runtime) {
	hook.Poll = r.Poll
	hook.Go = r.Go
	hook.FailOn = backend.FailOn
	hook.Print = backend.Print
	hook.Println = backend.Println
	hook.Override = backend.Override
	hook.Rename = rename
	hook.Recovered = func(cause any) any {
		if fault, ok := cause.(runtime.Error); ok {
			if plain := strings.ReplaceAll(WithoutPaths(fault.Error()), box.ExportMark, ""); plain != fault.Error() {
				return box.RuntimeError(plain)
			}
		}
		return cause
	}
	hook.Shield = func(fn any) any { return backend.Shielded(r, reflect.ValueOf(fn)).Interface() }
	hook.CheckPrintable = func(x any) {
		if !box.Printable(x) {
			r.Abort(box.ErrEndless)
		}
	}
	hook.Check = func() {
		if goroutine.StackUsed() > largestStack {
			r.Abort(fmt.Errorf("stack overflow: nested calls take more than %d MB", largestStack>>20))
		}
		if r.Stopped() && !unwinding() { // a stopped cell still cleans up
			r.Poll()
		}
	}
}

// unwinding reports whether the caller is, or was just called by, a deferred function that a panic is running.
func unwinding() bool {
	const near = 16
	return slices.ContainsFunc(slices.Collect(callers(near)), func(f runtime.Frame) bool { return f.Function == "runtime.gopanic" })
}
