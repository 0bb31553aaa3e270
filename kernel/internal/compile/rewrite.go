package compile

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/prefbook/prefbook/kernel/internal/backend"
	"github.com/prefbook/prefbook/kernel/internal/box"
	"github.com/prefbook/prefbook/kernel/internal/check"
)

// text returns a node as it stands in the program.
func (t *translator) text(node ast.Node) string {
	t.guard(node)
	if guarded := t.guards[node]; guarded != nil {
		return guarded(t.unguarded(node))
	}
	return t.unguarded(node)
}

func (t *translator) unguarded(node ast.Node) string {
	switch node := node.(type) {
	case *ast.Ident:
		return t.name(node)
	case *ast.SelectorExpr:
		return t.selector(node)
	case *ast.CompositeLit:
		return t.composite(node)
	case *ast.CallExpr:
		return t.call(node)
	case *ast.FuncDecl:
		return t.function(node.Recv, node.Name, node.Type, node.Body)
	case *ast.FuncLit:
		return t.function(nil, nil, node.Type, node.Body)
	case *ast.ValueSpec:
		return t.valueSpec(node)
	case ast.Stmt:
		return t.statement(node)
	}
	return t.splice(node)
}

// splice returns a node's own text around that of its children.
func (t *translator) splice(node ast.Node) string { return t.spliceWith(node, t.text) }

func (t *translator) spliceWith(node ast.Node, text func(child ast.Node) string) string {
	var children []ast.Node
	ast.Inspect(node, func(child ast.Node) bool {
		if _, comment := child.(*ast.CommentGroup); child != nil && child != node && !comment {
			children = append(children, child)
		}
		return child == node
	})
	slices.SortStableFunc(children, func(a, b ast.Node) int { return cmp.Compare(a.Pos(), b.Pos()) })
	if literal, ok := node.(*ast.BasicLit); ok {
		return literal.Value
	}
	var out strings.Builder
	at := node.Pos()
	for _, child := range children {
		out.WriteString(t.between(at, child.Pos()) + text(child))
		at = child.End()
	}
	return out.String() + t.between(at, node.End())
}

func (t *translator) between(from, to token.Pos) string {
	if from >= to {
		return ""
	}
	start := t.Files.Offset(from)
	return t.cell.Text[start:min(start+int(to-from), len(t.cell.Text))]
}

func (t *translator) list(expressions []ast.Expr) string {
	texts := make([]string, len(expressions))
	for i, e := range expressions {
		texts[i] = t.text(e)
	}
	return strings.Join(texts, ", ")
}

func (t *translator) name(id *ast.Ident) string {
	obj := t.info.Uses[id] // before Defs, for an embedded field is both
	if obj == nil {
		obj = t.info.Defs[id]
	}
	if obj == nil || obj.Pkg() == nil || id.Name == "_" {
		return id.Name
	}
	t.pos = id.Pos()
	fn, function := obj.(*types.Func)
	switch {
	case function && fn.Signature().Recv() != nil:
		return box.ExportedName(id.Name) // so that later cells can call it, and implement its interface
	case !t.atTop(obj):
		return id.Name
	case !check.InNotebook(obj):
		return t.linked(obj)
	case function && (t.own[obj] || check.Generic(obj)):
		return t.imported(obj)
	}
	switch obj := obj.(type) {
	case *types.Const:
		if !t.own[obj] {
			t.declare("const %s %s", id.Name, t.spellConstant(obj))
		}
	case *types.TypeName:
		if check.Generic(obj) {
			return t.imported(obj)
		}
		if !t.own[obj] {
			t.declare("type %s = %s", id.Name, t.spell(obj.Type()))
		}
	default:
		return t.global(obj)
	}
	return id.Name
}

// atTop reports whether obj is declared at the top level of a cell or a package.
func (t *translator) atTop(obj types.Object) bool {
	return obj.Parent() == obj.Pkg().Scope() || obj.Parent() == t.cell.Top
}

