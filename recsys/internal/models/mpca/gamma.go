package mpca

import "math"

// The digamma and log-gamma functions would be most of the work on a tall table. Both are taken from
// Stirling's series at y = x + shift, with their logarithms left out, so that a row can share them:
//
//	ψ(x)     = log y + digammaRest
//	log Γ(x) = (y − ½ − shift)·log y − log ratio + logGammaRest
//
// where ratio = x(x+1)(x+2)(x+3) / y⁴. The error is below 1e-7.
const shift = 4

type stirling struct{ y, ratio, digammaRest, logGammaRest float64 }

func stirlingAt(x float64) stirling {
	y := x + shift
	r := 1 / y
	r2 := r * r
	outer := x * (x + 3)
	inner := (x + 1) * (x + 2)
	reciprocals := (2*x + 3) * (outer + inner) / (outer * inner) // of x, x+1, x+2 and x+3
	return stirling{
		y:            y,
		ratio:        outer * inner * r2 * r2,
		digammaRest:  -r/2 - r2*(1.0/12-r2*(1.0/120-r2/252)) - reciprocals,
		logGammaRest: halfLog2Pi - y + r*(1.0/12-r2*(1.0/360-r2/1260)),
	}
}

var halfLog2Pi = math.Log(2*math.Pi) / 2

func (s stirling) digamma() float64 { return math.Log(s.y) + s.digammaRest }

func (s stirling) logGamma() float64 {
	return (s.y-0.5-shift)*math.Log(s.y) - math.Log(s.ratio) + s.logGammaRest
}

// logProduct adds up logarithms by multiplying their arguments, which are from 1e-100 to 1e100.
type logProduct struct{ product, sum float64 }

func newLogProduct() logProduct { return logProduct{product: 1} }

func (p *logProduct) add(x float64) {
	p.product *= x
	if p.product > 1e100 || p.product < 1e-100 {
		*p = logProduct{1, p.total()}
	}
}

func (p *logProduct) total() float64 { return p.sum + math.Log(p.product) }
