// Package neon translates kernels that avo has built for AVX2 into Go assembly for arm64.
//
// It works on virtual registers, before avo allocates them. A vector of eight lanes becomes two NEON
// registers, so AVX2's 16 fill NEON's 32, and every sum is taken in the same order. An instruction on
// one lane, or on four, leaves the other lanes undefined, where x86 would keep or clear them.
package neon

import (
	"fmt"
	"strings"

	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// lanes is a vector constant.
type lanes [8]uint32

// translator holds the state of one function's translation.
type translator struct {
	program
	symbols map[string]uint32 // the bits in each lane of avo's constants
	frame   int               // bytes of local storage

	writers     map[reg.ID]int // how many instructions write each x86 register
	spansBlocks map[reg.ID]bool
	integers    map[reg.ID]*register
	vectors     map[reg.ID]*vector
	addresses   map[indexed]*register // sums of a base and an index that are still valid

	pool      []lanes
	poolStart *register

	previous string // the opcode of the last x86 instruction
	err      error
}

// Translate returns fn as an arm64 function of the given name. constants gives the bits in each lane of
// the symbols that fn reads. It fails if an instruction has no translation, or the registers run out.
func Translate(fn *ir.Function, name string, constants map[string]uint32) (string, error) {
	t := &translator{
		symbols:   constants,
		frame:     fn.FrameBytes(),
		integers:  map[reg.ID]*register{},
		vectors:   map[reg.ID]*vector{},
		addresses: map[indexed]*register{},
		poolStart: &register{},
	}
	t.survey(fn)
	t.emitIfUsed(fmt.Sprintf("MOVD $%sConstants<>(SB), R{0}", name), t.poolStart)
	for _, node := range fn.Nodes {
		switch node := node.(type) {
		case ir.Label:
			t.label(string(node))
			t.previous = ""
			clear(t.addresses)
		case *ir.Instruction:
			t.translate(node)
		}
	}
	if t.err != nil {
		return "", t.err
	}
	if err := t.allocate(); err != nil {
		return "", err
	}
	var out strings.Builder
	t.printPool(&out, name+"Constants")
	fmt.Fprintf(&out, "// func %s%s\n", name, fn.Signature)
	fmt.Fprintf(&out, "TEXT ·%s(SB), NOSPLIT, $%d-%d\n", name, t.frame, fn.ArgumentBytes())
	t.print(&out)
	return out.String(), nil
}

// survey counts each register's writers, and notes those that more than one basic block uses.
func (t *translator) survey(fn *ir.Function) {
	t.writers = map[reg.ID]int{}
	t.spansBlocks = map[reg.ID]bool{}
	home := map[reg.ID]int{}
	block := 1
	for _, node := range fn.Nodes {
		in, ok := node.(*ir.Instruction)
		if !ok || in.IsBranch {
			block++
			continue
		}
		for _, r := range in.OutputRegisters() {
			t.writers[r.ID()]++
		}
		for _, r := range in.Registers() {
			if home[r.ID()] == 0 {
				home[r.ID()] = block
			}
			t.spansBlocks[r.ID()] = home[r.ID()] != block
		}
	}
}

func (t *translator) translate(in *ir.Instruction) {
	switch {
	case len(in.Suffixes) > 0:
		t.unsupported(in.OpcodeWithSuffixes())
	case in.IsBranch:
		t.branch(in.Opcode, string(*in.TargetLabel()))
	case !strings.HasPrefix(in.Opcode, "V"):
		t.integerInstruction(in.Opcode, in.Operands)
	case strings.HasSuffix(in.Opcode, "SS") && in.Opcode != "VBROADCASTSS":
		t.scalarInstruction(in.Opcode, in.Operands)
	default:
		t.vectorInstruction(in.Opcode, in.Operands)
	}
	for _, r := range in.OutputRegisters() {
		t.forgetAddresses(r.ID())
	}
	t.previous = in.Opcode
}

func (t *translator) unsupported(what string, operands ...operand.Op) {
	if t.err != nil {
		return
	}
	for _, op := range operands {
		what += " " + op.Asm()
	}
	t.err = fmt.Errorf("no translation of %s", what)
}

func (t *translator) printPool(out *strings.Builder, symbol string) {
	if len(t.pool) == 0 {
		return
	}
	for k, constant := range t.pool {
		for lane := 0; lane < len(constant); lane += 2 {
			fmt.Fprintf(out, "DATA %s<>+%d(SB)/8, $0x%08x%08x\n", symbol, k*vectorBytes+4*lane, constant[lane+1], constant[lane])
		}
	}
	fmt.Fprintf(out, "GLOBL %s<>(SB), RODATA|NOPTR, $%d\n\n", symbol, len(t.pool)*vectorBytes)
}
