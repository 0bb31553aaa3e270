package box

import (
	"fmt"
	"go/token"
	"io"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Format prints the value as fmt would if its type were compiled.
func (b Boxed) Format(f fmt.State, verb rune) {
	printer{f, verb}.print(reflect.ValueOf(b.Bare), b.Type, true, true)
}

type printer struct {
	fmt.State
	verb rune
}

func (p printer) write(text string) { _, _ = io.WriteString(p, text) } // fmt's buffer cannot fail

func (p printer) plain(x any) { _, _ = fmt.Fprintf(p, fmt.FormatString(p, p.verb), x) }

func (p printer) goSyntax() bool { return p.verb == 'v' && p.Flag('#') }

// print writes v. Like fmt, it calls no method of an unexported field, and follows only a top pointer.
func (p printer) print(v reflect.Value, t *Type, top, exported bool) {
	switch {
	case !v.IsValid():
		p.write("<nil>")
	case t == nil && v.Kind() == reflect.Pointer && !top && v.NumMethod() == 0:
		p.address(v)
	case t == nil:
		p.plain(v.Interface())
	case exported && p.printByMethod(Boxed{t, v.Interface()}):
	case v.Kind() == reflect.Pointer:
		if kind := v.Type().Elem().Kind(); top && !v.IsNil() && (kind == reflect.Struct || kind == reflect.Slice || kind == reflect.Array || kind == reflect.Map) {
			p.write("&")
			p.print(v.Elem(), t.Elem, false, exported)
		} else {
			p.address(v)
		}
	case v.Kind() == reflect.Struct:
		p.list(t, "{", "}", v.NumField(), func(i int) { p.printField(v.Field(i), t.Fields[i], exported) })
	case (v.Kind() == reflect.Slice || v.Kind() == reflect.Array) && t.Elem != nil:
		p.list(t, "[", "]", v.Len(), func(i int) { p.print(concrete(v.Index(i)), t.Elem, false, exported) })
	case v.Kind() == reflect.Map:
		p.printMap(v, t, exported)
	default:
		p.plain(v.Interface())
	}
}

func concrete(v reflect.Value) reflect.Value {
	if v.Kind() == reflect.Interface {
		return v.Elem()
	}
	return v
}

func (p printer) address(v reflect.Value) {
	if v.IsNil() {
		p.write("<nil>")
	} else {
		p.write(fmt.Sprintf("%p", v.Interface()))
	}
}

func (p printer) printByMethod(b Boxed) bool {
	if format, ok := b.Method("Format").(func(fmt.State, rune)); ok {
		format(p.State, p.verb)
		return true
	}
	if v := reflect.ValueOf(b.Bare); p.goSyntax() || !strings.ContainsRune("vsqxX", p.verb) || v.Kind() == reflect.Pointer && v.IsNil() {
		return false
	}
	for _, name := range []string{"Error", "String"} {
		if text, ok := b.Method(name).(func() string); ok {
			p.plain(text())
			return true
		}
	}
	return false
}

func (p printer) list(t *Type, open, end string, n int, item func(i int)) {
	separator := " "
	if p.goSyntax() {
		open, end, separator = t.Name+"{", "}", ", "
	}
	p.write(open)
	for i := range n {
		if i > 0 {
			p.write(separator)
		}
		item(i)
	}
	p.write(end)
}

func (p printer) printField(v reflect.Value, field Field, exported bool) {
	if p.verb == 'v' && (p.Flag('+') || p.Flag('#')) {
		p.write(field.Name + ":")
	}
	if field.Loose {
		v = concrete(v)
	}
	p.print(v, field.Type, false, exported && token.IsExported(field.Name))
}

// printMap learns fmt's order of the keys by having it print a map whose values note their turn.
func (p printer) printMap(v reflect.Value, t *Type, exported bool) {
	var keys []reflect.Value
	probe := reflect.MakeMap(reflect.MapOf(v.Type().Key(), reflect.TypeFor[visitor]()))
	for _, key := range v.MapKeys() {
		probe.SetMapIndex(key, reflect.ValueOf(visitor(func() { keys = append(keys, key) })))
	}
	_, _ = fmt.Fprint(io.Discard, probe.Interface())
	p.list(t, "map[", "]", len(keys), func(i int) {
		p.print(keys[i], t.Key, false, exported)
		p.write(":")
		p.print(v.MapIndex(keys[i]), t.Elem, false, exported)
	})
}

type visitor func()

func (v visitor) Format(fmt.State, rune) { v() }

var verbs = regexp.MustCompile(`%([^a-zA-Z%[]*)(?:\[(\d+)\])?([a-zA-Z%])`)

// Reformat prepares the arguments of a Printf. fmt answers %T and %p without asking the value,
// so for a boxed one these verbs are pointed at a further argument that holds the answer.
func Reformat(format string, args []any) (string, []any) {
	given, next, changed := len(args), 0, false
	indexed := verbs.ReplaceAllStringFunc(format, func(directive string) string {
		parts := verbs.FindStringSubmatch(directive)
		flags, verb := parts[1], parts[3]
		if verb == "%" {
			return directive
		}
		next++
		if explicit, err := strconv.Atoi(parts[2]); err == nil {
			next = explicit
		}
		at := next
		if next >= 1 && next <= given && (verb == "T" || verb == "p") {
			if b := Open(args[next-1]); b.Type != nil {
				answer := b.Bare
				if verb == "T" {
					answer, verb = b.Type.Name, "s"
				}
				args, at, changed = append(slices.Clip(args), answer), len(args)+1, true
			}
		}
		return fmt.Sprintf("%%%s[%d]%s", flags, at, verb)
	})
	if !changed || strings.Contains(indexed, "*[") { // a width from an argument would upset the count
		return format, args[:given]
	}
	return indexed, args
}
