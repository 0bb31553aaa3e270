package recsys

import (
	"path/filepath"
	"reflect"
	"testing"
)

func TestSaveRoundTrip(t *testing.T) {
	r, _ := NewRatings([]string{"a", "a", "b"}, []string{"x", "y", "x"}, []float64{1, 2, 3})
	m, _ := ItemMean{}.Fit(t.Context(), r)
	path := filepath.Join(t.TempDir(), "m")
	if err := Save(path, m); err != nil {
		t.Fatal(err)
	}
	l, err := Load(path)
	if err != nil || !reflect.DeepEqual(l.Score("a", r.Items()), m.Score("a", r.Items())) || l.(*ItemMeanModel).String() != m.String() {
		t.Fatal(l, err)
	}
}
