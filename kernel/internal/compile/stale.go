package compile

import (
	"fmt"
	"reflect"
	"runtime"
	"slices"
	"strings"

	"github.com/prefbook/prefbook/kernel/internal/box"
)

// replacement says that a compiled cell has declared anew a type or function of the one with this import path.
type replacement struct{ path, name string }

// noteDeclared records that u's types and functions are now the notebook's.
func (c *Compiler) noteDeclared(u *unit, path string) {
	var names []string
	for _, obj := range u.program.exports {
		names = append(names, obj.Name())
	}
	for _, fn := range u.program.funcs {
		names = append(names, fn.Name())
	}
	for _, name := range names {
		if earlier := c.declarers[name]; earlier != "" && earlier != path {
			c.replaced = append(c.replaced, replacement{earlier, name})
		}
		c.declarers[name] = path
	}
}

// Stale returns a note for each variable that has just been left with a value, and so with the code,
// of the earlier version of an edited cell.
func (c *Compiler) Stale() (notes []string) {
	if c.replaced == nil {
		return nil
	}
	for _, v := range c.Scope.Variables() {
		if name := c.replacedIn(c.Variables.Value(v.Name(), v.Type())); name != "" {
			notes = append(notes, fmt.Sprintf("%s still holds the code of the earlier %s: run the cell that made it again", v.Name(), name))
		}
	}
	c.replaced = nil
	return notes
}

// replacedIn returns the name of a replaced type or function that has left code in value, or "".
func (c *Compiler) replacedIn(value reflect.Value) (name string) {
	const deepest = 8
	budget := 100_000 // of values, so that a large variable costs no more than milliseconds
	box.Walk(value, func(v reflect.Value, depth int) bool {
		at := slices.IndexFunc(c.replaced, func(r replacement) bool { return r.hasCodeIn(v) })
		if at >= 0 && name == "" {
			name = c.replaced[at].name
		}
		budget--
		return name == "" && depth < deepest && budget > 0
	})
	return name
}

func (r replacement) hasCodeIn(v reflect.Value) bool {
	if v.Kind() == reflect.Func && !v.IsNil() {
		symbol, ofCell := strings.CutPrefix(runtime.FuncForPC(v.Pointer()).Name(), r.path+".")
		return ofCell && slices.Contains(strings.Split(symbol, "."), funcPrefix+r.name) // the function, or a closure in it
	}
	name, _, _ := strings.Cut(v.Type().Name(), "[")
	return v.Type().PkgPath() == r.path && name == r.name && reflect.PointerTo(v.Type()).NumMethod() > 0
}
