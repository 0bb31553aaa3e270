package hook

import (
	"reflect"
	"testing"
)

func TestMade(t *testing.T) {
	array := reflect.ArrayOf(123, reflect.TypeFor[int8]())
	for _, made := range []reflect.Type{
		array, reflect.PointerTo(array), reflect.SliceOf(array), reflect.MapOf(array, array), reflect.ChanOf(reflect.BothDir, array),
		reflect.FuncOf([]reflect.Type{array}, nil, false), reflect.StructOf([]reflect.StructField{{Name: "A", Type: array}}),
	} {
		if !Made(reflect.Zero(made).Interface()) {
			t.Errorf("%s counts as compiled", made)
		}
	}
	for _, compiled := range []any{nil, 1, t, []int{}, [3]int{}, struct{ A int }{}, map[int]bool{}, TestMade} {
		if Made(compiled) {
			t.Errorf("%T counts as made", compiled)
		}
	}
}
