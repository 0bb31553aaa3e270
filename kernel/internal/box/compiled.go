package box

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/prefbook/prefbook/kernel/internal/compile/hook"
)

// A compiled cell sees a value of an interpreted type as its stand-in: a Boxed, or a proxy that embeds one.
// This file makes each use of one give Go's answer, or refuses it.

// CellPath starts the import path of a compiled cell. Go spells that out in a few places, such as the
// type arguments in the name of a type. To the notebook, every cell is in package main.
const CellPath = "prefbook/cell/"

var cellPaths = regexp.MustCompile(CellPath + `[0-9a-f]{24}`)

// WithoutPaths puts "main" for the import path of a compiled cell.
func WithoutPaths(text string) string {
	if !strings.Contains(text, CellPath) {
		return text
	}
	return cellPaths.ReplaceAllLiteralString(text, "main")
}

// Refusal is the error for a use of a stand-in that would differ from Go.
func Refusal(use, typeName string) error {
	return fmt.Errorf("compiled code cannot %s a value of the interpreted type %s: put %%compile at the top of the cell that declares or writes that type",
		use, strings.ReplaceAll(typeName, "main.", ""))
}

// Spelled is the name of a compiled type as a cell writes it.
func Spelled(t reflect.Type) string {
	return strings.ReplaceAll(WithoutPaths(t.String()), ExportMark, "")
}

// refuseNamesake panics if a compiled type is written as an interpreted one is. Each back end has its own
// version of a type without a name, or of a generic type's instance, where Go would have only one.
func refuseNamesake(compiled reflect.Type, interpreted *Type) {
	if Spelled(compiled) == interpreted.Name {
		panic(Refusal("tell its own type of that name from", interpreted.Name))
	}
}

// Made reports whether package reflect has made t, which a compiled cell may then have a duplicate of.
func Made(t reflect.Type) bool {
	return t.Size() < 1<<16 && hook.Made(reflect.Zero(t).Interface()) // a larger zero would be costly
}

// duplicates reports whether a and b are one type of Go's, which reflect has made and a later plugin has too.
func duplicates(a, b reflect.Type) bool {
	return a != b && a.Kind() == b.Kind() && a.Name() == "" && a.String() == b.String() && a.ConvertibleTo(b)
}

// Equal is x == y. equal compares two bare values.
func Equal(x, y any, equal func(x, y any) bool) bool {
	a, b := Open(x), Open(y)
	if a.Type != nil {
		a, b = b, a
	}
	switch compiled, other := reflect.TypeOf(a.Bare), reflect.TypeOf(b.Bare); {
	case a.Type != nil || compiled == nil || other == nil:
	case b.Type != nil:
		refuseNamesake(compiled, b.Type)
	case duplicates(compiled, other):
		a.Bare = reflect.ValueOf(a.Bare).Convert(other).Interface()
	}
	return a.Type == b.Type && equal(a.Bare, b.Bare)
}

// Canonical returns the one stand-in that x has in an any, so that Go's own == and maps work on it.
func Canonical(x any) any {
	b := Open(x)
	switch {
	case b.Type == nil:
		return x
	case b.Signature("Error") == reflect.TypeFor[func() string]():
		return Error{b}
	}
	return b
}

// Comparable is Canonical for a compiled cell, where x comes from the interpreter. It refuses a type that the cell could write too.
func Comparable(x any) any {
	b := Open(x)
	if b.Type == nil {
		panic(Refusal("compare", TypeName(x)))
	}
	kind := reflect.TypeOf(b.Bare).Kind()
	unnamed := b.Type.Pointer == nil && (kind != reflect.Pointer || b.Type.Elem == nil || b.Type.Elem.Pointer == nil)
	if instance := strings.HasSuffix(b.Type.Name, "]"); unnamed || instance {
		panic(Refusal("compare", b.Type.Name))
	}
	return Canonical(b)
}

// TargetOf describes a compiled type.
func TargetOf(t reflect.Type) *Target {
	target := &Target{Name: Spelled(t), Reflect: t}
	if t.Kind() == reflect.Interface {
		target.Methods = map[string]Method{}
		for method := range t.Methods() {
			target.Methods[strings.TrimPrefix(method.Name, ExportMark)] = Method{Type: method.Type}
		}
	}
	return target
}

// Assertable returns a form of x, of the interface type from, that Go's own type switch
// over cases matches as it would match the value itself.
func Assertable(x any, from reflect.Type, cases []reflect.Type, proxies []Proxy) any {
	b := Open(x)
	if b.Type == nil {
		if at := slices.IndexFunc(cases, func(t reflect.Type) bool { return duplicates(reflect.TypeOf(x), t) }); at >= 0 {
			return reflect.ValueOf(x).Convert(cases[at]).Interface()
		}
		return x
	}
	var holds []bool
	for _, t := range cases {
		refuseNamesake(t, b.Type)
		if holds = append(holds, TargetOf(t).Holds(x)); slices.Contains(holds, true) {
			break
		}
	}
	agrees := func(standIn reflect.Type) bool {
		return standIn.Implements(from) && slices.EqualFunc(cases[:len(holds)], holds, func(t reflect.Type, holds bool) bool {
			return standIn.AssignableTo(t) == holds
		})
	}
	if agrees(reflect.TypeOf(x)) {
		return x
	}
	for _, proxy := range proxies {
		if agrees(proxy.Type) && proxy.standsFor(b) {
			return b.in(proxy.Type).Interface()
		}
	}
	panic(Refusal("find the methods of", b.Type.Name))
}

// in returns a proxy of the given type for b.
func (b Boxed) in(proxy reflect.Type) reflect.Value {
	v := reflect.New(proxy).Elem()
	v.Field(0).Set(reflect.ValueOf(b))
	return v
}

// Within returns the name of an interpreted type that has a value in x, or "".
func Within(x any) (name string) {
	Walk(reflect.ValueOf(x), func(v reflect.Value, _ int) bool {
		if standsIn(v) && name == "" {
			name = standInName(v)
		}
		return name == "" && (v.CanInterface() || ofNotebook(v.Type()))
	})
	return name
}

// ofNotebook reports whether t is not one of a linked package, whose private parts are its own concern.
func ofNotebook(t reflect.Type) bool {
	return t.PkgPath() == "" || strings.HasPrefix(t.PkgPath(), CellPath)
}

// standInName reads the name of the type even where v lies in an unexported field.
func standInName(v reflect.Value) string {
	return v.FieldByName("Type").Elem().FieldByName("Name").String()
}
