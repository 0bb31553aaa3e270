package box

import "reflect"

const deepestWalk = 10_000

// Walk visits v and, wherever visit returns true, the values that v holds or points to.
// It looks through a stand-in at the bare value, and passes over lists and maps of plain data.
func Walk(v reflect.Value, visit func(v reflect.Value, depth int) bool) {
	w := walker{visit: visit, seen: map[reference]bool{}}
	w.walk(v, 0)
}

type walker struct {
	visit func(v reflect.Value, depth int) bool
	seen  map[reference]bool
}

type reference struct {
	address uintptr
	t       reflect.Type
}

func (w walker) walk(v reflect.Value, depth int) {
	if v = concrete(v); !v.IsValid() || depth > deepestWalk || !w.visit(v, depth) {
		return
	}
	switch kind := v.Kind(); {
	case standsIn(v):
		if v.CanInterface() {
			w.walk(reflect.ValueOf(Open(v.Interface()).Bare), depth)
		}
	case kind == reflect.Struct:
		for _, field := range v.Fields() {
			w.walk(field, depth+1)
		}
	case !holdsInterface(v.Type(), 0), kind != reflect.Array && !w.firstSight(v):
	case kind == reflect.Pointer:
		w.walk(v.Elem(), depth+1)
	case kind == reflect.Map && !v.CanInterface(): // its owner may be writing to it, and Go ends a program for that
	default:
		for _, element := range v.Seq2() {
			w.walk(element, depth+1)
		}
	}
}

func (w walker) firstSight(v reflect.Value) bool {
	ref := reference{v.Pointer(), v.Type()}
	first := !w.seen[ref]
	w.seen[ref] = true
	return first
}

func standsIn(v reflect.Value) bool {
	return v.Kind() == reflect.Struct && v.Type().Implements(reflect.TypeFor[interface{ Unbox() Boxed }]())
}
