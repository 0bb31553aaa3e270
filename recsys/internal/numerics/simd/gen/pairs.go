package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

var pairKernels = []kernel{
	{"pairBlock", "winners []float32, nWinners int, losers []float32, nLosers, classes int, mask, shares, mantissas []float32, exponents []int32", "", pairBlock},
	{"pairChances", "chances, mixed, gamma, mix []float32, winners, losers []int32", "", pairChances},
	{"pairShares", "mixed, weights []float32", "float32", pairShares},
	{"pairCredit", "gradient, counts, chances, shares, mix []float32, winners, losers []int32", "", pairCredit},
}

// The layout of a tile, in bytes, as in package simd.
const (
	tileGamma = iota * 15 * lineBytes
	tileWeight
	tileWins
	tileDenoms
	tileInverse
	tileClass
)

// reciprocals finds 1/a and 1/b with one division, the slowest instruction in these kernels.
func (u unit) reciprocals(a, b, one vector) [2]vector {
	both := u.div(one, u.mul(a, b))
	return [2]vector{u.mul(both, b), u.mul(both, a)}
}

// pairBlock takes three passes along the losers for each winner, and two classes at a time.
func pairBlock(u unit) {
	winner, losers, mask, shares := pointer("winners"), pointer("losers"), pointer("mask"), pointer("shares")
	run, tileEnd := inBytes(integer("nLosers")), integer("classes")
	IMUL3Q(U32(tileClass), tileEnd, tileEnd)
	one, mantissas, exponents := u.load(constant(1)), u.load(constant(1)), u.zero()
	repeat(integer("nWinners"), 1, func() {
		each(run, u.bytes(), func(j reg.Register) {
			sums, loser := [2]vector{u.zero(), u.zero()}, copyOf(losers)
			ADDQ(j, loser)
			each(tileEnd, 2*tileClass, func(z reg.Register) {
				total := func(class int) vector {
					return u.add(u.broadcast(at(winner, z).Offset(class+tileGamma)), at(loser, z).Offset(class+tileGamma))
				}
				for c, inverse := range u.reciprocals(total(0), total(tileClass), one) {
					VMOVUPS(inverse, at(loser, z).Offset(c*tileClass+tileInverse))
					VFMADD231PS(u.broadcast(at(winner, z).Offset(c*tileClass+tileWeight)), inverse, sums[c])
				}
			})
			VMOVUPS(u.add(sums[0], sums[1]), at(shares, j))
		})
		each(run, u.bytes(), func(j reg.Register) { // apart, so that no division waits for another
			probability, live := u.load(at(shares, j)), u.load(at(mask, j))
			VMOVUPS(u.div(live, probability), at(shares, j))
			VFMADD213PS(u.sub(one, live), live, probability) // 1 past the end of the run
			product, exponent := u.split(u.mul(mantissas, probability), 1)
			VMOVUPS(product, mantissas)
			VPADDD(exponent, exponents, exponents)
		})
		each(tileEnd, 2*tileClass, func(z reg.Register) { u.creditRun(at(winner, z), losers, z, shares, run) })
		ADDQ(U8(4), winner)
	})
	VMOVUPS(mantissas, Mem{Base: pointer("mantissas")})
	VMOVUPS(exponents, Mem{Base: pointer("exponents")})
}

// creditRun is pairBlock's last pass, for the two classes at offset z.
func (u unit) creditRun(winner Mem, losers, z, shares, run reg.Register) {
	var weights, wins, denoms [2]vector
	for c := range weights {
		weights[c], wins[c], denoms[c] = u.broadcast(winner.Offset(c*tileClass+tileWeight)), u.zero(), u.zero()
	}
	class := copyOf(losers)
	ADDQ(z, class)
	each(run, u.bytes(), func(j reg.Register) {
		share := u.load(at(shares, j))
		for c, weight := range weights {
			loser := at(class, j).Offset(c * tileClass)
			inverse := u.load(loser.Offset(tileInverse))
			posterior := u.mul(inverse, share) // but for the winner's weight
			denom := u.mul(posterior, inverse)
			VADDPS(posterior, wins[c], wins[c])
			VADDPS(denom, denoms[c], denoms[c])
			VFMADD213PS(loser.Offset(tileDenoms), weight, denom)
			VMOVUPS(denom, loser.Offset(tileDenoms))
		}
	})
	for c, weight := range weights {
		credit := func(row int, lanes vector) {
			total, cell := u.sum(lanes), winner.Offset(c*tileClass+row)
			VFMADD213SS(cell, weight.AsX(), total)
			VMOVSS(total, cell)
		}
		credit(tileWins, wins[c])
		credit(tileDenoms, denoms[c])
	}
}

func pairChances(u unit) {
	chances, mixed, gamma, mix := pointer("chances"), pointer("mixed"), pointer("gamma"), pointer("mix")
	winners, losers, size := pointer("winners"), pointer("losers"), inBytes(length("mix"))
	each(inBytes(length("winners")), 4, func(k reg.Register) {
		winner, loser, sums := rowAt(gamma, at(winners, k), size), rowAt(gamma, at(losers, k), size), u.zeros()
		each(size, lineBytes, func(z reg.Register) {
			for v, offset := range u.offsets() {
				strength := u.load(at(winner, z).Offset(offset))
				chance := u.div(strength, u.add(strength, at(loser, z).Offset(offset)))
				VMOVUPS(chance, at(chances, z).Offset(offset))
				VFMADD231PS(at(mix, z).Offset(offset), chance, sums[v])
			}
		})
		VMOVSS(u.sum(sums...), at(mixed, k))
		ADDQ(size, chances)
	})
}

func pairShares(u unit) {
	mixed, weights, sum := pointer("mixed"), pointer("weights"), u.zero()
	each(inBytes(length("mixed")), u.bytes(), func(k reg.Register) {
		probability, weight := u.load(at(mixed, k)), u.load(at(weights, k))
		VMOVUPS(u.div(weight, probability), at(mixed, k))
		VFMADD231PS(u.log(probability), weight, sum)
	})
	returnScalar(u.sum(sum))
}

// pairCredit walks the pairs once for each line of classes, so that their counts stay in registers.
func pairCredit(u unit) {
	shares, winners, losers, size := pointer("shares"), pointer("winners"), pointer("losers"), inBytes(length("mix"))
	each(size, lineBytes, func(z reg.Register) {
		lineOf := func(slice string) reg.Register {
			p := pointer(slice)
			ADDQ(z, p)
			return p
		}
		var mixes []vector
		for _, offset := range u.offsets() {
			mixes = append(mixes, u.load(Mem{Base: lineOf("mix"), Disp: offset}))
		}
		counts, gradient, chances := u.zeros(), lineOf("gradient"), lineOf("chances")
		each(inBytes(length("winners")), 4, func(k reg.Register) {
			winner, loser, share := rowOffset(at(winners, k), size), rowOffset(at(losers, k), size), u.broadcast(at(shares, k))
			for v, offset := range u.offsets() {
				pull := u.load(Mem{Base: chances, Disp: offset})
				posterior := u.mul(u.mul(mixes[v], share), pull)
				VADDPS(posterior, counts[v], counts[v])
				VFNMADD213PS(posterior, posterior, pull) // posterior·(1 − chance)
				u.addTo(at(gradient, winner).Offset(offset), pull)
				VMOVUPS(u.sub(u.load(at(gradient, loser).Offset(offset)), pull), at(gradient, loser).Offset(offset))
			}
			ADDQ(size, chances)
		})
		for v, offset := range u.offsets() {
			u.addTo(Mem{Base: lineOf("counts"), Disp: offset}, counts[v])
		}
	})
}
