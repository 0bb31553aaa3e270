package kernel_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"
)

// measure reports the mean of the durations that run returns, each with a kernel of its own.
func measure(b *testing.B, run func() time.Duration) {
	_, err := binary()
	must(b, err)
	var total time.Duration
	for b.Loop() {
		total += run()
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(total.Seconds()*1000/float64(b.N), "ms")
}

// BenchmarkStart runs from the start of the process to the result of a first cell.
func BenchmarkStart(b *testing.B) {
	measure(b, func() time.Duration {
		began := time.Now()
		start(b).expect("1", "1")
		return time.Since(began)
	})
}

// BenchmarkImport imports recsys, gota, gonum and gonum/plot into a new kernel.
func BenchmarkImport(b *testing.B) {
	measure(b, func() time.Duration {
		c := start(b)
		began := time.Now()
		c.expect(imports, "")
		return time.Since(began)
	})
}

// BenchmarkInterrupt runs from the signal to the cell's reply.
func BenchmarkInterrupt(b *testing.B) {
	for name, code := range map[string]string{"loop": "Display(0); for {}", "fit": endlessFit, "blocked": "Display(0); select {}"} {
		b.Run(name, func(b *testing.B) {
			measure(b, func() time.Duration {
				c := startWithImports(b)
				c.expect(synthetic, "")
				var began time.Time
				c.await(c.submit(code), func(message) {
					if began.IsZero() {
						began = time.Now()
						c.interrupt()
					}
				})
				return time.Since(began)
			})
		})
	}
}

// BenchmarkLoop runs a million rounds of interpreted arithmetic: its ms are the ns of one round.
func BenchmarkLoop(b *testing.B) {
	const loop = "xs, sum := make([]float64, 1e6), 0.0\nfor i := range xs { sum += xs[i] * xs[i] }\n"
	for name, code := range map[string]string{"cell": loop, "function": "func() {" + loop + "}()"} {
		b.Run(name, func(b *testing.B) {
			measure(b, func() time.Duration {
				c := start(b)
				began := time.Now()
				c.expect(code, "")
				return time.Since(began)
			})
		})
	}
}

func timed(work func()) time.Duration {
	began := time.Now()
	work()
	return time.Since(began)
}

// BenchmarkManyCells gives the median time of the last hundred of 5,000 cells, over that of the first hundred.
func BenchmarkManyCells(b *testing.B) {
	for b.Loop() {
		c := start(b)
		times := make([]time.Duration, 5000)
		for i := range times {
			times[i] = timed(func() { c.expect(fmt.Sprintf("x%d := 1\nfunc f%[1]d() int { return x%[1]d }\nf%[1]d()", i), "1") })
		}
		median := func(some []time.Duration) float64 { return slices.Sorted(slices.Values(some))[len(some)/2].Seconds() }
		b.ReportMetric(median(times[:100])*1000, "first-ms")
		b.ReportMetric(median(times[len(times)-100:])/median(times[:100]), "last/first")
	}
	b.ReportMetric(0, "ns/op")
}

// BenchmarkRedeclare declares a 160 MB variable fifty times under a cap of 1 GB, and gives the peak of resident memory.
func BenchmarkRedeclare(b *testing.B) {
	path, err := binary()
	must(b, err)
	capped := filepath.Join(b.TempDir(), "capped")
	must(b, os.WriteFile(capped, []byte("#!/bin/sh\nulimit -d 976562 && exec \"$KERNEL\" \"$@\"\n"), 0o700))
	for b.Loop() {
		c := startBinary(b, capped, "KERNEL="+path)
		for range 50 {
			c.expect("big := make([]byte, 160<<20)\nfor i := 0; i < len(big); i += 4096 { big[i] = 1 }", "")
		}
		b.ReportMetric(c.megabytes("VmHWM"), "MB")
	}
	b.ReportMetric(0, "ns/op")
}

var baseline = flag.String("baseline", "", "another kernel's `binary`, for BenchmarkAgainstBaseline")

// BenchmarkAgainstBaseline gives the processor time of interpreted cells, over that in another kernel.
func BenchmarkAgainstBaseline(b *testing.B) {
	if *baseline == "" {
		b.Skip("needs -baseline")
	}
	for name, code := range map[string]string{
		"trivial": "1 + 1;",
		"floats":  "func() { xs, sum := make([]float64, 32), 0.0\nfor range 10_000 { for k := range xs { sum += xs[k] * xs[k] } } }()",
		"calls":   "func fib(n int) int { if n < 2 { return n }; return fib(n-1) + fib(n-2) }\nfib(23);",
		"swaps":   "func() { xs := make([]int, 64)\nfor i := range 100_000 { j := i & 63; xs[j], xs[63-j] = xs[63-j], xs[j] } }()",
		"stores":  "func half(x float64) float64 { return x / 2 }\nfunc() { xs := make([]float64, 32)\nfor range 2000 { for k := range xs { xs[k] = half(xs[k]); xs[0] += xs[k] * half(1) } } }()",
		"uint64":  "func() { h := uint64(1)\nfor range 300_000 { h = h*6364136223846793005 + 1; h ^= h >> 7 } }()",
		"structs": "type P struct{ x float64 }\nfunc (p *P) add() { p.x++ }\np, m := &P{}, map[int]int{}\nfor i := range 50_000 { p.add(); m[i&63]++ }",
	} {
		b.Run(name, func(b *testing.B) {
			ours, theirs := start(b), startBinary(b, *baseline)
			ours.expect(code, "")
			theirs.expect(code, "")
			var now, before time.Duration
			for b.Loop() {
				for range 15 {
					now += ours.processorTime(code)
					before += theirs.processorTime(code)
				}
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(now.Seconds()/before.Seconds(), "ours/baseline")
		})
	}
}

// processorTime runs a cell, and returns the time for which the kernel's threads ran meanwhile.
func (c *client) processorTime(code string) time.Duration {
	total := func() (sum time.Duration) {
		threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", c.process.Process.Pid))
		if len(threads) == 0 {
			c.Skip("needs Linux")
		}
		for _, thread := range threads {
			var ran time.Duration
			text, _ := os.ReadFile(thread) // a thread that has ended counts for nothing
			_, _ = fmt.Sscan(string(text), &ran)
			sum += ran
		}
		return sum
	}
	before := total()
	c.expect(code, "")
	return total() - before
}
