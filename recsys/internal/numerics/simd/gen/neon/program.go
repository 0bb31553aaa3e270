package neon

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// register is a virtual arm64 register.
type register struct {
	isVector    bool
	first, last int // the instructions between which it is live
	uses        int
	number      int // of the real register
}

// operation is an arm64 instruction without its registers, whose numbers go in place of {0}, {1} and so on.
type operation struct {
	text string
	// Go's assembler lacks most vector arithmetic. For that, text is in Arm's own syntax, and this is
	// the encoding, with zeros for {0}, {1} and {2} in bits 0, 5 and 16.
	encoding uint32
}

type instruction struct {
	operation
	registers []*register
	optional  bool   // it only sets {0}, and is left out if nothing uses that
	label     string // if this is a label
	target    string // if this is a branch
}

// program is a function's arm64 instructions.
type program struct{ code []instruction }

func (p *program) add(in instruction) {
	for _, r := range in.registers {
		r.uses++
	}
	p.code = append(p.code, in)
}

func (p *program) apply(op operation, registers ...*register) {
	p.add(instruction{operation: op, registers: registers})
}

func (p *program) emit(text string, registers ...*register) {
	p.apply(operation{text: text}, registers...)
}

func (p *program) emitIfUsed(text string, registers ...*register) {
	p.add(instruction{operation: operation{text: text}, registers: registers, optional: true})
}

func (p *program) label(name string) { p.add(instruction{label: name}) }

func (p *program) jump(mnemonic, target string) {
	p.add(instruction{operation: operation{text: mnemonic + " " + target}, target: target})
}

// available reports whether a kernel may use a register. R16 and R17 are the linker's, R18 is the
// platform's (macOS clears it at will), R27 is the assembler's, R28 holds the goroutine, R29 the frame
// and R30 the return address. Go's callers save all the others, and all vector registers.
func available(isVector bool, number int) bool {
	return isVector || number <= 15 || (number >= 19 && number <= 26)
}

// allocate gives each virtual register a real one, by a linear scan.
func (p *program) allocate() error {
	p.code = slices.DeleteFunc(p.code, func(in instruction) bool { return in.optional && in.registers[0].uses == 1 })
	var live []*register
	for _, r := range p.liveRanges() {
		// An instruction reads before it writes, so its result may replace an operand that ends there.
		live = slices.DeleteFunc(live, func(other *register) bool { return other.first < r.first && other.last <= r.first })
		taken := func(other *register) bool { return other.isVector == r.isVector && other.number == r.number }
		for !available(r.isVector, r.number) || slices.ContainsFunc(live, taken) {
			r.number++
			if r.number == 32 {
				return errors.New("too few registers")
			}
		}
		live = append(live, r)
	}
	p.code = slices.DeleteFunc(p.code, func(in instruction) bool {
		return in.operation == copyHalf && in.registers[0].number == in.registers[1].number
	})
	return nil
}

// liveRanges sets each register's range, and lists the registers by its start. What is set before a
// loop and used in it lives to the loop's end. So a value that a loop carries must be set before it.
func (p *program) liveRanges() []*register {
	var all []*register
	labels := map[string]int{}
	for i, in := range p.code {
		for _, r := range in.registers {
			if !slices.Contains(all, r) {
				r.first = i
				all = append(all, r)
			}
			r.last = i
		}
		if in.label != "" {
			labels[in.label] = i
		}
		if top, backward := labels[in.target]; backward {
			for _, r := range all {
				if r.first < top && r.last > top {
					r.last = i
				}
			}
		}
	}
	return all
}

func (p *program) print(out *strings.Builder) {
	for _, in := range p.code {
		if in.label != "" {
			fmt.Fprintf(out, "\n%s:\n", in.label)
			continue
		}
		text := in.text
		for k, r := range in.registers {
			text = strings.ReplaceAll(text, fmt.Sprintf("{%d}", k), strconv.Itoa(r.number))
		}
		if in.encoding != 0 {
			text = fmt.Sprintf("WORD $0x%08x // %s", in.encode(), text)
		}
		fmt.Fprintf(out, "\t%s\n", text)
	}
}

func (in instruction) encode() uint32 {
	word := in.encoding
	for k, r := range in.registers {
		word |= uint32(r.number) << []int{0, 5, 16}[k]
	}
	return word
}
