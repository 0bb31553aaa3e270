package lower

import (
	"fmt"
	"go/types"
	"reflect"

	"github.com/prefbook/prefbook/kernel/internal/check"
)

// slot holds a pointer to a top-level variable, function or method. Declaring the name again with
// the same type points the slot at new storage: earlier functions see the new value, as in any
// notebook, while pointers to the old variable keep the old one.
type slot struct {
	typ      types.Type
	pointer  reflect.Value // settable
	captured bool          // a function refers to it
}

func (m *Machine) slot(name string, t types.Type) *slot {
	for _, s := range m.slots[name] {
		if types.Identical(s.typ, t) {
			return s
		}
	}
	s := &slot{typ: t, pointer: reflect.New(reflect.PointerTo(m.mirror(t))).Elem()}
	s.renew()
	m.slots[name] = append(m.slots[name], s)
	return s
}

func (s *slot) renew() { s.pointer.Set(reflect.New(s.pointer.Type().Elem())) }

// definer returns a function that gives name new storage of type t, and lets go of
// the name's values of other types if nothing can reach them any more.
func (m *Machine) definer(name string, t types.Type) func() {
	defined := m.slot(name, t)
	slots := m.slots[name]
	return func() {
		for _, s := range slots {
			if s == defined || !s.captured {
				s.renew()
			}
		}
	}
}

// Set gives a top-level variable a value from outside.
func (m *Machine) Set(name string, t types.Type, value any) {
	s := m.slot(name, t)
	s.renew()
	s.pointer.Elem().Set(reflect.ValueOf(value))
}

// funcSlot returns the slot of a cell's function, or of a method with its receiver as first parameter.
func (m *Machine) funcSlot(fn *types.Func) *slot {
	receiver := check.Receiver(fn)
	if receiver == nil {
		return m.slot(fn.Name(), fn.Type())
	}
	sig := fn.Signature()
	params := []*types.Var{sig.Recv()}
	for param := range sig.Params().Variables() {
		params = append(params, param)
	}
	plain := types.NewSignatureType(nil, nil, nil, types.NewTuple(params...), sig.Results(), sig.Variadic())
	return m.slot(fmt.Sprintf("%s.%s", receiver.Obj().Name(), fn.Name()), plain)
}
