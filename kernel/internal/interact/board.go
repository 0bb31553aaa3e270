package interact

import (
	"encoding/json"
	"maps"
	"slices"
	"sync"
)

// Board holds a kernel's panels. Its zero value is ready, and its methods are safe on any goroutine.
type Board struct {
	mu      sync.Mutex
	panels  []*panel
	waiting []*panel       // those whose values have changed since their last call began, oldest first
	running *call          // nil between calls
	worker  sync.WaitGroup // counts the one goroutine that makes the calls, while there are any
}

// panel is a function's controls, above its output.
type panel struct {
	*form
	owner          string
	function       *Function
	run            Runner
	values         []any
	status, output *model
}

// Open draws a panel that shows the first outputs, and that lasts until its owner is freed.
// It returns the display data of the panel, and of a view that shows nothing.
func (b *Board) Open(publish Publish, owner string, f *Function, run Runner, first []Output) (view, blank any) {
	p := &panel{form: newForm(publish), owner: owner, function: f, run: run, values: f.first()}
	var row []*model
	for k, c := range f.controls {
		row = append(row, c.Input.draw(p.form, c.Label, func(value any) { b.move(p, k, value) }))
	}
	p.status = p.open(controlsModule, "HTML", object{"value": "", "layout": p.layout(object{"height": "1.8em", "overflow": "hidden"}).reference()})
	p.output = p.open(outputModule, "Output", object{"outputs": first})
	controls := p.box("HBox", object{"flex_flow": "row wrap", "align_items": "flex-start", "grid_gap": "0 2em"}, row...)
	view = p.box("VBox", nil, controls, p.status, p.output).view()
	blank = p.box("VBox", nil).view()

	b.mu.Lock()
	defer b.mu.Unlock()
	b.panels = append(b.panels, p)
	return view, blank
}

// Free closes the owners' panels, and stops their calls.
func (b *Board) Free(publish Publish, owners ...string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	freed := func(p *panel) bool { return slices.Contains(owners, p.owner) }
	for _, p := range b.panels {
		if !freed(p) {
			continue
		}
		for _, m := range slices.Backward(p.models) { // a box before what it holds
			publish("comm_close", object{"comm_id": m.id, "data": object{}})
		}
		p.publish = func(string, any) {}
	}
	if b.running != nil && freed(b.running.panel) {
		b.running.stop()
	}
	b.panels = slices.DeleteFunc(b.panels, freed)
	b.waiting = slices.DeleteFunc(b.waiting, freed)
}

// Accepts reports whether a front end may open a comm to the target. It does so to ask for every model.
func Accepts(target string) bool { return target == controlTarget }

// Comms answers a comm_info_request. An empty target means any.
func (b *Board) Comms(target string) map[string]any {
	b.mu.Lock()
	defer b.mu.Unlock()
	comms := object{}
	if target == "" || target == widgetTarget {
		for id := range b.models() {
			comms[id] = object{"target_name": widgetTarget}
		}
	}
	return comms
}

func (b *Board) models() map[string]*model {
	all := map[string]*model{}
	for _, p := range b.panels {
		for _, m := range p.models {
			all[m.id] = m
		}
	}
	return all
}

// Receive handles the data of a comm_msg. It does not wait for a call that the message brings about.
func (b *Board) Receive(publish Publish, id string, data json.RawMessage) {
	var message struct {
		Method  string
		State   map[string]json.RawMessage
		Content struct{ Event string }
	}
	if json.Unmarshal(data, &message) != nil {
		return // a comm has no replies, so there is nobody to tell
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if message.Method == "request_states" {
		publish("comm_msg", object{"comm_id": id, "data": object{"method": "update_states", "states": b.states(), "buffer_paths": []any{}}})
		return
	}
	m := b.models()[id]
	if m == nil {
		return
	}
	m.form.publish = publish
	switch value, changed := message.State[m.key]; {
	case message.Method == "request_state":
		m.update(maps.Clone(m.state))
	case message.Method == "update" && changed && m.onChange != nil:
		m.onChange(value)
	case message.Content.Event == "submit" && m.onSubmit != nil:
		m.onSubmit()
	}
}

// states describes every model to a page that has been reloaded.
func (b *Board) states() object {
	states := object{}
	for id, m := range b.models() {
		states[id] = object{
			"model_name": m.state["_model_name"], "model_module": m.state["_model_module"],
			"model_module_version": m.state["_model_module_version"], "state": m.state,
		}
	}
	return states
}
