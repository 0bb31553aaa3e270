package lower

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"reflect"
	"slices"

	"github.com/prefbook/prefbook/kernel/internal/backend"
	"github.com/prefbook/prefbook/kernel/internal/box"
	"github.com/prefbook/prefbook/kernel/internal/check"
	"github.com/prefbook/prefbook/kernel/internal/generic"
)

// function lowers a function's body. sig takes a method's receiver as its first parameter.
func (l *lowerer) function(sig *types.Signature, pos token.Pos, body *ast.BlockStmt) ast.Expr {
	outer := l.frame
	l.frame = newFrame(sig, pos, body)
	defer func() { l.frame = outer }()
	params, results := l.fields(sig.Params()), l.fields(sig.Results())
	if sig.Variadic() {
		last := sig.Params().At(sig.Params().Len() - 1).Type()
		params.List[len(params.List)-1].Type = &ast.Ellipsis{Elt: l.typeExpr(l.mirror(last).Elem())}
	}
	around := l.pos
	l.pos = pos
	list := []ast.Stmt{l.enter()}
	l.pos = around
	list = append(list, l.withDefers(body, func() []ast.Stmt { return l.list(body.List) })...)
	literal := &ast.FuncLit{Type: &ast.FuncType{Func: l.pos, Params: params, Results: results}, Body: block(list...)}
	if sig.Results().Len() == 0 && slices.Contains(l.mirrorTuple(sig.Params()), reflect.TypeFor[complex128]()) {
		return l.withSpareResult(literal, l.mirror(sig))
	}
	return literal
}

// withSpareResult makes a function of type t from a literal that is given a result for the time being.
// gomacro loses a complex128 argument of a function that has none.
func (l *lowerer) withSpareResult(literal *ast.FuncLit, t reflect.Type) ast.Expr {
	literal.Type.Results.List = []*ast.Field{{Names: []*ast.Ident{l.fresh("spare")}, Type: l.typeExpr(anyMirror)}}
	padded := reflect.FuncOf(slices.Collect(t.Ins()), []reflect.Type{anyMirror}, t.IsVariadic())
	return l.apply(literal, padded, t, func(fn reflect.Value) reflect.Value {
		return reflect.MakeFunc(t, func(args []reflect.Value) []reflect.Value { return box.Call(fn, args)[:0] })
	})
}

func (l *lowerer) fields(tuple *types.Tuple) *ast.FieldList {
	list := &ast.FieldList{}
	for v := range tuple.Variables() {
		list.List = append(list.List, &ast.Field{Names: []*ast.Ident{l.local(v)}, Type: l.typeExpr(l.mirror(v.Type()))})
	}
	return list
}

// plain returns the type of a function, or of a method with its receiver as first parameter.
func plain(sig *types.Signature) *types.Signature {
	params := slices.Collect(sig.Params().Variables())
	if sig.Recv() != nil {
		params = slices.Insert(params, 0, sig.Recv())
	}
	return types.NewSignatureType(nil, nil, nil, types.NewTuple(params...), sig.Results(), sig.Variadic())
}

func (m *Machine) slot(name string, t types.Type) *backend.Slot {
	return m.variables.Slot(name, t, m.mirror(t))
}

// funcSlot returns the slot of an interpreted function or method.
func (l *lowerer) funcSlot(fn *types.Func) *backend.Slot {
	receiver := check.Receiver(fn)
	switch t := plain(fn.Signature()); {
	case receiver == nil:
		return l.slot(fn.Name(), t)
	case receiver.TypeArgs().Len() > 0 || !check.InNotebook(fn):
		return l.instance(fn.Origin(), slices.Collect(receiver.TypeArgs().Types()), t)
	default:
		return l.slot(receiver.Obj().Name()+"."+fn.Name(), t)
	}
}

// instanceOf returns the generic function that e names, and its type arguments.
func (l *lowerer) instanceOf(e ast.Expr) (fn *types.Func, args []types.Type, t types.Type) {
	switch e := e.(type) {
	case *ast.ParenExpr:
		return l.instanceOf(e.X)
	case *ast.IndexExpr:
		return l.instanceOf(e.X)
	case *ast.IndexListExpr:
		return l.instanceOf(e.X)
	case *ast.SelectorExpr:
		return l.instanceOf(e.Sel)
	case *ast.Ident:
		instance, ok := l.info.Instances[e]
		if fn, _ = l.info.Uses[e].(*types.Func); !ok || fn == nil {
			return nil, nil, nil
		}
		if l.substitution != nil {
			return fn, l.substitution.List(instance.TypeArgs), l.substitution.Type(instance.Type)
		}
		return fn, slices.Collect(instance.TypeArgs.Types()), instance.Type
	}
	return nil, nil, nil
}

