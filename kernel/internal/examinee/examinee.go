// Package examinee is the kernel's side of grading: it runs a submission's cells, and calls the
// functions in them when the grader asks. It never learns an expected result, and gives no marks.
package examinee

import (
	"context"
	"encoding/json"
	"os"
	"strings"
	"syscall"

	"github.com/prefbook/prefbook/kernel/internal/exam"
	"github.com/prefbook/prefbook/kernel/internal/interact"
	"github.com/prefbook/prefbook/kernel/internal/link"
	"github.com/prefbook/prefbook/kernel/internal/session"
	"github.com/prefbook/prefbook/recsys/exercise"
)

// Serve follows the grader's orders until it goes away.
func Serve(library *link.Library) error {
	syscall.CloseOnExec(exam.OrdersFD)
	syscall.CloseOnExec(exam.ReportsFD)
	orders := receive(os.NewFile(exam.OrdersFD, "orders"))
	reports := json.NewEncoder(os.NewFile(exam.ReportsFD, "reports"))
	report := func(r exam.Report) { _ = reports.Encode(r) } // if the grader has gone, receive ends the process
	limited, err := exam.Limit((<-orders).Memory, syscall.Setrlimit)
	if err != nil {
		return err
	}
	discard := func(...any) error { return nil }
	s, err := session.New(library, session.Host{Display: discard, Interact: callOnce})
	if err != nil {
		return err
	}
	exercise.Examiner = func(task string, answer exercise.Answerer) {
		report(exam.Report{Offer: task})
		for order := <-orders; order.Question != nil; order = <-orders {
			encoded, err := answer(order.Question)
			if err != nil {
				report(exam.Report{Cause: err.Error()})
			} else {
				report(exam.Report{Answer: encoded})
			}
		}
	}
	report(exam.Report{Finished: true, WatchMemory: !limited})
	for order := range orders {
		finished := exam.Report{Finished: true}
		if failure := s.Run(context.Background(), order.Name, order.Cell, discard); failure != nil {
			finished.Failure = strings.Join(failure.Lines(), "\n")
			finished.Cause = failure.Message
		}
		report(finished)
	}
	return nil
}

// callOnce is the cells' Interact. As in a notebook, a failure of the function is not the cell's.
func callOnce(ctx context.Context, fn *interact.Function, call session.Call) error {
	call(ctx, fn.FirstMove())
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
