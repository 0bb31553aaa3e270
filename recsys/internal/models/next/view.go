package next

import (
	"cmp"
	"math"
	"slices"

	"github.com/prefbook/prefbook/recsys/internal/evaluation/tune"
	"github.com/prefbook/prefbook/recsys/internal/models/events"
	"github.com/prefbook/prefbook/recsys/internal/models/topn"
	"github.com/prefbook/prefbook/recsys/internal/numerics/simd"
)

// The bounds on the work for one user.
const (
	mostSources   = 150 // of their latest items, whose links are followed
	mostHops      = 24  // of the items that those lead to, whose links are followed in turn
	mostTags      = 24
	shortlistSize = 160
)

const nearestItems = 8 // of their latest, whose tags are compared one by one

// view is the catalogue as one user sees it. It is one thread's scratch space, which serves user after user.
type view struct {
	*tables
	log   Log
	ahead bool // ages count from the end of the log, and not from the user's last visit

	own            []owned // latest first
	visits, length float32
	ofUser         [userLast + 1 - userVisits]float32
	tastes         [decays][]float32 // the direction of the history's factors

	profile               []tagProfile
	usedTags, leadingTags []int32

	// The first stage. mix is topn.Never for the user's own items, and for the unsold.
	mix, hops []float32
	linkScale float32 // of the links from the history, in the mix
	shortlist []int32 // the best by the mix, and then the staples
	cutoff    float32 // no item outside it has a higher mix

	// For each item. They are 0 for most, and are cleared item by item.
	place, slot []int32   // from 1: in own, and in the rows being written
	share       []float32 // of the shortlist's mix

	pruner  topn.Pruner
	rows    []float32
	results []float64
}

// owned is what a user has done with one item.
type owned struct {
	item                    int32
	weights                 [decays]float32 // over a history's items, each decay's have the length 1
	count, amount, returned float32
	faded                   [4]float32
	first, last             int32 // ages
	mix                     float32
}

// tagProfile is what a tag is to a user.
type tagProfile struct {
	weights  [decays]float32 // over all tags, each decay's have the length 1
	expected float32         // the share of the shortlist that has it
	latest   uint8           // a bit for each of the nearestItems that has it
	used     bool
}

var visitFades = func() (fades [decays]fading) {
	for d, keep := range kept {
		fades[d] = fading{1}
		for left := keep; left > 1e-6 && left < 1; left *= keep {
			fades[d] = append(fades[d], float32(left))
		}
		if keep < 1 {
			fades[d] = append(fades[d], 0)
		}
	}
	return fades
}()

func newView(t *tables, log Log, ahead bool) *view {
	v := &view{
		tables: t, log: log, ahead: ahead, profile: make([]tagProfile, t.tags.Cols),
		mix: simd.Make(log.Items), hops: simd.Make(log.Items), share: make([]float32, log.Items),
		results: make([]float64, log.Items), place: make([]int32, log.Items), slot: make([]int32, log.Items),
	}
	for d := range v.tastes {
		v.tastes[d] = simd.Make(t.factors.Cols)
	}
	return v
}

// turnTo reads a history, which has a pick, and draws up its shortlist.
func (v *view) turnTo(h History) {
	v.forget()
	v.readHistory(h)
	v.readTastes()
	v.readTags()
	v.drawShortlist()
}

func (v *view) forget() {
	for _, o := range v.own {
		v.place[o.item] = 0
	}
	for _, tag := range v.usedTags {
		v.profile[tag] = tagProfile{}
	}
	for _, i := range v.shortlist {
		v.share[i] = 0
	}
	v.own, v.usedTags, v.shortlist = v.own[:0], v.usedTags[:0], v.shortlist[:0]
}

func (v *view) sources() int { return min(len(v.own), mostSources) }

