package simd

import (
	"os"
	"slices"
	"strings"
)

// path is a set of instructions, in which every kernel has a version.
type path uint8

const (
	plainGo path = iota
	avx2
	avx512
	neon
)

var (
	active path
	chosen [len(kernelNames)]path // active, but for the kernels that fall back to plain Go
)

func init() { useBest() }

// useBest chooses the CPU's widest path. GODEBUG=cpu.avx512f=off, cpu.avx2=off or cpu.asimd=off steps
// down, and PREFBOOK_PLAIN_GO=mulAdd,exp does so for those kernels alone.
func useBest() {
	paths := supported()
	use(paths[len(paths)-1], strings.Split(os.Getenv("PREFBOOK_PLAIN_GO"), ",")...)
}

func use(p path, plainKernels ...string) {
	active = p
	for k, name := range kernelNames {
		chosen[k] = p
		if slices.Contains(plainKernels, name) {
			chosen[k] = plainGo
		}
	}
}

// Path names the instructions in use.
func Path() string { return [...]string{"Go", "AVX2", "AVX-512", "NEON"}[active] }

// EachPath calls test once on each path that this CPU has, plain Go first. Nothing else may run meanwhile.
func EachPath(test func(path string)) {
	defer useBest()
	for _, p := range supported() {
		use(p)
		test(Path())
	}
}
