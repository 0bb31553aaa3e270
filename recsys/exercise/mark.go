package exercise

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
)

const (
	trials    = 24
	tolerance = 1e-6 // relative, or absolute below 1
)

// trial is one input, and what the student's function made of it.
type trial struct {
	args []any
	reply
}

func (t task) mark(ctx context.Context, random *rand.Rand, answer Answerer) (Pass, error) {
	judge := t.judge
	if judge == nil {
		judge = t.compare
	}
	summary, err := judge(ctx, draw{Rand: random}, t.caller(answer))
	if err != nil {
		return Pass{}, fmt.Errorf("%s: %w", t.name, err)
	}
	return Pass{t.name + ": " + summary}, nil
}

// compare explains the first failure, whose input is the smallest. It goes on past a wrong result,
// since one small input cannot tell the mistakes apart.
func (t task) compare(_ context.Context, d draw, call caller) (string, error) {
	var done []trial
	for d.round = range trials {
		args := t.input(d)
		r, err := call(args...)
		if err != nil {
			return "", err
		}
		if done = append(done, trial{args, r}); r.panic != "" {
			break
		}
	}
	for _, tr := range done {
		if tr.panic != "" || len(tr.changed) > 0 || tr.differsFrom(t.reference) != nil {
			return "", t.explain(tr, done)
		}
	}
	return fmt.Sprintf("right on %d fresh inputs", trials), nil
}

func (t task) explain(failed trial, all []trial) error {
	var input []string
	for k, arg := range failed.args {
		name := t.params[k]
		if _, ok := arg.(training); ok {
			name += ", err"
		}
		input = append(input, name+" := "+literal(arg))
	}
	got, where := cmp.Or(goWording.Replace(failed.panic), show(failed.results)), ""
	if d := failed.differsFrom(t.reference); d != nil && d.where != "" {
		where = d.where + " " + d.what
	}
	return explanation("not right yet", "Input:", strings.Join(input, "\n"), "Got:", got,
		"Expected:", show(apply(t.reference, failed.args)), "Where:", where, "Hint:", wrap(t.advise(failed, all)))
}

// explanation lays out labels, each followed by its text. It leaves out those with none.
func explanation(verdict string, labelled ...string) error {
	for pair := range slices.Chunk(labelled, 2) {
		if pair[1] != "" {
			verdict += fmt.Sprintf("\n%-10s%s", pair[0], strings.ReplaceAll(pair[1], "\n", "\n          "))
		}
	}
	return errors.New(verdict)
}

// goWording undoes the interpreter's way of reporting a bad index.
var goWording = strings.NewReplacer("reflect: slice index", "index", "reflect: array index", "index")

func (t task) advise(failed trial, all []trial) string {
	if failed.panic != "" {
		return panicHint(failed.panic)
	}
	if len(failed.changed) > 0 {
		return "Your function changed its input " + strings.Join(failed.changed, " and ") +
			". A slice or a map is shared with the caller, so work on a copy, or build a new one."
	}
	for _, m := range t.mistakes {
		if !slices.ContainsFunc(all, func(tr trial) bool { return tr.differsFrom(m.function) != nil }) {
			return m.hint
		}
	}
	if failed.differsFrom(t.reference).notFinite {
		return "NaN and Inf come from 0/0, x/0, the log of 0 or less, or an overflow. Which of them meets this input? " + t.hint
	}
	return t.hint
}

func panicHint(cause string) string {
	const retry = " To see the line, paste the input into a new cell and call your function there."
	switch {
	case strings.Contains(cause, "out of range"), strings.Contains(cause, "out of bounds"):
		return "An index went past the end of a slice. Compare your loops' limits, and what you passed to make, with this input's lengths." + retry
	case strings.Contains(cause, "nil map"):
		return "A map must be made before it is written to: m := map[string]float64{}." + retry
	case strings.Contains(cause, "divide by zero"):
		return "An integer was divided by 0. What should happen when there is nothing to count?" + retry
	}
	return "Your function panicked." + retry
}

// difference is the first place in which a result is wrong.
type difference struct {
	where, what string
	notFinite   bool
}

// differsFrom compares the trial's results with a function's. A trial that panicked has none to differ.
func (tr trial) differsFrom(function any) *difference {
	want := apply(function, tr.args)
	for k, got := range tr.results {
		if d := differ(reflect.ValueOf(got), reflect.ValueOf(want[k])); d != nil {
			if len(want) > 1 {
				d.where = []string{"the first result", "the second result"}[k] + d.where
			} else if reflect.TypeOf(got).Kind() != reflect.Float64 {
				d.where = "the result" + d.where
			}
			return d
		}
	}
	return nil
}

func differ(got, want reflect.Value) *difference {
	within := func(place string, d *difference) *difference { d.where = place + d.where; return d }
	wrong := &difference{}
	switch got.Kind() {
	case reflect.Slice:
		if got.Len() != want.Len() {
			return &difference{what: fmt.Sprintf("has length %d, not %d", got.Len(), want.Len())}
		}
		for k := range got.Len() {
			if d := differ(got.Index(k), want.Index(k)); d != nil {
				return within(fmt.Sprintf("[%d]", k), d)
			}
		}
		return nil
	case reflect.Map:
		for _, key := range sortedKeys(want) {
			if !got.MapIndex(key).IsValid() {
				return &difference{what: fmt.Sprintf("lacks the key %q", key)}
			} else if d := differ(got.MapIndex(key), want.MapIndex(key)); d != nil {
				return within(fmt.Sprintf("[%q]", key), d)
			}
		}
		if got.Len() != want.Len() {
			return &difference{what: fmt.Sprintf("has %d keys, not %d", got.Len(), want.Len())}
		}
		return nil
	case reflect.Float64:
		g, w := got.Float(), want.Float()
		if g == w || math.IsNaN(g) && math.IsNaN(w) || finite(w) && math.Abs(g-w) <= tolerance*max(1, math.Abs(w)) {
			return nil
		}
		wrong.notFinite = !finite(g)
	default:
		if got.Equal(want) {
			return nil
		}
	}
	wrong.what = fmt.Sprintf("is %s, not %s", show([]any{got.Interface()}), show([]any{want.Interface()}))
	return wrong
}

func finite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }
