package neon

import (
	"fmt"
	"maps"
	"math/bits"
	"slices"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// Addresses, loads and stores. x86 has base + index·scale + offset in one operand; arm64 has either sum.

const (
	halfBytes   = 16
	vectorBytes = 32

	// pairReach bounds the offset of an instruction that moves two registers.
	pairReach = 1024
	// One instruction can add a constant below addReach, or a multiple of it.
	addReach = 4096
)

// indexed is the part of an address that takes an addition.
type indexed struct {
	base, index reg.ID
	scale       uint8
	offset      int
}

func (t *translator) forgetAddresses(changed reg.ID) {
	maps.DeleteFunc(t.addresses, func(a indexed, _ *register) bool { return a.base == changed || a.index == changed })
}

// address is m as a register and an offset.
func (t *translator) address(m operand.Mem) (*register, int) {
	if pattern, ok := t.symbols[m.Symbol.Name]; ok {
		return t.poolStart, t.pooled(lanes(slices.Repeat([]uint32{pattern}, len(lanes{}))))
	}
	if m.Index == nil {
		return t.integer(m.Base), m.Disp
	}
	key := indexed{m.Base.ID(), m.Index.ID(), m.Scale, 0}
	if t.addresses[key] == nil {
		t.addresses[key] = &register{}
		text := "ADD R{2}, R{1}, R{0}"
		if m.Scale > 1 {
			text = fmt.Sprintf("ADD R{2}<<%d, R{1}, R{0}", bits.TrailingZeros8(m.Scale))
		}
		t.emit(text, t.addresses[key], t.integer(m.Base), t.integer(m.Index))
	}
	return t.addresses[key], m.Disp
}

// pooled is a constant's offset in the function's pool.
func (t *translator) pooled(constant lanes) int {
	if !slices.Contains(t.pool, constant) {
		t.pool = append(t.pool, constant)
	}
	return vectorBytes * slices.Index(t.pool, constant)
}

func (t *translator) isConstant(m operand.Mem) bool {
	_, ok := t.symbols[m.Symbol.Name]
	return ok
}

// direction says whether a move loads or stores.
type direction bool

const (
	load  direction = false
	store direction = true
)

func (d direction) text(mnemonic, registers, memory string) string {
	if d == store {
		return fmt.Sprintf("%s %s, %s", mnemonic, registers, memory)
	}
	return fmt.Sprintf("%s %s, %s", mnemonic, memory, registers)
}

// move loads or stores the one register r.
func (t *translator) move(d direction, mnemonic string, r *register, m operand.Mem) {
	name := "R{0}"
	if r.isVector {
		name = "F{0}"
	}
	switch {
	case m.Base == reg.FramePointer: // parameters and results lie as on amd64
		t.emit(d.text(mnemonic, name, m.Asm()), r)
	case m.Index != nil && m.Scale == 1 && m.Disp == 0:
		t.emit(d.text(mnemonic, name, "(R{1})(R{2})"), r, t.integer(m.Base), t.integer(m.Index))
	default:
		base, offset := t.address(m)
		t.emit(d.text(mnemonic, name, fmt.Sprintf("%d(R{1})", offset)), r, base)
	}
}

// moveHalves loads or stores a vector.
func (t *translator) moveHalves(d direction, halves []*register, m operand.Mem) {
	base, offset := t.address(m)
	if m.Index != nil && offset >= pairReach {
		base, offset = t.nearer(indexed{m.Base.ID(), m.Index.ID(), m.Scale, 0}, offset)
	}
	t.moveHalvesAt(d, halves, base, offset)
}

// nearer finds or makes an address from which one instruction reaches a far vector, if that is cheap.
func (t *translator) nearer(start indexed, offset int) (*register, int) {
	below, above := start, start
	below.offset = offset / pairReach * pairReach
	above.offset = below.offset + pairReach
	for _, key := range []indexed{below, above} {
		if t.addresses[key] != nil {
			return t.addresses[key], offset - key.offset
		}
	}
	if below.offset > addReach && below.offset%addReach != 0 {
		return t.addresses[start], offset
	}
	t.addresses[below] = &register{}
	t.emit(fmt.Sprintf("ADD $%d, R{1}, R{0}", below.offset), t.addresses[below], t.addresses[start])
	return t.addresses[below], offset - below.offset
}

func (t *translator) moveHalvesAt(d direction, halves []*register, base *register, offset int) {
	if len(halves) == 2 && offset%halfBytes == 0 && offset >= -pairReach && offset < pairReach {
		mnemonic := "FLDPQ"
		if d == store {
			mnemonic = "FSTPQ"
		}
		t.emit(d.text(mnemonic, "(F{0}, F{1})", fmt.Sprintf("%d(R{2})", offset)), halves[0], halves[1], base)
		return
	}
	for h, half := range halves {
		t.emit(d.text("FMOVQ", "F{0}", fmt.Sprintf("%d(R{1})", offset+h*halfBytes)), half, base)
	}
}