// linked returns the name of a linked package's symbol.
func (t *translator) linked(obj types.Object) string {
	name := t.imported(obj)
	if backend.Override(backend.Qualified(obj)) != nil {
		return fmt.Sprintf("%sOverridden(%q, %s)", t.hook(), backend.Qualified(obj), name)
	}
	return name
}

// foreign reports whether a field is lower-case and belongs to an earlier cell. Go lets no other package name
// it, so the program looks at its struct through one of its own that has the same layout.
func (t *translator) foreign(field *types.Var) bool {
	return !field.Exported() && check.InNotebook(field) && !t.own[field.Origin()]
}

func (t *translator) selector(e *ast.SelectorExpr) string {
	selection := t.info.Selections[e]
	if selection == nil {
		return t.name(e.Sel)
	}
	field, ok := selection.Obj().(*types.Var)
	if !ok || !t.foreign(field) {
		return t.splice(e)
	}
	x, typ, addressable := t.text(e.X), t.info.TypeOf(e.X), t.info.Types[e.X].Addressable()
	for _, i := range selection.Index() {
		fields := check.Deref(typ).Underlying().(*types.Struct)
		pointer := check.Deref(typ) != typ
		if t.foreign(fields.Field(i)) {
			switch {
			case pointer:
			case addressable:
				x = "&" + x
			default:
				x = "new(" + x + ")"
			}
			x = t.cast(x, t.spellStruct(fields, false))
			pointer = true
		}
		x += "." + fields.Field(i).Name()
		typ = fields.Field(i).Type()
		addressable = addressable || pointer
	}
	return x
}

func (t *translator) composite(e *ast.CompositeLit) string {
	typ := t.info.TypeOf(e)
	fields, ok := check.Deref(typ).Underlying().(*types.Struct)
	if !ok || len(e.Elts) == 0 {
		return t.splice(e)
	}
	foreign := false
	elements := make([]string, len(e.Elts))
	for i, element := range e.Elts {
		field, key := fields.Field(i), ""
		if pair, ok := element.(*ast.KeyValueExpr); ok {
			field = t.info.Uses[pair.Key.(*ast.Ident)].(*types.Var)
			key = field.Name() + ": "
			element = pair.Value
		}
		foreign = foreign || t.foreign(field)
		elements[i] = t.line(element) + key + t.shielded(field, element)
	}
	braces := "{" + strings.Join(elements, ", ") + "}"
	switch {
	case !foreign && e.Type == nil:
		return braces
	case !foreign:
		return t.text(e.Type) + braces
	}
	pointer := t.cast("&"+t.spellStruct(fields, false)+braces, t.spell(check.Deref(typ)))
	if check.Deref(typ) != typ {
		return pointer
	}
	return "(*" + pointer + ")"
}

// shielded returns e for use by a callee or field that may call it on a goroutine of its own.
func (t *translator) shielded(user types.Object, e ast.Expr) string {
	if !t.info.Types[e].IsNil() && backend.NeedsShield(user, t.info.TypeOf(e)) {
		return t.hook() + "Shielded(" + t.text(e) + ")"
	}
	return t.text(e)
}

func (t *translator) call(e *ast.CallExpr) string {
	callee := typeutil.Callee(t.info, e)
	fn, args := t.callee(e, callee)
	for i, arg := range e.Args {
		text := t.shielded(callee, arg)
		if sig, ok := t.info.TypeOf(e.Fun).(*types.Signature); ok && i >= sig.Params().Len()-1 && !e.Ellipsis.IsValid() && backend.MayPrintForever(callee, t.info.TypeOf(arg)) {
			text = t.hook() + "Printable(" + text + ")"
		}
		args = append(args, t.line(arg)+text)
	}
	text := fn + t.line(&ast.Ident{NamePos: e.Lparen}) + "(" + strings.Join(args, ", ") + dots(e) + ")"
	if callee == types.Universe.Lookup("recover") && !t.deferred[e] {
		return t.hook() + "Recovered(" + text + ")"
	}
	if fn, ok := callee.(*types.Func); ok && spellsPaths.MatchString(fn.FullName()) && !t.deferred[e] {
		return t.hook() + "Renamed(" + text + ")"
	}
	if t.checks[e] {
		return t.checked(text, []bool{true})
	}
	return text
}

