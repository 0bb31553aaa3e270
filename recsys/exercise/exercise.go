// Package exercise checks the functions that students write in notebooks.
//
// A check calls the function on generated inputs, from small to large, and compares it with
// a reference. A failure is explained: the input, what came back, what was expected, and a hint.
// The course's tasks are built in, and [Define] adds one from a teacher's notebook.
//
// Inputs and results cross between a check and the function as bytes. So a grader can keep the
// check, with its reference and its verdict, in a process in which no student's code runs.
package exercise

import (
	"context"
	"errors"
	"fmt"
	"html"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"

	"github.com/prefbook/prefbook/internal/nearest"
)

// Check tries a function on a task, as in Check("density", density).
// The error explains what is wrong with the function.
func Check(task string, function any) (Pass, error) {
	c, err := find(task)
	if err != nil {
		return Pass{}, err
	}
	answer, err := c.answerer(function)
	if err != nil {
		return Pass{}, err
	}
	if Examiner != nil {
		Examiner(task, answer)
		return Pass{}, nil
	}
	return mark(context.Background(), task, c, answer)
}

// Pass says what a function got right.
type Pass struct{ summary string }

// String is the summary as plain text.
func (p Pass) String() string { return "✓ " + p.summary }

// HTML shows the summary beside a green bar.
func (p Pass) HTML() string {
	return `<div style="border-left:4px solid #009e73;padding:.2em .6em">` + html.EscapeString(p.String()) + "</div>"
}

// An Answerer calls a student's function on the input that question encodes, and encodes the outcome.
type Answerer = func(question []byte) (answer []byte, err error)

// Examiner is for graders. Where it is set, Check hands it the function and gives no verdict of its own.
// Define hands it an Answerer that takes any question for a seed, and answers with examples.
var Examiner func(task string, answer Answerer)

// Mark is for graders. It is Check for a function that runs elsewhere, whose answers it does not trust.
// examples is empty for a built-in task, and otherwise an answer from Define.
func Mark(ctx context.Context, task, examples string, answer Answerer) (Pass, error) {
	if examples == "" {
		c, err := find(task)
		if err != nil {
			return Pass{}, err
		}
		return mark(ctx, task, c, answer)
	}
	s, err := decodeSuite(examples)
	if err != nil {
		return Pass{}, err
	}
	return mark(ctx, task, s, answer)
}

// Tasks lists the names of the built-in tasks.
func Tasks() []string { return slices.Sorted(maps.Keys(tasks)) }

// checker is a built-in task, or the examples of a notebook's own.
type checker interface {
	// answerer wraps a student's function, if it has the right type.
	answerer(function any) (Answerer, error)
	// check says what the function got right, or fails with what it got wrong.
	check(ctx context.Context, answer Answerer) (summary string, err error)
}

func mark(ctx context.Context, name string, c checker, answer Answerer) (Pass, error) {
	summary, err := c.check(ctx, answer)
	if err != nil {
		return Pass{}, fmt.Errorf("%s: %w", name, err)
	}
	return Pass{name + ": " + summary}, nil
}

func find(name string) (checker, error) {
	if s, ok := notebookTasks.Load(name); ok {
		return s.(suite), nil
	}
	if t, ok := tasks[name]; ok {
		return t, nil
	}
	return nil, fmt.Errorf("there is no task %q%s.\nHint: if it is this notebook's own, first run the cell of examples above the check",
		name, nearest.Hint(name, Tasks()))
}

// task is a built-in task: one function that a student must write.
type task struct {
	name      string
	params    []string
	reference any // a right answer; its type is the one through which inputs and results travel
	adapt     any // if students write a function of another type: turns theirs into one of the reference's
	input     func(d draw) []any
	mistakes  []mistake
	hint      string // for a wrong answer that is none of the mistakes

	// evaluate replaces the comparison with the reference, for a task that has no single right answer.
	evaluate func(ctx context.Context, d draw, call caller) (summary string, err error)
}

// mistake is a usual wrong answer. It is recognised by giving the same results as the student's function.
type mistake struct {
	function any
	hint     string
}

var tasks = byName(baselineTasks, rankingTasks, neighbourTasks, alsTasks, bradleyTerryTasks, emTasks, logisticTasks, contestTasks,
	easeTasks, leaderboardTasks, nextItemTasks)

func byName(groups ...[]task) map[string]task {
	all := map[string]task{}
	for _, t := range slices.Concat(groups...) {
		all[t.name] = t
	}
	return all
}

func (t task) answerer(function any) (Answerer, error) {
	want := reflect.TypeOf(t.reference)
	if t.adapt != nil {
		want = reflect.TypeOf(t.adapt).In(0)
	}
	if reflect.TypeOf(function) != want {
		return nil, wrongType(t.name, want, function)
	}
	if t.adapt != nil {
		function = apply(t.adapt, []any{function})[0]
	}
	return answererOf(function), nil
}

func wrongType(task string, want reflect.Type, function any) error {
	return fmt.Errorf("%s needs a %s, but was given %T.\nHint: keep the function's first line as it was handed out, and pass its name without calling it", task, want, function)
}

func (t task) check(ctx context.Context, answer Answerer) (string, error) {
	random := rand.New(rand.NewPCG(rand.Uint64(), rand.Uint64()))
	if t.evaluate != nil {
		return t.evaluate(ctx, draw{Rand: random}, callerOf(answer, reflect.TypeOf(t.reference)))
	}
	return t.suite(random).check(ctx, answer)
}

// suite draws the task's examples.
func (t task) suite(random *rand.Rand) suite {
	s := suite{name: t.name, params: t.params, signature: reflect.TypeOf(t.reference), hint: t.hint}
	for _, m := range t.mistakes {
		s.mistakeHints = append(s.mistakeHints, m.hint)
	}
	for round := range rounds {
		e := example{args: t.input(draw{random, round})}
		e.want = apply(t.reference, e.args)
		for _, m := range t.mistakes {
			e.mistaken = append(e.mistaken, apply(m.function, e.args))
		}
		s.examples = append(s.examples, e)
	}
	return s
}

// Unwritten is the panic that stands in for the solution in a student's notebook.
const Unwritten = "not written yet"

var errUnwritten = errors.New(Unwritten + `: put your code in place of the panic, and run that cell again`)
