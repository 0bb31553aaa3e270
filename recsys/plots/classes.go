package plots

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/go-gota/gota/dataframe"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/plot/vg"
)

// ClassProfiles shows each class's top items, in a panel of its own. It takes what a mixture model's
// TopItems returns, with or without titles: the columns "class", "item" and "score".
func ClassProfiles(topItems dataframe.DataFrame) Figure {
	r := read(topItems)
	items, scores, classes := r.titled("item"), r.numbers("score"), groupBy(r.texts("class"))
	if r.err != nil {
		return failed("ClassProfiles", r.err)
	}
	var f Figure
	longest := 0
	for k, class := range classes {
		rows := class.rows[:min(len(class.rows), mostBars)]
		t := bars("", pick(scores, rows), 0, 1)
		t.index, longest = k, max(longest, len(rows))
		title := class.key
		if _, err := strconv.Atoi(title); err == nil {
			title = "class " + title
		}
		f.panels = append(f.panels, panel{title: title, rows: pick(items, rows), traces: []trace{t}})
	}
	return f.arrange(2, 4.2*vg.Inch, rowsHeight(longest)-0.1*vg.Inch)
}

// Mixture is a model whose users belong in part to each of several classes.
type Mixture interface {
	Memberships() dataframe.DataFrame // "user", then a column for each class
}

// Memberships shows how far each user belongs to each class, with users sorted by their main class.
func Memberships(model Mixture) Figure {
	r := read(model.Memberships())
	classes := r.numericNames()
	shares := r.matrix(classes)
	if r.err != nil {
		return failed("Memberships", r.err)
	}
	users := make([][]float64, r.df.Nrow())
	for u := range users {
		users[u] = shares.RawRowView(u)
	}
	slices.SortStableFunc(users, func(a, b []float64) int {
		return cmp.Or(floats.MaxIdx(a)-floats.MaxIdx(b), cmp.Compare(floats.Max(b), floats.Max(a)))
	})
	sorted := mat.NewDense(len(users), len(classes), slices.Concat(users...))
	return heatFigure("Memberships", sorted.T(), classes, nil).XLabel("users, sorted by their main class")
}
