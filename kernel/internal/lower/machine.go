// Package lower turns a type-checked cell into a program for gomacro, gophernotes' interpreter.
//
// gomacro predates much of today's Go, and it imitates methods and interfaces in ways that can
// give wrong answers. So it is handed a small language: constants are folded, every conversion
// is explicit, every local has a name of its own, methods are plain functions, and types come
// ready-made from reflect. Package box does the work of interfaces.
package lower

import (
	"fmt"
	"go/ast"
	"go/build"
	"go/token"
	"go/types"
	"io"
	"reflect"

	"github.com/cosmos72/gomacro/fast"
	"github.com/cosmos72/gomacro/imports"
	"github.com/cosmos72/gomacro/xreflect"
	"golang.org/x/tools/go/types/typeutil"

	"github.com/prefbook/prefbook/kernel/internal/cell"
	"github.com/prefbook/prefbook/kernel/internal/check"
	"github.com/prefbook/prefbook/kernel/internal/link"
)

// Runtime is what lowered code calls as it runs.
type Runtime interface {
	Poll(env *fast.Env)  // between statements and in every loop
	Enter(env *fast.Env) // at the start of every function, and after a call that is a statement
	Go(run func())       // for a go statement
	Shield(run func())   // around a cell's function that compiled code may call on a goroutine of its own
}

// Machine holds the interpreter and the notebook's variables.
type Machine struct {
	Interp    *fast.Interp
	Overrides map[string]any // replacements for compiled functions, by path and name
	library   *link.Library
	runtime   Runtime
	slots     map[string][]*slot
	mirrors   typeutil.Map // types.Type to reflect.Type
	boxes     typeutil.Map // types.Type to *box.Type
	typeNames map[reflect.Type]string
}

// Generated names start with a character that no cell can type in a name.
const (
	hiddenPackage = "·"
	pollName      = "·poll"
	enterName     = "·enter"
	defersName    = "·defers"
)

// New returns a machine with no variables.
func New(library *link.Library, runtime Runtime) *Machine {
	// Unable to find a toolchain, gomacro describes types by reflection. It panics on what today's would tell it.
	build.Default.GOROOT = ""
	clear(imports.Packages) // its own bindings, which date from Go 1.18
	m := &Machine{Interp: fast.New(), library: library, runtime: runtime, slots: map[string][]*slot{}, typeNames: map[reflect.Type]string{}}
	m.Interp.Comp.Stdout, m.Interp.Comp.Stderr = io.Discard, io.Discard
	m.Interp.Comp.Universe.Importer = &xreflect.Importer{} // nor need it search the disk for each package
	m.declareStep(pollName, runtime.Poll)
	m.declareStep(enterName, runtime.Enter)
	m.declareStatement(defersName, compileDefers)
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
	length := m.Interp.Comp.Resolve("len")
	m.Interp.DeclBuiltin(name, fast.Builtin{ArgMax: 1, Compile: func(c *fast.Comp, _ fast.Symbol, call *ast.CallExpr) *fast.Call {
		c.Append(compile(c, call.Args), call.Pos())
		// A builtin must compile to a call. This one is constant, so gomacro drops it.
		empty := &ast.BasicLit{Kind: token.STRING, Value: `""`}
		return length.Value.(fast.Builtin).Compile(c, *length, &ast.CallExpr{Args: []ast.Expr{empty}})
	}})
}

func (m *Machine) declareStep(name string, run func(*fast.Env)) {
	m.declareStatement(name, func(*fast.Comp, []ast.Expr) fast.Stmt { return step(run) })
}

// Inspector returns a function that calls look with the innermost frame of the calling goroutine:
// after a panic, the one that panicked. It then clears what gomacro remembers of the goroutine.
func (m *Machine) Inspector(look func(*fast.Env)) func() {
	const name = "·inspect"
	m.declareStep(name, func(env *fast.Env) {
		look(env.Caller)
		run := env.Run
		env.Caller, run.ExecFlags, run.PanicFun, run.DeferOfFun, run.Panic = nil, 0, nil, nil, nil
	})
	return m.evaluate(procedure(&ast.ExprStmt{X: &ast.CallExpr{Fun: ast.NewIdent(name)}}))
}

func (m *Machine) evaluate(literal *ast.FuncLit) func() {
	value, _ := m.Interp.RunExpr1(m.Interp.Comp.FuncLit(literal))
	return value.Interface().(func())
}

// Events is how a running cell reports to its session.
type Events struct {
	Define func(name string, t types.Type) // a top-level variable has got its value
	Result func(values ...any)             // the values of the last expression
}

// Compile returns a function that runs the cell.
func (m *Machine) Compile(c *check.Cell, events Events) (run func(), err error) {
	l := &lowerer{Machine: m, cell: c, info: c.Info, events: events, names: map[types.Object]string{}, unseen: unseenErrors(c)}
	l.hidden = &fast.Import{EnvBinds: &fast.EnvBinds{}}
	comp := m.Interp.Comp
	comp.NewBind(hiddenPackage, fast.ConstBind, comp.TypeOfPtrImport()).Value = l.hidden
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case refusal:
			err = &cell.Error{Pos: l.pos, Msg: string(cause)}
		default:
			err = cell.Errorf(max(l.pos, comp.Pos), "this is valid Go, but the notebook's interpreter cannot run it: %v", cause)
		}
	}()
	comp.Pos, l.pos = token.NoPos, c.Body.Pos()
	literal := procedure(l.withDefers(c.Body, l.program)...)
	l.pos = token.NoPos
	run = m.evaluate(literal)
	m.refreshMethods()
	return run, nil
}

// refusal is the panic with which lowering gives up on something that it cannot do right.
type refusal string

func refuse(format string, args ...any) refusal {
	return refusal("the notebook cannot " + fmt.Sprintf(format, args...))
}
