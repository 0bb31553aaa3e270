package settings

import "reflect"

// Seed reads the whole number in a struct's field of that name, which may be an embedded struct's.
func Seed(settings any) (seed int64, ok bool) {
	v := reflect.Indirect(reflect.ValueOf(settings))
	if v.Kind() != reflect.Struct {
		return 0, false
	}
	field, ok := v.Type().FieldByName("Seed")
	if !ok {
		return 0, false
	}
	v, ok = ownField(v, field)
	if !ok || !v.CanInt() && !v.CanUint() {
		return 0, false
	}
	return v.Convert(reflect.TypeFor[int64]()).Int(), true
}

// ownField finds a field, unless it is behind an embedded pointer, and so shared with every copy of the struct.
func ownField(v reflect.Value, field reflect.StructField) (_ reflect.Value, ok bool) {
	for _, i := range field.Index {
		if v.Kind() != reflect.Struct {
			return v, false
		}
		v = v.Field(i)
	}
	return v, true
}

// MapFields copies a struct, or one that is pointed to, and applies change to each T in its exported fields
// and their lists. If change reports no change at all, it returns the original.
func MapFields[T any](settings T, change func(T) (T, bool)) (_ T, changed bool) {
	given := reflect.ValueOf(settings)
	original := reflect.Indirect(given)
	if original.Kind() != reflect.Struct {
		return settings, false
	}
	apply := func(v reflect.Value) {
		inner, ok := reflect.TypeAssert[T](v)
		if !ok {
			return
		}
		inner, ok = change(inner)
		if ok && reflect.TypeOf(inner).AssignableTo(v.Type()) {
			v.Set(reflect.ValueOf(inner))
			changed = true
		}
	}
	copied := reflect.New(original.Type())
	copied.Elem().Set(original)
	for _, field := range reflect.VisibleFields(original.Type()) {
		value, ok := ownField(copied.Elem(), field)
		switch {
		case !ok || !value.CanSet():
		case field.Anonymous && value.Kind() == reflect.Struct: // its fields count as the outer struct's own
		case value.Kind() == reflect.Slice && field.Type.Elem().Implements(reflect.TypeFor[T]()):
			value.Set(reflect.AppendSlice(reflect.Zero(field.Type), value))
			for _, element := range value.Seq2() {
				apply(element)
			}
		default:
			apply(value)
		}
	}
	switch {
	case !changed:
		return settings, false
	case given.Kind() == reflect.Pointer:
		return copied.Interface().(T), true
	}
	return copied.Elem().Interface().(T), true
}
