// Package hook is all that a compiled cell knows of the kernel. It imports next to nothing,
// since every cell's plugin carries a copy of what it imports.
package hook

import (
	"sync/atomic"
	"unsafe"
)

// Cell is what a plugin hands over as it is loaded.
type Cell struct {
	Types     []any // nil pointers to its named types
	Variables []Variable
	Funcs     []any
	Run       func(Events)
}

// Variable is the plugin's way to one of the notebook's variables.
type Variable struct {
	Zero any             // a nil pointer to its type
	Slot *unsafe.Pointer // the kernel points this at the pointer to its storage
}

// Events is how a running cell reports to the kernel.
type Events struct {
	Define func(variable int)
	Result func(values ...any)
}

// Loaded is set by each plugin's init function.
var Loaded *Cell

// The kernel sets these before it loads a plugin.
var (
	Poll           func() // panics if the cell has been stopped
	Check          func() // panics if the cell has been stopped and is not cleaning up, or the stack is too deep
	Go             func(run func())
	FailOn         func(x any)
	CheckPrintable func(x any)
	Print          func(values ...any)
	Println        func(values ...any)
	Shield         func(fn any) any
	Recovered      func(cause any) any // takes what the kernel has added to names out of a fault's message
	Rename         func(x any) any     // puts main for a cell's package path, in a string or a reflect.StructField
	Override       func(name string) any
	Assertable     func(x, from any, must bool, cases []any) any
	Comparable     func(x any) any
	Format         func(name string, fn any) any
	CheckArgument  func(callee string, x any)
)

// Alert is above zero while loops are to call Poll.
var Alert atomic.Int32

// stackWindow selects 64 kB in every 64 MB of addresses.
const stackWindow = (64<<20 - 1) &^ (64<<10 - 1)

// Due reports whether a function that may be recursive is to call Check: on an alert, and each time
// that a growing stack passes through the window. Asking at every call would slow small functions.
func Due() bool {
	var mark byte
	return uintptr(unsafe.Pointer(&mark))&stackWindow == stackWindow/2&stackWindow || Alert.Load() > 0
}

// Shielded is Shield for a function of any type.
func Shielded[F any](fn F) F { return Shield(fn).(F) }

// Renamed is Rename for either type.
func Renamed[T any](x T) T { return Rename(x).(T) }

// Overridden returns the replacement of a function.
func Overridden[F any](name string, _ F) F { return Override(name).(F) }

// Printable returns x once CheckPrintable has seen it.
func Printable(x any) any {
	CheckPrintable(x)
	return x
}

// interpreted reports whether x is a stand-in for a value of an interpreted type, or has a type that the interpreter made.
func interpreted(x any) bool {
	_, standIn := x.(interface{ BareValue() any })
	return standIn || Made(x)
}

// Asserted returns x, ready for a type switch over cases, which are nil pointers to the types.
// If must is set, it is an assertion that panics where it fails.
func Asserted[X any](x X, must bool, cases func() []any) X {
	if interpreted(x) {
		return Assertable(x, (*X)(nil), must, cases()).(X)
	}
	return x
}

// Compared returns x, ready for == or to be a map's key.
func Compared(x any) any {
	if interpreted(x) {
		return Comparable(x)
	}
	return x
}

// Formatted is Format for a function of any type.
func Formatted[F any](name string, fn F) F { return Format(name, fn).(F) }

// Passed returns x once CheckArgument has seen it.
func Passed[T any](callee string, x T) T {
	CheckArgument(callee, x)
	return x
}
