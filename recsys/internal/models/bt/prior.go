package bt

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// Prior holds the precisions of normal priors. With both 0, the fit is by maximum likelihood.
type Prior struct {
	Penalty   float64 // of each parameter about 0
	Opponents float64 // of each strength about those of its opponents, at most; Penalty is then for the effects alone
}

// UsualPrior is the default.
func UsualPrior() Prior { return Prior{Penalty: 0.1, Opponents: 0.8} }

const (
	// leastPenalty stands in for none. It moves no estimate that exists, and keeps the curvature invertible.
	leastPenalty = 1e-8
	// imaginary is the number of average opponents that each item is given beside its own.
	imaginary = 3
)

// prior is the precision matrix of a Prior. A prior about 0 shortens every link of a ladder a little, and the errors
// add up. So for an item that has had n opponents, counted once for each game,
//
//	s ~ N(Σ s[opponent] / (n + 3), 1/Opponents)          (6)
//
// With W for those weights, the precision is Opponents·(I − W)ᵀ(I − W). Strengths are centred, so
// the three imaginary opponents are average ones.
type prior struct {
	*pairings
	penalties []float64 // of each parameter
	diagonal  []float64

	precision float64   // Prior.Opponents
	met       []float32 // the games in each pairing
	shares    []float64 // each item's 1/(n + 3)
}

func newPrior(s Prior, size int, pairs *pairings, met func(k int) float64) *prior {
	p := &prior{pairings: pairs, precision: s.Opponents}
	p.penalties = slices.Repeat([]float64{max(s.Penalty, leastPenalty)}, size)
	p.diagonal = slices.Clone(p.penalties)
	if p.precision == 0 {
		return p
	}
	p.met = make([]float32, len(p.a))
	for k := range p.met {
		p.met[k] = float32(met(k))
	}
	p.shares = p.sumOfOpponents(slices.Repeat([]float64{1}, p.items))
	squares := make([]float64, p.items)
	for i, opponents := range p.shares {
		p.shares[i] = 1 / (opponents + imaginary)
		squares[i] = p.shares[i] * p.shares[i]
	}
	// This takes a pairing's repeats for different opponents, which is near enough for scaling and sampling.
	for i, sum := range p.sumOfOpponents(squares) {
		p.penalties[i] = leastPenalty
		p.diagonal[i] = p.precision * (1 + sum)
	}
	return p
}

func (p *prior) setPenalty(effect int, precision float64) {
	p.penalties[effect] = max(precision, leastPenalty)
	p.diagonal[effect] = p.penalties[effect]
}

// loosen lowers the precision if the strengths are further from their opponents' than it allows, and reports whether
// that could move any. It never raises it, as that would flatten a ladder. The estimate is MacKay's (1992), given
// the curvature's diagonal.
func (p *prior) loosen(strengths, curvatures []float64) bool {
	const (
		discount   = 0.65 // for the mode, which lies nearer 0 than the mean where a record is one-sided
		doubt      = 2    // so many imaginary items bear the present precision out
		negligible = 0.03 // a change in an item's curvature
	)
	if p.precision == 0 {
		return false
	}
	determined, largestShare := 0.0, 0.0
	for i, curvature := range curvatures {
		share := p.diagonal[i] / curvature
		determined += 1 - share
		largestShare = max(largestShare, share)
	}
	gaps := p.gaps(strengths)
	ratio := (discount*determined + doubt) / (p.precision*floats.Dot(gaps, gaps) + doubt)
	if (1-ratio)*largestShare < negligible {
		return false
	}
	p.precision *= ratio
	floats.Scale(ratio, p.diagonal[:p.items])
	return true
}

// sumOfOpponents adds up x over each item's opponents.
func (p *prior) sumOfOpponents(x []float64) []float64 {
	sums := make([]float64, p.items)
	if p.teams != nil {
		for k, met := range p.met {
			a, b := p.sides(k)
			p.credit(k, float64(met)*sumOver(b, x), float64(met)*sumOver(a, x), sums)
		}
		return sums
	}
	as, bs := p.a[:len(p.met)], p.b[:len(p.met)]
	for k, met := range p.met {
		a, b := as[k], bs[k]
		sums[a] += float64(met) * x[b]
		sums[b] += float64(met) * x[a]
	}
	return sums
}

// means is Wx: those of eq. 6.
func (p *prior) means(x []float64) []float64 {
	means := p.sumOfOpponents(x)
	floats.Mul(means, p.shares)
	return means
}

// gaps is (I − W)x.
func (p *prior) gaps(x []float64) []float64 {
	means := p.means(x)
	return floats.SubTo(means, x, means)
}

// pulls is (I − W)ᵀ·gaps.
func (p *prior) pulls(gaps []float64) []float64 {
	sums := p.sumOfOpponents(floats.MulTo(make([]float64, p.items), gaps, p.shares))
	return floats.SubTo(sums, gaps, sums)
}

// addTimes adds the matrix times x to out.
func (p *prior) addTimes(out, x []float64) {
	p.addPenalties(out, x)
	if p.precision > 0 {
		floats.AddScaled(out[:p.items], p.precision, p.pulls(p.gaps(x[:p.items])))
	}
}

// addPenalties is the part of addTimes that is about 0.
func (p *prior) addPenalties(out, x []float64) {
	for i, penalty := range p.penalties {
		out[i] += penalty * x[i]
	}
}

// addWhole adds the matrix to a table.
func (p *prior) addWhole(whole *mat.Dense) {
	for i, penalty := range p.penalties {
		whole.RawRowView(i)[i] += penalty
	}
	if p.precision == 0 {
		return
	}
	gaps := mat.NewDense(p.items, p.items, nil)
	for k, met := range p.met {
		a, b := p.sides(k)
		for _, i := range a {
			addOver(b, -float64(met)*p.shares[i], gaps.RawRowView(int(i)))
		}
		for _, i := range b {
			addOver(a, -float64(met)*p.shares[i], gaps.RawRowView(int(i)))
		}
	}
	for i := range p.items {
		gaps.Set(i, i, 1)
	}
	var product mat.SymDense
	product.SymOuterK(p.precision, gaps.T())
	strengths := whole.Slice(0, p.items, 0, p.items).(*mat.Dense)
	strengths.Add(strengths, &product)
}

// addDraw adds a random vector that has this covariance.
func (p *prior) addDraw(random *rand.PCG, out []float64) {
	for i, penalty := range p.penalties {
		out[i] += randomSign(random) * math.Sqrt(penalty)
	}
	if p.precision == 0 {
		return
	}
	gaps := make([]float64, p.items)
	for i := range gaps {
		gaps[i] = randomSign(random)
	}
	floats.AddScaled(out[:p.items], math.Sqrt(p.precision), p.pulls(gaps))
}
