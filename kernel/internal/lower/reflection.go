package lower

import (
	"fmt"
	"go/ast"
	"go/types"
	"reflect"
	"regexp"

	"github.com/prefbook/prefbook/kernel/internal/backend"
	"github.com/prefbook/prefbook/kernel/internal/box"
	"github.com/prefbook/prefbook/kernel/internal/check"
)

// layoutOnly matches the methods of reflect's Type and Value that answer the same for a bare value.
var layoutOnly = regexp.MustCompile(`^reflect\.(Kind|Size|Align|Bits|Comparable|NumField|NumIn|NumOut|Len|Cap|IsNil|IsZero|IsValid|Pointer|Bool|Int|Uint|Float)$`)

// passing returns the conversion of an argument of the call e.
func (l *lowerer) passing(e *ast.CallExpr, callee types.Object, from, param types.Type) conversion {
	name, convert := backend.Qualified(callee), l.converter(from, param)
	fn, _ := callee.(*types.Func)
	if name == "" || l.mirror(param) != anyMirror || fn != nil && check.Generic(fn.Origin()) {
		return convert
	}
	var guards []func(x any)
	machine := l.Machine // lest the guards keep the whole lowering alive
	if backend.MayPrintForever(callee, from) {
		guards = append(guards, func(x any) {
			if err := box.CheckPrinting(x); err != nil {
				machine.runtime.Abort(err)
			}
			machine.needName(x)
		})
	}
	for _, in := range backend.Inspections(name) {
		if !l.harmless[e] {
			guards = append(guards, l.guard(in, callee))
		}
	}
	bare := !backend.TakesBoxes.MatchString(name)
	switch {
	case len(guards) == 0 && bare:
		return unboxed
	case len(guards) == 0:
		return convert
	}
	return func(v reflect.Value) reflect.Value {
		if convert != nil {
			v = convert(v)
		}
		for _, guard := range guards {
			guard(v.Interface())
		}
		if bare {
			return unboxed(v)
		}
		return v
	}
}

func (m *Machine) guard(in box.Inspection, callee types.Object) func(x any) {
	return func(x any) {
		if hidden := in.Hidden(x); hidden != "" {
			m.runtime.Abort(hiddenError(callee.Pkg().Name()+"."+callee.Name(), hidden))
		}
	}
}

func hiddenError(user, hidden string) error {
	return fmt.Errorf("%s works by reflection, which cannot see %s as an interpreted cell has it: put %%compile at the top of the cell that declares the type", user, hidden)
}

// asksName matches the methods of reflect.Type that give its name.
var asksName = regexp.MustCompile(`^\(reflect\.Type\)\.(Name|PkgPath|String)$`)

// needName fails the cell if x is a reflect.Type that cannot tell its name.
func (m *Machine) needName(x any) {
	if t, ok := x.(reflect.Type); ok && box.Nameless(t) {
		m.runtime.Abort(hiddenError("reflect.Type", "the name of a type"))
	}
}

// named guards the receiver x of a method that asks for a type's name.
func (l *lowerer) named(x ast.Expr) ast.Expr {
	machine := l.Machine
	return l.native(func(t reflect.Type) reflect.Type {
		machine.needName(t)
		return t
	}, x)
}

// typeFor lowers reflect.TypeFor[t].
func (l *lowerer) typeFor(t types.Type) ast.Expr {
	if l.hasOwnPart(t) {
		panic(refusal(hiddenError("reflect.TypeFor", "the type "+types.TypeString(t, check.Qualifier)).Error()))
	}
	mirror := l.mirror(t)
	return l.value(reflect.ValueOf(func() reflect.Type { return mirror }))
}

func deepEqual(x, y any) bool { return box.Equal(x, y, reflect.DeepEqual) }

// formatting wraps a function such as fmt.Printf, so that it sees through boxes.
func (l *lowerer) formatting(fn *operand, callee types.Object) {
	if mirror, name := l.mirror(fn.typ), backend.Qualified(callee); backend.Prints(name) {
		fn.x = l.apply(fn.x, mirror, mirror, func(fn reflect.Value) reflect.Value { return backend.Formatting(name, fn) })
	}
}

// errorsAs lowers errors.As, which cannot tell a cell's types apart by itself.
func (l *lowerer) errorsAs(e *ast.CallExpr) ast.Expr {
	target := l.target(check.Deref(l.info.TypeOf(e.Args[1])))
	return l.native(target.As, l.as(e.Args[0], errorType), l.as(e.Args[1], anyType))
}
