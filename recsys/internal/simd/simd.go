// Package simd holds the hot loops of every model, as float32 vector kernels.
//
// Each kernel has a plain Go version, which is the fallback and the tests' oracle, and AVX2 and
// AVX-512 versions that the program in gen writes from one source. The widest that the CPU has is
// used; GODEBUG=cpu.avx512f=off or cpu.avx2=off steps down. Kernels check lengths but trust indices.
package simd

//go:generate go run ./gen -out kernels_amd64.s -stubs stubs_amd64.go -pkg simd

import "unsafe"

// Line is the number of float32s in a cache line. Rows that kernels walk are whole lines long.
const Line = 16

// Pad rounds n up to whole lines.
func Pad(n int) int { return (n + Line - 1) / Line * Line }

// Make returns n zeros that start on a cache line, so that no vector straddles two.
func Make(n int) []float32 {
	room := make([]float32, n+Line)
	skip := int(-uintptr(unsafe.Pointer(&room[0])) / 4 % Line)
	return room[skip : skip+n : skip+n]
}

type path int

const (
	plainGo path = iota
	avx2
	avx512
)

var active = widest()

// Path names the instructions in use.
func Path() string { return [...]string{"Go", "AVX2", "AVX-512"}[active] }

// EachPath calls test once on each path that this CPU has, plain Go first. Nothing else may run meanwhile.
func EachPath(test func(path string)) {
	defer func() { active = widest() }()
	for active = plainGo; active <= widest(); active++ {
		test(Path())
	}
}
