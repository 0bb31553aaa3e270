package tune

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/data/interactions"
	"github.com/prefbook/prefbook/recsys/internal/evaluation/metrics"
	"github.com/prefbook/prefbook/recsys/internal/evaluation/split"
	"github.com/prefbook/prefbook/recsys/internal/input/build"
	"github.com/prefbook/prefbook/recsys/internal/models/scoring"
	"github.com/prefbook/prefbook/recsys/internal/models/topn"
	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
	"github.com/prefbook/prefbook/recsys/internal/output/show"
)

// Plan says how much to hide at random, and for what.
type Plan struct {
	Lists   bool                     // the model ranks the catalogue
	Wanted  func(value float64) bool // of the hidden values, those that a list should have; nil is all
	Users   int                      // the most to test
	PerUser int                      // the most to hide of each; 0 is no limit
	Share   float64                  // of a user's values
	Folds   int                      // the most; 0 is one
	Seed    uint64
}

// Holdout is training data in two parts.
type Holdout struct {
	Scheme split.Scheme
	Train  interactions.Set // if it was hidden at random, with all the users and items
	Test   scoring.Data
	Users  []int32                // those of Train who have something wanted in Test, ascending
	Wanted sparse.Matrix[float64] // a row for each of them, on Train's items
}

// Bytes estimates what one Holdout needs.
func Bytes(data interactions.Set) float64 {
	return 26*float64(data.Len()) + 16*float64(data.ByUser.Rows()) + 40*float64(len(data.Events().Times))
}

// Hide does to training data what the user did to get it. Data that was split in order is split so again,
// once. Any other gives successive folds at random, none of which hides what another does.
func Hide(data interactions.Set, p Plan) iter.Seq[Holdout] {
	if p.Wanted == nil {
		p.Wanted = func(float64) bool { return true }
	}
	return func(yield func(Holdout) bool) {
		if train, test, ok := InOrder(data, p.Lists, int64(p.Seed)); ok {
			yield(p.holdout(train, test.Cells()))
			return
		}
		for fold := range max(p.Folds, 1) {
			h := p.atRandom(data, fold)
			if fold > 0 && h.Test.Len() == 0 || !yield(h) {
				return
			}
		}
	}
}

// HideOnce is the first fold of Hide.
func HideOnce(data interactions.Set, p Plan) Holdout {
	p.Folds = 1
	return slices.Collect(Hide(data, p))[0]
}

// fewestReturning is the number of users on both sides below which a split in order shows too little.
const fewestReturning = 50

// InOrder splits data as it was split itself, if that was in order. For lists, data that was never split
// gives up each user's last visit. It reports false where the data is to be hidden at random.
func InOrder(data interactions.Set, lists bool, seed int64) (train, test interactions.Set, ok bool) {
	scheme := data.Scheme
	if scheme.Way == split.Unsplit && lists {
		scheme.Way = split.LastVisit
	}
	if !scheme.InOrder() {
		return train, test, false
	}
	sides, err := scheme.Hide(data.CasesFor(scheme), seed)
	if err != nil {
		return train, test, false // it has no order, or all its times are equal
	}
	train, test, err = data.Divide(scheme, sides)
	returning := slices.DeleteFunc(train.Users.FindAll(test.Users.Names()), func(u int32) bool { return u == ids.Unknown })
	return train, test, err == nil && len(returning) >= fewestReturning
}

// atRandom hides some values of random users. Every user and item keeps one, and a user keeps all unless
// something wanted is hidden. The draws follow the users' ids, and so not the order of a table's rows.
func (p Plan) atRandom(data interactions.Set, fold int) Holdout {
	values := data.ByUser
	random := rand.New(rand.NewPCG(p.Seed, 1))
	byID := ids.Every(values.Rows())
	slices.SortFunc(byID, func(a, b int32) int { return ids.Compare(data.Users.Name(int(a)), data.Users.Name(int(b))) })
	left := values.ColumnCounts()
	hidden := make([]bool, values.Len())
	var users []int32
	for _, n := range random.Perm(len(byID)) {
		if len(users) == p.Users {
			break
		}
		u := int(byID[n])
		count := values.Count(u)
		size := min(int(math.Ceil(p.Share*float64(count))), cmp.Or(p.PerUser, count), max(count-1, 0))
		places := random.Perm(count)[min(fold*size, count):min((fold+1)*size, count)]
		for k := range places {
			places[k] += values.Start[u]
		}
		places = slices.DeleteFunc(places, func(k int) bool { return left[values.Col[k]] == 1 })
		if !slices.ContainsFunc(places, func(k int) bool { return p.Wanted(values.Val[k]) }) {
			continue
		}
		users = append(users, int32(u))
		for _, k := range places {
			hidden[k] = true
			left[values.Col[k]]--
		}
	}
	slices.Sort(users)
	train := data.Unordered()
	train.Scheme = split.Scheme{Way: split.AtRandom}
	train.ByUser = values.Where(ids.Every(values.Rows()), func(k int) bool { return !hidden[k] })
	test := scoring.Data{Users: ids.New(data.Users.NamesAt(users)), Items: data.Items}
	test.Matrix = values.Where(users, func(k int) bool { return hidden[k] })
	return p.holdout(train, test)
}

// holdout finds whose lists can be judged, and takes an even sample if they are too many.
func (p Plan) holdout(train interactions.Set, test scoring.Data) Holdout {
	h := Holdout{Scheme: train.Scheme, Train: train, Test: test}
	later := build.Ratings{Users: test.Users, Items: test.Items, ByUser: test.Matrix}
	wanted := later.On(train.Users, train.Items).ByUser
	for u := range wanted.Rows() {
		if _, values := wanted.Row(u); slices.ContainsFunc(values, p.Wanted) {
			h.Users = append(h.Users, int32(u))
		}
	}
	if all := h.Users; len(all) > p.Users {
		h.Users = make([]int32, p.Users)
		for k := range h.Users {
			h.Users[k] = all[k*len(all)/p.Users]
		}
	}
	h.Wanted = wanted.Where(h.Users, func(k int) bool { return p.Wanted(wanted.Val[k]) })
	return h
}

// Describe says what some folds hid.
func Describe(folds ...Holdout) string {
	values, users := 0, 0
	for _, h := range folds {
		values += h.Test.Len()
		users = max(users, h.Test.Users.Len())
	}
	return fmt.Sprintf("%v of the training data (%s %s of %s users)", folds[0].Scheme, show.Count(values), folds[0].Train.Noun(), show.Count(users))
}

// Depth is the length of the lists that are judged.
const Depth = 20

// ListMetric is the name of what Lists measures.
var ListMetric = fmt.Sprint("NDCG@", Depth)

// Lists judges a model of Train by the NDCG of each user's list.
func (h Holdout) Lists(ctx context.Context, model scoring.Engine) (Gains, error) {
	query := topn.Query{N: Depth, Users: h.Users, Seen: h.Train.ByUser.Pattern, Candidates: ids.Every(h.Wanted.Cols), Repeats: h.Scheme.Repeats}
	lists, err := scoring.Top(ctx, model, query)
	if err != nil {
		return nil, err
	}
	gains := make(Gains, len(lists))
	for k, list := range lists {
		hits := metrics.Hits{Relevant: h.Wanted.Count(k)}
		for position, e := range list {
			if _, found := h.Wanted.Find(k, e.Item); found {
				hits.Positions = append(hits.Positions, position)
			}
		}
		gains[k] = hits.NDCG(Depth)
	}
	return gains, nil
}
