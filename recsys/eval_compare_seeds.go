package recsys

import (
	"cmp"
	"strconv"

	"github.com/prefbook/prefbook/recsys/internal/evaluation/eval"
	"github.com/prefbook/prefbook/recsys/internal/output/settings"
)

// seedsOf is how many times a model is fitted on each fold.
func (c Compare) seedsOf(model Fitter, folds int) int {
	if _, random := reseed(model, 1); !random {
		return 1
	}
	return cmp.Or(c.Seeds, eval.UsualSeeds(folds))
}

// seeded is the fitter of a draw, and the text of its seed if it has one that is known.
func seeded(f Fitter, draw int) (_ Fitter, seed string) {
	own, readable := settings.Seed(unnamed(f))
	if draw == 0 {
		if readable && hasSeed(unnamed(f)) {
			seed = strconv.FormatInt(own, 10)
		}
		return f, seed
	}
	if hasSeed(unnamed(f)) {
		seed = strconv.FormatInt(eval.DrawnSeed(own, draw), 10)
	}
	f, _ = reseed(f, draw)
	return f, seed
}

// reseed copies a fitter, and changes its seed and those of the fitters in its fields. It reports whether
// there were any.
func reseed(f Fitter, draw int) (_ Fitter, random bool) {
	f, nested := settings.MapFields(f, func(inner Fitter) (Fitter, bool) { return reseed(inner, draw) })
	if !hasSeed(f) {
		return f, nested
	}
	own, _ := settings.Seed(f)
	changed, err := with(f, "Seed", float64(eval.DrawnSeed(own, draw)))
	if err != nil {
		return f, nested
	}
	return changed, true
}

// hasSeed reports whether it is safe to try to set a fitter's Seed. A Tunable that takes any name might
// put the seed into another setting.
func hasSeed(f Fitter) bool {
	if isNil(f) {
		return false
	}
	if blend, ok := f.(Blend); ok {
		return len(blend.Members) == 0 // its Seed is only for the default members
	}
	_, readable := settings.Seed(f)
	if tunable, ok := f.(Tunable); ok && !readable {
		_, err := tunable.With("no such setting", 1.0)
		return err != nil
	}
	return readable
}
