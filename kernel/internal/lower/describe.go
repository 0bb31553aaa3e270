package lower

import (
	"go/types"

	"github.com/prefbook/prefbook/kernel/internal/box"
	"github.com/prefbook/prefbook/kernel/internal/check"
)

// describe returns the description with which values of t enter an interface,
// or nil if t has no part that a cell declared.
func (m *Machine) describe(t types.Type) *box.Type {
	if known, ok := m.boxes.At(t).(*box.Type); ok {
		return known
	}
	if types.IsInterface(t) || !hasOwnPart(t) {
		return nil
	}
	described := &box.Type{Name: typeName(t)}
	described.Methods.Store(&map[string]box.Method{})
	m.boxes.Set(t, described)
	switch u := t.Underlying().(type) {
	case *types.Map:
		described.Key, described.Elem = m.describe(u.Key()), m.describe(u.Elem())
	case interface{ Elem() types.Type }:
		described.Elem = m.describe(u.Elem())
	case *types.Struct:
		for i := range u.NumFields() {
			described.Fields = append(described.Fields, box.Field{Name: u.Field(i).Name(), Type: m.describe(u.Field(i).Type()), Loose: loose(u, i)})
		}
	}
	return described
}

func hasOwnPart(t types.Type) (found bool) {
	check.Walk(t, func(part types.Type) {
		fields, ok := part.(*types.Struct)
		found = found || check.Declared(part) || ok && fields.NumFields() > 0 && check.InNotebook(fields.Field(0))
	})
	return found
}

func typeName(t types.Type) string { return types.TypeString(t, (*types.Package).Name) }

// refreshMethods brings every description's methods up to date with the latest cell.
func (m *Machine) refreshMethods() {
	for _, t := range m.boxes.Keys() {
		methods := map[string]box.Method{}
		for selection := range types.NewMethodSet(t).Methods() {
			if method, ok := m.describeMethod(t, selection); ok {
				methods[selection.Obj().Name()] = method
			}
		}
		m.boxes.At(t).(*box.Type).Methods.Store(&methods)
	}
}

// describeMethod leaves out a method that no cell could call, rather than failing every later cell.
func (m *Machine) describeMethod(t types.Type, selection *types.Selection) (method box.Method, ok bool) {
	fn := selection.Obj().(*types.Func)
	if fn.Name() == "_" || !fn.Exported() && !check.InNotebook(fn) {
		return method, false
	}
	defer func() { ok = recover() == nil }()
	method = box.Method{Type: m.mirror(fn.Type()), Path: ownPath(t, selection.Index())}
	if ownMethod(fn) {
		method.Func = m.funcSlot(fn).pointer
	}
	return method, true
}

// ownMethod reports whether a cell wrote fn's body.
func ownMethod(fn *types.Func) bool {
	return check.InNotebook(fn) && !types.IsInterface(fn.Signature().Recv().Type())
}

// ownPath returns the embedded fields on the way to a selected member, up to the first compiled type.
func ownPath(t types.Type, index []int) []int {
	for n, i := range index[:len(index)-1] {
		field := check.Deref(t).Underlying().(*types.Struct).Field(i)
		if !check.InNotebook(field) {
			return index[:n]
		}
		t = field.Type()
	}
	return index[:len(index)-1]
}
