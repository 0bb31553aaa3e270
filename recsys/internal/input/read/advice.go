package read

import (
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/prefbook/prefbook/recsys/internal/input/table"
)

// advise ends a refusal with a whole call for each way forward: the caller's own, with that way's settings.
// arguments is the method's struct of columns, or an unexported struct that lists its arguments.
func (s Source) advise(err *error, method string, arguments any) {
	var refusal *table.Refusal
	if !errors.As(*err, &refusal) {
		return
	}
	for _, way := range refusal.Ways {
		source, columns := settable(s), settable(arguments)
		for name, value := range way.Settings {
			if strings.HasPrefix(name, "Source.") {
				set(source, name, value)
			} else {
				set(columns, name, value)
			}
		}
		*err = fmt.Errorf("%w\nIf %s:\n\t%s.%s(%s)", *err, way.When, literal(source), method, argumentList(columns))
	}
}

func settable(value any) reflect.Value {
	copied := reflect.New(reflect.TypeOf(value)).Elem()
	copied.Set(reflect.ValueOf(value))
	return copied
}

// set sets the field that the last word of a setting names, as in "Columns.User" and "the argument user".
func set(fields reflect.Value, setting string, value any) {
	name := setting[strings.LastIndexAny(setting, ". ")+1:]
	field := fields.FieldByNameFunc(func(field string) bool { return strings.EqualFold(field, name) })
	if list, ok := value.([]string); ok {
		value = append(append([]string{}, field.Interface().([]string)...), list...)
	}
	field.Set(reflect.ValueOf(value))
}

// variables stand in a call for the values that have no literal.
var variables = map[string]string{"Reader": "reader", "Frame": "df", "DB": "db", "Args": "args"}

// literal spells a struct that package recsys mirrors, without its zero fields.
func literal(fields reflect.Value) string {
	var parts []string
	for k := range fields.NumField() {
		field := fields.Type().Field(k)
		switch {
		case fields.Field(k).IsZero() || field.Name == "Context":
		case variables[field.Name] != "":
			parts = append(parts, field.Name+": "+variables[field.Name])
		default:
			parts = append(parts, fmt.Sprintf("%s: %#v", field.Name, fields.Field(k)))
		}
	}
	return "recsys." + fields.Type().Name() + "{" + strings.Join(parts, ", ") + "}"
}

func argumentList(fields reflect.Value) string {
	if strings.HasSuffix(fields.Type().Name(), "Columns") {
		return literal(fields)
	}
	var parts []string
	for k := range fields.NumField() {
		list, variadic := fields.Field(k).Interface().([]string)
		if !variadic {
			list = []string{fields.Field(k).String()}
		}
		for _, argument := range list {
			parts = append(parts, fmt.Sprintf("%q", argument))
		}
	}
	return strings.Join(parts, ", ")
}
