package interact

import (
	"crypto/rand"
	"encoding/json"
	"maps"
)

type object = map[string]any

// Publish sends a message to every front end.
type Publish = func(msgType string, content any)

// The names that the protocol fixes.
const (
	ViewType        = "application/vnd.jupyter.widget-view+json"
	ProtocolVersion = "2.1.0" // a comm_open must have it in its metadata

	widgetTarget  = "jupyter.widget"
	controlTarget = "jupyter.widget.control"
)

// module is a package of the front end.
type module struct{ name, version string }

var (
	baseModule     = module{"@jupyter-widgets/base", "2.0.0"}
	controlsModule = module{"@jupyter-widgets/controls", "2.0.0"}
	outputModule   = module{"@jupyter-widgets/output", "1.0.0"}
)

// model is the kernel's copy of a widget's state. Its comm has the same id.
type model struct {
	id    string
	form  *form
	state object

	key      string                      // the part of the state that the user changes, if any
	onChange func(value json.RawMessage) // is called with each new value of that
	onSubmit func()                      // is called when Enter is pressed in a text box
}

// form is a set of models that are opened and closed together.
type form struct {
	publish Publish // that of the latest request to concern the form
	models  []*model

	wide, labelled *model // the layout and the style that its controls share
}

func newForm(publish Publish) *form {
	f := &form{publish: publish}
	f.wide = f.layout(object{"width": "26em", "max_width": "calc(100% - 4px)"})
	f.labelled = f.open(controlsModule, "DescriptionStyle", object{
		"_view_module": baseModule.name, "_view_name": "StyleView", "description_width": "initial",
	})
	return f
}

// open tells the front ends of a new model. What state leaves out has its default.
func (f *form) open(from module, name string, state object) *model {
	m := &model{id: rand.Text(), form: f, state: object{
		"_model_module": from.name, "_model_module_version": from.version, "_model_name": name + "Model",
		"_view_module": from.name, "_view_module_version": from.version, "_view_name": name + "View",
	}}
	maps.Copy(m.state, state)
	f.models = append(f.models, m)
	f.publish("comm_open", object{"comm_id": m.id, "target_name": widgetTarget, "data": object{"state": m.state, "buffer_paths": []any{}}})
	return m
}

func (f *form) layout(css object) *model { return f.open(baseModule, "Layout", css) }

func (f *form) control(name, label string, state object) *model {
	state["description"] = label
	state["layout"] = f.wide.reference()
	state["style"] = f.labelled.reference()
	return f.open(controlsModule, name, state)
}

// box opens an "HBox" or a "VBox".
func (f *form) box(name string, css object, children ...*model) *model {
	references := []string{}
	for _, child := range children {
		references = append(references, child.reference())
	}
	return f.open(controlsModule, name, object{"children": references, "layout": f.layout(css).reference()})
}

func (m *model) reference() string { return "IPY_MODEL_" + m.id }

// view is the display data that shows m.
func (m *model) view() object {
	return object{"model_id": m.id, "version_major": 2, "version_minor": 0}
}

func (m *model) update(state object) { m.send("update", state) }

func (m *model) send(method string, state object) {
	maps.Copy(m.state, state)
	m.form.publish("comm_msg", object{"comm_id": m.id, "data": object{"method": method, "state": state, "buffer_paths": []any{}}})
}

// watch has m call changed when the user changes a part of its state. A value that is null, of the wrong
// type or refused by changed is put back. Any other is echoed, so that a second window follows.
func watch[T any](m *model, key string, changed func(value T) (accepted bool)) *model {
	m.key = key
	m.onChange = func(encoded json.RawMessage) {
		before := m.state[key]
		m.send("echo_update", object{key: encoded})
		var value *T
		if json.Unmarshal(encoded, &value) != nil || value == nil || !changed(*value) {
			m.update(object{key: before})
		}
	}
	return m
}
