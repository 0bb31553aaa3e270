package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/prefbook/prefbook/recsys"
	"github.com/prefbook/prefbook/recsys/internal/output/settings"
)

// A worker starts this program as: PROGRAM -prefbook-worker JOB SPLIT OUTPUT. All three are files.
const workerFlag = "-prefbook-worker"

// exitFailed says that the job failed, as it would again, and that OUTPUT says why. driver.py knows it too.
const exitFailed = 3

func isWorker() bool { return len(os.Args) == 5 && os.Args[1] == workerFlag }

// The job is done before main starts, unless its fitter has yet to be registered.
func init() {
	if !isWorker() {
		return
	}
	go exitWithParent()
	settings.AfterRegister = workIfReady
	workIfReady()
}

// exitWithParent waits for the end of a pipe that the Dask worker holds open, and never writes to.
func exitWithParent() {
	_, _ = io.Copy(io.Discard, os.Stdin)
	os.Exit(1)
}

// workIfReady does the job and exits. It returns only if it does not know the type of a fitter.
func workIfReady() {
	job, err := readJob(os.Args[2])
	exitOn(err)
	if _, err := settings.Decode[recsys.Fitter](job.Fitter); errors.Is(err, settings.ErrUnregistered) {
		return
	}
	settings.AfterRegister = nil
	data, err := os.ReadFile(os.Args[3])
	exitOn(err)
	status := 0
	output, err := job.Run(context.Background(), data)
	if err != nil {
		status = exitFailed
		output = []byte(err.Error())
	}
	exitOn(os.WriteFile(os.Args[4], output, 0o600))
	os.Exit(status)
}

func readJob(path string) (job recsys.Job, err error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return job, err
	}
	err = json.Unmarshal(text, &job)
	return job, err
}

func exitOn(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, "prefbook worker:", err)
		os.Exit(1)
	}
}