func (v *view) readHistory(h History) {
	recent, last := h.recent(), h.last()
	idle := v.log.age(h, last)
	var since int32
	if !v.ahead {
		since = idle
	}
	var lastSize float32
	for _, e := range slices.Backward(recent) {
		age, ago := v.log.age(h, e)-since, last.Visit-e.Visit
		if v.place[e.Item] == 0 {
			v.own = append(v.own, owned{item: e.Item, last: age})
			v.place[e.Item] = int32(len(v.own))
		}
		o := &v.own[v.place[e.Item]-1]
		o.count++
		o.amount += e.Amount
		o.first = age
		for d, fade := range visitFades {
			o.weights[d] += v.log.weight(e) * fade.at(ago)
		}
		for n, fade := range v.fades {
			o.faded[n] += fade.at(age)
		}
		o.faded[3] += visitFades[2].at(ago)
		lastSize += visitFades[0].at(ago)
	}
	for _, e := range h.Returns[max(len(h.Returns)-longestHistory, 0):] {
		if n := v.place[e.Item]; n > 0 {
			v.own[n-1].returned += e.Amount
		}
	}
	sources := v.own[:v.sources()]
	if 0 < h.basket && h.basket < len(sources) {
		scaleOwn(sources[:h.basket], 1)
		scaleOwn(sources[h.basket:], besideBasket)
	}
	scaleOwn(sources, 1)
	v.visits = float32(last.Visit - recent[0].Visit + 1)
	v.length = log1p(float32(len(v.own)))
	again := 1 - float32(len(v.own))/float32(len(recent))
	v.ofUser = [...]float32{log1p(v.visits), log1p(float32(idle)), again, log1p(lastSize)}
}

// besideBasket is the weight of all that a user had earlier, beside 1 for what they have just picked.
// A long history would otherwise drown the basket.
const besideBasket = 0.5

func scaleOwn(own []owned, length float32) {
	setLengths(len(own), length, func(n int) *[decays]float32 { return &own[n].weights })
}

// setLengths scales so many sets of weights so that, for each decay, they have the given Euclidean length.
func setLengths(count int, length float32, weights func(n int) *[decays]float32) {
	var squares [decays]float32
	for n := range count {
		for d, w := range weights(n) {
			squares[d] += w * w
		}
	}
	for d, sum := range squares {
		scale := length / sqrt(sum+1e-12)
		for n := range count {
			weights(n)[d] *= scale
		}
	}
}

// sourcesBy lists the items whose links are followed, each with a weight.
func (v *view) sourcesBy(weight func(w *[decays]float32) float32) (items []int32, weights []float32) {
	items, weights = make([]int32, v.sources()), make([]float32, v.sources())
	for n := range items {
		items[n] = v.own[n].item
		weights[n] = weight(&v.own[n].weights)
	}
	return items, weights
}

func meanWeight(w *[decays]float32) float32 { return (w[0] + w[1] + w[2] + w[3]) / decays }

func (v *view) readTastes() {
	for d, taste := range v.tastes {
		items, weights := v.sourcesBy(func(w *[decays]float32) float32 { return w[d] })
		clear(taste)
		simd.AddRows(taste, v.factors.Data, v.factors.Stride, items, weights)
		normalise(taste)
	}
}

// use is a tag's profile, which will be cleared for the next user.
func (v *view) use(tag int32) *tagProfile {
	p := &v.profile[tag]
	if !p.used {
		p.used = true
		v.usedTags = append(v.usedTags, tag)
	}
	return p
}

func (v *view) readTags() {
	for n, o := range v.own[:v.sources()] {
		tags, weights := v.tags.Row(int(o.item))
		for k, tag := range tags {
			p := v.use(tag)
			for d, w := range o.weights {
				p.weights[d] += w * weights[k]
			}
			if n < nearestItems {
				p.latest |= 1 << n
			}
		}
	}
	setLengths(len(v.usedTags), 1, func(n int) *[decays]float32 { return &v.profile[v.usedTags[n]].weights })
	v.leadingTags = append(v.leadingTags[:0], v.usedTags...)
	slices.SortFunc(v.leadingTags, func(a, b int32) int {
		return cmp.Or(cmp.Compare(meanWeight(&v.profile[b].weights), meanWeight(&v.profile[a].weights)), cmp.Compare(a, b))
	})
	v.leadingTags = v.leadingTags[:min(len(v.leadingTags), mostTags)]
}

