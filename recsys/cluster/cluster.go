// Package cluster runs the jobs of a recsys.Compare or a recsys.Search on a Dask cluster.
//
// A thin Python driver hands the jobs to the scheduler, along with the running executable, which each worker
// starts once for each job. So importing this package gives a program a worker mode: see [recsys.Register].
package cluster

import (
	"bytes"
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/prefbook/prefbook/recsys"
	"github.com/prefbook/prefbook/recsys/internal/numerics/loop"
	"github.com/prefbook/prefbook/recsys/internal/output/store"
)

//go:embed driver.py
var driver string

// Dask is the cluster whose scheduler is at address, such as "tcp://head:8786". For "" it is nil, so that the
// jobs run in this process. It needs a Python with the package distributed: the one that the environment
// variable PREFBOOK_DASK_PYTHON names, or else python3.
func Dask(address string) recsys.Cluster {
	address = strings.TrimSpace(address)
	if address == "" {
		return nil
	}
	return dask{address}
}

type dask struct{ address string }

func (d dask) String() string { return "Dask at " + d.address }

// order is the first line that the driver reads. Each of its files follows, as a line with its size and then its bytes.
type order struct {
	Address  string     `json:"address"`
	Platform string     `json:"platform"`
	Flag     string     `json:"flag"`
	Files    []string   `json:"files"` // the program, and then the splits
	Jobs     []orderJob `json:"jobs"`
}

type orderJob struct {
	Text  string `json:"text"`
	Split string `json:"split"`
}

// event is a line that the driver writes.
type event struct {
	Job    *int
	Result []byte
	Error  string // of the job, or else of the whole batch
	Note   string
}

// RunJobs implements recsys.Cluster.
func (d dask) RunJobs(ctx context.Context, batch recsys.Batch) error {
	if isWorker() {
		return errors.New("this process is a cluster's worker, and has run past its job: call recsys.Register from an init function, or first in main")
	}
	if err := d.drive(ctx, batch); err != nil {
		return cmp.Or(ctx.Err(), fmt.Errorf("%v: %w", d, err))
	}
	return nil
}

// patience is how long the driver has to tidy up, once it is told to stop.
const patience = 5 * time.Second

func (d dask) drive(ctx context.Context, batch recsys.Batch) error {
	o, err := d.order(batch)
	if err != nil {
		return err
	}
	running, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	python := cmp.Or(os.Getenv("PREFBOOK_DASK_PYTHON"), "python3")
	cmd := exec.CommandContext(running, python, "-c", driver)
	cmd.Env = append(os.Environ(), "PYTHONSAFEPATH=1") // a queue.py beside the notebook is not Python's
	var log bytes.Buffer
	cmd.Stderr = &log
	input, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	output, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	// The driver cancels its jobs when its input ends, as it also does if this process is killed.
	cmd.Cancel = input.Close
	cmd.WaitDelay = patience
	if err := cmd.Start(); err != nil {
		return fmt.Errorf("%w: set PREFBOOK_DASK_PYTHON to the Python of an environment that has Dask's package distributed", err)
	}
	loop.Report(ctx, loop.Progress{Note: "connecting to " + d.address})
	go func() {
		if err := send(input, o, batch); err != nil {
			stop(err)
		}
	}()
	failure := receive(ctx, output, batch)
	unsent := context.Cause(running)
	if failure != nil {
		stop(failure)
	}
	if err := cmd.Wait(); err != nil {
		return cmp.Or(failure, unsent, fmt.Errorf("the driver failed (%w): %s", err, bytes.TrimSpace(log.Bytes())))
	}
	return cmp.Or(failure, unsent)
}

func (d dask) order(batch recsys.Batch) (order, error) {
	program, err := store.ProgramHash()
	if err != nil {
		return order{}, err
	}
	o := order{Address: d.address, Platform: runtime.GOOS + "/" + runtime.GOARCH, Flag: workerFlag, Files: []string{program}}
	for _, job := range batch.Jobs {
		text, err := json.Marshal(job)
		if err != nil {
			return order{}, err
		}
		o.Jobs = append(o.Jobs, orderJob{string(text), job.Split})
		if !slices.Contains(o.Files, job.Split) {
			o.Files = append(o.Files, job.Split)
		}
	}
	return o, nil
}

// send writes the order and its files, one at a time. A write fails only if the driver has ended, and it says why itself.
func send(w io.Writer, o order, batch recsys.Batch) error {
	if json.NewEncoder(w).Encode(o) != nil {
		return nil
	}
	for k, name := range o.Files {
		read := batch.Data
		if k == 0 {
			read = readProgram
		}
		contents, err := read(name)
		if err != nil {
			return err
		}
		fmt.Fprintln(w, len(contents))
		if _, err := w.Write(contents); err != nil {
			break
		}
	}
	return nil
}

func readProgram(string) ([]byte, error) {
	f, err := store.OpenProgram()
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return io.ReadAll(f)
}

// receive passes the driver's events on, until they end.
func receive(ctx context.Context, r io.Reader, batch recsys.Batch) error {
	events := json.NewDecoder(r)
	for events.More() {
		var e event
		if err := events.Decode(&e); err != nil {
			return fmt.Errorf("reading the driver's output: %w", err)
		}
		switch {
		case e.Job != nil && e.Error != "":
			batch.Done(*e.Job, nil, errors.New(e.Error))
		case e.Job != nil:
			batch.Done(*e.Job, e.Result, nil)
		case e.Error != "":
			return errors.New(e.Error)
		default:
			loop.Report(ctx, loop.Progress{Note: e.Note})
		}
	}
	return nil
}
