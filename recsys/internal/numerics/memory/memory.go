// Package memory refuses a job that cannot fit. Go cannot recover from running out of memory, and a
// notebook would lose its variables.
package memory

import (
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path"
	"runtime"
	"runtime/debug"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
	system "github.com/pbnjay/memory"
)

// ErrTooLarge is in the chain of every refusal.
var ErrTooLarge = errors.New("not enough memory")

const (
	trivial = 8 << 20  // smaller jobs are not worth asking the system about
	reserve = 96 << 20 // Go takes address space 64 MiB at a time, and the caller needs room to go on
)

// Check returns an error if a job that allocates this many more bytes cannot fit. The estimate is a
// float so that a product of sizes cannot overflow.
func Check(job string, bytes float64) error {
	if bytes < trivial {
		return nil
	}
	left, _, bound := measure()
	if bytes > left {
		debug.FreeOSMemory() // what earlier jobs have dropped should not count
		left, _, bound = measure()
	}
	if bytes > left {
		return fmt.Errorf("%s: %w: it needs about %s, and %s is left %s", job, ErrTooLarge, size(bytes), size(left), bound)
	}
	return nil
}

// measure finds the room that is left, and the memory that the process is using.
func measure() (left, used float64, bound string) {
	var heap runtime.MemStats
	runtime.ReadMemStats(&heap)
	left, bound = available(os.DirFS("/"), float64(heap.Sys-heap.HeapReleased), float64(heap.HeapIdle))
	return left - reserve, float64(heap.Sys - heap.HeapIdle), bound
}

// Limit is the most memory that the process can use as things stand.
func Limit() int64 {
	left, used, _ := measure()
	return int64(min(used+max(left, reserve/4), 1e18))
}

func size(bytes float64) string { return humanize.Bytes(uint64(min(max(bytes, 0), 1e19))) }

// available is the least room under any limit, and which limit that is. held is the process's own
// memory, and idle the address space that its heap can use again. Only Linux has the files; elsewhere
// the machine's size is the limit.
func available(root fs.FS, held, idle float64) (left float64, bound string) {
	left, bound = math.Inf(1), "on this machine"
	if total := system.TotalMemory(); total > 0 {
		left = float64(total) - held
	}
	// A file or an entry that is absent, or says "unlimited" or "max", gives NaN, which is never less.
	lower := func(room float64, name string) {
		if room < left {
			left, bound = room, name
		}
	}
	number := func(file, key string) float64 { return numberAfter(root, file, key) }
	lower(1024*number("proc/meminfo", "MemAvailable:"), bound)
	lower(number("proc/self/limits", "Max address space")-1024*number("proc/self/status", "VmSize:")+idle, "under the limit on address space (ulimit -v)")
	lower(number("proc/self/limits", "Max data size")-1024*number("proc/self/status", "VmData:")+idle, "under the limit on data (ulimit -d)")

	groups, _ := fs.ReadFile(root, "proc/self/cgroup")
	for line := range strings.Lines(string(groups)) {
		entry := strings.SplitN(strings.TrimSpace(line), ":", 3)
		if len(entry) < 3 {
			continue
		}
		version, ok := cgroupFiles[entry[1]]
		// Any enclosing group may hold the limit. The page cache counts as used, but gives way.
		for group := path.Clean("/" + entry[2]); ok; group, ok = path.Dir(group), group != "/" {
			in := func(file string) string { return path.Join(version.mount, group, file) }
			cache := number(in("memory.stat"), version.stat+"inactive_file ") + number(in("memory.stat"), version.stat+"active_file ")
			if math.IsNaN(cache) {
				cache = 0
			}
			lower(number(in(version.limit), "")-number(in(version.usage), "")+cache, "under the container's limit")
		}
	}
	return left, bound
}

// cgroupFiles is keyed by the controller in /proc/self/cgroup, which is empty for version 2.
var cgroupFiles = map[string]struct{ mount, limit, usage, stat string }{
	"":       {"sys/fs/cgroup", "memory.max", "memory.current", ""},
	"memory": {"sys/fs/cgroup/memory", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_"},
}

// numberAfter reads the number that follows key at the start of a line of the file, else NaN.
func numberAfter(root fs.FS, file, key string) float64 {
	text, _ := fs.ReadFile(root, file)
	for line := range strings.Lines(string(text)) {
		if rest, ok := strings.CutPrefix(line, key); ok {
			word, _, _ := strings.Cut(strings.TrimSpace(rest), " ")
			if x, err := strconv.ParseFloat(word, 64); err == nil {
				return x
			}
		}
	}
	return math.NaN()
}
