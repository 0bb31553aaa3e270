package neon

import (
	"fmt"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// Floating-point and vector instructions.

// vector is where an x86 vector register lives.
type vector struct {
	halves [2]*register // one register twice, if all lanes are equal
	scalar *register    // or nil; its first lane has the value of every lane, which is all that a product needs
}

func newHalf() *register { return &register{isVector: true} }

func newHalves() [2]*register { return [2]*register{newHalf(), newHalf()} }

func (t *translator) vector(op operand.Op) *vector {
	r, ok := op.(reg.Register)
	if !ok || r.Kind() != reg.KindVector || !r.ID().IsVirtual() {
		t.unsupported("the operand", op)
		return &vector{halves: newHalves()}
	}
	if t.vectors[r.ID()] == nil {
		t.vectors[r.ID()] = &vector{halves: newHalves()}
	}
	return t.vectors[r.ID()]
}

// halves lists the registers of an operand that is four or eight lanes wide.
func (t *translator) halves(op operand.Op) []*register {
	if operand.IsXMM(op) {
		return t.vector(op).halves[:1]
	}
	return t.vector(op).halves[:]
}

// source is an operand's value. If it is in memory, the given number of halves are loaded.
func (t *translator) source(op operand.Op, halves int) *vector {
	m, inMemory := op.(operand.Mem)
	if !inMemory {
		return t.vector(op)
	}
	v := &vector{halves: newHalves()}
	if t.isConstant(m) {
		v.halves[1] = v.halves[0]
		halves = 1
	}
	t.moveHalves(load, v.halves[:halves], m)
	return v
}

// setOnce reports whether only one instruction writes the register op.
func (t *translator) setOnce(op operand.Op) bool { return t.writers[op.(reg.Register).ID()] == 1 }

func encoded(mnemonic string, encoding uint32) operation {
	return operation{mnemonic + " v{0}.4s, v{1}.4s, v{2}.4s", encoding}
}

// lanewise lists the instructions that do "{0} = {1} op {2}", or "{0} = op {1}".
var lanewise = map[string]operation{
	"VADDPS":    encoded("fadd", 0x4e20d400),
	"VSUBPS":    encoded("fsub", 0x4ea0d400),
	"VDIVPS":    encoded("fdiv", 0x6e20fc00),
	"VMAXPS":    encoded("fmaxnm", 0x4e20c400), // as on x86, a NaN in {1} gives {2}
	"VMINPS":    encoded("fminnm", 0x4ea0c400),
	"VPADDD":    {text: "VADD V{2}.S4, V{1}.S4, V{0}.S4"},
	"VPSUBD":    {text: "VSUB V{2}.S4, V{1}.S4, V{0}.S4"},
	"VANDPS":    {text: "VAND V{2}.B16, V{1}.B16, V{0}.B16"},
	"VORPS":     {text: "VORR V{2}.B16, V{1}.B16, V{0}.B16"},
	"VSQRTPS":   {"fsqrt v{0}.4s, v{1}.4s", 0x6ea1f800},
	"VCVTPS2DQ": {"fcvtns v{0}.4s, v{1}.4s", 0x4e21a800},
	"VCVTDQ2PS": {"scvtf v{0}.4s, v{1}.4s", 0x4e21d800},
	"VMOVSHDUP": {text: "VTRN2 V{1}.S4, V{1}.S4, V{0}.S4"},
}

// product is an instruction that multiplies, by a vector or by one lane.
type product struct{ byVector, byLane operation }

var (
	multiply    = product{encoded("fmul", 0x6e20dc00), operation{"fmul v{0}.4s, v{1}.4s, v{2}.s[0]", 0x4f809000}}
	multiplyAdd = product{operation{text: "VFMLA V{2}.S4, V{1}.S4, V{0}.S4"}, operation{"fmla v{0}.4s, v{1}.4s, v{2}.s[0]", 0x4f801000}}
	multiplySub = product{operation{text: "VFMLS V{2}.S4, V{1}.S4, V{0}.S4"}, operation{"fmls v{0}.4s, v{1}.4s, v{2}.s[0]", 0x4f805000}}

	copyHalf = operation{text: "VMOV V{1}.B16, V{0}.B16"}
)

// The immediate operands of VCMPPS and VPERMILPS that have a translation.
const (
	lessOrEqual = operand.U8(0x12)
	highPair    = operand.U8(0b1110)
)

func (t *translator) vectorInstruction(opcode string, ops []operand.Op) {
	op, isLanewise := lanewise[opcode]
	switch {
	case isLanewise && len(ops) == 2:
		t.eachHalf(op, ops[1], ops[0])
	case isLanewise:
		t.eachHalf(op, ops[2], ops[1], ops[0])
	case opcode == "VMULPS":
		t.product(multiply, t.halves(ops[2]), ops[1], ops[0])
	case opcode == "VFMADD231PS":
		t.product(multiplyAdd, t.halves(ops[2]), ops[1], ops[0])
	case opcode == "VFNMADD231PS":
		t.product(multiplySub, t.halves(ops[2]), ops[1], ops[0])
	case opcode == "VFMADD213PS":
		t.replaceFactor(multiplyAdd, ops[2], ops[1], ops[0])
	case opcode == "VFNMADD213PS":
		t.replaceFactor(multiplySub, ops[2], ops[1], ops[0])
	case opcode == "VXORPS" && ops[0] == ops[1]:
		t.eachHalf(operation{text: "VMOVI $0, V{0}.B16"}, ops[2])
	case opcode == "VMOVUPS":
		t.moveVector(ops[0], ops[1])
	case opcode == "VMOVSD" && operand.IsMem(ops[0]):
		t.move(load, "FMOVD", t.halves(ops[1])[0], ops[0].(operand.Mem))
	case opcode == "VMOVSD" && operand.IsMem(ops[1]):
		t.move(store, "FMOVD", t.halves(ops[0])[0], ops[1].(operand.Mem))
	case opcode == "VBROADCASTSS":
		t.broadcast(ops[0], ops[1])
	case opcode == "VPSLLD" && operand.IsIMM8(ops[0]):
		t.eachHalf(operation{text: fmt.Sprintf("VSHL $%d, V{1}.S4, V{0}.S4", ops[0])}, ops[2], ops[1])
	case opcode == "VPSRAD" && operand.IsIMM8(ops[0]):
		shift := uint32(ops[0].(operand.U8))
		t.eachHalf(operation{fmt.Sprintf("sshr v{0}.4s, v{1}.4s, #%d", shift), 0x4f000400 | (64-shift)<<16}, ops[2], ops[1])
	case opcode == "VEXTRACTF128":
		t.apply(copyHalf, t.halves(ops[2])[0], t.halves(ops[1])[ops[0].(operand.U8)])
	case opcode == "VPERMILPS" && ops[0] == highPair: // only the first two lanes are as on x86
		t.eachHalf(operation{text: "VDUP V{1}.D[1], V{0}.D2"}, ops[2], ops[1])
	case opcode == "VCMPPS" && ops[0] == lessOrEqual:
		t.eachHalf(encoded("fcmge", 0x6e20e400), ops[3], ops[1], ops[2])
	case opcode == "VMOVMSKPS" && operand.IsYMM(ops[0]):
		t.maskBits(t.halves(ops[0]), t.integer(ops[1]))
	case opcode == "VZEROUPPER":
	default:
		t.unsupported(opcode, ops...)
	}
}

// eachHalf applies op to each half of the destination, and the same half of the sources.
func (t *translator) eachHalf(op operation, destination operand.Op, sources ...operand.Op) {
	halves := t.halves(destination)
	var values []*vector
	for _, s := range sources {
		values = append(values, t.source(s, len(halves)))
	}
	for h, half := range halves {
		registers := []*register{half}
		for _, v := range values {
			registers = append(registers, v.halves[h])
		}
		t.apply(op, registers...)
	}
}

func (t *translator) product(p product, destination []*register, first, second operand.Op) {
	a := t.source(first, len(destination))
	b := t.source(second, len(destination))
	if b.scalar == nil {
		a, b = b, a
	}
	for h, half := range destination {
		if b.scalar != nil {
			t.apply(p.byLane, half, a.halves[h], b.scalar)
		} else {
			t.apply(p.byVector, half, a.halves[h], b.halves[h])
		}
	}
}

// replaceFactor is "factor = term ± factor·other". NEON can only overwrite the term, so it works on a
// copy of that, which then takes the factor's name.
func (t *translator) replaceFactor(p product, factor, other, term operand.Op) {
	result := newHalves()
	used := result[:len(t.halves(factor))]
	t.copyTo(used, term)
	t.product(p, used, factor, other)
	if !t.spansBlocks[factor.(reg.Register).ID()] {
		t.vector(factor).halves = result
		return
	}
	for h, half := range t.halves(factor) {
		t.apply(copyHalf, half, result[h])
	}
}

func (t *translator) copyTo(halves []*register, from operand.Op) {
	if m, inMemory := from.(operand.Mem); inMemory {
		t.moveHalves(load, halves, m)
		return
	}
	for h, half := range halves {
		t.apply(copyHalf, half, t.vector(from).halves[h])
	}
}

func (t *translator) moveVector(from, to operand.Op) {
	switch {
	case operand.IsMem(to):
		t.moveHalves(store, t.halves(from), to.(operand.Mem))
	case operand.IsMem(from) && t.setOnce(to): // so that a constant takes one register
		*t.vector(to) = *t.source(from, len(t.halves(to)))
	default:
		t.copyTo(t.halves(to), from)
	}
}

func (t *translator) broadcast(from, to operand.Op) {
	const spread = "VDUP V{1}.S[0], V{0}.S4"
	value := t.scalar(from)
	if !t.setOnce(to) {
		for _, half := range t.halves(to) {
			t.emit(spread, half, value)
		}
		return
	}
	v := t.vector(to)
	v.halves[1] = v.halves[0]
	t.emitIfUsed(spread, v.halves[0], value)
	if operand.IsMem(from) { // a register might change
		v.scalar = value
	}
}

// maskBits sets a bit for each lane of a comparison's result.
func (t *translator) maskBits(mask []*register, to *register) {
	bits := newHalves()
	t.moveHalvesAt(load, bits[:], t.poolStart, t.pooled(lanes{1, 2, 4, 8, 16, 32, 64, 128}))
	for h, half := range bits {
		t.apply(lanewise["VANDPS"], half, half, mask[h])
	}
	t.apply(lanewise["VORPS"], bits[0], bits[0], bits[1])
	t.emit("VADDV V{0}.S4, V{0}", bits[0])
	t.emit("VMOV V{1}.S[0], R{0}", to, bits[0])
}

// scalar is a register whose first lane is the operand's, which is loaded if it is in memory.
func (t *translator) scalar(op operand.Op) *register {
	if m, inMemory := op.(operand.Mem); inMemory {
		r := newHalf()
		t.move(load, "FMOVS", r, m)
		return r
	}
	v := t.vector(op)
	if v.scalar != nil {
		return v.scalar
	}
	return v.halves[0]
}

// scalarOperations have their x86 operands, in the same order.
var scalarOperations = map[string]string{
	"VADDSS":      "FADDS F{0}, F{1}, F{2}",
	"VSUBSS":      "FSUBS F{0}, F{1}, F{2}",
	"VMULSS":      "FMULS F{0}, F{1}, F{2}",
	"VDIVSS":      "FDIVS F{0}, F{1}, F{2}",
	"VSQRTSS":     "FSQRTS F{0}, F{2}",
	"VFMADD213SS": "FMADDS F{1}, F{0}, F{2}, F{2}",
	"VUCOMISS":    "FCMPS F{0}, F{1}",
}

func (t *translator) scalarInstruction(opcode string, ops []operand.Op) {
	switch {
	case opcode == "VMOVSS" && operand.IsMem(ops[0]):
		t.move(load, "FMOVS", t.scalar(ops[1]), ops[0].(operand.Mem))
	case opcode == "VMOVSS" && operand.IsMem(ops[1]):
		t.move(store, "FMOVS", t.scalar(ops[0]), ops[1].(operand.Mem))
	case scalarOperations[opcode] != "":
		var registers []*register
		for _, op := range ops {
			registers = append(registers, t.scalar(op))
		}
		t.emit(scalarOperations[opcode], registers...)
	default:
		t.unsupported(opcode, ops...)
	}
}
