package backend

import (
	"reflect"
	"regexp"
	"strings"

	"github.com/prefbook/prefbook/kernel/internal/box"
)

// TakesBoxes matches the compiled functions that print, encode or keep an any. The rest, such as
// sort.Slice and json.Unmarshal, look inside it by reflection, and must be given the bare value.
var TakesBoxes = regexp.MustCompile(`^(fmt\.(\w?[Pp]rint|Append|Errorf)|(log|log/slog|container/\w+|context|sync|sync/atomic)\.|encoding/(json|xml)\.(Marshal|Encode)|reflect\.DeepEqual)`)

// inspections says what compiled functions look for by reflection, which sees a cell's type without its name or methods.
var inspections = []struct {
	callees *regexp.Regexp
	box.Inspection
}{
	{regexp.MustCompile(`^encoding/json\.(Marshal|Encode)|^log/slog\.`), box.Inspection{Methods: regexp.MustCompile(`^Marshal(JSON|Text)$`), Outermost: true, Embedded: true}},
	{regexp.MustCompile(`^encoding/json\.(Unmarshal|Decode)`), box.Inspection{Methods: regexp.MustCompile(`^Unmarshal(JSON|Text)$`), Embedded: true, Stores: true}},
	{regexp.MustCompile(`^encoding/xml\.(Marshal|Encode)`), box.Inspection{Methods: regexp.MustCompile(`^Marshal(XML|Text)`), Embedded: true}},
	{regexp.MustCompile(`^encoding/xml\.(Unmarshal|Decode)`), box.Inspection{Methods: regexp.MustCompile(`^Unmarshal(XML|Text)`), Embedded: true, Stores: true}},
	{regexp.MustCompile(`^encoding/gob\.(En|De)code`), box.Inspection{Methods: regexp.MustCompile(`^Gob(En|De)code$|arshalBinary$`), Stores: true, Untagged: true}},
	{regexp.MustCompile(`^encoding/gob\.Register`), box.Inspection{Methods: regexp.MustCompile(`.`), Types: true}},
	{regexp.MustCompile(`^(text|html)/template\.Execute`), box.Inspection{Methods: regexp.MustCompile(`^\p{Lu}`), Embedded: true}},
	{regexp.MustCompile(`^fmt\.\w?[Ss]can|^database/sql\.`), box.Inspection{Methods: regexp.MustCompile(`^(Scan|Value)$`)}},
	{regexp.MustCompile(`^reflect\.(Type|Value)Of$`), box.Inspection{Methods: regexp.MustCompile(`^\p{Lu}`), Embedded: true, Types: true}},
}

// Inspections returns what the function with this qualified name looks for by reflection.
func Inspections(name string) (found []box.Inspection) {
	for _, in := range inspections {
		if in.callees.MatchString(name) {
			found = append(found, in.Inspection)
		}
	}
	return found
}

// Prints reports whether the function with this qualified name is one of fmt's or log's that print their last arguments.
func Prints(name string) bool { return prints.MatchString(name) }

// Formatting returns fn, one of the functions for which [Prints] holds, made to see through boxes.
func Formatting(name string, fn reflect.Value) reflect.Value {
	return reflect.MakeFunc(fn.Type(), func(args []reflect.Value) []reflect.Value {
		last := len(args) - 1
		values := box.Relist(args[last].Interface().([]any))
		switch {
		case strings.HasSuffix(name, "f"):
			var format string
			format, values = box.Reformat(args[last-1].String(), values)
			args[last-1] = reflect.ValueOf(format)
		case !strings.HasSuffix(name, "ln"):
			values = box.Respace(values)
		}
		args[last] = reflect.ValueOf(values)
		return fn.CallSlice(args)
	})
}
