package bt

import (
	"math"

	"github.com/prefbook/prefbook/recsys/internal/data/games"
)

// Chances are those of A's three results.
type Chances struct {
	Win, Tie, Loss float64
	rest           float64 // the sum in eq. 3, over e^(|η|/2), less 1
}

// Davidson is eq. 2, with its largest term taken out so that none overflows.
func Davidson(lead, nu float64) Chances {
	root := math.Exp(-math.Abs(lead) / 2)
	rest := nu*root + root*root
	likelier := 1 / (1 + rest)
	c := Chances{Win: likelier, Tie: nu * root * likelier, Loss: root * root * likelier, rest: rest}
	if lead < 0 {
		c.Win, c.Loss = c.Loss, c.Win
	}
	return c
}

// Of is the chance of one result.
func (c Chances) Of(result games.Result) float64 { return [3]float64{c.Loss, c.Tie, c.Win}[1+result] }

// mean is the expected slope of eq. 3's first term: a win counts ½, a tie 0 and a loss −½.
func (c Chances) mean() float64 { return (c.Win - c.Loss) / 2 }

// Variance is that of the same slope, and so the curvature in η.
func (c Chances) Variance() float64 { return c.Win*c.Loss + c.Tie*(1-c.Tie)/4 }

// Slopes are those of one game's log-likelihood, in η and in log ν.
func (c Chances) Slopes(result games.Result) (lead, tie float64) {
	lead = float64(result)/2 - c.mean()
	if result == games.Tie {
		return lead, 1 - c.Tie
	}
	return lead, -c.Tie
}

// SplitScore gives three chances where half wins give only each side's expected score, p and q. The score's
// variance is pq − P(tie)/4, and that gives the tie.
func SplitScore(scores Chances, dispersion float64) Chances {
	const most = 0.99 // of the weaker side's score
	p, q := scores.Win, scores.Loss
	tie := min(4*(1-dispersion)*p*q, 2*most*min(p, q))
	return Chances{Win: p - tie/2, Tie: tie, Loss: q - tie/2}
}
