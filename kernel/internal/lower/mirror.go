package lower

import (
	"fmt"
	"go/types"
	"reflect"

	"github.com/cosmos72/gomacro/xreflect"

	"github.com/prefbook/prefbook/kernel/internal/box"
	"github.com/prefbook/prefbook/kernel/internal/check"
	"github.com/prefbook/prefbook/kernel/internal/generic"
)

var (
	anyType   = types.Universe.Lookup("any").Type()
	errorType = types.Universe.Lookup("error").Type()
	intType   = types.Typ[types.Int]

	anyMirror  = reflect.TypeFor[any]()
	boolMirror = reflect.TypeFor[bool]()

	directions = map[types.ChanDir]reflect.ChanDir{types.SendRecv: reflect.BothDir, types.SendOnly: reflect.SendDir, types.RecvOnly: reflect.RecvDir}
)

// mirror returns the type that values of t have at run time. A cell's named type
// is just its underlying type, and a cell's interface is any.
func (m *Machine) mirror(t types.Type) reflect.Type {
	t = types.Unalias(types.Default(t))
	if iface, ok := t.(*types.Interface); ok {
		return m.mirrorInterface(iface) // identical interfaces differ by who wrote them
	}
	known, ok := m.mirrors.At(t).(reflect.Type)
	if !ok {
		known = m.build(t)
		m.mirrors.Set(t, known)
		m.noteUnnamed(t, known)
	}
	return known
}

// noteUnnamed records a type that a compiled cell can write too, but whose values would not be the interpreter's in an interface.
func (m *Machine) noteUnnamed(t types.Type, mirror reflect.Type) {
	declared := false
	check.Walk(t, check.Declared, func(part types.Type) { declared = declared || check.Declared(part) && m.own(part) })
	if !declared && (m.hasOwnPart(t) || box.Made(mirror)) {
		m.unnamed.Store(generic.Name(t), true)
	}
}

func (m *Machine) build(t types.Type) reflect.Type {
	switch t := t.(type) {
	case *types.Basic:
		return basicMirror(t)
	case *types.Pointer:
		return reflect.PointerTo(m.mirror(t.Elem()))
	case *types.Slice:
		return reflect.SliceOf(m.mirror(t.Elem()))
	case *types.Array:
		return reflect.ArrayOf(int(t.Len()), m.mirror(t.Elem()))
	case *types.Map:
		return reflect.MapOf(m.mirror(t.Key()), m.mirror(t.Elem()))
	case *types.Chan:
		return reflect.ChanOf(directions[t.Dir()], m.mirror(t.Elem()))
	case *types.Signature:
		return reflect.FuncOf(m.mirrorTuple(t.Params()), m.mirrorTuple(t.Results()), t.Variadic())
	case *types.Struct:
		return m.mirrorStruct(t)
	case *types.Named:
		return m.mirrorNamed(t)
	}
	panic(refuse("use the type %s", t))
}

func basicMirror(t *types.Basic) reflect.Type {
	for _, basic := range xreflect.ReflectBasicTypes {
		if basic != nil && basic.Name() == types.Typ[t.Kind()].Name() {
			return basic
		}
	}
	panic(refuse("use the type %s", t))
}

func (m *Machine) mirrorTuple(tuple *types.Tuple) (mirrors []reflect.Type) {
	for v := range tuple.Variables() {
		mirrors = append(mirrors, m.mirror(v.Type()))
	}
	return mirrors
}

// own reports whether t is a named type for which there is no compiled form: that of an interpreted cell,
// or an instance of a generic type that no compiled code uses. The answer never changes.
func (m *Machine) own(t types.Type) bool {
	named, ok := types.Unalias(t).(*types.Named)
	if !ok {
		return false
	}
	own, known := m.owned.At(named).(bool)
	if !known {
		own = m.library.Named(named) == nil
		m.owned.Set(named, own)
	}
	return own
}

