package write

import (
	"encoding/binary"
	"math"
	"math/bits"
	"strconv"

	"github.com/go-gota/gota/series"
)

// lateFractions marks the columns in which a whole number is written as 4.0. Polars, which infers types
// from the first rows, would otherwise take them for integers, and fail on a later 3.5.
func lateFractions(t Table) []bool {
	const inferredRows = 100
	marks := make([]bool, len(t.Columns))
	for c, column := range t.Columns {
		for row := 0; column.Float != nil && row < t.Rows; row++ {
			if x, missing := column.Float(row); !missing && x > math.Floor(x) {
				marks[c] = row >= inferredRows
				break
			}
		}
	}
	return marks
}

// appendFloat spells a number with the fewest digits that give it back. Ratings and prices are whole
// hundredths, which need no search for those digits.
func appendFloat(text []byte, x float64, point bool) []byte {
	hundredths := uint64(x*100 + 0.5)
	if !(x >= 0 && x < 1e12) || float64(hundredths)/100 != x {
		text = strconv.AppendFloat(text, x, 'f', -1, 64)
		if point && x == math.Floor(x) && !math.IsInf(x, 0) {
			text = append(text, ".0"...)
		}
		return text
	}
	text = appendDigits(text, hundredths/100)
	cents := byte(hundredths % 100)
	text = append(text, '.', '0'+cents/10, '0'+cents%10)
	unused := 0
	if cents%10 == 0 {
		unused = len("0")
	}
	if cents == 0 && !point {
		unused = len(".00")
	}
	return text[:len(text)-unused]
}

// appendWhole spells a value of a column of integers or of truth values.
func appendWhole(text []byte, n int, kind series.Type) []byte {
	switch {
	case kind == series.Bool:
		return strconv.AppendBool(text, n != 0)
	case n < 0:
		return strconv.AppendInt(text, int64(n), 10)
	}
	return appendDigits(text, uint64(n))
}

// appendDigits is strconv.AppendUint, eight digits at a time.
func appendDigits(text []byte, n uint64) []byte {
	const zeros = 0x3030303030303030
	if n >= 1e8 {
		return binary.LittleEndian.AppendUint64(appendDigits(text, n/1e8), eightDigits(n%1e8)|zeros)
	}
	digits := eightDigits(n)
	leading := min(bits.TrailingZeros64(digits)/8, 7)
	text = binary.LittleEndian.AppendUint64(text, (digits|zeros)>>(8*leading))
	return text[:len(text)-leading]
}

// eightDigits puts the digits of n < 10⁸ in the bytes of a word, the first lowest. Each step halves all the
// groups at once: 10486/2²⁰ divides four digits by 100, and 103/2¹⁰ divides two by 10.
func eightDigits(n uint64) uint64 {
	fours := n/10_000 | n%10_000<<32
	high := fours * 10486 >> 20 & 0x0000007f_0000007f
	twos := high | (fours-100*high)<<16
	high = twos * 103 >> 10 & 0x000f_000f_000f_000f
	return high | (twos-10*high)<<8
}
