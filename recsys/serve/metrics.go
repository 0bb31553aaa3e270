package serve

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"sync"
	"time"
)

// bounds are the histogram's buckets, in seconds.
var bounds = [...]float64{0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5, math.Inf(1)}

// tally counts one route's requests.
type tally struct {
	sync.Mutex
	byStatus map[int]int
	buckets  [len(bounds)]int
	seconds  float64
}

func (t *tally) add(status int, took time.Duration) {
	bucket, _ := slices.BinarySearch(bounds[:], took.Seconds())
	t.Lock()
	defer t.Unlock()
	if t.byStatus == nil {
		t.byStatus = map[int]int{}
	}
	t.byStatus[status]++
	t.buckets[bucket]++
	t.seconds += took.Seconds()
}

// appendTo adds the route's lines to those of the two metrics.
func (t *tally) appendTo(counts, times []byte, path string) (_, _ []byte) {
	t.Lock()
	defer t.Unlock()
	for _, status := range slices.Sorted(maps.Keys(t.byStatus)) {
		counts = fmt.Appendf(counts, "prefbook_requests_total{path=%q,code=\"%d\"} %d\n", path, status, t.byStatus[status])
	}
	total := 0
	for k, bound := range bounds {
		total += t.buckets[k]
		times = fmt.Appendf(times, "prefbook_request_duration_seconds_bucket{path=%q,le=\"%g\"} %d\n", path, bound, total)
	}
	times = fmt.Appendf(times, "prefbook_request_duration_seconds_sum{path=%q} %g\n", path, t.seconds)
	times = fmt.Appendf(times, "prefbook_request_duration_seconds_count{path=%q} %d\n", path, total)
	return counts, times
}

// metrics writes Prometheus's text format.
func (h *Handler) metrics(context.Context, query) (any, error) {
	heading := func(name, kind, help string) []byte {
		return fmt.Appendf(nil, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, kind)
	}
	counts := heading("prefbook_requests_total", "counter", "Requests answered.")
	times := heading("prefbook_request_duration_seconds", "histogram", "Time to answer a request.")
	for _, path := range slices.Sorted(maps.Keys(h.routes)) {
		counts, times = h.routes[path].tally.appendTo(counts, times, path)
	}
	loads := heading("prefbook_model_loads_total", "counter", "Versions of the model file that were tried.")
	loads = fmt.Appendf(loads, "prefbook_model_loads_total{result=\"loaded\"} %d\n", h.reloads.loaded.Load())
	loads = fmt.Appendf(loads, "prefbook_model_loads_total{result=\"refused\"} %d\n", h.reloads.refused.Load())
	saved := heading("prefbook_model_saved_timestamp_seconds", "gauge", "When the model in use was saved.")
	saved = fmt.Appendf(saved, "prefbook_model_saved_timestamp_seconds %d\n", h.model.Load().saved.Unix())
	return plainText(slices.Concat(counts, times, loads, saved)), nil
}