// The mix's weights, beside 1 for the user's strongest link.
const (
	hopWeight = 2
	tagWeight = 0.3
)

// drawShortlist is the first stage: a fixed mix of the links from the history, the links from those, the links from
// its tags, and what is selling.
func (v *view) drawShortlist() {
	clear(v.mix)
	items, weights := v.sourcesBy(meanWeight)
	events.AddRows(v.mix, v.links.Matrix, items, weights)
	v.linkScale = 1 / (v.addHops() + 0.2)
	simd.Scale(v.linkScale, v.mix)
	simd.Axpy(hopWeight, v.hops, v.mix)
	simd.Axpy(v.selling, v.prior, v.mix)
	weights = weights[:0]
	for _, tag := range v.leadingTags {
		weights = append(weights, tagWeight*meanWeight(&v.profile[tag].weights))
	}
	events.AddRows(v.mix, v.tagLinks.Matrix, v.leadingTags, weights)

	// A repeat counts for as much as the log's users repeat themselves.
	habit := float32(min(v.again/habitual, 1))
	for n := range v.own {
		o := &v.own[n]
		o.mix = habit * (1 + v.selling) * (o.count + o.faded[2])
		if v.fans[o.item] > 0 {
			o.mix += habit * v.mix[o.item]
		}
		v.mix[o.item] = topn.Never
	}

	v.shortlist = append(v.shortlist, v.best(shortlistSize)...)
	v.cutoff = math.MaxFloat32
	var total float32
	for _, i := range v.shortlist {
		v.cutoff = min(v.cutoff, v.mix[i])
		v.share[i] = v.mix[i]
		total += v.mix[i]
	}
	for _, head := range v.staples {
		places := 0
		for _, i := range head {
			if v.place[i] > 0 {
				continue
			}
			if v.share[i] == 0 {
				v.shortlist = append(v.shortlist, i)
				v.share[i] = v.mix[i]
				total += v.mix[i]
			}
			if places++; places == tune.Depth {
				break
			}
		}
	}
	for _, i := range v.shortlist {
		v.share[i] /= total
		for _, tag := range v.tags.Columns(int(i)) {
			v.use(tag).expected += v.share[i]
		}
	}
}

// addHops follows the links of the items that lead the mix so far, and returns the highest mix.
func (v *view) addHops() (strongest float32) {
	clear(v.hops)
	items := v.best(mostHops)
	weights := make([]float32, len(items))
	var total float32
	for n, i := range items {
		weights[n] = v.mix[i]
		strongest = max(strongest, v.mix[i])
		total += v.mix[i]
	}
	simd.Scale(1/total, weights)
	events.AddRows(v.hops, v.links.Matrix, items, weights)
	return strongest
}

// best lists the n items with the highest positive mix.
func (v *view) best(n int) []int32 { return v.pruner.LargestOfAll(v.mix, n) }

// blank returns so many clear rows of the given width, with room to the end of a band. They last until the next call.
func (v *view) blank(count, width int) []float32 {
	size := padRows(count) * width
	if size > len(v.rows) {
		v.rows = simd.Make(2 * size)
	}
	clear(v.rows[:size])
	return v.rows[:size]
}

// candidates lists the shortlist, and then the user's own items that have been sold.
func (v *view) candidates() []int32 {
	items := slices.Clone(v.shortlist)
	for _, o := range v.own {
		if v.fans[o.item] > 0 {
			items = append(items, o.item)
		}
	}
	return items
}
