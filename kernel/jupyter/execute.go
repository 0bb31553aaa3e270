package jupyter

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"time"
)

//go:embed execute.py
var executeScript string

// Job is one execution of a notebook, in a kernel of its own.
type Job struct {
	Notebook    []byte        // an .ipynb file's content
	Kernel      []string      // the kernel's command line, less the connection file
	Dir         string        // the kernel's working folder
	Env         []string      // further KEY=value pairs for the kernel
	CellTimeout time.Duration // zero: none
	KeepGoing   bool          // run on past cells that give an error, and interrupt those that time out
}

// Result is an executed notebook. Its metadata has no times or paths, and its progress bars are
// dropped, so equal runs give equal files.
type Result struct {
	Notebook string     `json:"notebook"` // as an .ipynb file; cells after a failure have no output
	Failure  *CellError `json:"failure"`  // what stopped the run early, or nil
}

// CellError tells of a cell that gave an error, timed out or killed the kernel.
type CellError struct {
	Cell    int    `json:"cell"` // position among all the cells, from 1
	Source  string `json:"source"`
	Message string `json:"message"`
}

func (e *CellError) Error() string {
	return hidePasswords(fmt.Sprintf("cell %d failed: %s\n\n    %s", e.Cell, e.Message, strings.ReplaceAll(e.Source, "\n", "\n    ")))
}

// Execute runs a notebook through nbclient. A failing cell is reported in the result; the error is
// for a run that could not take place or was cancelled.
func (e Env) Execute(ctx context.Context, job Job) (Result, error) {
	reply, err := e.runScript(ctx, executeScript, job.Env, map[string]any{
		"notebook":   string(job.Notebook),
		"name":       KernelName,
		"spec":       newKernelSpec(job.Kernel...),
		"dir":        job.Dir,
		"timeout":    int(math.Ceil(job.CellTimeout.Seconds())),
		"keep_going": job.KeepGoing,
	})
	if err != nil {
		return Result{}, err
	}
	var result Result
	err = json.Unmarshal(reply, &result)
	return result, err
}

// runScript gives a Python script its request as JSON, and returns what it prints.
func (e Env) runScript(ctx context.Context, script string, env []string, request map[string]any) ([]byte, error) {
	encoded, err := json.Marshal(request)
	if err != nil {
		return nil, err
	}
	var reply, complaints bytes.Buffer
	cmd := e.Command(ctx, "-c", script)
	cmd.Env = append(cmd.Env, env...)
	cmd.Stdin = bytes.NewReader(encoded)
	cmd.Stdout = &reply
	cmd.Stderr = &complaints
	err = cmd.Run()
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	if err != nil {
		return nil, fmt.Errorf("%s (%w)", bytes.TrimSpace(complaints.Bytes()), err)
	}
	return reply.Bytes(), nil
}
