// Package examinee is the kernel's side of grading: it runs a submission's cells, and calls the
// functions in them when the grader asks. It never learns an expected result, and gives no marks.
package examinee

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"strings"
	"syscall"
	"time"

	"github.com/cosmos72/gomacro/fast"

	"github.com/prefbook/prefbook/kernel/internal/exam"
	"github.com/prefbook/prefbook/kernel/internal/link"
	"github.com/prefbook/prefbook/kernel/internal/session"
	"github.com/prefbook/prefbook/recsys/exercise"
)

const largestFile = 100 << 20

// Serve follows the grader's orders until it goes away.
func Serve(library *link.Library, magic func(*fast.Interp, string)) error {
	syscall.CloseOnExec(exam.OrdersFD)
	syscall.CloseOnExec(exam.ReportsFD)
	orders, reports := receive(os.NewFile(exam.OrdersFD, "orders")), json.NewEncoder(os.NewFile(exam.ReportsFD, "reports"))
	report := func(r exam.Report) { _ = reports.Encode(r) } // if the grader has gone, receive ends the process
	if err := limit((<-orders).Memory); err != nil {
		return err
	}
	discard := func(...any) error { return nil }
	s, err := session.New(library, session.Host{Display: discard, Magic: magic})
	if err != nil {
		return err
	}
	exercise.Examiner = func(task string, answer exercise.Answerer) {
		report(exam.Report{Offer: task})
		for order := <-orders; order.Question != nil; order = <-orders {
			encoded, _ := answer(order.Question) // the grader takes no answer for a wrong one
			report(exam.Report{Answer: encoded})
		}
	}
	report(exam.Report{Finished: true})
	for order := range orders {
		finished := exam.Report{Finished: true}
		if failure := s.Run(context.Background(), order.Name, order.Cell, discard); failure != nil {
			finished.Failure = strings.Join(failure.Lines(), "\n")
		}
		report(finished)
	}
	return nil
}

// receive keeps reading while a cell runs, so that nothing outlives a grader that was killed.
func receive(from *os.File) <-chan exam.Order {
	orders := make(chan exam.Order, 1)
	go func() {
		for decoder := json.NewDecoder(from); ; {
			var order exam.Order
			if decoder.Decode(&order) != nil {
				_ = syscall.Kill(-os.Getpid(), syscall.SIGKILL) // fails if this process leads no group
				os.Exit(1)
			}
			orders <- order
		}
	}()
	return orders
}

// limit ends the process once it holds more than the given bytes. The system's own limit is only a
// backstop, and covers programs that a cell starts: Linux lets one large allocation past it, and macOS all.
func limit(memory int64) error {
	debug.SetMemoryLimit(memory / 4 * 3) // so that garbage does not count
	go func() {
		held := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
		for range time.Tick(10 * time.Millisecond) {
			if metrics.Read(held); held[0].Value.Uint64()-held[1].Value.Uint64() > uint64(memory) {
				os.Exit(exam.OutOfMemory)
			}
		}
	}()
	var errs []error
	for resource, most := range map[int]uint64{syscall.RLIMIT_DATA: 2*uint64(memory) + 256<<20, syscall.RLIMIT_FSIZE: largestFile, syscall.RLIMIT_CORE: 0} {
		var now syscall.Rlimit
		errs = append(errs, syscall.Getrlimit(resource, &now))
		most = min(most, now.Cur)
		errs = append(errs, syscall.Setrlimit(resource, &syscall.Rlimit{Cur: most, Max: most}))
	}
	return errors.Join(errs...)
}
