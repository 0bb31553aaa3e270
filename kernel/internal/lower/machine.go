// Package lower turns a type-checked cell into a program for gomacro, gophernotes' interpreter.
//
// gomacro predates much of today's Go, and it imitates methods and interfaces in ways that can
// give wrong answers. So it is handed a small language: constants are folded, every conversion
// is explicit, every local has a name of its own, methods are plain functions, and types come
// ready-made from reflect. Package box does the work of interfaces.
package lower

import (
	"context"
	"fmt"
	"go/ast"
	"go/build"
	"go/token"
	"go/types"
	"io"
	"reflect"
	"sync"
	"sync/atomic"

	"github.com/cosmos72/gomacro/fast"
	"github.com/cosmos72/gomacro/imports"
	"github.com/cosmos72/gomacro/xreflect"
	"golang.org/x/tools/go/types/typeutil"

	"github.com/prefbook/prefbook/kernel/internal/backend"
	"github.com/prefbook/prefbook/kernel/internal/box"
	"github.com/prefbook/prefbook/kernel/internal/cell"
	"github.com/prefbook/prefbook/kernel/internal/check"
	"github.com/prefbook/prefbook/kernel/internal/link"
)

// Machine is the back end that interprets.
type Machine struct {
	interp    *fast.Interp
	library   *link.Library
	files     *cell.Files
	context   *types.Context
	runtime   backend.Runtime
	variables *backend.Variables

	instances map[string][]*instance     // by their generic function's full name
	owned     typeutil.Map               // *types.Named to whether the interpreter stands in for it
	mirrors   typeutil.Map               // types.Type to reflect.Type
	boxes     typeutil.Map               // types.Type to *box.Type
	standsFor map[reflect.Type]*box.Type // a named type that has this mirror
	outdated  []types.Type               // those of boxes whose methods are yet to be described
	typeNames map[reflect.Type]string
	unnamed   sync.Map // the spellings of the types without names of which the interpreter has its own version

	stopping      *atomic.Int32 // the runtime's
	pollsAwaited  atomic.Int32  // see AwaitBusy
	tracing       sync.Mutex
	inspect, peek func() // set trace
	trace         []cell.Place
}

// Generated names start with a character that no cell can type in a name.
const (
	hiddenPackage = "·"
	pollName      = "·poll"
	enterName     = "·enter"
	addressName   = "·address"
	defersName    = "·defers"
)

// New returns a machine that runs cells on the notebook's variables.
func New(notebook backend.Notebook) *Machine {
	// Unable to find a toolchain, gomacro describes types by reflection. It panics on what today's would tell it.
	build.Default.GOROOT = ""
	clear(imports.Packages) // its own bindings, which date from Go 1.18
	m := &Machine{
		interp:    fast.New(),
		library:   notebook.Library,
		files:     notebook.Files,
		context:   notebook.Scope.Context,
		runtime:   notebook.Runtime,
		stopping:  notebook.Runtime.Stopping(),
		variables: notebook.Variables,
		instances: map[string][]*instance{},
		standsFor: map[reflect.Type]*box.Type{},
		typeNames: map[reflect.Type]string{},
	}
	m.interp.Comp.Stdout, m.interp.Comp.Stderr = io.Discard, io.Discard
	m.interp.Comp.Universe.Importer = &xreflect.Importer{} // nor need it search the disk for each package
	m.declareStatement(pollName, func(*fast.Comp, []ast.Expr) fast.Stmt { return m.pollStatement() })
	m.declareStatement(enterName, func(*fast.Comp, []ast.Expr) fast.Stmt { return m.enterStatement() })
	m.declareStatement(defersName, compileDefers)
	m.declareStatement(addressName, compileAddress)
	m.inspect = m.inspector()
	m.peek = m.peeker()
	return m
}

// step returns a statement that calls run with the interpreter's frame.
func step(run func(*fast.Env)) fast.Stmt {
	return func(env *fast.Env) (fast.Stmt, *fast.Env) {
		run(env)
		env.IP++
		return env.Code[env.IP], env
	}
}

// declareStatement makes name(args) a statement of the interpreter's own kind, with access to its frame.
func (m *Machine) declareStatement(name string, compile func(c *fast.Comp, args []ast.Expr) fast.Stmt) {
	length := m.interp.Comp.Resolve("len")
	m.interp.DeclBuiltin(name, fast.Builtin{ArgMax: 2, Compile: func(c *fast.Comp, _ fast.Symbol, call *ast.CallExpr) *fast.Call {
		c.Append(compile(c, call.Args), call.Pos())
		// A builtin must compile to a call. This one is constant, so gomacro drops it.
		empty := &ast.BasicLit{Kind: token.STRING, Value: `""`}
		return length.Value.(fast.Builtin).Compile(c, *length, &ast.CallExpr{Args: []ast.Expr{empty}})
	}})
}

func (m *Machine) declareStep(name string, run func(*fast.Env)) {
	m.declareStatement(name, func(*fast.Comp, []ast.Expr) fast.Stmt { return step(run) })
}

func (m *Machine) evaluate(function ast.Expr) reflect.Value {
	value, _ := m.interp.RunExpr1(m.interp.Comp.Expr1(function, nil))
	return value.ReflectValue()
}

// Prepare implements backend.Backend.
func (m *Machine) Prepare(_ context.Context, c *check.Cell, events backend.Events) (run func(), err error) {
	u := &unit{
		Machine:  m,
		cell:     c,
		events:   events,
		recovers: recovers(c),
		hidden:   &fast.Import{EnvBinds: &fast.EnvBinds{}},
		begun:    map[*instance]any{},
		harmless: map[*ast.CallExpr]bool{},
	}
	l := &lowerer{unit: u, frame: newFrame(nil, token.NoPos, c.Body), info: c.Info, top: c.Top, checks: backend.CellChecks(c), names: map[types.Object]string{}, pos: c.Body.Pos()}
	comp := m.interp.Comp
	comp.NewBind(hiddenPackage, fast.ConstBind, comp.TypeOfPtrImport()).Value = u.hidden
	comp.Pos = token.NoPos
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case refusal:
			err = &cell.Error{Pos: l.pos, Msg: string(cause)}
		default:
			if _, inCell := m.files.Locate(comp.Pos); inCell && comp.Pos > c.Body.Pos() {
				l.pos = comp.Pos
			}
			err = cell.Errorf(l.pos, "%s", refuse("run this (%v)", cause))
		}
	}()
	l.declareFuncs()
	l.followTemplates()
	body := m.evaluate(procedure(l.withDefers(c.Body, l.program)...)).Interface().(func())
	l.describeMethods()
	for _, install := range u.ready {
		install()
	}
	m.outdated = nil
	return body, nil
}

// refusal is the panic with which lowering gives up on something that it cannot do right.
type refusal string

func refuse(format string, args ...any) refusal {
	return refusal("the interpreter cannot " + fmt.Sprintf(format, args...) + "\nGo's compiler can: put %compile at the top of the cell")
}
