package server

import (
	"cmp"
	"context"
	"errors"
	"html"
	"maps"
	"strings"
	"sync"

	"github.com/prefbook/prefbook/kernel/internal/interact"
	"github.com/prefbook/prefbook/kernel/internal/render"
	"github.com/prefbook/prefbook/kernel/internal/session"
)

// WithMetadata is a message's content, together with its metadata.
type WithMetadata struct {
	Content  any
	Metadata map[string]any
}

// runningCell is what Interact needs of the cell that calls it.
type runningCell struct {
	id      string
	publish interact.Publish

	interacting sync.Mutex // held while an Interact makes its first call
}

// enter frees the controls of the cell's last run, and of the cells that have been deleted. Then it lets
// the moves so far finish: a function and a cell share the notebook's variables, so they take turns.
// A client that does not name its cells has them known by their text.
func (s *Server) enter(r Request, code string) (id string) {
	id, _ = r.Metadata["cellId"].(string)
	id = cmp.Or(id, code)
	gone := []string{id}
	deleted, _ := r.Metadata["deletedCells"].([]any)
	for _, cell := range deleted {
		if name, ok := cell.(string); ok {
			gone = append(gone, name)
		}
	}
	s.board.Free(r.Publish, gone...)
	s.board.Wait()
	return id
}

// interact is the cells' Interact.
func (s *Server) interact(ctx context.Context, fn *interact.Function, call session.Call) error {
	cell := s.cell.Load()
	if cell == nil || !cell.interacting.TryLock() {
		return errors.New("only a running cell can call Interact: one call at a time, and not from within another Interact's function")
	}
	defer cell.interacting.Unlock()
	first := s.collect(func() *session.Failure { return call(ctx, fn.FirstMove()) })
	if ctx.Err() != nil {
		return ctx.Err()
	}
	run := func(ctx context.Context, move interact.Move) []interact.Output {
		bar := newProgressBar(func(_ string, content object) { move.Status(content["data"].(object)["text/html"].(string)) })
		defer bar.finish(false)
		return s.collect(func() *session.Failure { return call(bar.watch(ctx), move) })
	}
	view, blank := s.board.Open(withVersion(cell.publish), cell.id, fn, run, first)

	// A front end with live widgets draws each display's view, and any other reader gets the rest of its data.
	for _, data := range append(standIns(first), caption(fn.Caption())) {
		data.Data[interact.ViewType] = view
		view = blank
		if err := s.output.send(data, nil); err != nil {
			return err
		}
	}
	return nil
}

func withVersion(publish interact.Publish) interact.Publish {
	return func(msgType string, content any) {
		if msgType == "comm_open" {
			content = WithMetadata{content, object{"version": interact.ProtocolVersion}}
		}
		publish(msgType, content)
	}
}

// collect returns all that a call prints and displays, within a cell's limits, and then its failure.
func (s *Server) collect(call func() *session.Failure) []interact.Output {
	outputs := []interact.Output{}
	add := func(msgType string, content any) {
		output := maps.Clone(content.(object))
		output["output_type"] = msgType
		delete(output, "transient")
		outputs = append(outputs, output)
	}
	restore := s.output.divert(add)
	failure := call()
	restore()
	if failure != nil {
		if failure.Name == "interrupted" {
			failure.Message = "the function was stopped; move a control to call it again"
		}
		add("error", errorContent(failure))
	}
	return outputs
}

// standIns turns a call's outputs into displays, which alone can carry a view. One that was not a display
// keeps its first form in its metadata, from which "prefbook run" restores it.
func standIns(outputs []interact.Output) (displays []render.Data) {
	for _, output := range outputs {
		data := render.Data{Metadata: object{"prefbook_output": output}, Transient: object{}}
		switch output["output_type"] {
		case "stream":
			data.Data = object{"text/plain": output["text"]}
		case "error":
			data.Data = object{"text/plain": strings.Join(output["traceback"].([]string), "\n")}
		default:
			data.Data = object{}
			for mime, encoded := range output["data"].(bundle) {
				data.Data[mime] = encoded
			}
			data.Metadata = output["metadata"].(object)
		}
		displays = append(displays, data)
	}
	return displays
}

func caption(text string) render.Data {
	return render.Data{Metadata: object{}, Transient: object{}, Data: object{"text/plain": text, "text/html": "<small>" + html.EscapeString(text) + "</small>"}}
}
