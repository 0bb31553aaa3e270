package recsys

import (
	"bytes"
	"io"

	"github.com/prefbook/prefbook/recsys/internal/output/store"
)

// ratingsSplit is all that decides a fold of ratings.
type ratingsSplit struct {
	Split
	zero float64 // the rating whose gain is zero; it depends on the other folds too
}

func (s ratingsSplit) write(w io.Writer) error { return store.Save(w, s.persist) }

func (s ratingsSplit) encode() ([]byte, error) {
	var data bytes.Buffer
	err := s.write(&data)
	return data.Bytes(), err
}

func decodeSplit(data []byte) (s ratingsSplit, err error) {
	err = store.Load(bytes.NewReader(data), int64(len(data)), s.persist)
	return s, err
}

func (s *ratingsSplit) persist(a *store.Archive) {
	a.Float64("zero", &s.zero)
	persistRatings(a, "train", &s.Train)
	persistRatings(a, "test", &s.Test)
}

// persistRatings saves or loads all of some ratings but their notes. None at all are loaded as nil.
func persistRatings(a *store.Archive, name string, ratings **Ratings) {
	const ratingsAndTheirGiven = 3
	defer a.Nest(ratingsAndTheirGiven)()
	present := (*ratings).Len() > 0
	a.Bool(name, &present)
	if !present {
		return
	}
	if a.Loading() {
		*ratings = new(Ratings)
	}
	r := *ratings
	a.String("label", &r.label)
	a.IDs("users", &r.users)
	a.IDs("items", &r.items)
	a.Pattern("cells", &r.byUser.Pattern, r.users.Len(), r.items.Len())
	a.Float64s("values", &r.byUser.Val, r.byUser.Len())
	a.Bool("counts", &r.counts)
	a.Bool("summed", &r.summed)
	a.Float64("low", &r.scale[0])
	a.Float64("high", &r.scale[1])
	if a.Optional("times", r.times != nil) {
		a.Int64s("times", &r.times, r.Len())
	}
	persistRatings(a, "given", &r.given)
}
