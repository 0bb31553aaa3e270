// Package session runs a notebook's cells one after another, and survives whatever they do.
package session

import (
	"context"
	"errors"
	"fmt"
	"go/token"
	"go/types"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/cosmos72/gomacro/fast"

	"github.com/prefbook/prefbook/kernel/internal/cell"
	"github.com/prefbook/prefbook/kernel/internal/check"
	"github.com/prefbook/prefbook/kernel/internal/link"
	"github.com/prefbook/prefbook/kernel/internal/lower"
)

// Host is what a session needs from the kernel around it.
type Host struct {
	Display func(values ...any) error
	Magic   func(interp *fast.Interp, line string) // runs a line that starts with %, and panics if it fails
}

// Session is the state of one notebook. Its methods must be called one at a time.
type Session struct {
	host    Host
	files   *cell.Files
	scope   *check.Scope
	machine *lower.Machine
	runtime *runtime
	ctxType types.Type
}

const (
	ctxDoc     = "ctx is the running cell's context. Pass it to Fit for a progress bar; Interrupt cancels it."
	displayDoc = "Display shows values at once, as the end of a cell does."
)

// New starts a session in which only ctx, Display and the display package are declared.
func New(library *link.Library, host Host) (*Session, error) {
	contextPackage, err := library.Import("context")
	if err != nil {
		return nil, err
	}
	files := &cell.Files{Set: library.FileSet()}
	s := &Session{host: host, files: files, scope: check.NewScope(files, library), runtime: &runtime{files: files}}
	s.ctxType = contextPackage.Scope().Lookup("Context").Type()
	s.machine = lower.New(library, s.runtime)
	s.machine.Overrides = exits
	s.runtime.inspect = s.machine.Inspector(s.runtime.record)

	variable := func(name string, t types.Type) *types.Var { return types.NewVar(token.NoPos, s.scope.Package, name, t) }
	values := variable("values", types.NewSlice(types.Universe.Lookup("any").Type()))
	signature := types.NewSignatureType(nil, nil, nil, types.NewTuple(values), types.NewTuple(variable("", types.Universe.Lookup("error").Type())), true)
	s.scope.Predeclare(types.NewFunc(token.NoPos, s.scope.Package, "Display", signature), displayDoc)
	s.machine.Set("Display", signature, host.Display)
	s.scope.Predeclare(variable("ctx", s.ctxType), ctxDoc)
	if display, err := library.Import("display"); err == nil {
		s.scope.Predeclare(types.NewPkgName(token.NoPos, s.scope.Package, "display", display), "")
	}
	return s, nil
}

// exits replaces the functions that would end the kernel.
var exits = map[string]any{
	"os.Exit":     func(code int) { panic(fmt.Sprintf("os.Exit(%d)", code)) },
	"log.Fatal":   func(v ...any) { panic(lower.Unseen{Err: errors.New(fmt.Sprint(v...))}) },
	"log.Fatalf":  func(format string, v ...any) { panic(lower.Unseen{Err: fmt.Errorf(format, v...)}) },
	"log.Fatalln": func(v ...any) { panic(lower.Unseen{Err: errors.New(fmt.Sprintln(v...))}) },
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
	t := newTask(ctx)
	s.scope.Define("ctx", s.ctxType)
	s.machine.Set("ctx", s.ctxType, t.ctx)

	// The cell may outlive this call, so it never touches the scope itself.
	var (
		mu      sync.Mutex
		defined []*types.Var
	)
	run, err := s.compile(parsed, lower.Events{
		Define: func(name string, t types.Type) {
			mu.Lock()
			defer mu.Unlock()
			defined = append(defined, types.NewVar(token.NoPos, nil, name, t))
		},
		Result: func(values ...any) {
			if err := show(values...); err != nil {
				panic(lower.Unseen{Err: err})
			}
		},
	})
	if err != nil {
		return s.compileFailure(err)
	}
	began := time.Now()
	failure := s.runtime.run(t, run)
	if slices.ContainsFunc(parsed.Commands, timing) {
		fmt.Printf("Wall time: %.3g s\n", time.Since(began).Seconds())
	}
	mu.Lock()
	defer mu.Unlock()
	for _, v := range defined {
		s.scope.Define(v.Name(), v.Type())
	}
	for _, note := range s.scope.Stale() {
		fmt.Fprintln(os.Stderr, "note:", note)
	}
	return failure
}

func (s *Session) compile(parsed *cell.Cell, events lower.Events) (func(), error) {
	var run func()
	checked, err := s.scope.Check(parsed)
	if err == nil {
		run, err = s.machine.Compile(checked, events)
	}
	if err != nil {
		checked.Discard()
		return nil, err
	}
	checked.Commit()
	return run, nil
}
