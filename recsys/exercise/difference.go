package exercise

import (
	"fmt"
	"math"
	"reflect"
)

const tolerance = 1e-6 // relative, or absolute below 1

// difference is the first place in which a result is wrong.
type difference struct {
	where, what string
	notFinite   bool
}

// within puts the difference inside an element, a key or a field.
func (d *difference) within(place string) *difference {
	d.where = place + d.where
	return d
}

// firstDifference compares two calls' results. A call that panicked has none to differ.
func firstDifference(got, want []any) *difference {
	for k := range got {
		value := reflect.ValueOf(got[k])
		d := differ(value, reflect.ValueOf(want[k]))
		switch {
		case d == nil:
			continue
		case len(want) > 1:
			return d.within(fmt.Sprint("result ", k+1))
		case isComposite(value.Kind()):
			return d.within("the result")
		}
		return d
	}
	return nil
}

func differ(got, want reflect.Value) *difference {
	switch got.Kind() {
	case reflect.Slice, reflect.Array:
		return differLists(got, want)
	case reflect.Map:
		return differMaps(got, want)
	case reflect.Struct:
		for k := range got.NumField() {
			if d := differ(got.Field(k), want.Field(k)); d != nil {
				return d.within("." + got.Type().Field(k).Name)
			}
		}
		return nil
	}
	if got.Equal(want) || got.CanFloat() && near(got.Float(), want.Float()) {
		return nil
	}
	return &difference{
		what:      fmt.Sprintf("is %s, not %s", asResult.spell(got), asResult.spell(want)),
		notFinite: got.CanFloat() && !finite(got.Float()),
	}
}

func differLists(got, want reflect.Value) *difference {
	if got.Len() != want.Len() {
		return &difference{what: fmt.Sprintf("has length %d, not %d", got.Len(), want.Len())}
	}
	for k := range got.Len() {
		if d := differ(got.Index(k), want.Index(k)); d != nil {
			return d.within(fmt.Sprintf("[%d]", k))
		}
	}
	return nil
}

func differMaps(got, want reflect.Value) *difference {
	for _, key := range sortedKeys(want) {
		if !got.MapIndex(key).IsValid() {
			return &difference{what: "lacks the key " + asResult.spell(key)}
		}
		if d := differ(got.MapIndex(key), want.MapIndex(key)); d != nil {
			return d.within("[" + asResult.spell(key) + "]")
		}
	}
	if got.Len() != want.Len() {
		return &difference{what: fmt.Sprintf("has %d keys, not %d", got.Len(), want.Len())}
	}
	return nil
}

func near(got, want float64) bool {
	if math.IsNaN(want) {
		return math.IsNaN(got)
	}
	return finite(want) && math.Abs(got-want) <= tolerance*max(1, math.Abs(want))
}

func finite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }
