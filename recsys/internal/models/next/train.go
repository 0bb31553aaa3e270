package next

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/prefbook/prefbook/recsys/internal/numerics/parallel"
	"github.com/prefbook/prefbook/recsys/internal/numerics/simd"
)

// trainer is one thread's scratch space.
type trainer struct {
	gradient, hidden, scores, slopes, chances []float32
}

func newTrainer(n network, rows int) *trainer {
	return &trainer{simd.Make(len(n.weights)), simd.Make(rows * units), simd.Make(rows), simd.Make(rows), simd.Make(rows)}
}

// add adds the gradient of one example's log-likelihood.
func (t *trainer) add(n network, e *example) {
	count := len(e.offsets)
	scores, slopes := t.scores[:count], t.slopes[:count]
	n.forward(e.rows, t.hidden, scores)
	simd.Axpy(1, e.offsets, scores)
	clear(slopes)
	// One softmax is over the new items, and one over all.
	t.addSoftmax(scores[:e.fresh], e.hits[:e.fresh], slopes)
	t.addSoftmax(scores, e.hits, slopes)

	out := n.out()
	simd.AddRows(t.gradient[n.signals*units:], t.hidden, units, counting[:count], slopes)
	for r, slope := range slopes {
		values := t.hidden[r*units:][:len(out)]
		for h, value := range values {
			active := -int32(math.Float32bits(value)) >> 31
			values[h] = math.Float32frombits(math.Float32bits(slope*out[h]) & uint32(active))
		}
		values[0] = slope * out[0]
	}
	for s := 0; s < n.signals; s += simd.Band {
		simd.MulAdd(t.gradient[s*units:], units, simd.View{Data: e.rows[s:], Down: 1, Across: n.signals}, t.hidden, units, count, units)
	}
}

// addSoftmax adds the slopes of Σ hits·log softmax(scores), with the hits scaled to add up to at most 1.
func (t *trainer) addSoftmax(scores, hits, slopes []float32) {
	var found float32
	for _, hit := range hits {
		found += hit
	}
	if found == 0 {
		return
	}
	scale := 1 / max(found, 1)
	chances := t.chances[:len(scores)]
	highest := slices.Max(scores)
	for r, score := range scores {
		chances[r] = max(score-highest, -30)
	}
	simd.Exp(chances, chances)
	var total float32
	for _, chance := range chances {
		total += chance
	}
	simd.Axpy(scale, hits, slopes[:len(hits)])
	simd.Axpy(-scale*found/total, chances, slopes[:len(hits)])
}

// scaling standardises signals, which Adam needs. The constant stays 1.
type scaling struct{ mean, spread []float32 }

// standardise scales the examples' rows in place.
func standardise(examples []*example, signals int) scaling {
	sums, squares := make([]float64, signals), make([]float64, signals)
	count := 0.0
	for k := 0; k < len(examples); k += len(examples)/1000 + 1 {
		e := examples[k]
		for r := range e.offsets {
			for s, x := range e.rows[r*signals:][:signals] {
				sums[s] += float64(x)
				squares[s] += float64(x) * float64(x)
			}
			count++
		}
	}
	// The floor keeps a signal that the cases hardly have from being magnified.
	const leastSpread = 0.05
	z := scaling{make([]float32, signals), make([]float32, signals)}
	z.spread[constant] = 1
	for s := constant + 1; s < signals; s++ {
		mean := sums[s] / count
		z.mean[s] = float32(mean)
		z.spread[s] = float32(math.Sqrt(max(squares[s]/count-mean*mean, 0)) + leastSpread)
	}
	for _, e := range examples {
		for r := range e.offsets {
			row := e.rows[r*signals:][:signals]
			for s, x := range row {
				row[s] = (x - z.mean[s]) / z.spread[s]
			}
		}
	}
	return z
}

// ofScaled returns the network that ranks standardised rows as n ranks raw ones. n is linear.
func (z scaling) ofScaled(n network) network {
	n = n.clone()
	for s, spread := range z.spread {
		n.weights[s*units] *= spread
	}
	return n
}

// ofRaw returns the network that scores raw rows as n scores standardised ones.
func (z scaling) ofRaw(n network) network {
	n = n.clone()
	for s := constant + 1; s < n.signals; s++ {
		weights := n.weights[s*units:][:units]
		simd.Scale(1/z.spread[s], weights)
		simd.Axpy(-z.mean[s], weights, n.weights[:units])
	}
	return n
}

// train fits a network by Adam, from the linear one given. A normal prior about that one holds it there when the
// examples are few.
func train(ctx context.Context, start network, examples []*example, epochs int, seed uint64) (network, error) {
	const (
		batch, blockSize       = 32, 16
		leastSteps, rate       = 25, 0.01 // the first is of an epoch
		weightDecay, precision = 1e-3, 3
	)
	if len(examples) == 0 {
		return start, nil
	}
	random := rand.New(rand.NewPCG(seed, 1))
	n := start.clone()
	for s := range n.signals {
		for h := 1; h < units; h++ {
			n.weights[s*units+h] = float32(random.NormFloat64() / math.Sqrt(float64(n.signals)))
		}
	}
	penalty := float32(weightDecay + precision/float64(len(examples)))
	steps := epochs * max(len(examples)/batch, leastSteps)
	gradient, moments := simd.Make(len(n.weights)), simd.Make(2*len(n.weights))
	longest := 0
	for _, e := range examples {
		longest = max(longest, padRows(len(e.offsets)))
	}
	trainers := parallel.Recycled(func() *trainer { return newTrainer(n, longest) })
	var queue []int
	for step := range steps {
		for len(queue) < batch {
			queue = append(queue, random.Perm(len(examples))...)
		}
		copy(gradient, start.weights)
		simd.Axpby(-penalty, n.weights, penalty, gradient)
		work := func(t *trainer, lo, hi int) {
			for _, k := range queue[lo:hi] {
				t.add(n, examples[k])
			}
		}
		merge := func(t *trainer) {
			simd.Axpy(1.0/batch, t.gradient, gradient)
			clear(t.gradient)
		}
		if err := parallel.Reduce(ctx, parallel.Even(batch, blockSize), trainers(), work, merge); err != nil {
			return network{}, err
		}
		queue = queue[batch:]
		simd.Adam(n.weights, gradient, moments, simd.AdamRate(rate*(1-float64(step)/float64(steps)), step))
	}
	return n, nil
}