// instantiated lowers a generic function of type t: to compiled code if there is any that fits.
func (l *lowerer) instantiated(fn *types.Func, args []types.Type, t types.Type) ast.Expr {
	if !check.InNotebook(fn) {
		if compiled := l.library.Instance(fn, args); compiled.IsValid() && compiled.Type() == l.mirror(t) {
			return l.value(compiled)
		}
		if fn.FullName() == "reflect.TypeFor" {
			return l.typeFor(args[0])
		}
		if intrinsic := intrinsics[fn.FullName()]; intrinsic != nil {
			mirror := l.mirror(t)
			return l.value(reflect.MakeFunc(mirror, func(args []reflect.Value) []reflect.Value { return intrinsic(mirror, args) }))
		}
	}
	return l.slotted(l.instance(fn, args, t.(*types.Signature)))
}

// instance is a template, lowered for some type arguments.
type instance struct {
	origin   *types.Func
	args     []types.Type
	slot     *backend.Slot
	template *check.Template // from which the slot's function was made
}

const deepestInstance = 64

// instance returns the slot of fn for the type arguments, with which it has type t.
func (l *lowerer) instance(fn *types.Func, args []types.Type, t *types.Signature) *backend.Slot {
	key := fn.FullName()
	at := slices.IndexFunc(l.instances[key], func(known *instance) bool {
		return types.Identical(known.slot.Type, t) && slices.EqualFunc(known.args, args, types.Identical)
	})
	if at < 0 {
		at = len(l.instances[key])
		l.instances[key] = append(l.instances[key], &instance{origin: fn, args: args, slot: backend.NewSlot(t, l.mirror(t))})
	}
	found := l.instances[key][at]
	found.origin = fn
	l.refresh(found)
	return found.slot
}

// refresh lowers an instance, unless its slot holds the latest version of its template.
func (l *lowerer) refresh(in *instance) {
	template := l.cell.Template(in.origin)
	name := shortName(in.origin)
	switch cause, begun := l.begun[in]; {
	case cause != nil:
		panic(cause)
	case template == nil:
		panic(refuse("run %s", name))
	case template.Err != nil:
		panic(refuse("run %s: %v", name, template.Err))
	case begun || in.template == template:
		return
	case l.depth > deepestInstance:
		panic(refusal(name + " instantiates itself without end"))
	}
	l.begun[in] = nil
	defer func() {
		if cause := recover(); cause != nil {
			l.begun[in] = cause
			l.ready = append(l.ready, func() { in.slot.Set(l.failing(in.slot.Type, cause)) })
			panic(cause)
		}
	}()
	params := template.Signature.TypeParams()
	if template.Signature.Recv() != nil {
		params = template.Signature.RecvTypeParams()
	}
	substitution := generic.New(l.context, params, in.args, template.Decl)
	inner := &lowerer{
		unit:         l.unit,
		info:         substitution.Info(template.Info),
		top:          template.Top,
		substitution: substitution,
		depth:        l.depth + 1,
		names:        map[types.Object]string{},
		pos:          template.Decl.Pos(),
	}
	if check.InNotebook(in.origin) {
		inner.checks = backend.FindChecks(inner.info, template.Decl)
	}
	sig := substitution.Type(plain(template.Signature)).(*types.Signature)
	value := l.evaluate(inner.function(sig, template.Decl.Pos(), template.Decl.Body))
	l.ready = append(l.ready, func() {
		in.template = template
		in.slot.Set(value)
	})
}

// followTemplates lowers anew the instances of the generic functions that the cell declares again.
func (l *lowerer) followTemplates() {
	if !l.cell.HasTemplates() {
		return
	}
	for _, instances := range l.instances {
		for _, in := range instances {
			if !check.InNotebook(in.origin) || in.template == nil {
				continue
			}
			if now := l.cell.Template(in.origin); now != nil && sameHeader(now.Signature, in.template.Signature) {
				l.refresh(in)
			}
		}
	}
}

func sameHeader(a, b *types.Signature) bool {
	if a.Recv() != nil {
		return true // a changed method makes its generic type a new one
	}
	return types.Identical(a, b)
}

// failing returns a function of type t that fails the cell with the reason why it could not be lowered.
func (m *Machine) failing(t types.Type, cause any) reflect.Value {
	return reflect.MakeFunc(m.mirror(t), func([]reflect.Value) []reflect.Value {
		m.runtime.Abort(fmt.Errorf("%v", cause))
		return nil
	})
}

func shortName(fn *types.Func) string {
	name := fn.Name()
	if receiver := check.Receiver(fn); receiver != nil {
		name = receiver.Obj().Name() + "." + name
	}
	if !check.InNotebook(fn) {
		name = fn.Pkg().Name() + "." + name
	}
	return name
}
