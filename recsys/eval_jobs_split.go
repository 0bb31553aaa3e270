package recsys

import (
	"bytes"
	"io"

	"github.com/prefbook/prefbook/recsys/internal/data/interactions"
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
	var r Ratings
	if *ratings != nil {
		r = **ratings
	}
	data := &r.data
	interactions.PersistPart(a, name, &data, &r.label)
	if a.Loading() && data.Len() > 0 {
		*ratings = r.ratings(*data)
	}
}
