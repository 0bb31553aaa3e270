package grade

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"syscall"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/prefbook/prefbook/kernel/internal/exam"
)

const (
	startTime   = time.Minute // for a kernel to come up, before any student's code runs
	mostReports = 32 << 20    // bytes that one kernel may send
	lastWords   = 500         // bytes of a dead kernel's standard error to show
)

// process is a kernel that runs one submission, in a process group and a folder of its own.
type process struct {
	cmd                  *exec.Cmd
	orders, reports, log *os.File
	decoder              *json.Decoder
	memory               int64
	release              func() bool
}

func start(ctx context.Context, kernel string, memory int64) (*process, error) {
	dir, err := os.MkdirTemp("", "prefbook-grade-")
	if err != nil {
		return nil, err
	}
	log, errLog := os.CreateTemp(dir, ".stderr")
	theirOrders, orders, errOrders := os.Pipe()
	reports, theirReports, errReports := os.Pipe()
	cmd := exec.Command(kernel, exam.Flag)
	cmd.Dir, cmd.Stderr, cmd.ExtraFiles = dir, log, []*os.File{theirOrders, theirReports}
	// None of the teacher's environment, and one core, so that submissions do not slow each other.
	cmd.Env = []string{"PATH=/usr/bin:/bin", "HOME=" + dir, "TMPDIR=" + dir, "PREFBOOK_OFFLINE=1", "GOMAXPROCS=1", "GOTRACEBACK=none"}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err = errors.Join(errLog, errOrders, errReports); err == nil {
		err = cmd.Start()
	}
	closeAll(theirOrders, theirReports)
	if err != nil {
		closeAll(orders, reports, log)
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	p := &process{cmd: cmd, orders: orders, reports: reports, log: log, decoder: json.NewDecoder(io.LimitReader(reports, mostReports)), memory: memory}
	p.release = context.AfterFunc(ctx, func() { closeAll(orders, reports) })
	p.allow(time.Now().Add(startTime))
	if _, err := p.exchange(exam.Order{Memory: memory}); err != nil {
		return nil, fmt.Errorf("the kernel did not start: %s", p.stop())
	}
	return p, nil
}

func closeAll(files ...*os.File) {
	for _, file := range files {
		file.Close()
	}
}

// allow sets the moment at which exchanges fail with os.ErrDeadlineExceeded.
func (p *process) allow(until time.Time) {
	_, _ = p.orders.SetDeadline(until), p.reports.SetDeadline(until) // a closed pipe fails the next exchange
}

func (p *process) exchange(order exam.Order) (report exam.Report, err error) {
	if err = json.NewEncoder(p.orders).Encode(order); err == nil {
		err = p.decoder.Decode(&report)
	}
	return report, err
}

// stop kills the whole process group, removes its folder, and says why the kernel may have ended by itself.
func (p *process) stop() (cause string) {
	p.release()
	_ = syscall.Kill(-p.cmd.Process.Pid, syscall.SIGKILL) // before Wait, while the id cannot be anyone else's
	_ = p.cmd.Wait()                                      // its state is read below
	defer os.RemoveAll(p.cmd.Dir)
	defer closeAll(p.orders, p.reports, p.log)
	size, _ := p.log.Seek(0, io.SeekEnd) // an unreadable log only shortens the message
	words, _ := io.ReadAll(io.NewSectionReader(p.log, max(0, size-lastWords), lastWords))
	if p.cmd.ProcessState.ExitCode() == exam.OutOfMemory || bytes.Contains(words, []byte("out of memory")) || bytes.Contains(words, []byte("cannot allocate memory")) {
		return "it needed more than " + humanize.IBytes(uint64(p.memory)) + " of memory"
	}
	return string(bytes.TrimSpace(fmt.Appendf(nil, "the kernel died (%v)\n%s", p.cmd.ProcessState, words)))
}
