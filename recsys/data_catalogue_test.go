package recsys

import (
	"slices"
	"strings"
	"testing"
)

const shelf = `sku,name,price,department,tags,brand_id,blurb,link
007,Red tent,"$1,200.00",Camping,dry|light,12,"A roomy tent for two, with a porch that keeps boots dry",http://a
7,Blue tent,150,Camping,"dry, cheap",12,A small tent that packs down to the size of a loaf,http://b
9,Teapot,150,Kitchen,"[""cheap""]",40,Holds six cups and pours them all without a drip,http://c
9,tea pot,,Kitchen,,40,,http://c
9,Teapot,,Kitchen,,40,,http://c
`

func TestCatalogueTellsWhatEachColumnHolds(t *testing.T) {
	c := sure(Source{Reader: strings.NewReader(shelf)}.Catalogue(CatalogueColumns{}))
	var got []string
	for _, column := range c.data.Columns {
		got = append(got, column.Name+" "+column.Kind.String())
	}
	if want := []string{"name text", "price number", "department category", "tags tags", "brand_id category", "blurb text"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if !slices.Equal(c.data.In("cheap"), []string{"7", "9"}) || c.Titles()["9"] != "Teapot" || len(c.Items()) != 3 || c.data.Columns[c.data.Main].Name != "department" || !strings.Contains(c.String(), "link") {
		t.Errorf("got %v and %v", c, c.Titles())
	}
	_, err := Source{Reader: strings.NewReader(shelf)}.Catalogue(CatalogueColumns{Numbers: []string{"department"}})
	wantErrorWith(t, err, "department", "Camping")
	_, err = Source{Reader: strings.NewReader(shelf)}.Catalogue(CatalogueColumns{Skip: []string{"lnk"}})
	wantErrorWith(t, err, "lnk", "link")
}

func TestCatalogueStaysWithTheData(t *testing.T) {
	c := sure(Source{Reader: strings.NewReader(shelf)}.Catalogue(CatalogueColumns{}))
	r := sure(Source{Reader: strings.NewReader("user,item,step\nann,7,1\nann,9,2\nbob,9,1\nbob,7,2\n")}.Log(Columns{})).WithCatalogue(c).Ratings()
	split := sure(KFold{K: 2}.Split(r))[0]
	folded := sure(sure(Popularity{}.Fit(t.Context(), r)).FoldIn(t.Context(), split.Test))
	for k, part := range []*Ratings{split.Train, split.Test, sure(r.Filter(func(user, _ string, _ float64) bool { return user == "ann" })), folded.train} {
		if part.Catalogue() == nil {
			t.Errorf("part %d has lost it", k)
		}
	}
	wantErrorWith(t, Recommend(t.Context(), folded, Request{Unsold: true}).Err, "TopN")
	wantErrorWith(t, Recommend(t.Context(), sure(Popularity{}.Fit(t.Context(), r.WithCatalogue(nil))), Request{PerCategory: 1}).Err, "WithCatalogue")
}
