package interactions

import (
	"slices"

	"github.com/prefbook/prefbook/recsys/internal/data/catalogue"
	"github.com/prefbook/prefbook/recsys/internal/evaluation/split"
	"github.com/prefbook/prefbook/recsys/internal/input/build"
	"github.com/prefbook/prefbook/recsys/internal/output/store"
)

// Persist saves or loads all that the set has. Without values, it is only who has seen what.
func (s *Set) Persist(a *store.Archive) {
	a.IDs("users", &s.Users)
	a.IDs("items", &s.Items)
	cells, values, low, high := "seen", "ratings", "declared low", "declared high"
	if a.Optional("cells.start", false) { // a comparison of version 1
		cells, values, low, high = "cells", "values", "low", "high"
	}
	a.Pattern(cells, &s.ByUser.Pattern, s.Users.Len(), s.Items.Len())
	rated := a.Loading() || s.ByUser.Val != nil
	if a.Optional("rated", true) {
		a.Bool("rated", &rated)
	}
	if !rated {
		return
	}
	a.Float64s(values, &s.ByUser.Val, s.Len())
	a.Must(build.CheckSizes(s.ByUser.Val))
	a.Flag("counts", &s.Counts)
	summed := false
	a.Flag("summed", &summed)
	if a.Optional(low, s.Scale != [2]float64{}) {
		a.Float64(low, &s.Scale[0])
		a.Float64(high, &s.Scale[1])
	}
	persistOrder(a, "", &s.Ratings)
	if summed { // version 1 kept only the last time of several events, which does not put them in order
		s.Times = nil
	}
	persistEvents(a, "log", &s.Log)
	a.Require(s.Log.ByUser.Len() == 0 || s.Log.Times != nil && s.Times != nil, "its log has no order")
	persistEvents(a, "returned", &s.Returned)
	if a.Optional("catalogue.start", s.Catalogue != nil) {
		if a.Loading() {
			s.Catalogue = new(catalogue.Catalogue)
		}
		s.Catalogue.Persist(a)
	}
	persistScheme(a, &s.Scheme)
	if a.Optional("given", s.Given != nil) {
		PersistPart(a, "given", &s.Given, new(string))
	}
	if a.Optional("left-out repeats", s.Repeats != nil) {
		PersistPart(a, "left-out repeats", &s.Repeats, new(string))
	}
}

// PersistPart saves or loads a part of a split, and its label. An empty one is loaded as nil.
func PersistPart(a *store.Archive, name string, part **Set, label *string) {
	const deepest = 3 // a test set, and what its users show
	defer a.Nest(deepest)()
	present := *part != nil && (*part).Len() > 0
	a.Bool(name, &present)
	if !present {
		return
	}
	if a.Loading() {
		*part = new(Set)
	}
	a.String("label", label)
	(*part).Persist(a)
	a.Require((*part).ByUser.Val != nil, "the part %q has no values", name)
}

func persistOrder(a *store.Archive, prefix string, r *build.Ratings) {
	if a.Optional(prefix+"times", r.Times != nil) {
		a.Int64s(prefix+"times", &r.Times, r.ByUser.Len())
		a.Flag(prefix+"times are steps", &r.Steps)
	}
}

// persistEvents is for values with ids of their own, in which a user may have an item several times.
func persistEvents(a *store.Archive, name string, r *build.Ratings) {
	if !a.Optional(name+" users.start", r.ByUser.Len() > 0) {
		return
	}
	a.IDs(name+" users", &r.Users)
	a.IDs(name+" items", &r.Items)
	m := &r.ByUser
	a.Indices(name+".columns", &m.Col, a.Starts(name+".start", &m.Start, r.Users.Len()), r.Items.Len())
	if a.Loading() {
		m.Cols = r.Items.Len()
	}
	for u := range m.Rows() {
		if !slices.IsSorted(m.Columns(u)) {
			a.Require(false, "row %d of the record %q is out of order", u, name)
		}
	}
	a.Float64s(name+".amounts", &m.Val, m.Len())
	persistOrder(a, name+".", r)
}

func persistScheme(a *store.Archive, s *split.Scheme) {
	if a.Optional("scheme", *s != split.Scheme{}) {
		a.Settings("scheme", s)
		a.Require(0 <= s.Way && s.Way < split.Ways, "it was split in a way that this version does not know")
	}
}
