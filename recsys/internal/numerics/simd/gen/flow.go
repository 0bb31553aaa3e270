package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// Parameters, addresses and loops.

func pointer(slice string) reg.Register { return Load(Param(slice).Base(), GP64()) }
func length(slice string) reg.Register  { return Load(Param(slice).Len(), GP64()) }
func integer(name string) reg.Register  { return Load(Param(name), GP64()) }

// inBytes turns a count of float32s into their size, in place.
func inBytes(count reg.Register) reg.Register {
	SHLQ(U8(2), count)
	return count
}

func copyOf(r reg.Register) reg.Register {
	c := GP64()
	MOVQ(r, c)
	return c
}

// at is the address base + offset bytes.
func at(base, offset reg.Register) Mem { return Mem{Base: base, Index: offset, Scale: 1} }

// rowOffset is the start, in bytes, of the row whose int32 number is in memory at index.
func rowOffset(index Mem, rowBytes reg.Register) reg.Register {
	offset := GP64()
	MOVLQSX(index, offset)
	IMULQ(rowBytes, offset)
	return offset
}

// rowAt is the address of that row in table.
func rowAt(table reg.Register, index Mem, rowBytes reg.Register) reg.Register {
	row := rowOffset(index, rowBytes)
	ADDQ(table, row)
	return row
}

var labels int

func newLabel() string {
	labels++
	return fmt.Sprintf("l%d", labels)
}

// each is: for i := 0; i < end; i += step { body(i) }.
func each(end reg.Register, step int, body func(i reg.Register)) {
	i := GP64()
	XORQ(i, i)
	eachFrom(i, end, step, body)
}

// eachFrom is each, going on from the value in i.
func eachFrom(i, end reg.Register, step int, body func(i reg.Register)) {
	top, done := newLabel(), newLabel()
	CMPQ(i, end)
	JGE(LabelRef(done))
	Label(top)
	body(i)
	ADDQ(I32(step), i)
	CMPQ(i, end)
	JL(LabelRef(top))
	Label(done)
}

// eachWhole is eachFrom, for as long as a whole step is left.
func eachWhole(i, end reg.Register, step int, body func(i reg.Register)) {
	last := copyOf(end)
	SUBQ(I32(step-1), last)
	eachFrom(i, last, step, body)
}

// repeat runs body while count, which it lowers by step each time, is positive. It runs at least once.
func repeat(count reg.Register, step int, body func()) {
	top := newLabel()
	Label(top)
	body()
	SUBQ(I32(step), count)
	JG(LabelRef(top))
}
