package table

import (
	"cmp"
	"encoding/binary"
	"math"
	"math/big"
	"strconv"

	"github.com/google/uuid"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
)

// valueText appends a value that is not null. It is for one thread at a time.
type valueText func(to []byte, v *parquet.Value) []byte

// textOf spells a column's values as a text file would.
func textOf(kind parquet.Kind, logical any) valueText {
	var times timeText
	if kind == parquet.Int96 { // Spark's time: nanoseconds, then a Julian day
		return func(to []byte, v *parquet.Value) []byte {
			const unixDay = 2440588
			words := v.Int96()
			seconds, nanoseconds := floorDivide(int64(words[1])<<32|int64(words[0]), 1e9)
			return times.append(to, (int64(words[2])-unixDay)*secondsPerDay+seconds, int(nanoseconds))
		}
	}
	switch logical := logical.(type) {
	case *format.DateType:
		return func(to []byte, v *parquet.Value) []byte { return times.appendDate(to, int64(v.Int32())) }
	case *format.TimestampType:
		perSecond := cmp.Or(map[string]int64{"MICROS": 1e6, "NANOS": 1e9}[logical.Unit.String()], 1e3)
		tick := 1e9 / perSecond
		return func(to []byte, v *parquet.Value) []byte {
			seconds, rest := floorDivide(v.Int64(), perSecond)
			return times.append(to, seconds, int(rest*tick))
		}
	case *format.DecimalType:
		return decimalText(int(min(max(logical.Scale, 0), 80)))
	case *format.Float16Type:
		return halfText
	case *format.UUIDType:
		return func(to []byte, v *parquet.Value) []byte { return append(to, uuid.UUID(v.ByteArray()).String()...) }
	case *format.IntType:
		if !logical.IsSigned && kind == parquet.Int32 {
			return func(to []byte, v *parquet.Value) []byte { return strconv.AppendUint(to, uint64(v.Uint32()), 10) }
		} else if !logical.IsSigned {
			return func(to []byte, v *parquet.Value) []byte { return strconv.AppendUint(to, v.Uint64(), 10) }
		}
	}
	return plainText(kind)
}

func plainText(kind parquet.Kind) valueText {
	switch kind {
	case parquet.Boolean:
		return func(to []byte, v *parquet.Value) []byte { return strconv.AppendBool(to, v.Boolean()) }
	case parquet.Int32:
		return func(to []byte, v *parquet.Value) []byte { return appendInt(to, int64(v.Int32())) }
	case parquet.Int64:
		return func(to []byte, v *parquet.Value) []byte { return appendInt(to, v.Int64()) }
	case parquet.Float:
		return func(to []byte, v *parquet.Value) []byte { return appendFloat(to, float64(v.Float()), 32) }
	case parquet.Double:
		return func(to []byte, v *parquet.Value) []byte { return appendFloat(to, v.Double(), 64) }
	}
	return func(to []byte, v *parquet.Value) []byte { return append(to, v.ByteArray()...) }
}

// halfText reads an IEEE 754 half-precision float: a sign, 5 bits of exponent and 10 of fraction.
func halfText(to []byte, v *parquet.Value) []byte {
	const fractionBits, bias, allOnes = 10, 15, 31
	bits := int(binary.LittleEndian.Uint16(v.ByteArray()))
	fraction := float64(bits % (1 << fractionBits))
	var x float64
	switch exponent := bits >> fractionBits & allOnes; {
	case exponent == 0:
		x = math.Ldexp(fraction, 1-bias-fractionBits)
	case exponent < allOnes:
		x = math.Ldexp(1<<fractionBits+fraction, exponent-bias-fractionBits)
	case fraction == 0:
		x = math.Inf(1)
	default:
		x = math.NaN()
	}
	if int16(bits) < 0 {
		x = -x
	}
	return strconv.AppendFloat(to, x, 'f', -1, 64)
}

func decimalText(scale int) valueText {
	unit := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(scale)), nil)
	return func(to []byte, v *parquet.Value) []byte {
		whole := new(big.Int)
		switch v.Kind() {
		case parquet.Int32:
			whole.SetInt64(int64(v.Int32()))
		case parquet.Int64:
			whole.SetInt64(v.Int64())
		default: // big-endian two's complement
			bytes := v.ByteArray()
			if whole.SetBytes(bytes); len(bytes) > 0 && bytes[0] >= 0x80 {
				whole.Sub(whole, new(big.Int).Lsh(big.NewInt(1), uint(8*len(bytes))))
			}
		}
		return append(to, new(big.Rat).SetFrac(whole, unit).FloatString(scale)...)
	}
}
