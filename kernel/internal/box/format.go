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

// compiled stands in for the description of a compiled list or map that may have boxes in it.
var compiled = &Type{}

// print writes v. Like fmt, it calls no method of an unexported field, and follows only a top pointer.
func (p printer) print(v reflect.Value, t *Type, top, exported bool) {
	if v.Kind() == reflect.Interface && v.IsNil() && p.goSyntax() {
		p.write(v.Type().String() + "(nil)")
		return
	}
	if v = concrete(v); v.Kind() == reflect.Struct && t == nil {
		b := Open(v.Interface())
		t = b.Type
		v = reflect.ValueOf(b.Bare)
	}
	switch kind := v.Kind(); {
	case !v.IsValid():
		p.write("<nil>")
	case t == nil && exported && printsItself(v):
		p.plain(v.Interface())
	case t == nil && (kind == reflect.Slice || kind == reflect.Array || kind == reflect.Map) && holdsInterface(v.Type(), 0):
		p.printParts(v, compiled, v.Type().String(), exported)
	case t == nil:
		p.plain(asField(v.Interface(), exported))
	case exported && p.printByMethod(Boxed{t, v.Interface()}):
	case kind == reflect.Pointer && top && !v.IsNil() && composite(v.Elem()):
		p.write("&")
		p.print(v.Elem(), t.Elem, false, exported)
	case kind == reflect.Pointer, kind == reflect.Func, kind == reflect.Chan:
		p.address(v, t.Name)
	case composite(v) && !p.printsAsText(v):
		p.printParts(v, t, t.Name, exported)
	default:
		p.printBasic(v, t)
	}
}

// asField returns x as fmt finds it in a struct, where it follows no pointer, and calls no method unless the field is exported.
func asField(x any, exported bool) reflect.Value {
	if exported {
		return reflect.ValueOf(struct{ X any }{x}).Field(0)
	}
	return reflect.ValueOf(struct{ x any }{x}).Field(0)
}

func composite(v reflect.Value) bool {
	return slices.Contains([]reflect.Kind{reflect.Struct, reflect.Slice, reflect.Array, reflect.Map}, v.Kind())
}

func (p printer) printsAsText(v reflect.Value) bool {
	list := v.Kind() == reflect.Slice || v.Kind() == reflect.Array
	return list && v.Type().Elem().Kind() == reflect.Uint8 && strings.ContainsRune("sqxX", p.verb)
}

// printBasic puts the cell's name for the type into fmt's complaint about a wrong verb.
func (p printer) printBasic(v reflect.Value, t *Type) {
	text := fmt.Sprintf(fmt.FormatString(p, p.verb), v.Interface())
	complaint := "%!" + string(p.verb) + "("
	if rest, ok := strings.CutPrefix(text, complaint+v.Type().String()+"="); ok {
		text = complaint + t.Name + "=" + rest
	}
	p.write(text)
}

func (p printer) printParts(v reflect.Value, t *Type, name string, exported bool) {
	switch kind := v.Kind(); {
	case kind == reflect.Struct:
		p.list(name, "{", "}", v.NumField(), func(i int) { p.printField(v, i, t.Fields[i], exported) })
	case kind != reflect.Array && v.IsNil() && p.goSyntax():
		p.write(name + "(nil)")
	case kind == reflect.Map:
		p.printMap(v, t, name, exported)
	default:
		p.list(name, "[", "]", v.Len(), func(i int) { p.print(v.Index(i), t.Elem, false, exported) })
	}
}

func concrete(v reflect.Value) reflect.Value {
	if v.Kind() == reflect.Interface {
		return v.Elem()
	}
	return v
}

func (p printer) address(v reflect.Value, name string) {
	switch {
	case p.goSyntax() && v.IsNil():
		p.write("(" + name + ")(nil)")
	case p.goSyntax():
		p.write(fmt.Sprintf("(%s)(%#x)", name, v.Pointer()))
	case !strings.ContainsRune("vpbodxX", p.verb):
		p.write(fmt.Sprintf("%%!%c(%s=%v)", p.verb, name, v.UnsafePointer()))
	default:
		p.plain(v.UnsafePointer())
	}
}

func (p printer) printByMethod(b Boxed) (printed bool) {
	if b.isNil() {
		defer func() {
			if recover() != nil { // as fmt does for a method that cannot take a nil receiver
				p.write("<nil>")
				printed = true
			}
		}()
	}
	if format, ok := b.Method("Format").(func(fmt.State, rune)); ok {
		format(p.State, p.verb)
		return true
	}
	if p.goSyntax() {
		text, ok := b.Method("GoString").(func() string)
		if ok {
			p.write(text())
		}
		return ok
	}
	for _, name := range []string{"Error", "String"} {
		if text, ok := b.Method(name).(func() string); ok && strings.ContainsRune("vsqxX", p.verb) {
			p.plain(text())
			return true
		}
	}
	return false
}

func (p printer) list(name, open, end string, n int, item func(i int)) {
	separator := " "
	if p.goSyntax() {
		open, end, separator = name+"{", "}", ", "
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

func (p printer) printField(owner reflect.Value, i int, field Field, exported bool) {
	if p.verb == 'v' && (p.Flag('+') || p.Flag('#')) {
		p.write(field.Name + ":")
	}
	v := owner.Field(i)
	switch {
	case !v.CanInterface(): // the cell's type is defined as a compiled struct
		p.plain(v)
	case field.Loose != nil:
		usable := reflect.New(field.Loose).Elem()
		CopyLoose(usable, v)
		v = usable
		fallthrough
	default:
		p.print(v, field.Type, false, exported && token.IsExported(field.Name))
	}
}

// printMap learns fmt's order of the keys by having it print a map whose values note their turn.
func (p printer) printMap(v reflect.Value, t *Type, name string, exported bool) {
	var keys, values []reflect.Value
	probe := reflect.MakeMap(reflect.MapOf(v.Type().Key(), reflect.TypeFor[visitor]()))
	for key, value := range v.Seq2() {
		probe.SetMapIndex(key, reflect.ValueOf(visitor(func() {
			keys = append(keys, key)
			values = append(values, value)
		})))
	}
	_, _ = fmt.Fprint(io.Discard, probe.Interface())
	p.list(name, "map[", "]", len(keys), func(i int) {
		p.print(keys[i], t.Key, false, exported)
		p.write(":")
		p.print(values[i], t.Elem, false, exported)
	})
}

type visitor func()

func (v visitor) Format(fmt.State, rune) { v() }

// Relist boxes each compiled list or map among args that holds a stand-in for a pointer.
// Left to fmt, that stand-in would take itself for the outermost value, and follow the pointer.
func Relist(args []any) []any {
	args = slices.Clone(args)
	for i, arg := range args {
		Walk(reflect.ValueOf(arg), func(v reflect.Value, depth int) bool {
			if depth > 0 && standsIn(v) && Open(v.Interface()).printsTarget() {
				list := &Type{Name: fmt.Sprintf("%T", arg)}
				list.Methods.Store(&map[string]Method{})
				args[i] = Boxed{list, arg}
			}
			return composite(v) && v.Kind() != reflect.Struct && !printsItself(v)
		})
	}
	return args
}

// Respace prepares the arguments of a Print, which puts no space beside a string of any type.
func Respace(args []any) []any {
	args = slices.Clone(args)
	for i, arg := range args {
		if b := Open(arg); b.Type != nil && reflect.TypeOf(b.Bare).Kind() == reflect.String {
			args[i] = fmt.Sprint(b)
		}
	}
	return args
}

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
