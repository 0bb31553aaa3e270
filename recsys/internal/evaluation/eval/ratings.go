package eval

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/evaluation/metrics"
	"github.com/prefbook/prefbook/recsys/internal/models/scoring"
	"github.com/prefbook/prefbook/recsys/internal/models/topn"
)

// Ratings is a fold of ratings or counts. Train may be empty.
type Ratings struct {
	Train, Test scoring.Data
	Returned    scoring.Data // in training
	Repeats     bool         // the test keeps what users have in training, and lists may offer it
	Zero        float64      // the rating whose gain is zero
}

// Noun implements Fold.
func (Ratings) Noun() string { return "ratings" }

// Users implements Fold.
func (f Ratings) Users() *ids.Index { return f.Test.Users }

// parts implements divided. A good figure on repeats can hide a failure on new items, so the first
// metric of hits is also given for each, on the same lists.
func (f Ratings) parts(measures []Measure) []Measure {
	k := slices.IndexFunc(measures, func(m Measure) bool { return m.OfHits != nil })
	if !f.Repeats || k < 0 {
		return nil
	}
	part := func(name string, hits func(*Outcome) metrics.Hits) Measure {
		m := measures[k]
		m.Name += ", " + name
		m.Needs = "held-out " + name
		m.Optional = true
		m.OfUser = func(o *Outcome) (value, weight float64) {
			if hits(o).Relevant == 0 {
				return 0, 0
			}
			return m.OfHits(hits(o)), 1
		}
		return m
	}
	return []Measure{
		part("repeats", func(o *Outcome) metrics.Hits { return o.RepeatHits }),
		part("new items", func(o *Outcome) metrics.Hits { return o.NewHits }),
	}
}

// Check implements Fold.
func (f Ratings) Check(measures []Measure) error {
	if f.Test.Len() == 0 {
		return errors.New("the test set is empty; if users only had again what they have in training, test on that with the split's WithRepeats")
	}
	if user, item, found := f.Train.Overlap(f.Test); found && !f.Repeats {
		return fmt.Errorf("the rating of item %q by user %q is in both the training and the test set; if it was really had again, use the split's WithRepeats", item, user)
	}
	for _, m := range measures {
		switch {
		case m.Task == RankCatalogue && f.Train.Len() == 0:
			return errors.New("ranking the catalogue needs the split's training set")
		case m.Task == RankHeldOut && !m.Serial && !f.Rankable():
			return fmt.Errorf("no order can fail %s here, as no user has held-out values that differ: use a metric of the whole catalogue, such as CatalogueNDCG{}", m.Name)
		case m.Task == PredictRatings && f.constant():
			return fmt.Errorf("%s says nothing here, as every value is %g: use a metric of the whole catalogue, such as CatalogueNDCG{}", m.Name, f.Test.Val[0])
		}
	}
	return nil
}

func (f Ratings) constant() bool {
	differs := func(value float64) bool { return value != f.Test.Val[0] }
	return f.Train.Len() > 0 && !slices.ContainsFunc(f.Train.Val, differs) && !slices.ContainsFunc(f.Test.Val, differs)
}

// Rankable reports whether any order of the held-out items can be wrong.
func (f Ratings) Rankable() bool { return f.Unrankable() < f.Test.Users.Len() }

// Unrankable counts the test users whose held-out values are all equal, so that no order is wrong.
func (f Ratings) Unrankable() (users int) {
	for u := range f.Test.Users.Len() {
		_, values := f.Test.Row(u)
		if slices.Min(values) == slices.Max(values) {
			users++
		}
	}
	return users
}

