package exercise

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"strings"
)

// suite is a task's examples, from small to large, with all that it takes to explain a failure.
type suite struct {
	name         string
	params       []string
	signature    reflect.Type
	examples     []example
	mistakeHints []string
	hint         string // for a wrong answer that is none of the mistakes
	practice     bool   // the examples came with the notebook, and so are not fresh
}

// example is one input, with the results of the reference and of each usual mistake.
type example struct {
	args, want []any
	mistaken   [][]any // nil where the mistake panics
}

// trial is an example, and what the student's function made of it.
type trial struct {
	example
	reply
}

func (tr trial) failed() bool {
	return tr.panic != "" || len(tr.changed) > 0 || firstDifference(tr.results, tr.want) != nil
}

func (s suite) answerer(function any) (Answerer, error) {
	signature, err := functionShapeOf(function)
	if err != nil || signature.build() != s.signature {
		return nil, wrongType(s.name, s.signature, function)
	}
	return answererOf(function), nil
}

func (s suite) check(_ context.Context, answer Answerer) (string, error) {
	return s.compare(callerOf(answer, s.signature))
}

// compare explains the first failure, whose input is the smallest. It tries every example,
// since one small input cannot tell the mistakes apart.
func (s suite) compare(call caller) (string, error) {
	var trials []trial
	for _, e := range s.examples {
		r, err := call(e.args...)
		if err != nil {
			return "", err
		}
		trials = append(trials, trial{e, r})
	}
	for _, tr := range trials {
		if tr.failed() {
			return "", s.explain(tr, s.advise(tr, trials, call))
		}
	}
	if s.practice {
		return fmt.Sprintf("right on %d practice inputs", len(trials)), nil
	}
	return fmt.Sprintf("right on %d fresh inputs", len(trials)), nil
}

func (s suite) explain(failed trial, hint string) error {
	var input []string
	for k, arg := range failed.args {
		name := s.params[k]
		if _, ok := arg.(training); ok {
			name += ", err"
		}
		input = append(input, name+" := "+literal(arg))
	}
	where := ""
	if d := firstDifference(failed.results, failed.want); d != nil && d.where != "" {
		where = d.where + " " + d.what
	}
	return explanation("not right yet",
		"Input:", strings.Join(input, "\n"),
		"Got:", cmp.Or(goWording.Replace(failed.panic), show(failed.results)),
		"Expected:", show(failed.want),
		"Where:", where,
		"Hint:", wrap(hint))
}

// goWording undoes the interpreter's way of reporting a bad index.
var goWording = strings.NewReplacer("reflect: slice index", "index", "reflect: array index", "index")
