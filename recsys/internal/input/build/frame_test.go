package build

import (
	"math"
	"reflect"
	"testing"

	"github.com/go-gota/gota/dataframe"
	"github.com/go-gota/gota/series"
)

type textList []string

func (l textList) Len() int          { return len(l) }
func (l textList) Cell(k int) string { return l[k] }

// Frame writes gota's private fields, so this fails if a new version of gota changes them.
func TestAFrameEqualsOneThatGotaMade(t *testing.T) {
	got, err := Frame(t.Context(), []FrameColumn{
		{Name: "id", Texts: []Texts{textList{"007", "NaN"}, textList{}, textList{""}}},
		{Name: "id", Numbers: [][]float64{{1.5}, {math.NaN(), -2}}},
	}, 3)
	want := dataframe.New(series.New([]string{"007", "NaN", ""}, series.String, "id"), series.New([]any{1.5, nil, -2.0}, series.Float, "id"))
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %#v, %v; want %#v", got, err, want)
	}
}
