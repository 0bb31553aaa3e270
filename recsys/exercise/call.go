package exercise

import (
	"bytes"
	"encoding/gob"
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// outcome is what came of one call of a student's function.
type outcome struct {
	Results []byte
	Panic   string
	Changed []int // the arguments that the call altered
}

// answerer wraps a student's function. Decoding gives each call its own copy of the input.
func (t task) answerer(function any) (Answerer, error) {
	f, want := reflect.ValueOf(function), reflect.TypeOf(t.reference)
	if t.adapt != nil {
		want = reflect.TypeOf(t.adapt).In(0)
	}
	if !f.IsValid() || f.Type() != want {
		return nil, fmt.Errorf("%s needs a %s, but was given %T.\nHint: keep the function's first line as it was handed out, and pass its name without calling it", t.name, want, function)
	}
	if t.adapt != nil {
		f = reflect.ValueOf(t.adapt).Call([]reflect.Value{f})[0]
	}
	params := slices.Collect(f.Type().Ins())
	return func(question []byte) ([]byte, error) {
		args, err := decode(question, params)
		if err != nil {
			return nil, err
		}
		var o outcome
		results, cause := try(f, args)
		o.Panic = cause
		if o.Results, err = encode(results); err != nil {
			return nil, err
		}
		before, err := decode(question, params)
		if err != nil {
			return nil, err
		}
		for k := range args {
			if !reflect.DeepEqual(args[k], before[k]) {
				o.Changed = append(o.Changed, k)
			}
		}
		return encode([]any{o})
	}, nil
}

func try(f reflect.Value, args []any) (results []any, cause string) {
	defer func() {
		if r := recover(); r != nil {
			cause = fmt.Sprintf("panic: %.500s", fmt.Sprint(r))
		}
	}()
	return apply(f.Interface(), args), ""
}

func apply(function any, args []any) (results []any) {
	values := make([]reflect.Value, len(args))
	for k, arg := range args {
		values[k] = reflect.ValueOf(arg)
	}
	for _, v := range reflect.ValueOf(function).Call(values) {
		results = append(results, v.Interface())
	}
	return results
}

// reply is an outcome, decoded.
type reply struct {
	results []any
	panic   string
	changed []string // by name
}

// caller calls the student's function, wherever it runs.
type caller func(args ...any) (reply, error)

func (t task) caller(answer Answerer) caller {
	return func(args ...any) (reply, error) {
		question, err := encode(args)
		if err != nil {
			return reply{}, err
		}
		encoded, err := answer(question)
		if err != nil {
			return reply{}, err
		}
		decoded, err := decode(encoded, []reflect.Type{reflect.TypeFor[outcome]()})
		if err != nil {
			return reply{}, err
		}
		o := decoded[0].(outcome)
		if strings.HasSuffix(o.Panic, Unwritten) {
			return reply{}, errUnwritten
		}
		r := reply{panic: o.Panic}
		for k, name := range t.params {
			if slices.Contains(o.Changed, k) {
				r.changed = append(r.changed, name)
			}
		}
		if r.panic == "" {
			r.results, err = decode(o.Results, slices.Collect(reflect.TypeOf(t.reference).Outs()))
		}
		return r, err
	}
}

// encode uses gob since JSON has no NaN.
func encode(values []any) ([]byte, error) {
	var b bytes.Buffer
	encoder := gob.NewEncoder(&b)
	for _, v := range values {
		if err := encoder.Encode(v); err != nil {
			return nil, err
		}
	}
	return b.Bytes(), nil
}

func decode(data []byte, types []reflect.Type) (values []any, err error) {
	decoder := gob.NewDecoder(bytes.NewReader(data))
	for _, t := range types {
		v := reflect.New(t)
		if err := decoder.DecodeValue(v); err != nil {
			return nil, fmt.Errorf("a garbled message: %w", err)
		}
		values = append(values, v.Elem().Interface())
	}
	return values, nil
}
