package session

import (
	"context"
	"go/token"
	"go/types"
	"reflect"

	"github.com/prefbook/prefbook/internal/panics"
	"github.com/prefbook/prefbook/kernel/internal/backend"
	"github.com/prefbook/prefbook/kernel/internal/interact"
	"github.com/prefbook/prefbook/kernel/internal/link"
	"github.com/prefbook/prefbook/kernel/widgets"
)

const interactDoc = "Interact shows a control for each of f's parameters, and calls f whenever one moves. Package widgets has the controls."

// Call calls the function of an Interact, and displays its results. Cancelling ctx interrupts it.
// Unless the running cell makes the call, it must not overlap one. The result is nil on success.
type Call func(ctx context.Context, move interact.Move) *Failure

// declareInteract predeclares Interact and package widgets, and connects them to the host.
func (s *Session) declareInteract(library *link.Library, host Host) error {
	pkg, err := library.Import(reflect.TypeFor[widgets.Control]().PkgPath())
	if err != nil {
		return err
	}
	signature := pkg.Scope().Lookup("Interact").(*types.Func).Signature()
	s.scope.Predeclare(types.NewPkgName(token.NoPos, s.scope.Package, pkg.Name(), pkg), "")
	s.scope.Predeclare(types.NewFunc(token.NoPos, s.scope.Package, "Interact", signature), interactDoc)
	s.set("Interact", signature, reflect.ValueOf(widgets.Interact))

	interact.Refuse = func(err error) { backend.FailOn(err) }
	interact.Show = func(fn *interact.Function) {
		cell, _ := s.runtime.ownerOrNew()
		backend.FailOn(host.Interact(cell.ctx, fn, s.caller(fn, cell.compiled, printableOnly(host.Display))))
		s.runtime.Poll()
	}
	return nil
}

// caller gives each call a task of its own, so that its failure is no cell's.
func (s *Session) caller(fn *interact.Function, compiled bool, show func(values ...any) error) Call {
	return func(ctx context.Context, move interact.Move) *Failure {
		t := newTask(panics.WithLocator(ctx, s.panicLine))
		t.compiled = compiled
		latest, cancel := context.WithCancel(t.ctx)
		defer context.AfterFunc(move.Latest, cancel)()
		body := func() {
			results := fn.Call(latest, move.Values)
			for _, result := range results {
				backend.FailOn(result)
			}
			backend.FailOn(show(results...))
		}
		if cell, _ := s.runtime.owner(); cell != nil {
			return s.runtime.runWithin(cell, t, body)
		}
		s.set("ctx", s.ctxType, reflect.ValueOf(&t.ctx).Elem())
		return s.runtime.run(t, body)
	}
}
