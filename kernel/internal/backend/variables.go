package backend

import (
	"go/types"
	"reflect"
	"slices"
)

// Variables holds the notebook's top-level variables and functions, and its interpreted methods.
type Variables struct{ slots map[string][]*Slot }

// NewVariables returns an empty set.
func NewVariables() *Variables { return &Variables{slots: map[string][]*Slot{}} }

// Slot holds a pointer to a variable or function. Declaring the name again with the same type points
// the slot at new storage: earlier functions see the new value, as in any notebook, while pointers
// to the old variable keep the old one.
type Slot struct {
	Type     types.Type
	Captured bool // a function refers to it

	pointer reflect.Value // settable
}

// NewSlot returns a slot that no name leads to.
func NewSlot(t types.Type, storage reflect.Type) *Slot {
	s := &Slot{Type: t, pointer: reflect.New(reflect.PointerTo(storage)).Elem()}
	s.renew()
	return s
}

// Slot returns the slot of a name with a type. A new one stores values of type storage.
func (v *Variables) Slot(name string, t types.Type, storage reflect.Type) *Slot {
	if s := v.find(name, t); s != nil {
		return s
	}
	s := NewSlot(t, storage)
	v.slots[name] = append(v.slots[name], s)
	return s
}

// Value returns what the variable with this name and type holds. It is invalid if there is none.
func (v *Variables) Value(name string, t types.Type) reflect.Value {
	if s := v.find(name, t); s != nil {
		return s.pointer.Elem()
	}
	return reflect.Value{}
}

func (v *Variables) find(name string, t types.Type) *Slot {
	for _, s := range v.slots[name] {
		if types.Identical(s.Type, t) {
			return s
		}
	}
	return nil
}

// Definer returns a function that gives the name's slot new storage, and lets go of
// the name's values of other types if nothing can reach them any more.
func (v *Variables) Definer(name string, defined *Slot) func() {
	slots := slices.Clone(v.slots[name])
	return func() {
		for _, s := range slots {
			if s == defined || !s.Captured {
				s.renew()
			}
		}
	}
}

func (s *Slot) renew() { s.pointer.Set(reflect.New(s.storage())) }

func (s *Slot) storage() reflect.Type { return s.pointer.Type().Elem() }

// Set points the slot at new storage that holds value.
func (s *Slot) Set(value reflect.Value) {
	fresh := reflect.New(s.storage())
	fresh.Elem().Set(Reinterpret(value, s.storage()))
	s.pointer.Set(fresh)
}

// View returns the slot's pointer, settable, as a pointer to t. The two back ends may have different
// run-time types for one type of the notebook: it reports false if they are not laid out alike.
func (s *Slot) View(t reflect.Type) (reflect.Value, bool) {
	return reflect.NewAt(reflect.PointerTo(t), s.pointer.Addr().UnsafePointer()).Elem(), SameLayout(s.storage(), t)
}

// Reinterpret returns v as a value of a type with the same layout.
func Reinterpret(v reflect.Value, t reflect.Type) reflect.Value {
	if v.Type() == t {
		return v
	}
	copied := reflect.New(v.Type())
	copied.Elem().Set(v)
	return reflect.NewAt(t, copied.UnsafePointer()).Elem()
}

// SameLayout reports whether memory that holds an a can be used as a b.
func SameLayout(a, b reflect.Type) bool { return layouts{}.same(a, b) }

// layouts holds the pairs that are being compared, for types that refer to themselves.
type layouts map[[2]reflect.Type]bool

func (l layouts) same(a, b reflect.Type) bool {
	if a == b || l[[2]reflect.Type{a, b}] {
		return true
	}
	if a.Kind() != b.Kind() || a.Size() != b.Size() {
		return false
	}
	l[[2]reflect.Type{a, b}] = true
	switch a.Kind() {
	case reflect.Interface:
		return a.Implements(b) && b.Implements(a)
	case reflect.Map:
		// The compiler and reflect may hash a struct differently.
		hashedAlike := a.Key() == b.Key() || a.Key().Kind() != reflect.Struct
		return hashedAlike && l.same(a.Key(), b.Key()) && l.same(a.Elem(), b.Elem())
	case reflect.Array, reflect.Chan, reflect.Pointer, reflect.Slice:
		return l.same(a.Elem(), b.Elem())
	case reflect.Func:
		return slices.EqualFunc(slices.Collect(a.Ins()), slices.Collect(b.Ins()), l.same) &&
			slices.EqualFunc(slices.Collect(a.Outs()), slices.Collect(b.Outs()), l.same)
	case reflect.Struct:
		return slices.EqualFunc(slices.Collect(a.Fields()), slices.Collect(b.Fields()), func(x, y reflect.StructField) bool {
			return x.Offset == y.Offset && l.same(x.Type, y.Type)
		})
	}
	return true
}
