package table

import (
	"encoding/json"
	"maps"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
)

// The oracle is encoding/json, on random objects, half of them with one character changed.
func TestFieldsEqualEncodingJSONs(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	for range 20_000 {
		var fields []string
		for k := range random.IntN(4) {
			text := pick("", "kim", "a longer text, with: {marks}") + pick("", `\"`, `\\`, `\ud83d\ude00`, "é", `\n`) + pick("", "z")
			value := pick(`"`+text+`"`, `"`+text+`"`, "null", "true", "17", "-12.50", "10.0", "1.5e3")
			fields = append(fields, pick("", " ")+`"`+text+strconv.Itoa(k)+`"`+pick(":", " : ")+value)
		}
		object := "{" + strings.Join(fields, ",") + "}"
		if runes := []rune(object); random.IntN(2) == 0 {
			at := random.IntN(len(runes))
			object = string(runes[:at]) + pick("", `"`, `\`, ",", ":", "}", "x", ".", "-") + string(runes[at+1:])
		}
		got := map[string]string{}
		err := eachField(object, func(key, cell string) { got[key] = cell })
		var values map[string]any
		wantErr := json.Unmarshal([]byte(object), &values)
		want := map[string]string{}
		for key, value := range values {
			switch v := value.(type) {
			case string:
				want[trim(key)] = trim(v)
			case float64:
				want[trim(key)] = strconv.FormatFloat(v, 'f', -1, 64)
			case bool:
				want[trim(key)] = strconv.FormatBool(v)
			default:
				want[trim(key)] = ""
			}
		}
		if (err == nil) != (wantErr == nil) || err == nil && !maps.Equal(got, want) {
			t.Fatalf("%s gave %q, %v; want %q, %v", object, got, err, want, wantErr)
		}
	}
}
