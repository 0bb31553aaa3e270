package main

import (
	"fmt"
	"math"
	"runtime"
	"runtime/metrics"
	"time"
)

// cost is what a job took.
type cost struct{ seconds, bytes float64 }

func (c cost) String() string {
	return fmt.Sprintf("%s, %.0f MB", duration(c.seconds), math.Ceil(c.bytes/1e6))
}

func duration(seconds float64) string {
	if seconds < 0.9995 {
		return fmt.Sprintf("%.3g ms", max(math.Round(1e4*seconds)/10, 0.1))
	}
	return fmt.Sprintf("%.3g s", seconds)
}

// measure gives the best time of up to five runs, stopping once a second is spent, and the most
// that the heap grew by in any, garbage included.
func measure(job func()) cost {
	best, spent := cost{seconds: math.Inf(1)}, 0.0
	for run := 0; run < 5 && spent < 1; run++ {
		runtime.GC()
		before, stop, peak := heapBytes(), make(chan struct{}), make(chan float64)
		go watchHeap(stop, peak)
		began := time.Now()
		job()
		took := time.Since(began).Seconds()
		close(stop)
		best, spent = cost{min(best.seconds, took), max(best.bytes, <-peak-before)}, spent+took
	}
	return best
}

func watchHeap(stop <-chan struct{}, peak chan<- float64) {
	highest, tick := 0.0, time.NewTicker(10*time.Millisecond)
	defer tick.Stop()
	for {
		select {
		case <-tick.C:
			highest = max(highest, heapBytes())
		case <-stop:
			peak <- max(highest, heapBytes())
			return
		}
	}
}

func heapBytes() float64 {
	sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(sample)
	return float64(sample[0].Value.Uint64())
}

func liveBytes() float64 {
	runtime.GC()
	return heapBytes()
}
