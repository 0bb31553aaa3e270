// Package exercise checks the functions that students write in the course's notebooks.
//
// A check calls the function on freshly generated inputs, from small to large, and compares it with
// a reference. A failure is explained: the input, what came back, what was expected, and a hint.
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
	"slices"
	"strings"
)

// Check tries a function on a task of the course, as in Check("density", density).
// The error explains what is wrong with the function.
func Check(task string, function any) (Pass, error) {
	t, err := find(task)
	if err != nil {
		return Pass{}, err
	}
	answer, err := t.answerer(function)
	if err != nil {
		return Pass{}, err
	}
	if Examiner != nil {
		Examiner(task, answer)
		return Pass{}, nil
	}
	return Mark(context.Background(), task, answer)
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
var Examiner func(task string, answer Answerer)

// Mark is for graders. It is Check for a function that runs elsewhere, whose answers it does not trust.
func Mark(ctx context.Context, task string, answer Answerer) (Pass, error) {
	t, err := find(task)
	if err != nil {
		return Pass{}, err
	}
	return t.mark(ctx, rand.New(rand.NewPCG(rand.Uint64(), rand.Uint64())), answer)
}

// Tasks lists the names that Check knows.
func Tasks() []string { return slices.Sorted(maps.Keys(tasks)) }

// task is one function that a student must write.
type task struct {
	name      string
	params    []string
	reference any // a right answer; its type is the one through which inputs and results travel
	adapt     any // if students write a function of another type: turns theirs into one of the reference's
	input     func(d draw) []any
	mistakes  []mistake
	hint      string // for a wrong answer that is none of the mistakes

	// judge replaces the comparison with the reference, for a task that has no single right answer.
	judge func(ctx context.Context, d draw, call caller) (summary string, err error)
}

// mistake is a usual wrong answer. It is recognised by giving the same results as the student's function.
type mistake struct {
	function any
	hint     string
}

var tasks = byName(baselineTasks, rankingTasks, neighbourTasks, alsTasks, bradleyTerryTasks, emTasks, logisticTasks, contestTasks)

func byName(groups ...[]task) map[string]task {
	all := map[string]task{}
	for _, t := range slices.Concat(groups...) {
		all[t.name] = t
	}
	return all
}

func find(name string) (task, error) {
	t, ok := tasks[name]
	if !ok {
		return t, fmt.Errorf("there is no task %q: the tasks are %s", name, strings.Join(Tasks(), ", "))
	}
	return t, nil
}

// Unwritten is the panic that stands in for the solution in a student's notebook.
const Unwritten = "not written yet"

var errUnwritten = errors.New(Unwritten + `: put your code in place of the panic, and run that cell again`)
