package table

import (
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

// cellBuffer gathers the cells that a source spells, in one allocation.
type cellBuffer struct {
	bytes []byte
	ends  []int
}

// add takes the buffer's bytes, with one more cell appended.
func (b *cellBuffer) add(extended []byte) {
	b.bytes = extended
	b.ends = append(b.ends, len(extended))
}

// cells lists what was added. The buffer must not be written again.
func (b *cellBuffer) cells() []string {
	text := unsafe.String(unsafe.SliceData(b.bytes), len(b.bytes))
	cells := make([]string, len(b.ends))
	start := 0
	for k, end := range b.ends {
		cells[k] = text[start:end]
		start = end
	}
	return cells
}

// appendFloat writes the fewest digits that give back x, which has so many bits.
func appendFloat(to []byte, x float64, bits int) []byte {
	if x == math.Trunc(x) && math.Abs(x) < exactFloat32 { // as most are
		return strconv.AppendInt(to, int64(x), 10)
	}
	return strconv.AppendFloat(to, x, 'f', -1, bits)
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
