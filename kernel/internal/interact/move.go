package interact

import (
	"context"
	"reflect"
	"slices"
	"time"
)

// Output is one output of a call, as a notebook file would hold it.
type Output = map[string]any

// Move asks for a call.
type Move struct {
	Values []any
	Latest context.Context   // ends when a newer move makes the call needless
	Status func(html string) // says how the call is going
}

// FirstMove asks for the call with the first values.
func (f *Function) FirstMove() Move { return Move{Values: f.first(), Latest: context.Background()} }

// Runner makes a call, which cancelling ctx stops, and returns all that it shows.
type Runner func(ctx context.Context, move Move) []Output

// call is a move that is being answered.
type call struct {
	Move
	panel           *panel
	ctx             context.Context
	stop, supersede context.CancelFunc
}

// slowAfter is how long a call runs before its panel says so.
const slowAfter = 300 * time.Millisecond

// move takes a control's new value. The caller holds the lock.
func (b *Board) move(p *panel, control int, value any) {
	if reflect.DeepEqual(p.values[control], value) {
		return
	}
	p.values[control] = value
	if b.running != nil && b.running.panel == p && p.function.takesContext {
		b.running.supersede()
	}
	if !slices.Contains(b.waiting, p) {
		b.waiting = append(b.waiting, p)
	}
	if b.running == nil {
		c := b.begin()
		b.worker.Go(func() { b.work(c) })
	}
}

// begin makes the call of the panel that has waited longest the running one. The caller holds the lock.
func (b *Board) begin() *call {
	if b.running = nil; len(b.waiting) == 0 {
		return nil
	}
	c := &call{panel: b.waiting[0]}
	b.waiting = slices.Delete(b.waiting, 0, 1)
	c.Values = slices.Clone(c.panel.values)
	c.ctx, c.stop = context.WithCancel(context.Background())
	c.Latest, c.supersede = context.WithCancel(context.Background())
	c.Status = func(html string) {
		b.mu.Lock()
		defer b.mu.Unlock()
		if b.running == c {
			c.panel.status.update(object{"value": html})
		}
	}
	b.running = c
	return c
}

// work makes calls, one at a time, until none is waiting.
func (b *Board) work(c *call) {
	for c != nil {
		status := c.Status
		slow := time.AfterFunc(slowAfter, func() { status("<small>working…</small>") })
		outputs := c.panel.run(c.ctx, c.Move)
		slow.Stop()
		c = b.finish(c, outputs)
	}
}

// finish shows a call's outputs, and begins the next call, if any.
func (b *Board) finish(c *call, outputs []Output) *call {
	b.mu.Lock()
	defer b.mu.Unlock()
	p := c.panel
	if !slices.Contains(b.waiting, p) && p.status.state["value"] != "" {
		p.status.update(object{"value": ""})
	}
	if c.Latest.Err() == nil {
		p.output.update(object{"outputs": outputs})
	}
	return b.begin()
}

// Wait returns once every move so far has been answered. It must not overlap Receive.
func (b *Board) Wait() { b.worker.Wait() }

// Interrupt stops the running call, if there is one. Moves that are waiting still get theirs.
func (b *Board) Interrupt() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.running != nil {
		b.running.stop()
	}
}
