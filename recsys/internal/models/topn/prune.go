package topn

import (
	"cmp"
	"math"
	"slices"

	"github.com/prefbook/prefbook/recsys/internal/numerics/simd"
)

// Pruner picks many of the largest values at once, where a List would spend its time on its heap. It is scratch space.
type Pruner struct{ kept, border, likely []int32 }

// Largest lists, in ascending order, the most places with the largest positive values, of those given. None of those
// is negative or Never. A histogram of the values' leading bits leaves only those in one bin to be sorted.
// The result lasts until the next call.
func (p *Pruner) Largest(values []float32, places []int32, most int) []int32 {
	const shift = 20
	var counts [1 << (31 - shift)]int32
	bin := func(i int32) int { return int(math.Float32bits(values[i]) >> shift) }
	highest := 0
	for _, i := range places {
		counts[bin(i)]++
		highest = max(highest, bin(i))
	}
	cut, above := highest, 0
	for cut > 1 && above+int(counts[cut]) < most {
		above += int(counts[cut])
		cut--
	}
	p.kept, p.border = p.kept[:0], p.border[:0]
	for _, i := range places {
		switch b := bin(i); {
		case b > cut:
			p.kept = append(p.kept, i)
		case b == cut && b > 0:
			p.border = append(p.border, i)
		}
	}
	slices.SortFunc(p.border, func(a, b int32) int { return cmp.Or(cmp.Compare(values[b], values[a]), cmp.Compare(a, b)) })
	p.kept = append(p.kept, p.border[:min(most-above, len(p.border))]...)
	slices.Sort(p.kept)
	return p.kept
}

// LargestOfAll is Largest over every place, and passes over Never. A sample of the values gives a floor that few reach.
func (p *Pruner) LargestOfAll(values []float32, most int) []int32 {
	const (
		least    = 1e-30
		inSample = 12 // values above the floor
	)
	sample := New(inSample)
	for i := 0; i < len(values); i += most/(inSample/2) + 1 {
		sample.Offer(int32(i), float64(values[i]))
	}
	for floor := float32(max(sample.Floor(), least)); ; floor = least {
		p.likely = p.likely[:0]
		for i := simd.FirstAtLeast(values, floor); i < len(values); i += 1 + simd.FirstAtLeast(values[i+1:], floor) {
			p.likely = append(p.likely, int32(i))
		}
		if len(p.likely) >= most || floor == least {
			return p.Largest(values, p.likely, most)
		}
	}
}
