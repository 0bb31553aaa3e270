package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

var gaussianKernels = []kernel{
	{"gaussianJoints", "joints, mixed, densities, mix []float32, items []int32, ratings []float32", "", func(u unit) {
		mixed, mix := pointer("mixed"), pointer("mix")
		var total vector
		u.eachRating("densities", "mix", func(reg.Register) { total = u.zero() }, func(r vector, z reg.Register, rows [3]Mem, joint Mem) {
			exponent := u.load(rows[2])
			VFMADD213PS(rows[1], r, exponent)
			VFMADD213PS(rows[0], r, exponent)
			value := u.mul(u.exp(exponent), at(mix, z))
			VMOVUPS(value, joint)
			VADDPS(value, total, total)
		}, func(k reg.Register) { VMOVSS(u.sum(total), at(mixed, k)) })
	}},
	{"gaussianCredit", "sums, counts, joints, shares []float32, items []int32, ratings []float32", "", func(u unit) {
		counts, shares := pointer("counts"), pointer("shares")
		var share vector
		u.eachRating("sums", "counts", func(k reg.Register) { share = u.broadcast(at(shares, k)) }, func(r vector, z reg.Register, rows [3]Mem, joint Mem) {
			posterior := u.mul(share, joint)
			u.addTo(at(counts, z), posterior)
			u.addTo(rows[0], posterior)
			posterior = u.mul(posterior, r)
			u.addTo(rows[1], posterior)
			u.addTo(rows[2], u.mul(posterior, r))
		}, func(reg.Register) {})
	}},
}

// eachRating walks the ratings, and for each one its classes, with the item's three rows of table.
func (u unit) eachRating(table, classes string, before func(k reg.Register), body func(r vector, z reg.Register, rows [3]Mem, joint Mem), after func(k reg.Register)) {
	base, joints, items, ratings, size, itemSize := pointer(table), pointer("joints"), pointer("items"), pointer("ratings"), inBytes(length(classes)), GP64()
	IMUL3Q(U8(3), size, itemSize)
	each(inBytes(length("items")), 4, func(k reg.Register) {
		row, r := rowAt(base, at(items, k), itemSize), u.broadcast(at(ratings, k))
		before(k)
		each(size, u.bytes(), func(z reg.Register) {
			body(r, z, [3]Mem{{Base: row}, at(row, size), {Base: row, Index: size, Scale: 2}}, at(joints, z))
			ADDQ(I32(u.bytes()), row)
		})
		after(k)
		ADDQ(size, joints)
	})
}
