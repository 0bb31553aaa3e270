package exercise

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

const (
	lineWidth   = 80
	longestList = 60 // longer than any right result
)

// literal spells an input as Go that a student can paste into a cell.
func literal(value any) string {
	switch v := value.(type) {
	case interface{ literal() string }:
		return v.literal()
	case int, bool:
		return fmt.Sprint(v)
	case string:
		return strconv.Quote(v)
	case float64:
		text := strconv.FormatFloat(v, 'f', -1, 64)
		if !strings.Contains(text, ".") {
			text += ".0"
		}
		return text
	}
	v := reflect.ValueOf(value)
	if !isComposite(v.Kind()) {
		return fmt.Sprintf("%T(%s)", value, asCode.spell(v))
	}
	return fmt.Sprintf("%T%s", value, asCode.spell(v))
}

func isComposite(kind reflect.Kind) bool {
	return kind == reflect.Slice || kind == reflect.Array || kind == reflect.Map || kind == reflect.Struct
}

// show spells results without their types.
func show(results []any) string {
	lines := make([]string, len(results))
	for k, result := range results {
		lines[k] = asResult.spell(reflect.ValueOf(result))
	}
	return strings.Join(lines, "\n")
}

// spelling is a way to write a value, less its own type.
type spelling bool

const (
	asResult spelling = false // short
	asCode   spelling = true  // valid Go
)

func (s spelling) spell(v reflect.Value) string {
	var parts []string
	switch v.Kind() {
	case reflect.Float32, reflect.Float64:
		text := strconv.FormatFloat(v.Float(), 'g', 7, 64)
		if s == asCode {
			return cmp.Or(notFinite[text], text)
		}
		return text
	case reflect.String:
		if s == asCode {
			return strconv.Quote(v.String())
		}
		return fmt.Sprintf("%.40q", v.String())
	case reflect.Struct:
		for field, value := range v.Fields() {
			typeName := ""
			if s == asCode && isComposite(value.Kind()) { // Go infers the type of an element, but not of a field
				typeName = field.Type.String()
			}
			parts = append(parts, field.Name+": "+typeName+s.spell(value))
		}
	case reflect.Slice, reflect.Array:
		for k := range min(v.Len(), longestList+1) {
			parts = append(parts, s.spell(v.Index(k)))
		}
	case reflect.Map:
		for _, key := range sortedKeys(v) {
			parts = append(parts, s.spell(key)+": "+s.spell(v.MapIndex(key)))
		}
	default:
		return fmt.Sprint(v)
	}
	switch {
	case len(parts) <= longestList:
	case s == asCode:
		parts = parts[:longestList]
		parts[longestList-1] += " /* … */"
	default:
		parts = append(parts[:longestList], "…")
	}
	text := "{" + strings.Join(parts, ", ") + "}"
	if len(text) > lineWidth-20 && strings.HasSuffix(parts[0], "}") {
		return "{\n    " + strings.Join(parts, ",\n    ") + ",\n}"
	}
	return text
}

var notFinite = map[string]string{"NaN": "math.NaN()", "+Inf": "math.Inf(1)", "-Inf": "math.Inf(-1)"}

func sortedKeys(m reflect.Value) []reflect.Value {
	return slices.SortedFunc(m.Seq(), func(a, b reflect.Value) int { return strings.Compare(fmt.Sprint(a), fmt.Sprint(b)) })
}

// wrap breaks a hint into lines, since a notebook would break it under the labels.
func wrap(text string) string {
	var lines []string
	for word := range strings.FieldsSeq(text) {
		last := len(lines) - 1
		if last >= 0 && len(lines[last])+len(word) < lineWidth {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return strings.Join(lines, "\n")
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
