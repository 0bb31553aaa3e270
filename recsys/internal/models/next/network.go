package next

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/prefbook/prefbook/recsys/internal/numerics/simd"
)

// units is the width of the hidden layer. The first unit is linear, and the others are rectified.
const units = 32

// network scores a row x of signals as Σₕ outₕ·unitₕ(x·inₕ). Its biases are the weights of the constant signal.
type network struct {
	signals int
	weights []float32 // in, which is signals × units, and then out
}

// linear is the network that adds up the given signals, each times its weight.
func linear(signals int, weights map[int]float32) network {
	n := network{signals, simd.Make((signals + 1) * units)}
	for signal, weight := range weights {
		n.weights[signal*units] = weight
	}
	n.out()[0] = 1
	return n
}

func (n network) clone() network {
	weights := simd.Make(len(n.weights))
	copy(weights, n.weights)
	return network{n.signals, weights}
}

func (n network) out() []float32 { return n.weights[n.signals*units:] }

func padRows(count int) int { return (count + simd.Band - 1) / simd.Band * simd.Band }

// forward scores rows, which fill whole bands, and leaves their units' values in hidden.
func (n network) forward(rows, hidden, scores []float32) {
	for r := 0; r < len(scores); r += simd.Band {
		band := hidden[r*units:][:simd.Band*units]
		clear(band)
		simd.MulAdd(band, units, simd.View{Data: rows[r*n.signals:], Down: n.signals, Across: 1}, n.weights, units, n.signals, units)
	}
	for r := range scores {
		values := hidden[r*units:][:units]
		rectify(values[1:])
	}
	simd.Dots(scores, n.out(), hidden, counting[:len(scores)])
}

// longestBatch is the most rows that forward takes.
const longestBatch = 4096

var counting = func() (numbers [longestBatch]int32) {
	for k := range numbers {
		numbers[k] = int32(k)
	}
	return numbers
}()

// rectify clears the negative values. Their signs are as good as random, so it has no branch.
func rectify(values []float32) {
	for h, value := range values {
		bits := int32(math.Float32bits(value))
		values[h] = math.Float32frombits(uint32(bits &^ (bits >> 31)))
	}
}

// score returns the scores of count rows.
func (n network) score(rows []float32, count int) []float32 {
	const batch = 64
	scores := make([]float32, count)
	hidden := simd.Make(batch * units)
	for r := 0; r < count; r += batch {
		n.forward(rows[r*n.signals:], hidden, scores[r:min(r+batch, count)])
	}
	return scores
}

// parts splits the difference between the scores of two rows among the signals. A unit's change is shared out in
// proportion to what each signal adds to its input (the rescale rule of Shrikumar, Greenside & Kundaje 2017).
func (n network) parts(row, reference []float32) []float64 {
	parts := make([]float64, n.signals)
	for h, out := range n.out() {
		var at, from float64
		for s := range parts {
			at += float64(row[s]) * float64(n.weights[s*units+h])
			from += float64(reference[s]) * float64(n.weights[s*units+h])
		}
		slope := 1.0
		switch {
		case h == 0 || at > 0 && from > 0:
		case at <= 0 && from <= 0:
			slope = 0
		default:
			slope = (max(at, 0) - max(from, 0)) / (at - from)
		}
		for s := range parts {
			parts[s] += float64(out) * slope * float64(row[s]-reference[s]) * float64(n.weights[s*units+h])
		}
	}
	return parts
}

// committee is the mean of some networks, which is steadier than any one of them.
type committee []network

func (c committee) score(rows []float32, count int) []float32 {
	scores := make([]float32, count)
	for _, n := range c {
		simd.Axpy(1/float32(len(c)), n.score(rows, count), scores)
	}
	return scores
}

func (c committee) parts(row, reference []float32) []float64 {
	parts := make([]float64, c[0].signals)
	for _, n := range c {
		floats.AddScaled(parts, 1/float64(len(c)), n.parts(row, reference))
	}
	return parts
}
