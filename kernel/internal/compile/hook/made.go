package hook

import "unsafe"

// typeHeader is the start of the runtime's description of a type, internal/abi.Type.
type typeHeader struct {
	_, _ uintptr
	_    uint64
	_, _ unsafe.Pointer
	name int32 // an offset into a module's names; negative for one that package reflect has added
}

// Made reports whether package reflect has made the type of x, as it does for the interpreter.
// A plugin that is loaded later has a type of its own for the same, which Go's runtime takes for another.
func Made(x any) bool {
	t := *(**typeHeader)(unsafe.Pointer(&x))
	return t != nil && t.name < 0
}
