package kernel_test

import (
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
