package recsys_test

import (
	"context"
	"fmt"
	"log"

	"github.com/go-gota/gota/dataframe"

	"github.com/prefbook/prefbook/recsys"
)

// Users 1 and 2 like space, and 3 and 4 like romance. User 5 has seen one of each.
func Example() {
	frame := dataframe.LoadRecords([][]string{
		{"user", "item", "rating"},
		{"1", "Orbit", "5"}, {"1", "Comet", "5"}, {"1", "Roses", "1"}, {"1", "Waltz", "2"},
		{"2", "Orbit", "4"}, {"2", "Comet", "5"}, {"2", "Roses", "2"}, {"2", "Waltz", "1"},
		{"3", "Orbit", "1"}, {"3", "Comet", "2"}, {"3", "Roses", "5"}, {"3", "Waltz", "5"},
		{"4", "Orbit", "2"}, {"4", "Comet", "1"}, {"4", "Roses", "4"}, {"4", "Waltz", "5"},
		{"5", "Orbit", "1"}, {"5", "Roses", "5"},
	}, dataframe.DetectTypes(false))
	ratings, err := recsys.FromDataFrame(frame, recsys.Columns{})
	if err != nil {
		log.Fatal(err)
	}
	model, err := recsys.PLPA{Classes: 2}.Fit(context.Background(), ratings)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(model.Recommend(2, "5").Col("item").Records())
	// Output: [Waltz Comet]
}
