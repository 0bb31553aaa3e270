package table

import (
	"math/rand/v2"
	"testing"
	"time"
)

// Each time is written in a common layout, and then once more with one character changed.
func TestISOTimesEqualTimeParse(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 4))
	layouts := []string{time.DateOnly, time.DateTime, "2006-01-02T15:04:05.999", time.RFC3339Nano, "2006-01-02 15:04:05Z07:00"}
	var clock isoClock
	for range 20_000 {
		moment := time.Unix(random.Int64N(2e10)-1e10, random.Int64N(2)*25e7).In(time.FixedZone("", 1800*(random.IntN(48)-24)))
		layout := layouts[random.IntN(len(layouts))]
		cell := []byte(moment.Format(layout))
		want, _ := time.Parse(layout, string(cell))
		if got, ok := clock.parse(string(cell)); !ok || got != want.Unix() {
			t.Fatalf("%s gave %d, %t; want %d", cell, got, ok, want.Unix())
		}
		cell[random.IntN(len(cell))] = "01239:-/x"[random.IntN(9)]
		got, ok := clock.parse(string(cell))
		if want, known := fit(string(cell), new(string), layouts); ok && (!known || got != want) {
			t.Fatalf("%s gave %d; want %d, %t", cell, got, want, known)
		}
	}
}
