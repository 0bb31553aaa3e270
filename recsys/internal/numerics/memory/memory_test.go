package memory

import (
	"errors"
	"strings"
	"testing"
	"testing/fstest"
)

func TestTheTightestLimitDecides(t *testing.T) {
	for name, c := range map[string]struct {
		files map[string]string
		left  float64
		bound string
	}{
		"no limits": {map[string]string{"proc/self/cgroup": "0::/\n", "sys/fs/cgroup/memory.max": "max\n", "sys/fs/cgroup/memory.current": "5\n"}, 1024_000, "machine"},
		"an enclosing group, less its cache": {map[string]string{
			"proc/self/cgroup": "0::/hub/user\n", "sys/fs/cgroup/hub/user/memory.max": "max\n", "sys/fs/cgroup/hub/memory.max": "9000\n",
			"sys/fs/cgroup/hub/memory.current": "8000\n", "sys/fs/cgroup/hub/memory.stat": "anon 7\ninactive_file 300\nactive_file 200\n",
		}, 1500, "container"},
		"version 1, mounted at the group": {map[string]string{
			"proc/self/cgroup": "5:cpu:/x\n4:memory:/docker/abc\n", "sys/fs/cgroup/memory/memory.limit_in_bytes": "9000\n", "sys/fs/cgroup/memory/memory.usage_in_bytes": "1000\n",
		}, 8000, "container"},
		"address space, plus the idle heap": {map[string]string{
			"proc/self/limits": "Max data size   unlimited   unlimited   bytes\nMax address space   10240   20000   bytes\n", "proc/self/status": "VmSize:\t   6 kB\nVmData:\t 1 kB\n",
		}, 4096 + 7, "ulimit -v"},
	} {
		root := fstest.MapFS{"proc/meminfo": {Data: []byte("MemTotal:  4000 kB\nMemAvailable:   1000 kB\n")}}
		for file, text := range c.files {
			root[file] = &fstest.MapFile{Data: []byte(text)}
		}
		if left, bound := available(root, 0, 7); left != c.left || !strings.Contains(bound, c.bound) {
			t.Errorf("%s: %v is left %s, want %v", name, left, bound, c.left)
		}
	}
}

func TestCheckGivesItsEstimate(t *testing.T) {
	if err := Check("a modest job", 16<<20); err != nil {
		t.Error(err)
	}
	if err := Check("MF", 3e15); !errors.Is(err, ErrTooLarge) || !strings.Contains(err.Error(), "MF: not enough memory: it needs about 3.0 PB") {
		t.Errorf("got %v", err)
	}
}
