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

func pairBlockGo(winners []float32, nWinners int, losers []float32, nLosers, classes int, _, shares, mantissas []float32, exponents []int32) {
	shares = shares[:nLosers]
	product := 1.0
	for a := range nWinners {
		clear(shares)
		for z := 0; z < classes*TileClass; z += TileClass {
			gamma, weight := winners[z+TileGamma+a], winners[z+TileWeight+a]
			gammas, inverses := losers[z+TileGamma:][:nLosers], losers[z+tileInverse:][:nLosers]
			for j := range shares {
				inverses[j] = 1 / (gamma + gammas[j])
				shares[j] += weight * inverses[j]
			}
		}
		for j, probability := range shares {
			if product *= float64(probability); product < 0x1p-800 {
				product, exponents[0] = product*0x1p800, exponents[0]-800
			}
			shares[j] = 1 / probability
		}
		for z := 0; z < classes*TileClass; z += TileClass {
			var wins, denom float32
			weight, denoms, inverses := winners[z+TileWeight+a], losers[z+TileDenoms:][:nLosers], losers[z+tileInverse:][:nLosers]
			for j, share := range shares {
				posterior := weight * inverses[j] * share
				wins, denom = wins+posterior, denom+posterior*inverses[j]
				denoms[j] += posterior * inverses[j]
			}
			winners[z+TileWins+a] += wins
			winners[z+TileDenoms+a] += denom
		}
	}
	mantissa, exponent := math.Frexp(product)
	mantissas[0], exponents[0] = float32(mantissa), exponents[0]+int32(exponent)
}
