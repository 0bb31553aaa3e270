package kernel_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"
)

// page is a client that keeps the widgets' models, as a browser does.
type page struct {
	*client
	models map[string]object
	order  []string // the models' ids, oldest first
}

func openPage(tb testing.TB) *page {
	p := &page{client: start(tb), models: map[string]object{}}
	p.expect(`import ("context"; "errors"; "fmt"; "runtime"; "time")`, "")
	return p
}

// read takes the next message, and applies it to the models.
func (p *page) read() message {
	p.Helper()
	m := p.next()
	id, _ := m.content["comm_id"].(string)
	data, _ := m.content["data"].(object)
	state, _ := data["state"].(object)
	switch {
	case m.kind == "comm_open":
		p.models[id] = state
		p.order = append(p.order, id)
	case m.kind == "comm_close":
		delete(p.models, id)
	case m.kind == "comm_msg" && p.models[id] != nil:
		maps.Copy(p.models[id], state)
	}
	return m
}

// finish reads until a request is answered, and returns the plain text of what it showed.
func (p *page) finish(request string) (text string) {
	p.Helper()
	for {
		switch m := p.read(); {
		case m.parent != request:
		case m.content["execution_state"] == "idle":
			return strings.TrimSpace(text)
		case m.kind == "stream" || m.kind == "error" || m.kind == "display_data" || m.kind == "execute_result":
			text += m.text()
		}
	}
}

func (p *page) submitCell(cellID, code string) string {
	p.last = code
	return p.sendWith(p.shell, "execute_request", object{"cellId": cellID}, object{"code": code, "stop_on_error": false})
}

func (p *page) runCell(cellID, code string) string {
	p.Helper()
	return p.finish(p.submitCell(cellID, code))
}

// latest returns the id of the newest model of a kind, such as "IntSlider".
func (p *page) latest(kind string) string {
	p.Helper()
	for k := len(p.order) - 1; k >= 0; k-- {
		if p.models[p.order[k]]["_model_name"] == kind+"Model" {
			return p.order[k]
		}
	}
	p.Fatalf("there is no %s after:\n%s", kind, p.last)
	return ""
}

// move changes the newest control of a kind.
func (p *page) move(kind, key string, value any) (request string) {
	p.Helper()
	return p.send(p.shell, "comm_msg", object{"comm_id": p.latest(kind), "data": object{"method": "update", "state": object{key: value}}})
}

func (p *page) slide(value int) (request string) { return p.move("IntSlider", "value", value) }

// shown is the text of the newest panel's output.
func (p *page) shown() (text string) {
	for _, output := range p.models[p.latest("Output")]["outputs"].([]any) {
		text += message{kind: fmt.Sprint(output.(object)["output_type"]), content: output.(object)}.text()
	}
	return strings.TrimSpace(text)
}

// awaitShown reads until the newest panel's output ends with want.
func (p *page) awaitShown(want string) {
	p.Helper()
	for !strings.HasSuffix(p.shown(), want) {
		p.last = fmt.Sprintf("(a panel shows %q, not %q)", p.shown(), want)
		p.read()
	}
}

// awaitWorking reads until the newest panel says that its function is running.
func (p *page) awaitWorking() {
	p.Helper()
	for p.models[p.latest("HTML")]["value"] == "" {
		p.read()
	}
}

func (p *page) same(what string, got, want any) {
	p.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		p.Errorf("%s: got %v, want %v", what, got, want)
	}
}
