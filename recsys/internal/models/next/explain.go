package next

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/models/topn"
	"github.com/prefbook/prefbook/recsys/internal/numerics/simd"
)

// The causes into which a score is split. The first are the ways of links.
const (
	byTags = ways + iota
	byHabit
	bySales
	byTrend
	byNature
	causes
)

// Causes names the groups of signals, in the order of Model.Shares.
var Causes = [causes]string{
	follows: "what follows the user's items", precedes: "what precedes them", sameVisit: "what is picked with them",
	sameUser: "what their other users have", byTags: "the catalogue", byHabit: "the user's own repeats",
	bySales: "the item's sales", byTrend: "its recent sales", byNature: "its age, amounts and repeat rate",
}

// causeOf gives -1 for a signal of the user alone, and for the mix.
func causeOf(signal int) int {
	switch {
	case signal < tagCosine || signal >= userVisits || signal == mixed || signal == mixedAbove:
		return -1
	case signal < linked || tagLinked <= signal && signal < alike:
		return byTags
	case signal < tagLinked:
		return (signal - linked) / decays
	case signal < ownCount:
		return sameUser
	case signal < itemFans:
		return byHabit
	case signal == itemFans || signal == itemTrend+3:
		return bySales
	case signal < itemAge || signal == itemIdle:
		return byTrend
	}
	return byNature
}

// Reason is a part of a score. Its text reads on into the item's name.
type Reason struct {
	Text string
	Item int32 // may be ids.Unknown
	Part float64
}

// Explain splits a user's score for an item among its causes, each against what an ordinary item would score.
func (m *Model) Explain(user int, item int32) []Reason {
	h := m.history(user)
	if len(h.Picks) == 0 {
		return []Reason{{"recent sales of", item, m.anyone[item]}}
	}
	o := m.consider(h)
	defer o.release()
	score := o.scoreAmong([]int32{item})[item]
	parts, ranked := o.parts(item)
	reasons := []Reason{{"an ordinary item's chance", ids.Unknown, ranked - floats.Sum(parts[:])}}
	if score < ranked {
		reasons = append(reasons, Reason{"far from the user's candidates", ids.Unknown, score - ranked})
	}
	for cause, part := range parts {
		if part != 0 {
			text, about := o.word(cause, item, part)
			reasons = append(reasons, Reason{text, about, part})
		}
	}
	return reasons
}

// parts gives what each cause adds to an item's score, and that score before any ceiling.
func (o *opinion) parts(item int32) (parts [causes]float64, score float64) {
	n, total := o.model.ranker, o.total
	if o.fans[item] == 0 {
		n, total = o.model.ofUnsold, o.contentTotal()
	}
	row := o.blank(1, n[0].signals)
	if o.fans[item] == 0 {
		o.describeContent(item, row)
	} else {
		o.describe([]int32{item}, row)
	}
	// An ordinary item has the mean of the items' own signals, and no tie to the user.
	ordinary := make([]float32, width)
	copy(ordinary[itemFans:], o.usual[:])
	copy(ordinary[userVisits:], o.ofUser[:])
	ordinary[constant], ordinary[userLength] = 1, o.length
	ordinary[tagFans], ordinary[tagCount] = row[tagFans], row[tagCount]
	shares := o.mixShares(item)
	for signal, part := range n.parts(row, ordinary) {
		if cause := causeOf(signal); cause >= 0 {
			parts[cause] += part
		} else {
			floats.AddScaled(parts[:], part, shares[:])
		}
	}
	return parts, float64(n.score(row, 1)[0]) - total
}

// mixShares splits an item's mix among its causes.
func (o *opinion) mixShares(item int32) (shares [causes]float64) {
	if o.fans[item] == 0 || o.place[item] > 0 {
		shares[byHabit] = 1
		return shares
	}
	shares[byTrend] = float64(o.selling * o.prior[item])
	shares[sameUser] = float64(hopWeight * o.hops[item])
	for _, tag := range o.leadingTags {
		if k, found := o.tagLinks.Find(int(tag), item); found {
			shares[byTags] += float64(tagWeight * meanWeight(&o.profile[tag].weights) * o.tagLinks.Val[k])
		}
	}
	for _, from := range o.own[:o.sources()] {
		if k, found := o.links.Find(int(from.item), item); found {
			for way, link := range o.links.link(k) {
				shares[way] += float64(o.linkScale * meanWeight(&from.weights) * wayWeights[way] * link)
			}
		}
	}
	floats.Scale(1/floats.Sum(shares[:]), shares[:])
	return shares
}

