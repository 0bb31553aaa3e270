package recsys

import (
	"math/rand/v2"
	"strconv"

	"github.com/prefbook/prefbook/recsys/internal/output/settings"
)

// seedsOf is how many times a model is fitted on each fold. The default is the fewest that give the
// variance across seeds two degrees of freedom: on one, an interval is 12.7 standard errors wide.
func (c Compare) seedsOf(model Fitter, folds int) int {
	_, random := reseed(model, 1)
	switch {
	case !random:
		return 1
	case c.Seeds > 0:
		return c.Seeds
	case folds == 1:
		return 3
	}
	return 2
}

// drawOf numbers a job's seed; 0 is the fitter's own. Repeated fits have other seeds on every fold, since a
// seed's luck can carry over from one fold to the next.
func drawOf(fold, repeat, seeds int) int {
	if seeds == 1 {
		return 0
	}
	return fold<<16 + repeat
}

// drawnSeed is a hash, so that the runs of Seed 1 are not those of Seed 2. It fits any integer of 32 bits.
func drawnSeed(own int64, draw int) int64 {
	return int64(rand.NewPCG(uint64(own), uint64(draw)).Uint64() >> 33)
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
		seed = strconv.FormatInt(drawnSeed(own, draw), 10)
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
	changed, err := with(f, "Seed", float64(drawnSeed(own, draw)))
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