func (m *Machine) mirrorNamed(t *types.Named) reflect.Type {
	if !m.own(t) {
		return m.library.Named(t)
	}
	if types.IsInterface(t) {
		return anyMirror
	}
	if m.containsItself(t, t.Underlying(), map[types.Type]bool{}) {
		panic(refuse("run the type %s, which contains itself, unless you wrap it in a struct", t.Obj().Name()))
	}
	return m.mirror(t.Underlying())
}

// containsItself reports whether t leads back to named other than through a struct or an interface.
func (m *Machine) containsItself(named *types.Named, t types.Type, seen map[types.Type]bool) bool {
	if t = types.Unalias(t); types.Identical(t, named) || seen[t] {
		return types.Identical(t, named)
	}
	seen[t] = true
	switch t := t.(type) {
	case *types.Named:
		return m.own(t) && m.containsItself(named, t.Underlying(), seen)
	case *types.Map:
		return m.containsItself(named, t.Key(), seen) || m.containsItself(named, t.Elem(), seen)
	case interface{ Elem() types.Type }:
		return m.containsItself(named, t.Elem(), seen)
	case *types.Signature:
		return m.containsItself(named, t.Params(), seen) || m.containsItself(named, t.Results(), seen)
	case *types.Tuple:
		for v := range t.Variables() {
			if m.containsItself(named, v.Type(), seen) {
				return true
			}
		}
	}
	return false
}

// mirrorInterface finds an unnamed interface among those of compiled code, if that is where it was written.
func (m *Machine) mirrorInterface(t *types.Interface) reflect.Type {
	if t.NumMethods() > 0 && !check.InNotebook(t.Method(0)) {
		if compiled := m.library.Unnamed(reflect.Interface, m.signatures(t)); compiled != nil {
			return compiled
		}
	}
	return anyMirror
}

func (m *Machine) signatures(t *types.Interface) map[string]reflect.Type {
	signatures := map[string]reflect.Type{}
	for method := range t.Methods() {
		signatures[method.Name()] = m.mirror(method.Type())
	}
	return signatures
}

func (m *Machine) mirrorStruct(t *types.Struct) reflect.Type {
	if t.NumFields() > 0 && !check.InNotebook(t.Field(0)) && t.Field(0).Origin() == t.Field(0) {
		if compiled := m.compiledStruct(t); compiled != nil {
			return compiled
		}
	}
	fields := make([]reflect.StructField, t.NumFields())
	for i := range fields {
		field := t.Field(i)
		fields[i] = reflect.StructField{Name: fieldName(t, i), Tag: reflect.StructTag(t.Tag(i))}
		if m.loose(t, i) {
			fields[i].Type = looseMirror(field.Type())
		} else {
			fields[i].Type = m.mirror(field.Type())
		}
		if mirror := fields[i].Type; field.Embedded() && mirror.Kind() == reflect.Struct && mirror.Name() == "" {
			fields[i].Anonymous = true
		} else if !field.Exported() {
			fields[i].Tag = box.UnexportedTag
		}
	}
	return reflect.StructOf(fields)
}

// compiledStruct finds a struct that compiled code declared. After "type T pkg.S", a T is laid out as a pkg.S.
func (m *Machine) compiledStruct(t *types.Struct) reflect.Type {
	scope := t.Field(0).Pkg().Scope()
	for _, name := range scope.Names() {
		if named, ok := scope.Lookup(name).Type().(*types.Named); ok && named.Underlying() == t {
			return m.library.Named(named)
		}
	}
	fields := map[string]reflect.Type{}
	for i := range t.NumFields() {
		if m.loose(t, i) {
			return nil
		}
		fields[t.Field(i).Name()] = m.mirror(t.Field(i).Type())
	}
	return m.library.Unnamed(reflect.Struct, fields)
}

// fieldName returns a field's name at run time, where it has to be exported.
func fieldName(t *types.Struct, i int) string {
	if name := t.Field(i).Name(); name != "_" {
		return box.ExportedName(name)
	}
	return fmt.Sprint(box.ExportMark, i)
}
