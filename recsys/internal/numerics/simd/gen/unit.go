package main

import (
	"fmt"
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// line is simd.Line, and lineBytes its size.
const line, lineBytes = 16, 64

// unit is an x86 vector instruction set. Everything that differs between the two is in this file.
type unit struct {
	name  string
	lanes int
}

var (
	avx2   = unit{"AVX2", 8} // NEON is translated from this one
	avx512 = unit{"AVX512", 16}
)

type vector = reg.VecVirtual

func (u unit) wide() bool { return u.lanes == 16 }

// bytes is the size of a vector.
func (u unit) bytes() int { return 4 * u.lanes }

// offsets lists where each vector of a line starts.
func (u unit) offsets() []int { return []int{0, 32}[:line/u.lanes] }

func (u unit) vector() vector {
	if u.wide() {
		return ZMM()
	}
	return YMM()
}

func (u unit) zero() vector {
	v := u.vector()
	VXORPS(v, v, v)
	return v
}

// zeros is a line of zero vectors.
func (u unit) zeros() []vector {
	vs := make([]vector, len(u.offsets()))
	for i := range vs {
		vs[i] = u.zero()
	}
	return vs
}

func (u unit) load(from Op) vector {
	v := u.vector()
	VMOVUPS(from, v)
	return v
}

func (u unit) broadcast(from Op) vector {
	v := u.vector()
	VBROADCASTSS(from, v)
	return v
}

// scalarParam broadcasts a float32 parameter.
func (u unit) scalarParam(name string) vector {
	address, err := Param(name).Resolve()
	if err != nil {
		panic(err)
	}
	return u.broadcast(address.Addr)
}

// apply returns a op b in a new register. b may be in memory.
func (u unit) apply(op func(...Op), a vector, b Op) vector {
	v := u.vector()
	op(b, a, v)
	return v
}

func (u unit) add(a vector, b Op) vector { return u.apply(VADDPS, a, b) }
func (u unit) sub(a vector, b Op) vector { return u.apply(VSUBPS, a, b) }
func (u unit) mul(a vector, b Op) vector { return u.apply(VMULPS, a, b) }
func (u unit) div(a vector, b Op) vector { return u.apply(VDIVPS, a, b) }

// addTo adds v to the vector in memory at m.
func (u unit) addTo(m Mem, v vector) { VMOVUPS(u.add(v, m), m) }

// sum adds up the lanes of all vs, which it spoils. The result is in the first lane of a short register.
func (u unit) sum(vs ...vector) reg.Register {
	v, t := vs[0], u.vector()
	for _, other := range vs[1:] {
		VADDPS(other, v, v)
	}
	if u.wide() {
		VEXTRACTF32X8(U8(1), v, t.AsY())
		VADDPS(t.AsY(), v.AsY(), v.AsY())
		VEXTRACTF32X4(U8(1), v.AsY(), t.AsX())
	} else {
		VEXTRACTF128(U8(1), v, t.AsX())
	}
	VADDPS(t.AsX(), v.AsX(), v.AsX())
	VPERMILPS(U8(0b1110), v.AsX(), t.AsX())
	VADDPS(t.AsX(), v.AsX(), v.AsX())
	VMOVSHDUP(v.AsX(), t.AsX())
	VADDSS(t.AsX(), v.AsX(), v.AsX())
	return v.AsX()
}

// returnScalar makes x the float32 result.
func returnScalar(x reg.Register) {
	address, err := ReturnIndex(0).Resolve()
	if err != nil {
		panic(err)
	}
	VMOVSS(x, address.Addr)
}

// lanesAtMost sets a bit for each lane in which a ≤ b.
func (u unit) lanesAtMost(a vector, b Op) reg.GPVirtual {
	const lessOrEqual = 0x12
	bits := GP64()
	if u.wide() {
		mask := K()
		VCMPPS(U8(lessOrEqual), b, a, mask)
		KMOVW(mask, bits.As32())
	} else {
		mask := u.vector()
		VCMPPS(U8(lessOrEqual), b, a, mask)
		VMOVMSKPS(mask, bits.As32())
	}
	return bits
}

var constants = map[uint32]Mem{}

// bits is a line in memory with the given bits in each lane.
func bits(pattern uint32) Mem {
	if _, ok := constants[pattern]; !ok {
		constants[pattern] = GLOBL(fmt.Sprintf("c%08x", pattern), RODATA|NOPTR)
		for i := 0; i < lineBytes; i += 8 {
			DATA(i, U64(uint64(pattern)<<32|uint64(pattern)))
		}
	}
	return constants[pattern]
}

// constant is a line in memory with x in each lane.
func constant(x float32) Mem { return bits(math.Float32bits(x)) }
