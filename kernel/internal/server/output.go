package server

import (
	"bytes"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"sync"
	"time"

	"github.com/prefbook/prefbook/kernel/internal/box"
	"github.com/prefbook/prefbook/kernel/internal/render"
)

// What one cell may show. Past these, the rest is counted and left out.
const (
	headBytes    = 200_000 // of printed text, from its start
	tailBytes    = 5_000   // and from its end
	displayCount = 500
	displayBytes = 50 << 20

	batchDelay = 50 * time.Millisecond // printed text is gathered for this long into one message
)

// output sends what cells print and display to the latest cell, in order.
type output struct {
	pipes []*pipe

	mu      sync.Mutex
	stream  string // of the pending text
	pending []byte
	*sink
}

// sink is where output goes, with what it has had so far.
type sink struct {
	publish func(msgType string, content any)

	printed, displays, displayed, hidden int
	tail                                 []byte
}

func captureOutput() (*output, error) {
	o := &output{sink: &sink{publish: func(string, any) {}}}
	for name, file := range map[string]**os.File{"stdout": &os.Stdout, "stderr": &os.Stderr} {
		p, err := newPipe(func(text []byte) { o.print(name, text) })
		if err != nil {
			return nil, err
		}
		*file, o.pipes = p.writer, append(o.pipes, p)
	}
	log.SetOutput(os.Stderr)
	return o, nil
}

func (o *output) print(stream string, text []byte) {
	o.mu.Lock()
	defer o.mu.Unlock()
	room := max(0, min(headBytes-o.printed, len(text)))
	o.printed += len(text)
	o.tail = append(o.tail, text[room:]...)
	o.tail = o.tail[max(0, len(o.tail)-tailBytes):]
	if room == 0 {
		return
	}
	if stream != o.stream {
		o.flush()
	}
	if len(o.pending) == 0 {
		time.AfterFunc(batchDelay, func() { o.locked(o.flush) })
	}
	o.stream, o.pending = stream, append(o.pending, text[:room]...)
}

func (o *output) flush() {
	if len(o.pending) > 0 {
		o.publish("stream", object{"name": o.stream, "text": box.WithoutPaths(string(o.pending))})
		o.pending = o.pending[:0]
	}
}

func (o *output) locked(do func()) {
	o.mu.Lock()
	defer o.mu.Unlock()
	do()
}

// inOrder calls do once all that has been printed is published.
func (o *output) inOrder(do func()) {
	for _, p := range o.pipes {
		p.sync()
	}
	o.locked(func() { o.flush(); do() })
}

func (o *output) begin(publish func(msgType string, content any)) {
	o.inOrder(func() { o.sink = &sink{publish: publish} })
}

// divert sends output to publish, until restore is called or another cell begins.
func (o *output) divert(publish func(msgType string, content any)) (restore func()) {
	var usual *sink
	diverted := &sink{publish: publish}
	o.inOrder(func() { usual, o.sink = o.sink, diverted })
	return func() {
		o.inOrder(func() {
			if o.sink == diverted {
				o.summarise()
				o.sink = usual
			}
		})
	}
}

func (o *output) end() { o.inOrder(o.summarise) }

// summarise says what was left out, and shows how the printed text ended.
func (o *output) summarise() {
	tail := o.tail
	if o.printed > headBytes+len(tail) {
		if _, lines, found := bytes.Cut(tail, []byte("\n")); found && len(lines) > 0 {
			tail = lines
		}
		o.publish("stream", object{"name": "stderr", "text": fmt.Sprintf("\n… %d bytes of output left out …\n", o.printed-headBytes-len(tail))})
	}
	if len(tail) > 0 {
		o.publish("stream", object{"name": o.stream, "text": string(tail)})
	}
	if o.hidden > 0 {
		o.publish("stream", object{"name": "stderr", "text": fmt.Sprintf("… %d displays left out: a cell shows at most %d, or %d MB\n", o.hidden, displayCount, displayBytes>>20)})
	}
}

// display is the cells' Display.
func (o *output) display(values ...any) error { return o.show(values, nil) }

func (o *output) result(count int, values []any) error { return o.show(values, &count) }

// show publishes values; the last of them as the cell's result, if there is a count.
func (o *output) show(values []any, count *int) error {
	outputs, err := render.Values(values...)
	for i, data := range outputs {
		var counted *int
		if i == len(outputs)-1 {
			counted = count
		}
		if err := o.send(data, counted); err != nil {
			return err
		}
	}
	return err
}

// bundle holds a value's encoding in each media type.
type bundle map[string]json.RawMessage

// send publishes one display; as the cell's result, if there is a count.
func (o *output) send(data render.Data, count *int) error {
	encoded, size := bundle{}, 0
	for mime, form := range data.Data {
		var err error
		if encoded[mime], err = json.Marshal(form); err != nil {
			return fmt.Errorf("cannot display this value: %w", err)
		}
		size += len(encoded[mime])
	}
	msgType, content := "display_data", object{"data": encoded, "metadata": data.Metadata, "transient": data.Transient}
	if count != nil {
		msgType, content["execution_count"] = "execute_result", *count
		delete(content, "transient")
	}
	o.inOrder(func() {
		if o.displays++; o.displays > displayCount && count == nil || o.displayed+size > displayBytes {
			o.hidden++
			return
		}
		o.displayed += size
		o.publish(msgType, content)
	})
	return nil
}
