package main

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

type Level uint8

const (
	Low Level = iota + 1
	Middle
	High
	huge = 1 << 100
	kb   = 1 << (10 * (iota - 3))
)

func sampleConstants() {
	const half = 1 / 2.0
	var f float32 = 0.1
	fmt.Println(Low, High, huge>>98, kb, half, 7/2, 7/2.0, 'a', 0b101, 0o17, 1_000, 0x1p-2, f, float64(f), math.MaxInt64, uint64(math.MaxUint64))
	fmt.Println(3*time.Second/2, time.Duration(len("abc"))*time.Millisecond, 1i*1i, math.Pi, -0.0)
}

func sampleIntegerDivision() {
	for _, n := range []int{-9, -8, -1, 0, 7, math.MinInt64} {
		a, b, c, d := n, n, n, n
		a /= 4
		b %= 4
		c /= -2
		d *= -8
		fmt.Println(n/4, n%4, n/-4, n%-4, n/1, n%1, n/-1, n*8, n*-1, n*0, n>>1, n/3, n/1024, a, b, c, d)
	}
}

func sampleOperatorsOnPlaces() {
	s, m, p := []int{-9, -9, -9, -9, -9, 5, 5, 5}, map[string]int{"a": -9}, &struct{ n int8 }{-9}
	s[0] /= 4
	s[1] %= 4
	s[2] *= 4
	s[3] >>= 1
	s[4] <<= 2
	s[5] &^= 1
	s[6] ^= 3
	s[7] |= 2
	m["a"] /= 2
	m["b"]++
	m["c"] -= 3
	m["d"] += 0
	m["e"] *= 1
	m["f"] *= 0
	m["a"] <<= 1
	p.n *= 16
	p.n--
	fmt.Println(s, m, p.n)
}

func sampleSizedIntegers() {
	var (
		u  uint8  = 250
		i  int32  = math.MaxInt32
		w  uint64 = 1 << 63
		by        = 3
	)
	u += 10
	i++
	fmt.Println(u, i, w/2, w%8, w/(1<<63), w>>by, u<<by, 1<<by, ^u, -u, int8(u+200), w&^w, u<<7, by<<u)
	var mask uint16 = 1<<by - 1
	w >>= by
	by <<= by
	fmt.Println(mask, w, by, 0-by, 0/by, 1*by, by-0, by&0, by|0, by&-1, by^-1, 0&^by, by&^0)
}

func sampleFloats() {
	nan, inf, x, zero := math.NaN(), math.Inf(1), -2.5, 0.0
	fmt.Println(nan*0, 0*inf, 0/zero, x/zero, x*0, x*1, x*-1, 0-zero, -zero, x/2, x/-1, x/4, 1/x, nan == nan, nan != nan, nan < 1, !(nan >= 1))
	nan *= 0
	x /= 2
	x *= 4
	x--
	values := []float64{inf, 3}
	values[0] *= 0
	values[1] /= 2
	fmt.Println(nan, x, values, int(x), int64(-x), float32(x)/3, uint8(3), math.Sqrt(float64(len(values))))
	z := complex(x, 1)
	z *= z
	fmt.Println(z, real(z), imag(z))
}

func sampleMinMaxClear() {
	a, b, s := 3, -4, "pear"
	x, level := 2.5, Middle
	fmt.Println(min(a, b), max(a, b, 10), min(x, 1), max(x, math.NaN()), min(s, "apple"), max(level, Low), min(a), max(time.Second, time.Duration(a)), min(1, 2.5))
	m, v := map[int]int{1: 2}, []float64{1, 2}
	clear(m)
	clear(v)
	p := new(a + 1)
	fmt.Println(m, v, *p, *new(float64))
}

func sampleStrings() {
	s := "héllo, 世界"
	for i, r := range s[:4] {
		fmt.Print(i, ":", string(r), " ")
	}
	b := append([]byte("ab"), "cd"...)
	n := copy(b, "xy")
	t := ""
	t += "a"
	t += s[:1]
	fmt.Println(len(s), s[1], []rune(s)[7], string(b), n, t, s < t, string(rune(65+n)), "abc"[n], string([]rune{104, 105}))
	before, after, found := strings.Cut(s, ", ")
	rest, _ := strings.CutPrefix(before, "h")
	var text strings.Builder
	fmt.Fprintf(&text, "%5.2f|%-4s|%q", 3.14159, rest, after)
	text.WriteString(strconv.Itoa(n))
	fmt.Println(text.String(), found)
}

func sampleTime() {
	day := time.Date(2009, time.November, 2, 0, 0, 0, 0, time.UTC)
	wait := 90 * time.Minute
	wait += time.Second
	wait /= 2
	month := day.Month()
	month++
	fmt.Println(day.Add(wait).Format(time.DateTime), wait.Hours() > 0.5, wait, -wait, wait*2, month, month == time.December, float64(wait)/1e9, []time.Duration{wait + 1})
}

func sampleBooleans() {
	calls := 0
	yes := func() bool { calls++; return true }
	fmt.Println(yes() || yes(), !yes() && yes(), yes() && false, yes() || true, false && yes(), yes() == true, yes() != false)
	fmt.Println(calls)
	count := func() int { calls++; return 1 }
	fmt.Println(count()*0, count()&0, count()%1, 0*count())
	fmt.Println(calls)
}