func dots(e *ast.CallExpr) string {
	if e.Ellipsis.IsValid() {
		return "..."
	}
	return ""
}

// callee returns what a call calls, and the receiver if that has become its first argument.
func (t *translator) callee(e *ast.CallExpr, callee types.Object) (fn string, receiver []string) {
	switch callee := callee.(type) {
	case *types.Builtin:
		if printer, ok := map[string]string{"print": "Print", "println": "Println"}[callee.Name()]; ok {
			return t.hook() + printer, nil
		}
	case *types.Func:
		selector, _ := e.Fun.(*ast.SelectorExpr)
		selection := t.info.Selections[selector]
		if selection != nil && selection.Kind() == types.MethodVal && backend.Override(callee.FullName()) != nil && types.Identical(selection.Recv(), callee.Signature().Recv().Type()) {
			return fmt.Sprintf("%sOverridden(%q, (%s).%s)", t.hook(), callee.FullName(), t.spell(selection.Recv()), callee.Name()), []string{t.text(selector.X)}
		}
	}
	return t.text(e.Fun), nil
}

// checked passes the values of a call through a function that fails on the errors among those that are marked.
func (t *translator) checked(call string, marked []bool) string {
	name := mark + "check"
	var typeParams, params, values, body []string
	for i, check := range marked {
		typeParams = append(typeParams, fmt.Sprint("T", i))
		params = append(params, fmt.Sprintf("v%d T%[1]d", i))
		values = append(values, fmt.Sprint("v", i))
		if name += "_"; check {
			name += "x"
			body = slices.Insert(body, 0, fmt.Sprintf("%sFailOn(v%d);", t.hook(), i))
		}
	}
	results := strings.Join(typeParams, ", ")
	t.declare("func %s[%s interface{}](%s) (%[2]s) { %[4]s return %s }", name, results, strings.Join(params, ", "), strings.Join(body, " "), strings.Join(values, ", "))
	return name + "(" + call + ")"
}

// assignment returns an assignment or a declaration, with the checks of the errors that nothing looks at.
func (t *translator) assignment(node ast.Node, targets, sources []ast.Expr) string {
	marked := make([]bool, len(targets))
	for i, target := range targets {
		marked[i] = t.checks[target]
	}
	return t.spliceWith(node, func(child ast.Node) string {
		e, _ := child.(ast.Expr)
		at := slices.Index(sources, e)
		switch {
		case at < 0:
			return t.text(child)
		case len(sources) < len(targets) && slices.Contains(marked, true):
			return t.checked(t.text(e), marked)
		case marked[at]:
			return t.checked(t.text(e), []bool{true})
		}
		if field, ok := targets[at].(*ast.SelectorExpr); ok {
			return t.shielded(t.info.Uses[field.Sel], e)
		}
		return t.text(e)
	})
}

func (t *translator) valueSpec(spec *ast.ValueSpec) string {
	var names []ast.Expr
	for _, name := range spec.Names {
		names = append(names, name)
	}
	if len(spec.Values) > len(names) {
		return t.splice(spec)
	}
	return t.assignment(spec, names, spec.Values)
}

func (t *translator) function(receiver *ast.FieldList, name *ast.Ident, header *ast.FuncType, body *ast.BlockStmt) string {
	t.depth++
	defer func() { t.depth-- }()
	text := "func "
	switch {
	case receiver != nil && name.Name != "_":
		text += t.text(receiver) + " " + box.ExportedName(name.Name)
	case receiver != nil:
		text += t.text(receiver) + " _"
	case name != nil:
		text += t.name(name)
	}
	for _, fields := range []*ast.FieldList{header.TypeParams, header.Params, header.Results} {
		if fields != nil {
			text += t.text(fields) + " "
		}
	}
	if t.mayRecur(body) {
		t.prologue[body] = fmt.Sprintf("if %sDue() { %[1]sCheck() }", t.hook())
	}
	return text + t.text(body)
}
