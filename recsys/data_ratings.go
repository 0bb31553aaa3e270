package recsys

import (
	"slices"

	"github.com/go-gota/gota/dataframe"
	"github.com/go-gota/gota/series"

	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/data/interactions"
	"github.com/prefbook/prefbook/recsys/internal/input/build"
	"github.com/prefbook/prefbook/recsys/internal/input/read"
	"github.com/prefbook/prefbook/recsys/internal/output/gota"
	"github.com/prefbook/prefbook/recsys/internal/output/show"
)

// Ratings is an immutable set of ratings or counts, at most one for each user and item. Ids are text.
// Counts keep the events that they add up, so they can be split by time.
type Ratings struct {
	dataset
	data interactions.Set
}

// NewRatings makes Ratings from three lists of one length: users[k] gave items[k] ratings[k].
// Equal ratings of one item by one user merge, and different ones are an error.
// [Source.NewRatings] takes settings.
func NewRatings(users, items []string, ratings []float64) (*Ratings, error) {
	return Source{}.NewRatings(users, items, ratings)
}

// RatingsByUser makes Ratings in place, for data too large to list first. It calls fill once for each
// user, on several threads, to write counts[user] distinct positions in items, and their ratings.
// The users must be in the order in which Ratings.Users would list them.
func RatingsByUser(users, items []string, counts []int, fill func(user int, items []int32, ratings []float64)) (*Ratings, error) {
	return Source{}.RatingsByUser(users, items, counts, fill)
}

func newRatings(r read.Ratings, err error) (*Ratings, error) {
	if err != nil {
		return nil, err
	}
	return &Ratings{dataset{users: r.Users, items: r.Items, notes: r.Notes}, r.Set}, nil
}

// Len is the number of ratings.
func (r *Ratings) Len() int {
	if r == nil {
		return 0
	}
	return r.data.Len()
}

// Labelled returns the same ratings under a label, such as "synthetic", which their summary and that
// of any part of them shows.
func (r *Ratings) Labelled(label string) *Ratings {
	labelled := *r
	labelled.label = label
	return &labelled
}

// IsCounts reports whether the values count events, such as plays or purchases, rather than rate items.
func (r *Ratings) IsCounts() bool { return r != nil && r.data.Counts }

// AsCounts returns the same values, known to be counts. One of 0 or less says that nothing happened,
// and is left out.
func (r *Ratings) AsCounts() *Ratings {
	counts := r.ratings(r.data.AsCounts())
	counts.notes = slices.Clip(r.notes)
	counts.notes.Count("totals of 0 or less, left out", r.Len()-counts.Len())
	return counts
}

// Users lists the users' ids in order.
func (r *Ratings) Users() []string { return r.users.List() }

// Items lists the items' ids in order.
func (r *Ratings) Items() []string { return r.items.List() }

// Of lists the items that a user rated, and the ratings. Both are empty for an unknown user.
func (r *Ratings) Of(user string) (items []string, ratings []float64) {
	u := r.users.Find(user)
	if u == ids.Unknown {
		return []string{}, []float64{}
	}
	columns, values := r.data.ByUser.Row(u)
	return r.items.NamesAt(columns), slices.Clone(values)
}

// Dims is the number of users and of items.
func (r *Ratings) Dims() (users, items int) {
	if r.Len() == 0 {
		return 0, 0
	}
	return r.users.Len(), r.items.Len()
}

// Row gives the ratings of the user at index u: the items' indices, ascending, and the values.
// It makes no copy, so the caller must not change them.
func (r *Ratings) Row(u int) (items []int32, values []float64) {
	items, values = r.data.ByUser.Row(u)
	return slices.Clip(items), slices.Clip(values)
}

// UserAt is the id of the user at index u.
func (r *Ratings) UserAt(u int) string { return r.users.Name(u) }

// ItemAt is the id of the item at index i.
func (r *Ratings) ItemAt(i int) string { return r.items.Name(i) }

// UserIndex is the index of a user, and whether they have a rating.
func (r *Ratings) UserIndex(user string) (u int, known bool) {
	u = r.users.Find(user)
	return u, u != ids.Unknown
}

// ItemIndex is the index of an item, and whether it has a rating.
func (r *Ratings) ItemIndex(item string) (i int, known bool) {
	i = r.items.Find(item)
	return i, i != ids.Unknown
}

// Scale is the one that Source.Scale declared, or else the lowest and the highest rating.
func (r *Ratings) Scale() (low, high float64) { return r.set().Range() }

// DataFrame lists the ratings by user and item, in the columns "user", "item", "rating" and, if there
// is an order, "timestamp", in Unix seconds, or "step".
func (r *Ratings) DataFrame() dataframe.DataFrame {
	if r == nil {
		r = new(Ratings)
	}
	return valuesFrame(r.data.Ratings, "rating", r.Len())
}

// valuesFrame lists the first n values.
func valuesFrame(r build.Ratings, name string, n int) dataframe.DataFrame {
	const mostColumns = 4
	if err := gota.Check("DataFrame", float64(n), mostColumns); err != nil {
		return dataframe.DataFrame{Err: err}
	}
	columns := []series.Series{
		gota.Text("user", rowNames(r.Users, r.ByUser.Start, n)),
		gota.Text("item", r.Items.NamesAt(r.ByUser.Col[:n])),
		gota.Floats(name, r.ByUser.Val[:n]),
	}
	if r.Times != nil {
		columns = append(columns, gota.Of(r.OrderName(), r.Times[:n], func(t int64) int { return int(t) }))
	}
	return dataframe.New(columns...)
}

// subset keeps the ratings for which keep is true, and the users and items that still have one.
// keep gets the user and the rating's position, in order.
func (r *Ratings) subset(keep func(user, position int) bool) *Ratings {
	return r.ratings(r.data.Subset(keep))
}

// set is the ratings as the internal packages take them. r may be nil.
func (r *Ratings) set() interactions.Set {
	if r == nil {
		return interactions.Set{}
	}
	return r.data
}

// checkScale refuses ratings that are all too small to compute with, or have grown too large by summing.
func (r *Ratings) checkScale() error { return build.CheckSizes(r.data.ByUser.Val) }

// Histogram counts the ratings at each level, in the columns "rating" and "count". A scale of more
// than 21 levels is cut into ten equal bins, each named by its middle.
func (r *Ratings) Histogram() dataframe.DataFrame {
	levels, counts, _ := r.data.Histogram()
	return dataframe.New(gota.Floats("rating", levels), gota.Ints("count", counts))
}

// HTML summarises the ratings: counts, density and histogram.
func (r *Ratings) HTML() string { return r.card().HTML() }

// String is the summary as plain text.
func (r *Ratings) String() string { return r.card().String() }

func (r *Ratings) card() show.Card {
	if r.Len() == 0 {
		return show.Card{Title: "No ratings"}
	}
	card := r.data.Card()
	return r.summary(card.Title, card.Facts, card.Tables...)
}
