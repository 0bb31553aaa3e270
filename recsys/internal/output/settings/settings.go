// Package settings reads and writes the exported fields of a struct of settings, such as a fitter.
package settings

import (
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"

	"github.com/prefbook/prefbook/internal/nearest"
)

// TypeName is the name of a value's type, or of the type that it points to. It may be empty.
func TypeName(settings any) string {
	v := reflect.Indirect(reflect.ValueOf(settings))
	if !v.IsValid() {
		return ""
	}
	return v.Type().Name()
}

// Describe lists the fields that are set, as in "Classes: 8, Seed: 1". Its numbers are exact.
func Describe(settings any) string { return describe(settings, -1) }

// Round keeps the digits of a default that are worth showing.
func Round(x float64, digits int) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'g', digits, 64), 64) // it reads all that it writes
	return rounded
}

func describe(settings any, digits int) string {
	v := reflect.Indirect(reflect.ValueOf(settings))
	if v.Kind() != reflect.Struct {
		return ""
	}
	var parts []string
	for field, value := range v.Fields() {
		switch {
		case !field.IsExported() || value.IsZero() || value.Kind() == reflect.Slice || value.Kind() == reflect.Func:
		case value.CanFloat():
			parts = append(parts, field.Name+": "+strconv.FormatFloat(value.Float(), 'g', digits, 64))
		default:
			parts = append(parts, fmt.Sprintf("%s: %v", field.Name, value))
		}
	}
	return strings.Join(parts, ", ")
}

// Literal is the type's name, with any fields that are set, as in "PLPA{Classes: 8}". Its numbers have four digits.
func Literal(settings any) string {
	return strings.TrimSuffix(TypeName(settings)+"{"+describe(settings, 4)+"}", "{}")
}

// largest bounds a number whose field has no limit of its own.
const largest = 1e9

// Check refuses a struct with a number that is negative, not finite, or above the limit in its
// field's tag, as in `max:"1024"`. A seed may be anything.
func Check(settings any) error { return check(settings, largest) }

// CheckFilled is Check for settings whose defaults were worked out from data, and so may be of any size.
func CheckFilled(settings any) error { return check(settings, math.MaxFloat64) }

func check(settings any, usualLimit float64) error {
	v := reflect.Indirect(reflect.ValueOf(settings))
	for field, value := range v.Fields() {
		if field.Name == "Seed" || !field.IsExported() || !value.CanInt() && !value.CanFloat() {
			continue
		}
		limit := usualLimit
		if tag, ok := field.Tag.Lookup("max"); ok {
			var err error
			limit, err = strconv.ParseFloat(tag, 64)
			if err != nil {
				return err
			}
		}
		x := value.Convert(reflect.TypeFor[float64]()).Float()
		if math.IsNaN(x) || x < 0 || x > limit {
			return fmt.Errorf("%s.%s is %v: it must be from 0 (the default) to %v", v.Type().Name(), field.Name, value, limit)
		}
	}
	return nil
}

// With copies a struct, or one that is pointed to, and sets one field. A switch takes 0 and 1.
func With(settings any, name string, value float64) (any, error) {
	given := reflect.ValueOf(settings)
	original := reflect.Indirect(given)
	if original.Kind() != reflect.Struct {
		return nil, fmt.Errorf("it is not a struct of settings, and so has no setting %q", name)
	}
	copied := reflect.New(original.Type())
	copied.Elem().Set(original)
	if err := set(copied.Elem(), name, value); err != nil {
		return nil, err
	}
	if given.Kind() == reflect.Pointer {
		return copied.Interface(), nil
	}
	return copied.Elem().Interface(), nil
}

func set(settings reflect.Value, name string, value float64) error {
	field := settings.FieldByName(name)
	whole := value == math.Trunc(value)
	switch {
	case !field.CanSet():
		var known []string
		for f := range settings.Type().Fields() {
			if f.IsExported() {
				known = append(known, f.Name)
			}
		}
		return fmt.Errorf("%s has no setting %q%s; it has %q", settings.Type().Name(), name, nearest.Hint(name, known), known)
	case field.CanFloat():
		field.SetFloat(value)
	case field.CanInt() && whole:
		field.SetInt(int64(value))
	case field.CanUint() && whole && value >= 0:
		field.SetUint(uint64(value))
	case field.Kind() == reflect.Bool && (value == 0 || value == 1):
		field.SetBool(value == 1)
	default:
		return fmt.Errorf("%s.%s is of type %s, and cannot be %v", settings.Type().Name(), name, field.Type(), value)
	}
	return nil
}
