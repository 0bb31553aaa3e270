package recsys_test

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/prefbook/prefbook/recsys"
	"github.com/prefbook/prefbook/recsys/datasets"
)

func ExampleTopN() {
	model := orExit(recsys.TopN{}.Fit(context.Background(), purchases()))
	fmt.Println(model.Recommend(1, "c0", "c1").Col("item").Records())
	// Output: [flour tent]
}

// One model of a shop's orders lists what to reorder, and what to try.
func ExampleTopN_inTime() {
	ctx := context.Background()
	shop := orExit(datasets.Shop{Customers: 60, Products: 120, Lines: 2000}.Generate(ctx))
	model := orExit(recsys.TopN{Horizon: 30}.Fit(ctx, shop.Ratings))
	for _, repeats := range []bool{true, false} {
		best := recsys.Recommend(ctx, model, recsys.Request{N: 1, Users: []string{"C1"}, Repeats: repeats}).Col("item").Records()[0]
		fmt.Println("had before:", slices.Contains(model.Seen("C1"), best))
	}
	// Output:
	// had before: true
	// had before: false
}

func ExampleCatalogue() {
	const products = "sku,name,category\n1,Red tent,Camping\n2,Blue tent,Camping\n3,Teapot,Kitchen\n"
	items := orExit(recsys.Source{Reader: strings.NewReader(products)}.Catalogue(recsys.CatalogueColumns{}))
	orders := logOf("customer,sku\nann,1\nann,3\nbob,3\n").WithCatalogue(items)
	model := orExit(recsys.TopN{}.Fit(context.Background(), orders.Ratings()))
	like := model.Similar(1, model.Unsold()[0]).Col("item").Records()[0]
	fmt.Println(items.Titles().Of(like))
	// Output: Red tent
}

func ExampleBuyAgain() {
	orders := logOf("customer,item,date\nann,tea,2025-01-01\nann,tea,2025-02-01\nann,jam,2025-02-01\nbob,oil,2025-03-01\n")
	model := orExit(recsys.BuyAgain{}.Fit(context.Background(), orders.Ratings()))
	fmt.Println(recsys.Recommend(context.Background(), model, recsys.Request{Users: []string{"ann"}, Repeats: true}).Col("item").Records())
	// Output: [tea jam oil]
}
