package compile

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/prefbook/prefbook/kernel/internal/backend"
	"github.com/prefbook/prefbook/kernel/internal/box"
	"github.com/prefbook/prefbook/kernel/internal/cell"
	"github.com/prefbook/prefbook/kernel/internal/check"
)

const (
	mark       = "ʹ"            // a letter without case, which starts every generated name
	fileMark   = "\x00file\x00" // stands for the cell's file, whose name depends on the source
	funcPrefix = mark + "f" + mark
	hookPath   = "github.com/prefbook/prefbook/kernel/internal/compile/hook"
)

// program is a cell as a Go package. Its lists are in the order of those of its hook.Cell.
type program struct {
	source    string
	imports   []string
	types     []types.Type
	variables []*variable
	funcs     []*types.Func
	exports   []types.Object // the types and generic functions that later cells import
}

// variable is one of the notebook's variables or earlier functions.
type variable struct {
	name     string
	typ      types.Type
	spelled  string
	captured bool // a function refers to it
	direct   bool // the cell's statements refer to it
}

// translator writes one program.
type translator struct {
	*Compiler
	program
	cell     *check.Cell
	info     *types.Info
	checks   backend.Checks
	own      map[types.Object]bool                 // all that the cell declares
	header   []string                              // declarations of the earlier constants and types that it names, and helpers
	prologue map[ast.Node]string                   // statements with which a block or a case starts
	calls    map[ast.Node]bool                     // whether a function's body may lead back to it
	copies   map[types.Object]string               // the variables that the loops in hand have read ahead
	guards   map[ast.Node]func(text string) string // put an operand through a hook
	deferred map[*ast.CallExpr]bool
	labelled map[ast.Stmt]bool
	depth    int // of functions around the node in hand
	pos      token.Pos
}

func (c *Compiler) translate(checked *check.Cell) (p *program, err error) {
	t := &translator{
		Compiler: c,
		cell:     checked,
		info:     checked.Info,
		checks:   backend.CellChecks(checked),
		own:      map[types.Object]bool{},
		prologue: map[ast.Node]string{},
		copies:   map[types.Object]string{},
		guards:   map[ast.Node]func(string) string{},
		deferred: map[*ast.CallExpr]bool{},
		labelled: map[ast.Stmt]bool{},
		calls:    map[ast.Node]bool{},
	}
	for _, obj := range t.info.Defs {
		t.own[obj] = true
	}
	defer func() {
		if cause := recover(); cause != nil {
			fault, ok := cause.(*cell.Error)
			if !ok {
				panic(cause)
			}
			err = fault
		}
	}()
	var body strings.Builder
	t.depth++ // like functions, they cannot see the statements' locals
	for _, decl := range checked.Decls {
		fmt.Fprintf(&body, "%s%s\n", t.line(decl), t.text(decl))
		t.export(decl)
	}
	t.depth--
	statements := t.statements()
	registration := t.registration()

	var source strings.Builder
	source.WriteString("package main\n")
	for i, path := range t.imports {
		fmt.Fprintf(&source, "import %sp%d %q\n", mark, i, path)
	}
	var locals string
	for i, v := range t.variables {
		fmt.Fprintf(&source, "var %s **%s\n", t.slotName(i), v.spelled)
		if v.direct {
			locals += fmt.Sprintf("%s := *%s; _ = %[1]s\n", t.localName(i), t.slotName(i))
		}
	}
	fmt.Fprintf(&source, "%s\n%s\n", strings.Join(t.header, "\n"), registration)
	fmt.Fprintf(&source, "func %srun(%[1]sevents %sEvents) {\n%s%s\n}\n%s", mark, t.hook(), locals, statements, &body)
	t.source = source.String()
	return &t.program, nil
}

func (t *translator) refuse(format string, args ...any) { panic(cell.Errorf(t.pos, format, args...)) }

// declare adds a declaration to the header, once.
func (t *translator) declare(format string, args ...any) {
	if decl := fmt.Sprintf(format, args...); !slices.Contains(t.header, decl) {
		t.header = append(t.header, decl)
	}
}

// qualifier returns the prefix with which the program names the symbols of a package.
func (t *translator) qualifier(path string) string {
	at := slices.Index(t.imports, path)
	if at < 0 {
		at = len(t.imports)
		t.imports = append(t.imports, path)
	}
	return fmt.Sprintf("%sp%d.", mark, at)
}

func (t *translator) hook() string { return t.qualifier(hookPath) }

// cast returns pointer as a pointer to another type.
func (t *translator) cast(pointer, to string) string {
	return fmt.Sprintf("(*%s)(%sPointer(%s))", to, t.qualifier("unsafe"), pointer)
}

// line returns the directive that gives what follows it the line of node.
func (t *translator) line(node ast.Node) string {
	t.pos = node.Pos()
	place, _ := t.Files.Locate(node.Pos())
	return fmt.Sprintf("/*line %s:%d:1*/", fileMark, place.Line)
}

