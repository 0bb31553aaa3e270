package lower

import (
	"go/ast"
	"go/types"
	"math"
	"reflect"
	"runtime"
	"slices"
	"strings"

	"github.com/prefbook/prefbook/kernel/internal/box"
	"github.com/prefbook/prefbook/kernel/internal/check"
)

// The panics of reflect do not give the index or the length. A cell that can recover, and so read the message,
// has its bounds checked first by Go's runtime, on a slice of nothing. Other cells are spared the time.

func recovers(c *check.Cell) bool {
	for _, obj := range c.Info.Uses {
		if obj == types.Universe.Lookup("recover") {
			return true
		}
	}
	return false
}

// position lowers the index of x[i].
func (l *lowerer) position(e *ast.IndexExpr) ast.Expr {
	if !l.recovers || l.acts(e.X) {
		return l.index(e.Index)
	}
	return l.native(checkIndex, l.extent("len", e.X), l.bare(l.operand(e.Index)))
}

// key lowers a map's key. Go's runtime would not know the name of a cell's type that cannot be hashed.
func (l *lowerer) key(o operand, t types.Type) ast.Expr {
	empty := l.mirror(t) == anyMirror
	if !empty && (!l.recovers || !types.IsInterface(t)) {
		return l.coerce(o, t)
	}
	machine := l.Machine
	return l.apply(l.coerce(o, t), l.mirror(t), l.mirror(t), func(v reflect.Value) reflect.Value {
		key := v.Interface()
		if b := box.Open(key); b.Type != nil && !reflect.TypeOf(b.Bare).Comparable() {
			panic(box.RuntimeError("runtime error: hash of unhashable type " + b.Type.Name))
		}
		if !empty {
			return v
		}
		machine.refuseDuplicate(key)
		key = box.Canonical(key) // a compiled cell may have put a proxy in an any
		return reflect.ValueOf(&key).Elem()
	})
}

// refuseDuplicate panics if key has a compiled cell's version of a type for which the interpreter has its own.
func (m *Machine) refuseDuplicate(key any) {
	t := reflect.TypeOf(key)
	if t == nil || t.Name() != "" || box.Made(t) {
		return
	}
	if _, found := m.unnamed.Load(box.Spelled(t)); found {
		panic(box.Refusal("share a map key with", box.Spelled(t)))
	}
}

// lowBound lowers the low bound of x[low:high:max].
func (l *lowerer) lowBound(e *ast.SliceExpr) ast.Expr {
	if !l.recovers || l.acts(e) {
		return l.index(e.Low)
	}
	_, isSlice := l.info.TypeOf(e.X).Underlying().(*types.Slice)
	length, capacity := l.extent("len", e.X), l.extent("len", e.X)
	if isSlice {
		capacity = l.extent("cap", e.X)
	}
	args := []ast.Expr{length, capacity}
	for _, bound := range []ast.Expr{e.Low, e.High, e.Max} {
		if bound == nil {
			args = append(args, l.zero(anyType))
		} else {
			args = append(args, l.bare(l.operand(bound)))
		}
	}
	return l.native(func(length, capacity int, low, high, most any) int {
		if !isSlice {
			defer sayLength()
		}
		return checkSlice(make([]struct{}, length, capacity), low, high, most)
	}, args...)
}

// extent lowers len(e) or cap(e).
func (l *lowerer) extent(builtin string, e ast.Expr) ast.Expr {
	if array, ok := arrayOf(l.info.TypeOf(e)); ok {
		return l.integer(int(array.Len()))
	}
	return call(l.ident(builtin), l.expr(e))
}

func sayLength() {
	if fault, ok := recover().(runtime.Error); ok {
		panic(box.RuntimeError(strings.Replace(fault.Error(), "capacity", "length", 1)))
	}
}

// huge reports whether n is an unsigned number that no int can hold.
func huge(n any) bool {
	v := reflect.ValueOf(n)
	return v.CanUint() && v.Uint() > math.MaxInt
}

func integerAs[T int | uint](n any) T {
	if n == nil {
		return 0
	}
	return reflect.ValueOf(n).Convert(reflect.TypeFor[T]()).Interface().(T)
}

func checkIndex(length int, i any) int {
	if huge(i) {
		_ = make([]struct{}, length)[integerAs[uint](i)]
	}
	_ = make([]struct{}, length)[integerAs[int](i)]
	return integerAs[int](i)
}

func checkSlice(nothing []struct{}, bounds ...any) (low int) {
	if slices.ContainsFunc(bounds, huge) {
		sliceBy[uint](nothing, bounds[0], bounds[1], bounds[2])
	}
	sliceBy[int](nothing, bounds[0], bounds[1], bounds[2])
	return integerAs[int](bounds[0])
}

func sliceBy[T int | uint](nothing []struct{}, low, high, most any) {
	switch {
	case high == nil:
		_ = nothing[integerAs[T](low):]
	case most == nil:
		_ = nothing[integerAs[T](low):integerAs[T](high)]
	default:
		_ = nothing[integerAs[T](low):integerAs[T](high):integerAs[T](most)]
	}
}
