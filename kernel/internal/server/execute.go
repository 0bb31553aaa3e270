package server

import (
	"context"
	"fmt"
	"time"

	"github.com/prefbook/prefbook/recsys"
)

// inFlight is how long a failed cell waits for the rest of a "Run All" to arrive, so as to drop it.
const inFlight = 50 * time.Millisecond

func (s *Server) execute(r Request, c content) object {
	if r.Received.Before(s.failedAt) {
		return object{"status": "aborted"}
	}
	// The context outlives a cell that ends well, since the cell's goroutines may be using it.
	ctx, cancel := context.WithCancel(context.Background())
	s.setCancel(cancel)
	defer s.setCancel(nil)

	publish := r.Publish
	if c.Silent {
		publish = func(string, any) {}
	} else if c.StoreHistory {
		s.history = append(s.history, c.Code)
	}
	count := len(s.history)
	publish("execute_input", object{"execution_count": count, "code": c.Code})
	s.output.begin(publish)
	bar := newProgressBar(s.output)
	failure := s.session.Run(recsys.WithProgress(ctx, bar.report), fmt.Sprintf("In [%d]", count), c.Code, func(values ...any) error {
		return s.output.result(count, values)
	})
	bar.finish(failure != nil)
	s.output.end()
	if failure == nil {
		return object{"execution_count": count, "user_expressions": object{}, "payload": []any{}}
	}
	reply := object{"ename": failure.Name, "evalue": failure.Message, "traceback": failure.Lines()}
	publish("error", reply)
	if c.StopOnError && !c.Silent {
		time.Sleep(inFlight)
		s.failedAt = time.Now()
	}
	reply["status"], reply["execution_count"] = "error", count
	return reply
}

func (s *Server) setCancel(cancel context.CancelFunc) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.cancel = cancel
}
