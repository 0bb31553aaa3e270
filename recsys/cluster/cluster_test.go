package cluster_test

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/prefbook/prefbook/internal/localdask"
	"github.com/prefbook/prefbook/recsys"
	"github.com/prefbook/prefbook/recsys/cluster"
	"github.com/prefbook/prefbook/recsys/datasets"
)

// Trap is MF that misbehaves the first time that it is fitted away from the process Home. It leaves the ids of its
// process and of that one's parent in File, and then hangs or crashes.
type Trap struct {
	recsys.MF
	File          string
	Home          int
	Crash, Always bool
}

func (f Trap) FitModel(ctx context.Context, train *recsys.Ratings) (recsys.Model, error) {
	if os.Getpid() == f.Home {
		return f.MF.FitModel(ctx, train)
	}
	first := os.Symlink(fmt.Sprint(os.Getpid(), os.Getppid()), f.File) == nil
	switch {
	case !first && !f.Always:
		return f.MF.FitModel(ctx, train)
	case f.Crash:
		fmt.Println("out of luck")
		os.Exit(7)
	}
	time.Sleep(10 * time.Minute)
	return nil, errors.New("it was never stopped")
}

func TestMain(m *testing.M) {
	recsys.Register(Trap{})
	os.Exit(m.Run())
}

func newTrap(t *testing.T) Trap {
	return Trap{MF: recsys.MF{Rank: 2}, File: filepath.Join(t.TempDir(), "sprung"), Home: os.Getpid()}
}

// sprung waits for the trap, and gives its process and its worker's.
func (f Trap) sprung() (process, worker int) {
	eventually(func() bool {
		ids, _ := os.Readlink(f.File)
		_, err := fmt.Sscan(ids, &process, &worker)
		return err == nil
	})
	return process, worker
}

func eventually(holds func() bool) bool {
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if holds() {
			return true
		}
	}
	return false
}

func wantEnded(t *testing.T, process int) {
	t.Helper()
	ended := func() bool {
		stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", process)) // nobody may reap an orphan in a container
		return syscall.Kill(process, 0) != nil || strings.Contains(string(stat), ") Z ")
	}
	if process == 0 || !eventually(ended) {
		t.Errorf("the job's process %d never started, or still runs", process)
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func synthetic(t *testing.T) recsys.Folds {
	data := must(datasets.Synthetic{Users: 80, Items: 40, Ratings: 1600, Seed: 1}.Generate(t.Context()))
	return must(recsys.KFold{K: 2}.Split(data.Ratings))
}

func needDask(t *testing.T) {
	if localdask.Python() == "" {
		t.Skip("PREFBOOK_DASK_PYTHON is not set; .ci/cluster runs this")
	}
}

// wantAsLocal compares every number, to the last bit.
func wantAsLocal(t *testing.T, got *recsys.Comparison) {
	t.Helper()
	compare, folds := got.Setup()
	want := must(compare.Run(t.Context(), folds...))
	exactly := func(c *recsys.Comparison) string {
		runs := c.Runs().Drop([]string{"fit seconds", "predict seconds", "reused"})
		return fmt.Sprint(c.Intervals().Maps(), c.Tests().Maps(), c.PerUser().Maps(), runs.Maps())
	}
	if exactly(got) != exactly(want) {
		t.Errorf("got\n%v\nwant\n%v", got, want)
	}
}

func wantErrorWith(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got the error %v, want one with %q", err, text)
	}
}

func TestOnDask(t *testing.T) {
	needDask(t)
	dask := must(localdask.Start(t.TempDir()))
	defer dask.Stop()
	folds := synthetic(t)
	with := func(models ...recsys.Fitter) recsys.Compare {
		return recsys.Compare{Models: models, Metrics: []recsys.Metric{recsys.NDCG{}, recsys.Recall{}}, Cluster: cluster.Dask(dask.Address)}
	}

	t.Run("workers that come late", func(t *testing.T) {
		var last recsys.Progress
		ctx := recsys.WithProgress(t.Context(), func(p recsys.Progress) {
			last = p
			if p.Note == "waiting for a worker" && len(dask.Workers) == 0 {
				must(0, dask.Grow(2))
			}
		})
		wantAsLocal(t, must(with(recsys.ItemMean{}, recsys.PLPA{}, recsys.MF{}, recsys.MF{Rank: 5000}).Run(ctx, folds...)))
		if last != (recsys.Progress{Task: "Compare", Done: 14, Total: 14, Finished: true}) {
			t.Errorf("the last progress is %+v", last)
		}
	})
	must(0, dask.Grow(2))

	t.Run("each file travels once", func(t *testing.T) {
		search := recsys.Search{Model: recsys.MF{}, Grid: recsys.Grid{"Rank": {1, 2, 3}}, DropEarly: true}
		want := must(search.RunOn(t.Context(), folds...))
		search.Cluster = cluster.Dask(dask.Address)
		if got := must(search.RunOn(t.Context(), folds...)); got.String() != want.String() {
			t.Errorf("got\n%v\nwant\n%v", got, want)
		}
		fetches := strings.Fields(must(dask.Ask(`*(e["worker"] + e["file"] for _, e in client.get_events("prefbook-fetched"))`)))
		slices.Sort(fetches)
		if len(fetches) < 4 || len(slices.Compact(slices.Clone(fetches))) != len(fetches) {
			t.Errorf("the fetches were %q", fetches)
		}
	})

	t.Run("a crash is retried", func(t *testing.T) {
		once, always := newTrap(t), newTrap(t)
		once.Crash = true
		always.Crash = true
		always.Always = true
		compare := with(recsys.Named("once", once), recsys.Named("always", always))
		compare.Seeds = 1
		got := must(compare.Run(t.Context(), folds[0]))
		wantErrorWith(t, got.Err(), "always: on a worker: the job's process ended with status 7 and no result. out of luck")
		if !(got.Mean("once", recsys.NDCG{}) > 0) {
			t.Errorf("got %v", got)
		}
	})

	t.Run("interrupt", func(t *testing.T) {
		trap := newTrap(t)
		ctx, cancel := context.WithCancel(t.Context())
		go func() {
			trap.sprung()
			cancel()
		}()
		if _, err := with(trap).Run(ctx, folds...); !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
		process, _ := trap.sprung()
		wantEnded(t, process)
		if left := must(dask.Ask("len(client.list_datasets())")); left != "0" {
			t.Errorf("the scheduler still holds %s files", left)
		}
	})

	t.Run("a worker is killed", func(t *testing.T) {
		trap := newTrap(t)
		killed := make(chan int)
		go func() {
			process, id := trap.sprung()
			for _, worker := range dask.Workers {
				if worker.Process.Pid == id {
					localdask.Kill(worker)
				}
			}
			killed <- process
		}()
		wantAsLocal(t, must(with(recsys.MF{}, recsys.Named("trap", trap), recsys.PLSA{}).Run(t.Context(), folds...)))
		wantEnded(t, <-killed)
	})

	t.Run("a worker has another Python", func(t *testing.T) {
		const pretend = `client.run(exec, "import distributed.versions as v; v.get_system_info = lambda: {'python': '%s'}", {}, workers=sorted(client.nthreads())[:1])`
		own := must(dask.Ask(`"%d.%d" % sys.version_info[:2]`))
		must(dask.Ask(fmt.Sprintf(pretend, "3.1.0")))
		trap := newTrap(t)
		trap.Crash = true
		_, err := with(trap).Run(t.Context(), folds...)
		wantErrorWith(t, err, "has Python 3.1, but the driver has "+own)
		if _, err := os.Readlink(trap.File); err == nil {
			t.Error("a job was started")
		}
		must(dask.Ask(fmt.Sprintf(pretend, own)))
	})

	t.Run("the scheduler is killed", func(t *testing.T) {
		trap := newTrap(t)
		killed := make(chan struct{})
		go func() {
			trap.sprung()
			localdask.Kill(dask.Scheduler)
			close(killed)
		}()
		_, err := with(trap).Run(t.Context(), folds...)
		<-killed
		wantErrorWith(t, err, "scheduler")
	})
}

func TestDaskThatCannotBeReached(t *testing.T) {
	needDask(t)
	folds := synthetic(t)
	for _, kind := range []string{"silent", "hanging up"} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			server := must(net.Listen("tcp", "127.0.0.1:0"))
			defer server.Close()
			if kind == "hanging up" {
				go hangUp(server)
			}
			// The deadline is the promise to users, and the driver needs about half of it.
			ctx, cancel := context.WithTimeout(t.Context(), 15*time.Second)
			defer cancel()
			_, err := recsys.Compare{Models: []recsys.Fitter{recsys.MF{}}, Cluster: cluster.Dask(server.Addr().String())}.Run(ctx, folds...)
			wantErrorWith(t, err, "is a scheduler running there")
			wantErrorWith(t, err, server.Addr().String())
		})
	}
}

