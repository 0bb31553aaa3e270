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
		if place, ok := c.place(frame); ok {
			trace = append(trace, place)
		}
	}
	return trace
}

// Innermost returns the first line of [Compiler.Trace], unless that has called interpreted code.
func (c *Compiler) Innermost() (cell.Place, bool) {
	for frame := range callers(deepestTrace) {
		if place, ok := c.place(frame); ok || strings.HasPrefix(frame.Function, "github.com/cosmos72/gomacro/") {
			return place, ok
		}
	}
	return cell.Place{}, false
}

func (c *Compiler) place(frame runtime.Frame) (cell.Place, bool) {
	u := c.unit(strings.TrimPrefix(frame.File, "/"))
	if u == nil {
		return cell.Place{}, false
	}
	return cell.PlaceIn(u.name.Load().(string), u.checked.Text, frame.Line, 0), true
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

func (c *Compiler) setHooks() {
	r := c.Runtime
	hook.Poll = r.Poll
	hook.Go = r.Go
	hook.FailOn = backend.FailOn
	hook.Print = backend.Print
	hook.Println = backend.Println
	hook.Override = backend.Override
	hook.Rename = rename
	hook.Recovered = func(cause any) any {
		if fault, ok := cause.(runtime.Error); ok {
			if plain := strings.ReplaceAll(box.WithoutPaths(fault.Error()), box.ExportMark, ""); plain != fault.Error() {
				return box.RuntimeError(plain)
			}
		}
		return cause
	}
	hook.Shield = func(fn any) any { return backend.Shielded(r, reflect.ValueOf(fn)).Interface() }
	hook.CheckPrintable = func(x any) {
		if err := box.CheckPrinting(x); err != nil {
			r.Abort(err)
		}
	}
	hook.Assertable = c.assertable
	hook.Comparable = box.Comparable
	hook.Format = func(name string, fn any) any { return backend.Formatting(name, reflect.ValueOf(fn)).Interface() }
	hook.CheckArgument = func(callee string, x any) {
		if name := argumentCheck(callee)(x); name != "" {
			r.Abort(box.Refusal("give "+callee, name))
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
