package box

import (
	"fmt"
	"go/token"
	"reflect"
	"regexp"
	"slices"
	"strings"
)

// Inspection says what a compiled function looks for in a value by reflection.
type Inspection struct {
	Methods   *regexp.Regexp // the methods that it calls, if the type has them
	Outermost bool           // a Boxed calls those for it, on the value in an interface
	Embedded  bool           // it promotes the fields of embedded structs
	Stores    bool           // it stores into the value
	Untagged  bool           // it has no tag by which to pass over a lower-case field
	Types     bool           // it reports on the types themselves, which is right only for a plain struct
}

// Hidden names something in x that the inspection would miss, or returns "" if it sees all that it needs.
func (in Inspection) Hidden(x any) string {
	w := inspector{Inspection: in, types: map[*Type]bool{}, pointers: map[uintptr]bool{}}
	w.value(reflect.ValueOf(x))
	return w.hidden
}

type inspector struct {
	Inspection
	types    map[*Type]bool
	pointers map[uintptr]bool
	hidden   string
}

// value finds the boxes in v.
func (w *inspector) value(v reflect.Value) {
	if w.hidden != "" || !v.IsValid() || !v.CanInterface() || !holdsInterface(v.Type(), 0) {
		return
	}
	switch v.Kind() {
	case reflect.Interface:
		w.value(v.Elem())
	case reflect.Struct:
		if b := Open(v.Interface()); b.Type != nil {
			w.boxed(b)
			return
		}
		for _, field := range v.Fields() {
			w.value(field)
		}
	case reflect.Pointer, reflect.Map:
		if w.pointers[v.Pointer()] {
			return
		}
		w.pointers[v.Pointer()] = true
		if v.Kind() == reflect.Pointer {
			w.value(v.Elem())
			return
		}
		for _, element := range v.Seq2() {
			w.value(element)
		}
	case reflect.Slice, reflect.Array:
		for i := range v.Len() {
			if element := v.Index(i); !element.CanAddr() || !w.pointers[^element.UnsafeAddr()] {
				if element.CanAddr() && element.Kind() == reflect.Interface { // a slice may hold itself
					w.pointers[^element.UnsafeAddr()] = true
				}
				w.value(element)
			}
		}
	}
}

func (w *inspector) boxed(b Boxed) {
	if w.Outermost && (w.method(b.Type) != "" || b.listsBoxes()) {
		return
	}
	w.describe(b.Type)
	w.value(reflect.ValueOf(b.Bare))
}

func (w *inspector) method(t *Type) string {
	for name := range *t.Methods.Load() {
		if w.Methods != nil && w.Methods.MatchString(name) {
			return name
		}
	}
	return ""
}

func (w *inspector) describe(t *Type) {
	if t == nil || w.types[t] || w.hidden != "" {
		return
	}
	w.types[t] = true
	name := strings.TrimPrefix(strings.TrimLeft(t.Name, "*"), "main.")
	if method := w.method(t); method != "" {
		w.hidden = fmt.Sprintf("the method %s of %s", method, name)
		return
	}
	if w.Types && t.Pointer != nil && (len(t.Fields) == 0 || t.Twin.Load()) {
		w.hidden = "the type " + name
		return
	}
	for _, field := range t.Fields {
		exported := token.IsExported(field.Name)
		if field.Loose != nil && (w.Stores && exported || w.Types) || field.Detached && w.Embedded || !exported && (w.Types || w.Untagged) {
			w.hidden = fmt.Sprintf("the field %s of %s", field.Name, name)
		} else if exported || field.Embedded {
			w.describe(field.Type)
		}
	}
	for _, part := range t.Parts {
		w.describe(part)
	}
	w.describe(t.Pointer)
	w.describe(t.Key)
	w.describe(t.Elem)
}

// holdsInterface reports whether a value of type t may have an interface in it.
func holdsInterface(t reflect.Type, depth int) bool {
	const deepest = 4
	switch t.Kind() {
	case reflect.Interface, reflect.Struct:
		return true
	case reflect.Array, reflect.Map, reflect.Pointer, reflect.Slice:
		return depth > deepest || holdsInterface(t.Elem(), depth+1)
	}
	return false
}

// Nameless reports whether t is made of a struct that stands for one of a cell, and so lacks its name.
func Nameless(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Map:
		return t.Name() == "" && (Nameless(t.Key()) || Nameless(t.Elem()))
	case reflect.Array, reflect.Chan, reflect.Pointer, reflect.Slice:
		return t.Name() == "" && Nameless(t.Elem())
	case reflect.Func:
		return t.Name() == "" && slices.ContainsFunc(slices.AppendSeq(slices.Collect(t.Ins()), t.Outs()), Nameless)
	}
	return madeStruct(t)
}
