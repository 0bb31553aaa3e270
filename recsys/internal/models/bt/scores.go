package bt

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/prefbook/prefbook/recsys/internal/data/games"
	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
)

// covariance is that of the log-posterior's slope: the middle of eq. 5.
type covariance interface {
	whole() *mat.Dense
	variances() []float64      // its diagonal
	along(x []float64) float64 // xᵀ·it·x
	// draw sets out to a random vector with this covariance.
	draw(random *rand.PCG, out []float64)
}

// gameScores is Σ g·gᵀ over the games.
func (p *problem) gameScores() covariance {
	m := newInformation(p.pairings, p.ties)
	nu := p.nu()
	m.fill(func(k int) (sum moments) {
		c := Davidson(p.lead(k, p.theta), nu)
		for place, count := range p.results[k] {
			if p.balance != nil { // a count repeats a game, and a balance scales its slope
				count *= p.balance[k]
			}
			lead, tie := c.Slopes(games.Result(place - 1))
			sum.lead += count * lead * lead
			sum.cross += count * lead * tie
			sum.tie += count * tie * tie
		}
		return sum
	})
	return m
}

// HasClusters reports whether there are several voters, of whom any has more than one game.
func HasClusters(g *games.Games) bool {
	if g.Len() == 0 || g.Voter[0] == g.Voter[g.Len()-1] {
		return false
	}
	for k, voter := range g.Voter {
		if g.Weight[k] > 1 || k > 0 && voter == g.Voter[k-1] {
			return true
		}
	}
	return false
}

// voterScores is Σ g·gᵀ over the voters.
type voterScores struct {
	slopes sparse.Matrix[float64] // voters × parameters
	// voters is how many, in effect, inform each parameter: (Σn)²/Σn², for each one's n games (Kish 1965).
	voters []float64
}

func (p *problem) voterScores() *voterScores {
	g := p.games
	size := len(p.theta)
	voters := int(g.Voter[g.Len()-1]) + 1
	room := min(2*g.Len(), voters*p.items) + voters*(size-p.items)
	s := &voterScores{slopes: sparse.Empty[float64](size), voters: make([]float64, size)}
	s.slopes.Col = slices.Grow(s.slopes.Col, room)
	s.slopes.Val = slices.Grow(s.slopes.Val, room)
	var (
		slope   = make([]float64, size) // of one voter
		played  = make([]float64, size) // by that voter
		squares = make([]float64, size)
		touched []int32
		nu      = p.nu()
	)
	add := func(parameter int, weight, value float64) {
		if played[parameter] == 0 {
			touched = append(touched, int32(parameter))
		}
		played[parameter] += weight
		slope[parameter] += weight * value
	}
	covariates := make([]float64, p.effects())
	for k, voter := range g.Voter {
		a, b := g.Sides(k)
		lead := sumOver(a, p.theta) - sumOver(b, p.theta)
		for effect := range covariates {
			covariates[effect] = p.covariate(effect, k)
			lead += p.theta[p.items+effect] * covariates[effect]
		}
		inLead, inTie := Davidson(lead, nu).Slopes(g.Result[k])
		weight := p.weight(k)
		for _, i := range a {
			add(int(i), weight, inLead)
		}
		for _, i := range b {
			add(int(i), weight, -inLead)
		}
		for effect, value := range covariates {
			add(p.items+effect, weight, inLead*value)
		}
		if p.ties {
			add(size-1, weight, inTie)
		}
		if k+1 < g.Len() && g.Voter[k+1] == voter {
			continue
		}
		for _, i := range touched {
			s.slopes.Col = append(s.slopes.Col, i)
			s.slopes.Val = append(s.slopes.Val, slope[i])
			s.voters[i] += played[i]
			squares[i] += played[i] * played[i]
			slope[i] = 0
			played[i] = 0
		}
		s.slopes.Start = append(s.slopes.Start, len(s.slopes.Col))
		touched = touched[:0]
	}
	for i, total := range s.voters {
		s.voters[i] = total * total / max(squares[i], math.SmallestNonzeroFloat64)
	}
	return s
}

func (s *voterScores) whole() *mat.Dense {
	half := mat.NewDense(s.slopes.Cols, s.slopes.Cols, nil) // each pair of a voter's entries, once
	for v := range s.slopes.Rows() {
		columns, values := s.slopes.Row(v)
		for k, x := range values {
			row := half.RawRowView(int(columns[k]))
			earlier := values[:k]
			for n, j := range columns[:len(earlier)] {
				row[j] += x * earlier[n]
			}
			row[columns[k]] += x * x / 2
		}
	}
	var whole mat.Dense
	whole.Add(half, half.T())
	return &whole
}

func (s *voterScores) variances() []float64 {
	sums := make([]float64, s.slopes.Cols)
	for k, x := range s.slopes.Val {
		sums[s.slopes.Col[k]] += x * x
	}
	return sums
}

func (s *voterScores) along(x []float64) (sum float64) {
	for v := range s.slopes.Rows() {
		columns, values := s.slopes.Row(v)
		dot := 0.0
		for k, i := range columns {
			dot += values[k] * x[i]
		}
		sum += dot * dot
	}
	return sum
}

func (s *voterScores) draw(random *rand.PCG, out []float64) {
	clear(out)
	for v := range s.slopes.Rows() {
		columns, values := s.slopes.Row(v)
		sign := randomSign(random)
		for k, i := range columns {
			out[i] += sign * values[k]
		}
	}
}