// Observe implements Fold.
func (f Ratings) Observe(ctx context.Context, m Model, measures []Measure) (Observation, error) {
	if user, item, found := m.HasSeen(f.unseen()); found {
		return Observation{}, fmt.Errorf("the rating of item %q by user %q is in the test set, but the model has seen it: fit on the split's Train", item, user)
	}
	depth := 0
	needScores := false
	for _, measure := range measures {
		depth = max(depth, measure.Depth)
		needScores = needScores || measure.Task != RankCatalogue
	}
	var (
		scores []float64
		lists  rankedLists
		err    error
	)
	if needScores {
		scores, err = m.Cells(ctx, f.Test)
		if err != nil {
			return Observation{}, err
		}
	}
	if depth > 0 {
		lists, err = f.recommend(ctx, m.Model, depth)
		if err != nil {
			return Observation{}, err
		}
	}
	fill := func(u int, o *Outcome) {
		if scores != nil {
			_, o.Ratings = f.Test.Row(u)
			o.Scores = scores[f.Test.Start[u]:f.Test.Start[u+1]]
			o.List.Set(o.Ratings, o.Scores)
			o.Zero = f.Zero
			o.Scale = m.Scale
		}
		if depth > 0 {
			lists.fill(f.Test, u, o)
		}
	}
	seen := Observation{Counts: f.counts(), Zero: f.Zero, Fill: fill, Cost: f.Test.Count, Exposure: lists.exposure, Activity: f.activity}
	if depth > 0 {
		seen.Groups = lists.byPopularity(f.Test)
	}
	return seen, nil
}

// unseen is the test's cells that no honest model has.
func (f Ratings) unseen() scoring.Data {
	if !f.Repeats {
		return f.Test
	}
	repeated := f.Test.In(f.Train)
	unseen := scoring.Data{Users: f.Test.Users, Items: f.Test.Items}
	unseen.Pattern = f.Test.Filter(func(u, k int) bool { return !repeated(u, k) })
	return unseen
}

func (f Ratings) activity(user int) int {
	u := f.Train.Users.Find(f.Test.Users.Name(user))
	if u == ids.Unknown {
		return 0
	}
	return f.Train.Count(u)
}

func (f Ratings) counts() Counts {
	c := Counts{Cases: f.Test.Len(), Unrankable: f.Unrankable()}
	if f.Train.Len() == 0 {
		return c
	}
	for _, u := range f.Train.Users.FindAll(f.Test.Users.Names()) {
		if u == ids.Unknown {
			c.UnknownUsers++
		}
	}
	for i, n := range f.Test.ColumnCounts() {
		if f.Train.Items.Find(f.Test.Items.Name(i)) == ids.Unknown {
			c.UnknownItems += n
		}
	}
	return c
}

// rankedLists is each test user's best training items, less those that they have in training.
type rankedLists struct {
	lists     [][]topn.Entry
	catalogue *Catalogue
	inTest    []int32                       // each training item's number in the test set
	repeated  func(user, position int) bool // of a cell of the test set
}

func (f Ratings) recommend(ctx context.Context, m scoring.Model, depth int) (rankedLists, error) {
	m = m.On(f.Train)
	m.Returned = f.Returned
	lists, err := m.Top(ctx, depth, f.Test.Users.Names(), ids.Every(f.Train.Items.Len()), f.Repeats)
	return rankedLists{lists, newCatalogue(f.Train), f.Test.Items.FindAll(f.Train.Items.Names()), f.Test.In(f.Train)}, err
}

func (r rankedLists) fill(test scoring.Data, u int, o *Outcome) {
	o.Catalogue = r.catalogue
	o.HeldOut = func() []string { return test.Items.NamesAt(test.Columns(u)) }
	o.Recommended = o.Recommended[:0]
	for _, hits := range []*metrics.Hits{&o.Hits, &o.RepeatHits, &o.NewHits} {
		*hits = metrics.Hits{Positions: hits.Positions[:0]}
	}
	kindOf := func(cell int) *metrics.Hits {
		if r.repeated(u, cell) {
			return &o.RepeatHits
		}
		return &o.NewHits
	}
	o.Hits.Relevant = test.Count(u)
	for cell := test.Start[u]; cell < test.Start[u+1]; cell++ {
		kindOf(cell).Relevant++
	}
	for position, e := range r.lists[u] {
		o.Recommended = append(o.Recommended, e.Item)
		if cell, hit := test.Find(u, r.inTest[e.Item]); hit {
			o.Hits.Positions = append(o.Hits.Positions, position)
			kindOf(cell).Positions = append(kindOf(cell).Positions, position)
		}
	}
}

func (r rankedLists) exposure(depth int) []float64 {
	counts := make([]float64, len(r.inTest))
	for _, list := range r.lists {
		for _, e := range list[:min(depth, len(list))] {
			counts[e.Item]++
		}
	}
	return counts
}
