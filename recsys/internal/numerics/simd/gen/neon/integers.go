package neon

import (
	"fmt"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// Integer instructions and branches.

// integer is the arm64 register for a virtual x86 one.
func (t *translator) integer(op operand.Op) *register {
	r, ok := op.(reg.Register)
	if !ok || r.Kind() != reg.KindGP || !r.ID().IsVirtual() {
		t.unsupported("the operand", op)
		return &register{}
	}
	if t.integers[r.ID()] == nil {
		t.integers[r.ID()] = &register{}
	}
	return t.integers[r.ID()]
}

// arithmetic lists the instructions that do "destination op= source".
var arithmetic = map[string]string{"ADDQ": "ADD", "SUBQ": "SUBS", "ANDQ": "AND", "XORQ": "EOR", "SHLQ": "LSL", "IMULQ": "MUL"}

func (t *translator) integerInstruction(opcode string, ops []operand.Op) {
	switch {
	case opcode == "RET":
		t.emit("RET")
	case opcode == "XORQ" && ops[0] == ops[1]:
		t.emit("MOVD ZR, R{0}", t.integer(ops[0]))
	case arithmetic[opcode] != "":
		t.withSource(arithmetic[opcode], ops[0], ops[1])
	case opcode == "CMPQ":
		t.withSource("CMP", ops[1], ops[0])
	case opcode == "TESTQ":
		t.withSource("TST", ops[0], ops[1])
	case opcode == "MOVQ" && operand.IsMem(ops[0]):
		t.move(load, "MOVD", t.integer(ops[1]), ops[0].(operand.Mem))
	case opcode == "MOVQ" && operand.IsMem(ops[1]):
		t.move(store, "MOVD", t.integer(ops[0]), ops[1].(operand.Mem))
	case opcode == "MOVQ":
		t.withSource("MOVD", ops[0], ops[1])
	case opcode == "MOVLQSX" && operand.IsMem(ops[0]):
		t.move(load, "MOVW", t.integer(ops[1]), ops[0].(operand.Mem))
	case opcode == "LEAQ":
		t.loadAddress(ops[0].(operand.Mem), t.integer(ops[1]))
	case opcode == "IMUL3Q":
		factor := &register{}
		t.emit(fmt.Sprintf("MOVD %s, R{0}", ops[0].Asm()), factor)
		t.emit("MUL R{2}, R{1}, R{0}", t.integer(ops[2]), t.integer(ops[1]), factor)
	case opcode == "PREFETCHT0":
		base, offset := t.address(ops[0].(operand.Mem))
		t.emit(fmt.Sprintf("PRFM %d(R{0}), PLDL1KEEP", offset), base)
	case opcode == "BSFQ":
		t.withSource("RBIT", ops[0], ops[1])
		t.withSource("CLZ", ops[1], ops[1])
	case opcode == "CMOVQGT" && t.previous == "CMPQ":
		t.emit("CSEL GT, R{1}, R{0}, R{0}", t.integer(ops[1]), t.integer(ops[0]))
	default:
		t.unsupported(opcode, ops...)
	}
}

// withSource emits an instruction of two operands, of which the first may be a constant.
func (t *translator) withSource(mnemonic string, source, destination operand.Op) {
	if _, ok := source.(operand.Constant); ok {
		t.emit(fmt.Sprintf("%s %s, R{0}", mnemonic, source.Asm()), t.integer(destination))
		return
	}
	t.emit(mnemonic+" R{1}, R{0}", t.integer(destination), t.integer(source))
}

func (t *translator) loadAddress(m operand.Mem, to *register) {
	if m.Base == reg.StackPointer { // on arm64, locals are counted down from the top of the frame
		t.emit(fmt.Sprintf("MOVD $local-%d(SP), R{0}", t.frame-m.Disp), to)
		return
	}
	base, offset := t.address(m)
	t.emit(fmt.Sprintf("ADD $%d, R{1}, R{0}", offset), to, base)
}

// branches is keyed by the instruction before as well, since few arm64 instructions set the flags.
var branches = map[[2]string]string{
	{"CMPQ", "JEQ"}:     "BEQ",
	{"CMPQ", "JGE"}:     "BGE",
	{"CMPQ", "JL"}:      "BLT",
	{"SUBQ", "JG"}:      "BGT",
	{"TESTQ", "JZ"}:     "BEQ",
	{"VUCOMISS", "JLS"}: "BLE", // less, equal or NaN, on both
}

func (t *translator) branch(opcode, target string) {
	mnemonic := branches[[2]string{t.previous, opcode}]
	if opcode == "JMP" {
		mnemonic = "B"
	}
	if mnemonic == "" {
		t.unsupported(opcode + " after " + t.previous)
	}
	t.jump(mnemonic, target)
}
