// Package simd holds the hot loops of every model, as float32 vector kernels.
//
// Each kernel has a plain Go version, and AVX2, AVX-512 and NEON versions that the program in gen
// writes from one description. paths.go chooses among them. Kernels check lengths but trust indices.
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