func hangUp(server net.Listener) {
	for {
		connection, err := server.Accept()
		if err != nil {
			return
		}
		connection.Close()
	}
}

func TestWithoutPython(t *testing.T) {
	t.Setenv("PREFBOOK_DASK_PYTHON", filepath.Join(t.TempDir(), "python"))
	compare := recsys.Compare{Models: []recsys.Fitter{recsys.ItemMean{}}, Cluster: cluster.Dask("")}
	must(compare.Run(t.Context(), synthetic(t)...))
	compare.Cluster = cluster.Dask("tcp://127.0.0.1:0")
	_, err := compare.Run(t.Context(), synthetic(t)...)
	wantErrorWith(t, err, "set PREFBOOK_DASK_PYTHON")
}

// The test's own binary plays the program that is killed.
func TestAKilledProgramResumes(t *testing.T) {
	const variable = "PREFBOOK_TEST_FOLDER"
	compare := recsys.Compare{Models: []recsys.Fitter{recsys.MF{}, recsys.PLPA{}}, Folder: os.Getenv(variable)}
	if compare.Folder != "" {
		ctx := recsys.WithProgress(t.Context(), func(p recsys.Progress) {
			if p.Done == 3 {
				_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
				time.Sleep(time.Minute)
			}
		})
		must(compare.Run(ctx, synthetic(t)...))
		return
	}
	compare.Folder = t.TempDir()
	program := exec.Command(must(os.Executable()), "-test.run=^"+t.Name()+"$")
	program.Env = append(os.Environ(), variable+"="+compare.Folder)
	wantErrorWith(t, program.Run(), "killed")
	got := must(compare.Run(t.Context(), synthetic(t)...))
	wantAsLocal(t, got)
	if reused := got.Runs().Col("reused").Records(); strings.Count(fmt.Sprint(reused), "true") != 3 {
		t.Errorf("want 3 jobs reused: %v", reused)
	}
}
