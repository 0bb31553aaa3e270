// Package session runs a notebook's cells one after another, and survives whatever they do.
package session

import (
	"context"
	"errors"
	"fmt"
	"go/token"
	"go/types"
	"os"
	"reflect"
	"slices"
	"sync"
	"time"

	"github.com/prefbook/prefbook/internal/panics"
	"github.com/prefbook/prefbook/kernel/internal/backend"
	"github.com/prefbook/prefbook/kernel/internal/box"
	"github.com/prefbook/prefbook/kernel/internal/cell"
	"github.com/prefbook/prefbook/kernel/internal/check"
	"github.com/prefbook/prefbook/kernel/internal/compile"
	"github.com/prefbook/prefbook/kernel/internal/interact"
	"github.com/prefbook/prefbook/kernel/internal/link"
	"github.com/prefbook/prefbook/kernel/internal/lower"
)

// Host is what a session needs from the kernel around it.
type Host struct {
	Display  func(values ...any) error
	Interact func(ctx context.Context, fn *interact.Function, call Call) error // ctx is the calling cell's
	Kit      string                                                            // the folder with what %compile needs; if empty, such cells are interpreted
}

// Session is the state of one notebook. Its methods must be called one at a time.
type Session struct {
	files       *cell.Files
	scope       *check.Scope
	variables   *backend.Variables
	runtime     *runtime
	interpreter *lower.Machine
	compiler    *compile.Compiler
	ctxType     types.Type
}

// slowAfter is how long a cell runs interpreted code before %compile is suggested.
const slowAfter = 3 * time.Second

const (
	ctxDoc     = "ctx is the running cell's context. Pass it to Fit for a progress bar; Interrupt cancels it."
	displayDoc = "Display shows values at once, as the end of a cell does."
)

// New starts a session in which only ctx, Display, Interact and the packages display and widgets are declared.
func New(library *link.Library, host Host) (*Session, error) {
	contextPackage, err := library.Import("context")
	if err != nil {
		return nil, err
	}
	files := &cell.Files{Set: library.FileSet()}
	s := &Session{
		files:     files,
		scope:     check.NewScope(files, library),
		variables: backend.NewVariables(),
		runtime:   &runtime{},
		ctxType:   contextPackage.Scope().Lookup("Context").Type(),
	}
	notebook := backend.Notebook{Library: library, Files: files, Scope: s.scope, Variables: s.variables, Runtime: s.runtime}
	s.interpreter = lower.New(notebook)
	s.compiler = compile.New(notebook, host.Kit)
	s.runtime.interpreter, s.runtime.compiler = s.interpreter, s.compiler

	variable := func(name string, t types.Type) *types.Var { return types.NewVar(token.NoPos, s.scope.Package, name, t) }
	values := variable("values", types.NewSlice(types.Universe.Lookup("any").Type()))
	signature := types.NewSignatureType(nil, nil, nil, types.NewTuple(values), types.NewTuple(variable("", types.Universe.Lookup("error").Type())), true)
	s.scope.Predeclare(types.NewFunc(token.NoPos, s.scope.Package, "Display", signature), displayDoc)
	s.set("Display", signature, reflect.ValueOf(printableOnly(host.Display)))
	s.scope.Predeclare(variable("ctx", s.ctxType), ctxDoc)
	if display, err := library.Import("display"); err == nil {
		s.scope.Predeclare(types.NewPkgName(token.NoPos, s.scope.Package, "display", display), "")
	}
	return s, s.declareInteract(library, host)
}

func (s *Session) set(name string, t types.Type, value reflect.Value) {
	s.variables.Slot(name, t, value.Type()).Set(value)
}

// printableOnly keeps from show the values whose printing would end the kernel.
func printableOnly(show func(values ...any) error) func(values ...any) error {
	return func(values ...any) error {
		for _, value := range values {
			if !box.Printable(value) {
				return box.ErrEndless
			}
		}
		return show(values...)
	}
}

// Run runs a cell, under a name by which failures refer to it. If the cell ends in an expression,
// its values go to show. Cancelling ctx interrupts the cell. The result is nil on success.
func (s *Session) Run(ctx context.Context, name, text string, show func(values ...any) error) *Failure {
	parsed, err := s.files.Parse(name, text)
	if err != nil {
		return s.compileFailure(err)
	}
	if failure := s.runCommands(ctx, parsed.Commands); failure != nil {
		return failure
	}
	t := newTask(panics.WithLocator(ctx, s.panicLine))
	s.scope.Define("ctx", s.ctxType)
	s.set("ctx", s.ctxType, reflect.ValueOf(&t.ctx).Elem())

	// The cell may outlive this call, so it never touches the scope itself.
	var (
		mu      sync.Mutex
		defined []*types.Var
	)
	checked, run, err := s.prepare(ctx, parsed, backend.Events{
		Define: func(name string, t types.Type) {
			mu.Lock()
			defer mu.Unlock()
			defined = append(defined, types.NewVar(token.NoPos, nil, name, t))
		},
		Result: func(values ...any) { backend.FailOn(printableOnly(show)(values...)) },
	})
	if err != nil {
		checked.Discard()
		checked.Failed(name)
		if ctx.Err() != nil {
			return interrupted()
		}
		return s.compileFailure(err)
	}
	checked.Commit()
	t.compiled = checked.Compiled
	failure := s.watch(parsed, func() *Failure { return s.runtime.run(t, run) })
	if failure != nil {
		checked.Failed(name)
	}
	mu.Lock()
	defer mu.Unlock()
	for _, v := range defined {
		s.scope.Define(v.Name(), v.Type())
	}
	for _, note := range slices.Concat(s.scope.Stale(), s.compiler.Stale()) {
		fmt.Fprintln(os.Stderr, "note:", note)
	}
	return failure
}

// prepare checks a cell and hands it to a back end. One that cannot be compiled here is interpreted.
func (s *Session) prepare(ctx context.Context, parsed *cell.Cell, events backend.Events) (checked *check.Cell, run func(), err error) {
	if checked, err = s.scope.Check(parsed); err != nil {
		return checked, nil, err
	}
	if !parsed.Compiled {
		run, err = s.interpreter.Prepare(ctx, checked, events)
		return checked, run, err
	}
	run, err = s.compiler.Prepare(ctx, checked, events)
	if unavailable, ok := errors.AsType[compile.Unavailable](err); ok {
		fmt.Fprintf(os.Stderr, "note: this cell is interpreted, not compiled: %s\n", unavailable)
		checked.Discard()
		parsed.Compiled = false
		return s.prepare(ctx, parsed, events)
	}
	return checked, run, err
}

// watch calls run, and reports on its time: if asked to, or if compiling would save some.
func (s *Session) watch(parsed *cell.Cell, run func() *Failure) *Failure {
	running, finish := context.WithCancel(context.Background())
	var watcher sync.WaitGroup
	if !slices.ContainsFunc(parsed.Commands, cell.IsCompile) && s.compiler.Available() == nil {
		watcher.Go(func() {
			if s.interpreter.AwaitBusy(running, slowAfter) {
				fmt.Fprintf(os.Stderr, "note: this cell has spent seconds in interpreted code: put %%compile at the top of the cell that has the loops\n")
			}
		})
	}
	began := time.Now()
	failure := run()
	finish()
	watcher.Wait()
	if slices.ContainsFunc(parsed.Commands, timing) {
		fmt.Printf("Wall time: %.3g s\n", time.Since(began).Seconds())
	}
	return failure
}