// word says what a cause's part means, and which item it speaks of.
func (o *opinion) word(cause int, item int32, part float64) (text string, about int32) {
	either := func(up, down string) string {
		if part > 0 {
			return up
		}
		return down
	}
	switch cause {
	case follows:
		text = either("often follows", "seldom follows")
	case precedes:
		text = either("often comes before", "seldom comes before")
	case sameVisit:
		text = either("often picked with", "seldom picked with")
	case sameUser:
		text = either("popular with those who have", "of little interest to those who have")
	case byTags:
		text = either("described like", "only a little like")
	case byHabit:
		return o.wordHabit(item), item
	case bySales:
		return "the long-run sales of", item
	case byTrend:
		return o.wordTrend(item), item
	default:
		return "the age, amounts and repeat rate of", item
	}
	about = o.strongestSource(cause, item)
	if about == ids.Unknown {
		return Causes[cause], about
	}
	return text, about
}

func (o *opinion) wordHabit(item int32) string {
	own := o.own[o.place[item]-1]
	unit := "visits"
	if o.log.Dated {
		unit = "days"
	}
	switch {
	case own.returned >= own.amount:
		return "sent back:"
	case own.count == 1:
		return "picked once before:"
	}
	gap := max(math.Round(float64(own.first-own.last)/float64(own.count-1)), 1)
	return fmt.Sprintf("picked %.0f times, about every %.0f %s:", own.count, gap, unit)
}

func (o *opinion) wordTrend(item int32) string {
	const marked = 0.5 // in doublings
	rise := o.ofItems[itemSignals*int(item)+itemRise-itemFans]
	switch {
	case !o.log.Dated || -marked < rise && rise < marked:
		return "the recent sales of"
	case rise > 0:
		return "rising this week:"
	}
	return "falling this week:"
}

// strongestSource is the other item of the history that gives most to a cause, or ids.Unknown.
func (o *opinion) strongestSource(cause int, item int32) int32 {
	cosine := o.tags.To(item)
	best, most := int32(ids.Unknown), 0.0
	for _, from := range o.own[:o.sources()] {
		var tie float64
		switch k, found := o.links.Find(int(from.item), item); {
		case cause == byTags:
			tie = cosine(from.item)
		case found:
			tie = float64(o.links.link(k)[cause])
		}
		if cause == sameUser {
			tie += float64(simd.Dot(o.factors.Row(int(from.item)), o.factors.Row(int(item))))
		}
		if tie *= float64(meanWeight(&from.weights)); tie > most && from.item != item {
			best, most = from.item, tie
		}
	}
	return best
}

// weighSignals finds each cause's share of the scores at the heads of some users' lists.
func (m *Model) weighSignals() {
	const users, depth = 100, 5
	m.Shares = make([]float64, causes)
	for u := 0; u < len(m.log.Users); u += len(m.log.Users)/users + 1 {
		h := m.history(u)
		if len(h.Picks) == 0 {
			continue
		}
		o := m.consider(h)
		for _, items := range [][]int32{o.shortlist, o.items} { // without repeats, and with them
			list := topn.New(depth)
			for k, i := range items {
				list.Offer(i, float64(o.scores[k]))
			}
			for _, e := range list.Take() {
				parts, _ := o.parts(e.Item)
				for cause, part := range parts {
					m.Shares[cause] += math.Abs(part)
				}
			}
		}
		o.release()
	}
	if total := floats.Sum(m.Shares); total > 0 {
		floats.Scale(1/total, m.Shares)
	}
}

// Leading lists the causes that have a share worth naming, largest first.
func (m *Model) Leading() (leading []int) {
	const least = 0.005
	for _, e := range topn.Of(causes, m.Shares, nil) {
		if e.Score >= least {
			leading = append(leading, int(e.Item))
		}
	}
	return leading
}
