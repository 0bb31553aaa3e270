package eval

import "math/rand/v2"

// UsualSeeds is the fewest fits on each fold that give the variance across seeds two degrees of freedom: on one,
// an interval is 12.7 standard errors wide.
func UsualSeeds(folds int) int {
	if folds == 1 {
		return 3
	}
	return 2
}

// Draw numbers a job's seed; 0 is the fitter's own. Repeated fits have other seeds on every fold, since a
// seed's luck can carry over from one fold to the next.
func Draw(fold, repeat, seeds int) int {
	if seeds == 1 {
		return 0
	}
	return fold<<16 + repeat
}

// DrawnSeed is a hash, so that the runs of Seed 1 are not those of Seed 2. It fits any integer of 32 bits.
func DrawnSeed(own int64, draw int) int64 {
	return int64(rand.NewPCG(uint64(own), uint64(draw)).Uint64() >> 33)
}
