package widgets_test

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/prefbook/prefbook/kernel/internal/explore"
	"github.com/prefbook/prefbook/kernel/widgets"
	"github.com/prefbook/prefbook/recsys"
)

func ExampleInteract() {
	widgets.Interact(func(drink string, cups int) string { return fmt.Sprint(cups, " cups of ", drink) },
		widgets.Select("drink", "tea", "coffee"), widgets.IntSlider("cups", 1, 10, 2))
	// Output: 2 cups of tea
}

func teaShop() *recsys.Ratings {
	ratings, err := recsys.NewRatings(
		[]string{"ann", "ann", "bo", "bo", "bo", "cy", "cy"},
		[]string{"t", "s", "t", "s", "j", "t", "j"},
		[]float64{4, 5, 4, 3, 5, 2, 4})
	if err != nil {
		panic(err)
	}
	return ratings
}

func ExampleExplorer() {
	ratings := teaShop()
	popular, err := recsys.Popularity{}.Fit(context.Background(), ratings)
	if err != nil {
		panic(err)
	}
	widgets.Explorer{Data: ratings, Titles: recsys.Titles{"t": "Tea", "s": "Scone", "j": "Jam"}}.Show(popular)
	// Output:
	// History of ann
	//   1. Scone  5
	//   2. Tea  4
	// Popularity
	//   1. Jam  2
	//        +2 users who rated this item “Jam”
}

func refusal(call func()) (reason string) {
	defer func() { reason = fmt.Sprint(recover()) }()
	call()
	return ""
}

func TestWhatDoesNotMatchIsRefusedWithTheReason(t *testing.T) {
	whole, number, text := func(int) {}, func(float64) {}, func(string) {}
	for _, c := range []struct {
		f       any
		control widgets.Control
		want    string
	}{
		{3, widgets.Text("a", ""), "must be a function, not int"},
		{nil, widgets.Text("a", ""), "must be a function"},
		{(func(string))(nil), widgets.Text("a", ""), "the function is nil"},
		{func(context.Context) {}, widgets.Text("a", ""), "0, not 1"},
		{func(int, int) {}, widgets.Text("a", ""), "2, not 1"},
		{text, widgets.IntSlider("a", 0, 9, 0), `control 1, "a": it gives int, but its parameter is string`},
		{whole, widgets.FloatSlider("a", 0, 9, 0), "it gives float64, but its parameter is int"},
		{text, widgets.MultiSelect("a", "x"), "it gives []string"},
		{func([]byte) {}, widgets.Text("a", ""), "it gives string"},
		{func(uint64) {}, widgets.IntSlider("a", -1, 9, 0), "it reaches -1"},
		{func(int8) {}, widgets.IntLogSlider("a", 1, 200, 1), "it reaches 200"},
		{whole, widgets.IntSlider("a", 5, 1, 50), "must be below its highest"},
		{whole, widgets.IntSlider("a", 1, 5, 50), "the order is lowest, highest, first"},
		{number, widgets.FloatSlider("a", 0, 1, math.NaN()), "its first value, NaN"},
		{number, widgets.LogSlider("a", 1, math.Inf(1), 1), "must be within"},
		{number, widgets.LogSlider("a", 0, 1, 1), "must start above 0"},
		{text, widgets.Select("a"), "no options"},
		{text, widgets.Select("a", "coffee").StartAt("cofee"), `no option "cofee" (did you mean "coffee"?)`},
		{text, widgets.Select("a", "x", "y").StartAt(), "takes one option"},
		{text, widgets.Text("a", "").Titled(nil), "Titled is for Select"},
		{text, widgets.Control{}, "it is empty"},
	} {
		if got := refusal(func() { widgets.Interact(c.f, c.control) }); !strings.Contains(got, c.want) {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}

	flat := recsys.ScoreFunc(func(_, _ string) float64 { return 0 })
	for want, show := range map[string]func(){
		"needs a model":      func() { widgets.Explorer{}.Show() },
		"model 1 is nil":     func() { widgets.Explorer{}.Show((*recsys.EASEModel)(nil)) },
		"set Data":           func() { widgets.Explorer{}.Show(flat) },
		"2 Names for 1":      func() { widgets.Explorer{Names: []string{"a", "b"}}.Show(flat) },
		`no option "nobody"`: func() { widgets.Explorer{Data: teaShop(), User: "nobody"}.Show(flat) },
	} {
		if got := refusal(show); !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

// For a linear model, what leaving an item out of a basket costs is the score of that item alone.
func TestABasketsReasonsAreItsItemsShares(t *testing.T) {
	ease, err := recsys.PublishedEASE(1).Fit(t.Context(), teaShop())
	if err != nil {
		t.Fatal(err)
	}
	x, err := explore.New([]recsys.Model{ease}, []string{"<i>"}, nil, recsys.Titles{"t": "<b>Tea"})
	if err != nil {
		t.Fatal(err)
	}
	page := x.Page(t.Context(), "ann", []string{"t", "s"}, 5)
	alone := recsys.Recommend(t.Context(), ease, recsys.Request{Basket: []string{"t"}, Among: []string{"j"}}).Col("score").Float()[0]
	if want := fmt.Sprintf("%+.3g the basket has “<b>Tea”", alone); !slices.Contains(page[1].Rows[0].Reasons, want) {
		t.Errorf("%q is not in:\n%s", want, page)
	}
	if html := page.HTML(); strings.Contains(html, "<b>Tea") || strings.Contains(html, "<i>") || strings.Contains(html, "ZgotmplZ") {
		t.Errorf("text became markup, or a style was lost: %s", html)
	}
}
