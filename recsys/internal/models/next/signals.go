package next

import (
	"math"
	"math/bits"

	"github.com/prefbook/prefbook/recsys/internal/numerics/simd"
)

// A history is read at four decays: for each visit ago, an event keeps this much of its weight.
const decays = 4

var kept = [decays]float64{0, 0.5, 0.8, 1}

// The columns of a row of signals, which describes one item for one user. Their order is written to saved files.
const (
	// Those that an unsold item has too.
	constant     = 0
	userLength   = 1
	tagCosine    = 2 // to the history, at each decay
	tagNearest   = tagCosine + decays
	tagExpected  = tagNearest + 1  // the cosine to the user's candidates
	tagMix       = tagExpected + 1 // the usual mix of items with its tags, and the highest
	tagFans      = tagMix + 2      // their usual popularity
	tagCount     = tagFans + 1
	tagShared    = tagCount + 1 // the share of its tags that the last visit has, and the history
	contentWidth = simd.Line

	linked     = contentWidth // for each way, at each decay
	tagLinked  = linked + ways*decays
	alike      = tagLinked + 4 // the cosine of factors, at each decay
	twoHops    = alike + decays
	mixed      = twoHops + 1
	mixedAbove = mixed + 1 // the mix, against that of the last candidate

	ownCount    = mixedAbove + 1
	ownShare    = ownCount + 1 // of the user's visits
	ownFaded    = ownShare + 1 // on three scales of time, and by visits
	ownLast     = ownFaded + 4
	ownFirst    = ownLast + 1
	ownAmount   = ownFirst + 1
	ownReturned = ownAmount + 1
	ownAgain    = ownReturned + 1 // with itemRecent, it adds up to the log of the score of Again

	itemFans    = ownAgain + 1
	itemTrend   = itemFans + 1  // on four scales
	itemLight   = itemTrend + 4 // on two of those, with less weight for users who have much
	itemRecent  = itemLight + 2 // the log of the score of Again for a new item
	itemRise    = itemRecent + 1
	itemAge     = itemRise + 1
	itemIdle    = itemAge + 1
	itemAgain   = itemIdle + 1
	itemAmount  = itemAgain + 1
	itemSignals = itemAmount + 1 - itemFans

	userVisits = itemAmount + 1
	userIdle   = userVisits + 1
	userAgain  = userIdle + 1
	userLast   = userAgain + 1 // the size of the last visit
	width      = (userLast + simd.Band) / simd.Band * simd.Band
)

// log1p is log₂(1 + x) for x ≥ 0, drawn straight between powers of 2. A ranker needs no more, and it is far quicker.
func log1p(x float32) float32 {
	const one, unit = 127 << 23, 1.0 / (1 << 23)
	return float32(int32(math.Float32bits(1+x))-one) * unit
}

// describe writes a row of signals for each of the items, which are sold and distinct. rows is clear.
// No row depends on the other items.
func (v *view) describe(items []int32, rows []float32) {
	for k, i := range items {
		v.slot[i] = int32(k*width + 1)
	}
	v.addLinks(rows)
	for _, i := range items {
		v.slot[i] = 0
	}
	cosines := make([]float32, len(items))
	for d, taste := range v.tastes {
		simd.Dots(cosines, taste, v.factors.Data, items)
		for k, cosine := range cosines {
			rows[k*width+alike+d] = cosine
		}
	}
	for k, i := range items {
		row := (*[width]float32)(rows[k*width:])
		v.describeContent(i, row[:contentWidth])
		for c := linked; c < alike; c++ {
			row[c] = log1p(linkGain * row[c])
		}
		row[twoHops] = log1p(linkGain * v.hops[i])
		mix := v.mix[i]
		if n := v.place[i]; n > 0 {
			mix = v.own[n-1].mix
			v.describeOwn(&v.own[n-1], row)
		}
		row[mixed] = log1p(mixGain * mix)
		row[mixedAbove] = log1p(mix / v.cutoff)
		copy(row[itemFans:], v.ofItems[itemSignals*int(i):][:itemSignals])
		copy(row[userVisits:], v.ofUser[:])
	}
}

