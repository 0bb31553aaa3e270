package recsys_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/prefbook/prefbook/recsys"
)

// stars has two camps of 40 users. Each rates three of four films: "a0" has yet to see Orbit, which that camp loves.
func stars() *recsys.Ratings {
	var users, items []string
	var ratings []float64
	for camp, opinions := range map[string][]float64{"a": {5, 5, 1, 1}, "b": {1, 1, 5, 5}} {
		for u := range 40 {
			for i, film := range []string{"Orbit", "Comet", "Roses", "Waltz"} {
				if i != u%4 {
					users = append(users, fmt.Sprint(camp, u))
					items = append(items, film)
					ratings = append(ratings, opinions[i])
				}
			}
		}
	}
	return orExit(recsys.NewRatings(users, items, ratings))
}

func ExampleRatings() {
	ratings := stars()
	fmt.Println(ratings.Dims())
	fmt.Println(ratings.Of("a0"))
	// Output:
	// 80 4
	// [Comet Roses Waltz] [5 1 1]
}

func ExampleMF() {
	model := orExit(recsys.MF{Rank: 2, Lambda: 1}.Fit(context.Background(), stars()))
	fmt.Printf("%.0f %.0f\n", model.Score("a0", []string{"Orbit"}), model.Score("b0", []string{"Orbit"}))
	// Output: [5] [1]
}

func ExamplePLPA() {
	model := orExit(recsys.PLPA{Classes: 2}.Fit(context.Background(), stars()))
	fmt.Println(model.Prefers("a0", "Orbit", "Waltz") > 0.5, model.Prefers("b0", "Orbit", "Waltz") > 0.5)
	// Output: true false
}

func ExampleBlend() {
	blend := recsys.Blend{Members: []recsys.Fitter{recsys.MF{}, recsys.ItemKNN{}}, Weights: []float64{2, 1}}
	model := orExit(blend.Fit(context.Background(), stars()))
	scores := model.Score("a0", []string{"Orbit", "Waltz"})
	fmt.Println(scores[0] > scores[1])
	// Output: true
}

func ExampleSave() {
	dir := orExit(os.MkdirTemp("", "example"))
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "films.prefbook")
	if err := recsys.Save(path, orExit(recsys.Popularity{}.Fit(context.Background(), stars()))); err != nil {
		fmt.Println(err)
	}
	fmt.Println(orExit(recsys.Load(path)).Recommend(1, "a0").Col("item").Records())
	// Output: [Orbit]
}

func ExampleWindows() {
	const orders = `customer,product,date
ann,tea,2024-01-01
ann,jam,2024-01-02
ann,tea,2024-01-03
ann,oats,2024-01-03
`
	log := orExit(recsys.Source{Reader: strings.NewReader(orders)}.Log(recsys.Columns{}))
	for _, fold := range orExit(recsys.Windows{Days: 1, Count: 2}.Split(log.Ratings())) {
		fmt.Println(fold.Train.Items(), fold.Test.Items(), fold.WithRepeats().Test.Items())
	}
	// Output:
	// [tea] [jam] [jam]
	// [jam tea] [oats] [oats tea]
}
