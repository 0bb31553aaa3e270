// Package plpa fits probabilistic latent preference analysis (Liu, Zhao & Yang 2009): a mixture of
// Bradley–Terry models. Read [Step] first: it is the paper's whole method.
//
//	eqs. 17–18  the chance of a pair            Prefers
//	eq. 19      the E-step                      Step; for all pairs of ratings, emWorker.expect
//	eq. 21      the M-step for P(z|u)           setMix; with a prior, ascent.updateUser
//	eq. 24      the MM step for γ               setGamma; with a prior, posterior.updateItem
//	eq. 25      the probability of a ranking    Chances.Probability
//	eq. 27      the best ranking                Chances.Improve
//
// [EM] is the published fit, and [FitWithPriors] the default one.
package plpa

import (
	"github.com/prefbook/prefbook/recsys/internal/models/factor"
	"github.com/prefbook/prefbook/recsys/internal/numerics/simd"
	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
)

// Mixture is the model's parameters. Columns past Classes are padding, with γ = 1 and no weight.
type Mixture struct {
	Classes int
	Gamma   factor.Table // items × classes: γ, each item's strength in each class
	Mix     factor.Table // users × classes: P(z|u)
}

func newMixture(users, items, classes int) Mixture {
	return Mixture{Classes: classes, Gamma: factor.NewTable(items, classes), Mix: factor.NewTable(users, classes)}
}

// Prefers is the probability that a user with the given mix prefers item i to item j (eqs. 17–18).
func Prefers(mix, gammaI, gammaJ []float32) (p float64) {
	for z, share := range mix {
		p += float64(share) * float64(gammaI[z]) / (float64(gammaI[z]) + float64(gammaJ[z]))
	}
	return p
}

// Bytes estimates what either fit needs, for users who have compared the given items.
func Bytes(compared sparse.Pattern, classes int) float64 {
	const (
		perRating = 20 // its place among the user's sorted ratings, and the start's two copies of that
		perUser   = 5  // rows of float32s: the mix, its logits, Adam's two moments, and the start's factors
		perItem   = 16 // γ, its mean and deviation with their moments, the draw, and each thread's totals
	)
	return perRating*float64(compared.Len()) + 4*float64(simd.Pad(classes))*float64(perUser*compared.Rows()+perItem*compared.Cols)
}
