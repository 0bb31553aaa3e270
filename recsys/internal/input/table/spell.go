package table

import (
	"cmp"
	"math"
	"strconv"
	"strings"
	"time"
	"unsafe"
)

// The first whole numbers that each kind of float may have rounded.
const (
	exactFloat16 = 1 << 11
	exactFloat32 = 1 << 24
	exactFloat64 = 1 << 53
)

const secondsPerDay = 24 * 60 * 60

// Cells holds some of a column's cells, in one allocation.
type Cells struct {
	bytes []byte
	ends  []uint32
}

// add takes the buffer's bytes, with one more cell appended.
func (b *Cells) add(extended []byte) {
	b.bytes = extended
	b.ends = append(b.ends, uint32(len(extended)))
}

// Next is empty, with a little more room than b has filled.
func (b *Cells) Next() Cells {
	const margin = 16
	return Cells{make([]byte, 0, b.Size()+b.Size()/margin), make([]uint32, 0, b.Len()+b.Len()/margin)}
}

// Add adds a copy of a cell.
func (b *Cells) Add(cell string) { b.add(append(b.bytes, cell...)) }

// Len is the number of cells.
func (b *Cells) Len() int { return len(b.ends) }

// Size is the length of all their text.
func (b *Cells) Size() int { return len(b.bytes) }

// Cell shares the buffer, which only ever grows.
func (b *Cells) Cell(k int) string {
	start := uint32(0)
	if k > 0 {
		start = b.ends[k-1]
	}
	text := unsafe.String(unsafe.SliceData(b.bytes), len(b.bytes))
	return text[start:b.ends[k]]
}

// columnBlock is a block of columns of one length, whose rows are numbered from first.
func columnBlock(columns []Cells, first int, floats []float64) block {
	rows := len(columns[0].ends)
	return block{rows: rows, floats: floats, each: func(visit Visit) error {
		cells := make([]string, len(columns))
		for r := range rows {
			for c := range cells {
				cells[c] = columns[c].Cell(r)
			}
			if err := visit(cells, first+r); err != nil {
				return err
			}
		}
		return nil
	}}
}

func appendInt(to []byte, n int64) []byte {
	if uint64(n) <= 9 { // as most ratings and amounts are
		return append(to, '0'+byte(n))
	}
	return strconv.AppendInt(to, n, 10)
}

// appendFloat writes the fewest digits that give back x, which has so many bits.
func appendFloat(to []byte, x float64, bits int) []byte {
	if x == math.Trunc(x) && math.Abs(x) < exactFloat32 { // as most are
		return appendInt(to, int64(x))
	}
	return strconv.AppendFloat(to, x, 'f', -1, bits)
}

// numberText spells a stored float as a person would have typed it: 196 for 196.0, and 12345678 for
// 1.2345678E7. One too large to be exact keeps its exponent, by which it is refused as an id.
func numberText(stored string) string {
	const exact, exactDigits = 1e15, 15
	if len(stored) <= exactDigits && !strings.Contains(stored, "e") && !strings.Contains(stored, "E") { // as most are
		if strings.Contains(stored, ".") {
			return cmp.Or(strings.TrimSuffix(strings.TrimRight(stored, "0"), "."), "0")
		}
		return stored
	}
	if !strings.ContainsAny(stored, ".eE") {
		return stored
	}
	x, err := strconv.ParseFloat(stored, 64)
	switch {
	case err != nil:
		return stored
	case math.Abs(x) >= exact:
		return strconv.FormatFloat(x, 'E', 16, 64)
	}
	return strconv.FormatFloat(x, 'f', -1, 64)
}

// timeText spells moments in UTC, as in 2024-01-31 18:30:00. It remembers dates, which are slow to work out.
type timeText struct {
	dates *[1 << 10]spelledDate // by the low bits of the day
}

type spelledDate struct {
	day  int64
	text string
}

func (t *timeText) append(to []byte, seconds int64, nanoseconds int) []byte {
	day, clock := floorDivide(seconds, secondsPerDay)
	to = t.appendDate(to, day)
	hour, minute, second := byte(clock/3600), byte(clock/60%60), byte(clock%60)
	to = append(to, ' ', '0'+hour/10, '0'+hour%10, ':', '0'+minute/10, '0'+minute%10, ':', '0'+second/10, '0'+second%10)
	if nanoseconds == 0 {
		return to
	}
	digits := strconv.Itoa(1e9 + nanoseconds)[1:]
	return append(append(to, '.'), strings.TrimRight(digits, "0")...)
}

// appendDate takes the days since 1970.
func (t *timeText) appendDate(to []byte, day int64) []byte {
	if t.dates == nil {
		t.dates = new([1 << 10]spelledDate)
	}
	date := &t.dates[uint64(day)%uint64(len(t.dates))]
	if date.day != day || date.text == "" {
		*date = spelledDate{day, time.Unix(day*secondsPerDay, 0).UTC().Format(time.DateOnly)}
	}
	return append(to, date.text...)
}

// floorDivide leaves a rest that is never negative.
func floorDivide(n, divisor int64) (quotient, rest int64) {
	quotient, rest = n/divisor, n%divisor
	if rest < 0 {
		return quotient - 1, rest + divisor
	}
	return quotient, rest
}