func (t *translator) slotName(i int) string {
	return fmt.Sprint(mark, "s", i, mark, t.variables[i].name)
}

// localName is the pointer that the statements hold, so that their loops need not go through the slot.
func (t *translator) localName(i int) string {
	return fmt.Sprint(mark, "v", i, mark, t.variables[i].name)
}

func (t *translator) variable(obj types.Object) int {
	at := slices.IndexFunc(t.variables, func(v *variable) bool { return v.name == obj.Name() && types.Identical(v.typ, obj.Type()) })
	if at < 0 {
		at = len(t.variables)
		t.variables = append(t.variables, &variable{name: obj.Name(), typ: obj.Type(), spelled: t.spell(obj.Type())})
	}
	return at
}

// global returns the expression for one of the notebook's variables or earlier functions.
func (t *translator) global(obj types.Object) string {
	if name := t.copies[obj]; name != "" {
		return name
	}
	i := t.variable(obj)
	if t.depth > 0 {
		t.variables[i].captured = true
		return "(**" + t.slotName(i) + ")"
	}
	t.variables[i].direct = true
	return "(*" + t.localName(i) + ")"
}

// export notes what later cells can use of a declaration. A type keeps its name, and gets an exported alias.
func (t *translator) export(decl ast.Decl) {
	switch decl := decl.(type) {
	case *ast.FuncDecl:
		fn, _ := t.info.Defs[decl.Name].(*types.Func)
		switch {
		case decl.Recv != nil || decl.Name.Name == "_":
		case check.Generic(fn):
			t.exports = append(t.exports, fn)
		default:
			t.funcs = append(t.funcs, fn)
		}
	case *ast.GenDecl:
		for _, spec := range decl.Specs {
			spec, ok := spec.(*ast.TypeSpec)
			if !ok || spec.Name.Name == "_" {
				continue
			}
			t.exports = append(t.exports, t.info.Defs[spec.Name])
			if !spec.Name.IsExported() {
				t.exportType(spec)
			}
		}
	}
}

func (t *translator) exportType(spec *ast.TypeSpec) {
	var params, args string
	if spec.TypeParams != nil {
		var names []string
		for _, field := range spec.TypeParams.List {
			for _, name := range field.Names {
				names = append(names, name.Name)
			}
		}
		if slices.Contains(names, "_") {
			return
		}
		params = t.text(spec.TypeParams)
		args = "[" + strings.Join(names, ", ") + "]"
	}
	t.declare("type %s%s = %s%s", box.ExportedName(spec.Name.Name), params, spec.Name.Name, args)
}

// registration returns the init function that hands the program's parts to the kernel.
func (t *translator) registration() string {
	var zeros, variables, funcs []string
	adopt := func(part types.Type) {
		named, ok := part.(*types.Named)
		if !ok || named.TypeArgs().Len() == 0 && (!t.own[named.Obj()] || named.TypeParams().Len() > 0) || !usable(named) {
			return
		}
		if spelled, ok := t.trySpell(named); ok && !slices.ContainsFunc(t.types, func(known types.Type) bool { return types.Identical(known, named) }) {
			t.types = append(t.types, named)
			zeros = append(zeros, "(*"+spelled+")(nil)")
		}
	}
	for _, obj := range t.exports {
		if !check.Generic(obj) {
			check.Walk(obj.Type(), check.Declared, adopt)
		}
	}
	for _, fn := range t.funcs {
		check.Walk(fn.Type(), check.Declared, adopt)
		funcs = append(funcs, funcName(fn))
	}
	for i, v := range t.variables {
		check.Walk(v.typ, check.Declared, adopt)
		slot := t.cast("&"+t.slotName(i), t.qualifier("unsafe")+"Pointer")
		variables = append(variables, fmt.Sprintf("{Zero: (*%s)(nil), Slot: %s}", v.spelled, slot))
	}
	list := func(items []string) string { return "{" + strings.Join(items, ", ") + "}" }
	return fmt.Sprintf("func init() { %sLoaded = &%[1]sCell{Types: []interface{}%s, Variables: []%[1]sVariable%[3]s, Funcs: []interface{}%s, Run: %srun} }",
		t.hook(), list(zeros), list(variables), list(funcs), mark)
}

// usable reports whether a value can have the type: that is, it is no mere constraint.
func usable(t types.Type) bool {
	iface, ok := t.Underlying().(*types.Interface)
	return !ok || iface.IsMethodSet()
}

// funcName is a function's name in its package. Only generic ones are exported: the rest are called
// through their slots, and a plugin that exports a symbol cannot be linked into another.
func funcName(fn *types.Func) string {
	if check.Generic(fn) {
		return box.ExportMark + fn.Name()
	}
	return funcPrefix + fn.Name()
}
