package recsys

import (
	"github.com/go-gota/gota/dataframe"

	"github.com/prefbook/prefbook/recsys/internal/output/show"
)

// Histogram counts the ratings at each level, in the columns "rating" and "count". A scale of more
// than 21 levels is cut into ten equal bins, each named by its middle.
func (r *Ratings) Histogram() dataframe.DataFrame {
	levels, counts, _ := r.data.Histogram(r.Scale())
	return dataframe.New(floatColumn("rating", levels), intColumn("count", counts))
}

// HTML summarises the ratings: counts, density and histogram.
func (r *Ratings) HTML() string { return r.card().HTML() }

// String is the summary as plain text.
func (r *Ratings) String() string { return r.card().String() }

func (r *Ratings) card() show.Card {
	if r.Len() == 0 {
		return show.Card{Title: "No ratings"}
	}
	card := r.data.Card(r.Scale())
	return r.summary(card.Title, card.Facts, card.Tables...)
}
