package server

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/prefbook/prefbook/kernel/internal/render"
	"github.com/prefbook/prefbook/kernel/internal/session"
)

// inFlight is how long a failed cell waits for the rest of a "Run All" to arrive, so as to drop it.
const inFlight = 50 * time.Millisecond

func (s *Server) execute(r Request, c content) object {
	if r.Received.Before(s.failedAt) {
		return object{"status": "aborted"}
	}
	id := s.enter(r, c.Code)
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
	s.sweeper.wait()
	defer s.sweeper.afterCell()
	s.cell.Store(&runningCell{id: id, publish: publish})
	bar := newProgressBar(func(msgType string, content object) {
		s.output.inOrder(func() { publish(msgType, content) })
	})
	failure := s.session.Run(bar.watch(ctx), fmt.Sprintf("In [%d]", count), c.Code, func(values ...any) error {
		return s.output.result(count, values)
	})
	s.cell.Store(nil)
	bar.finish(failure != nil)
	s.output.end()
	if failure == nil {
		return object{"execution_count": count, "user_expressions": s.evaluate(ctx, c.Expressions), "payload": []any{}}
	}
	reply := errorContent(failure)
	publish("error", reply)
	if c.StopOnError && !c.Silent {
		time.Sleep(inFlight)
		s.failedAt = time.Now()
	}
	reply["status"], reply["execution_count"] = "error", count
	return reply
}

func errorContent(failure *session.Failure) object {
	return object{"ename": failure.Name, "evalue": failure.Message, "traceback": failure.Lines()}
}

// evaluate answers the expressions that a client has sent along with a cell.
func (s *Server) evaluate(ctx context.Context, expressions map[string]string) object {
	answers := object{}
	for name, code := range expressions {
		var shown atomic.Pointer[render.Data] // an interrupted expression may outlive this call
		shown.Store(&render.Data{Data: object{}, Metadata: object{}})
		failure := s.session.Run(ctx, "user_expressions", code, func(values ...any) error {
			outputs, err := render.Values(values...)
			if len(outputs) > 0 {
				shown.Store(&outputs[len(outputs)-1])
			}
			return err
		})
		answer := object{"status": "ok", "data": shown.Load().Data, "metadata": shown.Load().Metadata}
		if failure != nil {
			answer = errorContent(failure)
			answer["status"] = "error"
		}
		answers[name] = answer
	}
	return answers
}

func (s *Server) setCancel(cancel context.CancelFunc) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.cancel = cancel
}
