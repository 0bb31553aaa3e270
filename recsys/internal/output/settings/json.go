package settings

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"sync"
)

// registry maps the names of the types that Encode and Decode know to their reflect.Type.
var registry sync.Map

// AfterRegister is called, if it is set, when more types have become known.
var AfterRegister func()

// ErrUnregistered is the cause of an error about a type that Register was not given.
var ErrUnregistered = errors.New("is not built in or registered")

// compiledCells starts the paths of a notebook's plugins. Their code is not in the executable, and so not in its hash.
const compiledCells = "prefbook/cell/"

// Register makes the types of the values, and pointers to them, known to Encode and Decode.
func Register[T any](values ...T) {
	for _, value := range values {
		t := reflect.TypeOf(value)
		if t != nil && t.Kind() == reflect.Pointer {
			t = t.Elem()
		}
		if t != nil && !strings.HasPrefix(t.PkgPath(), compiledCells) {
			registry.LoadOrStore(qualifiedName(t), t)
			registry.LoadOrStore(qualifiedName(reflect.PointerTo(t)), reflect.PointerTo(t))
		}
	}
	if AfterRegister != nil {
		AfterRegister()
	}
}

func qualifiedName(t reflect.Type) string {
	if t.Kind() == reflect.Pointer {
		return "*" + qualifiedName(t.Elem())
	}
	return t.PkgPath() + "." + t.Name()
}

// typed is how the value in an interface is written.
type typed struct {
	Type     string          `json:"type"`
	Settings json.RawMessage `json:"settings"`
}

// Encode writes a value of a registered type as JSON, from which Decode makes an equal one. It refuses any that
// would lose something: a function, a pointer, or an unexported field that is set. It leaves out the fields
// that are zero, and those with the tag `settings:"-"`.
func Encode(value any) (json.RawMessage, error) { return encode(reflect.ValueOf(&value).Elem()) }

func encode(v reflect.Value) (json.RawMessage, error) {
	switch v.Kind() {
	case reflect.Interface:
		return encodeTyped(v.Elem())
	case reflect.Struct:
		return encodeFields(v)
	case reflect.Slice, reflect.Array:
		list := make([]json.RawMessage, v.Len())
		for k := range list {
			var err error
			list[k], err = encode(v.Index(k))
			if err != nil {
				return nil, err
			}
		}
		return json.Marshal(list)
	case reflect.Map:
		return encodeMap(v)
	}
	if v.Kind() > reflect.Float64 && v.Kind() != reflect.String {
		return nil, fmt.Errorf("a %v is not plain data", v.Kind())
	}
	return json.Marshal(v.Interface())
}

func encodeTyped(v reflect.Value) (json.RawMessage, error) {
	if !reflect.Indirect(v).IsValid() {
		return nil, errors.New("it is nil")
	}
	name := qualifiedName(v.Type())
	if known, _ := registry.Load(name); known != v.Type() {
		return nil, fmt.Errorf("its type %w", ErrUnregistered)
	}
	fields, err := encode(reflect.Indirect(v))
	if err != nil {
		return nil, err
	}
	return json.Marshal(typed{name, fields})
}

func encodeFields(v reflect.Value) (json.RawMessage, error) {
	fields := map[string]json.RawMessage{}
	for field, value := range v.Fields() {
		if value.IsZero() || field.Tag.Get("settings") == "-" {
			continue
		}
		if !field.IsExported() {
			return nil, fmt.Errorf("its field %s is not exported", field.Name)
		}
		var err error
		fields[field.Name], err = encode(value)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", field.Name, err)
		}
	}
	return json.Marshal(fields)
}

func encodeMap(v reflect.Value) (json.RawMessage, error) {
	if v.Type().Key().Kind() != reflect.String {
		return nil, errors.New("a map needs text as its keys")
	}
	entries := map[string]json.RawMessage{}
	for key, value := range v.Seq2() {
		var err error
		entries[key.String()], err = encode(value)
		if err != nil {
			return nil, err
		}
	}
	return json.Marshal(entries)
}

// Decode reads what Encode wrote. T is an interface.
func Decode[T any](text json.RawMessage) (value T, err error) {
	err = decode(text, reflect.ValueOf(&value).Elem())
	return value, err
}

func decode(text json.RawMessage, v reflect.Value) error {
	switch v.Kind() {
	case reflect.Interface:
		return decodeTyped(text, v)
	case reflect.Struct:
		return decodeFields(text, v)
	case reflect.Slice, reflect.Array:
		return decodeList(text, v)
	case reflect.Map:
		return decodeMap(text, v)
	}
	return json.Unmarshal(text, v.Addr().Interface())
}

func decodeTyped(text json.RawMessage, v reflect.Value) error {
	var saved typed
	if err := json.Unmarshal(text, &saved); err != nil {
		return err
	}
	known, _ := registry.Load(saved.Type)
	t, ok := known.(reflect.Type)
	if !ok || !t.AssignableTo(v.Type()) {
		return fmt.Errorf("the type %q %w", saved.Type, ErrUnregistered)
	}
	made := reflect.New(t).Elem()
	if t.Kind() == reflect.Pointer {
		made = reflect.New(t.Elem())
	}
	if err := decode(saved.Settings, reflect.Indirect(made)); err != nil {
		return err
	}
	v.Set(made)
	return nil
}

func decodeFields(text json.RawMessage, v reflect.Value) error {
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(text, &fields); err != nil {
		return err
	}
	for name, value := range fields {
		field, ok := v.Type().FieldByName(name)
		if !ok || !field.IsExported() || len(field.Index) > 1 {
			return fmt.Errorf("%s has no setting %q in this version", v.Type().Name(), name)
		}
		if err := decode(value, v.Field(field.Index[0])); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

func decodeList(text json.RawMessage, v reflect.Value) error {
	var list []json.RawMessage
	if err := json.Unmarshal(text, &list); err != nil {
		return err
	}
	if v.Kind() == reflect.Slice {
		v.Set(reflect.MakeSlice(v.Type(), len(list), len(list)))
	}
	if len(list) != v.Len() {
		return fmt.Errorf("%d values do not fit a %v", len(list), v.Type())
	}
	for k, value := range list {
		if err := decode(value, v.Index(k)); err != nil {
			return err
		}
	}
	return nil
}

func decodeMap(text json.RawMessage, v reflect.Value) error {
	var entries map[string]json.RawMessage
	if err := json.Unmarshal(text, &entries); err != nil {
		return err
	}
	if v.Type().Key().Kind() != reflect.String {
		return errors.New("a map needs text as its keys")
	}
	v.Set(reflect.MakeMap(v.Type()))
	for key, entry := range entries {
		value := reflect.New(v.Type().Elem()).Elem()
		if err := decode(entry, value); err != nil {
			return err
		}
		v.SetMapIndex(reflect.ValueOf(key).Convert(v.Type().Key()), value)
	}
	return nil
}
