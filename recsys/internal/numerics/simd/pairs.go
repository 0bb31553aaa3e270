package simd

import "math"

// A tile holds TileItems of one user's items. For each class it has TileRows rows of that length,
// which start at these offsets.
const (
	TileGamma   = iota * TileItems // γ
	TileWeight                     // P(z|u)·γ
	TileWins                       // W, the expected wins
	TileDenoms                     // D, the denominator of the MM step
	tileInverse                    // scratch: 1/(γ_winner + γ)
	TileClass                      // the size of one class's rows

	// TileItems is an odd number of lines, so that the rows do not compete for the same cache sets.
	TileItems = 15 * Line
)

// live is TileItems ones and then zeros; a window on it masks the end of a run.
var live = func() (mask [TileItems + Line]float32) {
	for i := range TileItems {
		mask[i] = 1
	}
	return mask
}()

// PairBlock is pLPA's E-step (eq. 19) for every pair of one of the first nWinners items of winners
// and one of the first nLosers items of the tile losers. It adds to W and D (eq. 24) and returns the
// pairs' log-likelihood. winners may start within a tile. classes is even, and every γ is within e^±20.
func PairBlock(winners []float32, nWinners int, losers []float32, nLosers, classes int) float64 {
	_, _ = winners[(classes-1)*TileClass+TileDenoms+nWinners-1], losers[classes*TileClass-1]
	// The likelihood is kept as a product in each lane, with its binary exponent taken out.
	var (
		mantissas [Line]float32
		exponents [Line]int32
		shares    [TileItems]float32
	)
	for lane := range mantissas {
		mantissas[lane] = 1
	}
	pairBlock(winners, nWinners, losers, nLosers, classes, live[TileItems-nLosers:], shares[:], mantissas[:], exponents[:])
	product, exponent := 1.0, 0
	for lane := range mantissas {
		product, exponent = product*float64(mantissas[lane]), exponent+int(exponents[lane])
	}
	return math.Log(product) + float64(exponent)*math.Ln2
}

// pairBlockGo takes three passes along the losers for each winner, and two classes at a time.
func pairBlockGo(winners []float32, nWinners int, losers []float32, nLosers, classes int, _, shares, mantissas []float32, exponents []int32) {
	shares = shares[:nLosers]
	product := 1.0
	for a := range nWinners {
		clear(shares)
		for z := 0; z < classes*TileClass; z += 2 * TileClass {
			addChances(shares, winners[z+a:], losers[z:])
		}
		for j, probability := range shares {
			product *= float64(probability)
			if product < 0x1p-800 {
				product *= 0x1p800
				exponents[0] -= 800
			}
			shares[j] = 1 / probability
		}
		for z := 0; z < classes*TileClass; z += 2 * TileClass {
			creditRun(shares, winners[z+a:], losers[z:])
		}
	}
	mantissa, exponent := math.Frexp(product)
	mantissas[0] = float32(mantissa)
	exponents[0] += int32(exponent)
}

// twoRows is the first n entries of a row of the tile, in its first two classes.
func twoRows(tile []float32, row, n int) (first, second []float32) {
	return tile[row:][:n], tile[TileClass+row:][:n]
}

// addChances adds two classes' terms of eq. 17 to each loser's probability, and keeps the reciprocals.
func addChances(probabilities, winner, losers []float32) {
	gamma0, gamma1 := winner[TileGamma], winner[TileClass+TileGamma]
	weight0, weight1 := winner[TileWeight], winner[TileClass+TileWeight]
	gammas0, gammas1 := twoRows(losers, TileGamma, len(probabilities))
	inverses0, inverses1 := twoRows(losers, tileInverse, len(probabilities))
	for j, probability := range probabilities {
		total0, total1 := gamma0+gammas0[j], gamma1+gammas1[j]
		both := 1 / (total0 * total1) // one division gives both reciprocals
		inverse0, inverse1 := both*total1, both*total0
		inverses0[j], inverses1[j] = inverse0, inverse1
		probabilities[j] = probability + weight0*inverse0 + weight1*inverse1
	}
}

// creditRun adds two classes' posteriors to W and D. shares is one over each pair's probability.
func creditRun(shares, winner, losers []float32) {
	weight0, weight1 := winner[TileWeight], winner[TileClass+TileWeight]
	inverses0, inverses1 := twoRows(losers, tileInverse, len(shares))
	denoms0, denoms1 := twoRows(losers, TileDenoms, len(shares))
	var wins0, wins1, own0, own1 float32
	for j, share := range shares {
		inverse0, inverse1 := inverses0[j], inverses1[j]
		posterior0, posterior1 := weight0*inverse0*share, weight1*inverse1*share
		denom0, denom1 := posterior0*inverse0, posterior1*inverse1
		wins0, wins1 = wins0+posterior0, wins1+posterior1
		own0, own1 = own0+denom0, own1+denom1
		denoms0[j] += denom0
		denoms1[j] += denom1
	}
	winner[TileWins] += wins0
	winner[TileDenoms] += own0
	winner[TileClass+TileWins] += wins1
	winner[TileClass+TileDenoms] += own1
}