// These bring signals to where log1p starts to bend.
const linkGain, mixGain = 20, 1000

// addLinks adds the links from the user's items and tags to the rows of the items that have a slot.
func (v *view) addLinks(rows []float32) {
	for n := range v.sources() {
		from := &v.own[n]
		w := from.weights
		start := v.links.Start[from.item]
		for k, i := range v.links.Columns(int(from.item)) {
			slot := v.slot[i]
			if slot == 0 {
				continue
			}
			sums := (*[ways * decays]float32)(rows[slot-1+linked:])
			for way, link := range v.links.link(start + k) {
				sum := (*[decays]float32)(sums[way*decays:])
				sum[0] += link * w[0]
				sum[1] += link * w[1]
				sum[2] += link * w[2]
				sum[3] += link * w[3]
			}
		}
	}
	for _, tag := range v.leadingTags {
		w := &v.profile[tag].weights
		start := v.tagLinks.Start[tag]
		for k, i := range v.tagLinks.Columns(int(tag)) {
			if slot := v.slot[i]; slot != 0 {
				sums, link := (*[4]float32)(rows[slot-1+tagLinked:]), v.tagLinks.link(start+k)
				sums[0] += link[follows] * w[0]
				sums[1] += link[follows] * w[2]
				sums[2] += link[precedes] * w[1]
				sums[3] += link[sameUser] * w[2]
			}
		}
	}
}

func (v *view) describeOwn(o *owned, row *[width]float32) {
	row[ownCount] = 1 + log1p(o.count)
	row[ownShare] = log1p(10 * o.count / (v.visits + 1))
	for n, faded := range o.faded {
		row[ownFaded+n] = log1p(5 * faded)
	}
	row[ownLast] = log1p(float32(o.last) + 1)
	row[ownFirst] = log1p(float32(o.first) + 1)
	row[ownAmount] = log1p(o.amount / o.count)
	recent := float64(v.ofItems[itemSignals*int(o.item)+itemRecent-itemFans])
	row[ownAgain] = float32(math.Log2(float64(o.count)+math.Exp2(recent)) - recent)
	row[ownReturned] = min(o.returned/o.amount, 1)
}

// describeContent writes the signals that come from an item's tags. What the item itself adds to its tags' totals is
// taken off again, so that a sold item looks as it would if it were unsold, and a ranker of the unsold can learn from it.
func (v *view) describeContent(item int32, row []float32) {
	row[constant] = 1
	row[userLength] = v.length
	tags, weights := v.tags.Row(int(item))
	if len(tags) == 0 {
		return
	}
	var self, ownFans, total float32
	if v.fans[item] > 0 {
		self = 1
		ownFans = v.ofItems[itemSignals*int(item)]
	}
	share := v.share[item]
	var nearest [nearestItems]float32
	for n, tag := range tags {
		weight, p, facts := weights[n], &v.profile[tag], v.ofTags[tag]
		square := weight * weight
		others := facts.items - self + 1
		row[tagFans] += square * (facts.logFans - self*ownFans + usualLogFans) / others
		total += weight
		if !p.used {
			continue
		}
		for d, w := range p.weights {
			row[tagCosine+d] += weight * w
		}
		for latest := p.latest; latest != 0; latest &= latest - 1 {
			nearest[bits.TrailingZeros8(latest)] += square
		}
		expected := max(p.expected-share, 0)
		row[tagExpected] += square * expected
		usual := log1p(float32(len(v.sold)) * expected / others)
		row[tagMix] += square * usual
		row[tagMix+1] = max(row[tagMix+1], usual)
		if p.weights[0] > 0 {
			row[tagShared] += square
		}
		if p.weights[decays-1] > 0 {
			row[tagShared+1] += square
		}
	}
	for _, shared := range nearest {
		if shared > row[tagNearest] {
			row[tagNearest] = shared
		}
	}
	row[tagExpected] = log1p(30 * row[tagExpected])
	row[tagCount] = total
}

// usualLogFans is the signal itemFans of an item with about half the mean number of users.
const usualLogFans = 2.3
