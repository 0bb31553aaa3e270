package tune

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/data/interactions"
	"github.com/prefbook/prefbook/recsys/internal/evaluation/split"
	"github.com/prefbook/prefbook/recsys/internal/input/build"
	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
)

func noise(random *rand.Rand, cases int, mean float64) Gains {
	gains := make(Gains, cases)
	for k := range gains {
		gains[k] = mean + random.NormFloat64()
	}
	return gains
}

func TestUselessCandidatesPassAsRarelyHoweverManyThereAre(t *testing.T) {
	const runs = 3000
	random := rand.New(rand.NewPCG(1, 1))
	for _, cases := range []int{5, 60} {
		for _, count := range []int{1, 8} {
			passed := 0.0
			for range runs {
				candidates := []Gains{make(Gains, cases)}
				for range count {
					candidates = append(candidates, noise(random, cases, 0))
				}
				passed += float64(min(Surest(candidates...), 1)) / runs
			}
			if !(math.Abs(passed-0.159) < 0.025) {
				t.Errorf("of %d on %d cases, one passed in %.3f of the runs", count, cases, passed)
			}
		}
	}
}

func TestClimbFindsAPlantedPeak(t *testing.T) {
	for _, peak := range []int{-3, 0, 2} {
		shared := noise(rand.New(rand.NewPCG(1, 1)), 200, 0)
		gainsAt := func(level int) Gains {
			gains := noise(rand.New(rand.NewPCG(uint64(level+10), 2)), 200, -float64((level-peak)*(level-peak)))
			for k := range gains {
				gains[k] += 100 * shared[k] // only a paired test sees through this
			}
			return gains
		}
		tuner, kept := Start(t.Context(), "test", 1), 0
		level, _, err := tuner.Climb(t.Context(), gainsAt(0), 0, func(level int) (Candidate, bool) {
			judge := func(context.Context) (Gains, error) { return gainsAt(level), nil }
			return Candidate{Name: fmt.Sprint(level), Judge: judge, Keep: func() { kept = level }}, true
		})
		if err != nil || level != peak || kept != peak {
			t.Errorf("got level %d, kept %d and %v; want %d", level, kept, err, peak)
		}
	}
}

// visits is synthetic: each of 100 users has a new item on each of 20 days, at noon and again at one.
func visits() interactions.Set {
	var users, items []string
	events := build.Ratings{ByUser: sparse.Empty[float64](60)}
	for i := range 60 {
		items = append(items, strconv.Itoa(i))
	}
	for u := range 100 {
		users = append(users, strconv.Itoa(u))
		random := rand.New(rand.NewPCG(uint64(u), 1))
		own := random.Perm(60)[:20]
		slices.Sort(own)
		for k, day := range random.Perm(20) {
			events.ByUser.Col = append(events.ByUser.Col, int32(own[k]), int32(own[k]))
			events.ByUser.Val = append(events.ByUser.Val, 1, 1)
			events.Times = append(events.Times, int64(day*split.Day+12*3600), int64(day*split.Day+13*3600))
		}
		events.ByUser.Append(nil, nil)
	}
	events.Users, events.Items = ids.New(users), ids.New(items)
	return interactions.Sum(events, true)
}

func TestHideRepeatsTheSplit(t *testing.T) {
	for _, c := range []struct {
		scheme          split.Scheme
		lists           bool
		want            split.Way
		hidden, lastDay int
	}{
		{split.Scheme{}, true, split.LastVisit, 100, 18},
		{split.Scheme{}, false, split.AtRandom, 400, -1},
		{split.Scheme{Way: split.AtRandom}, true, split.AtRandom, 400, -1},
		{split.Scheme{Way: split.ByTime, Days: 3}, false, split.ByTime, 300, 16},
		{split.Scheme{Way: split.ByTime, Days: 300}, true, split.ByTime, 700, 12}, // a third, and the rest of that moment
		{split.Scheme{Way: split.LastMoment, Repeats: true}, true, split.LastMoment, 100, 19},
		{split.Scheme{Way: split.LastMoment}, true, split.AtRandom, 400, -1}, // it would hide only repeats
	} {
		data := visits()
		data.Scheme = c.scheme
		h := HideOnce(data, Plan{Lists: c.lists, Users: 100, Share: 0.2})
		lastDay := -1
		if h.Train.Times != nil {
			lastDay = int(slices.Max(h.Train.Times) / split.Day)
		}
		if h.Scheme.Way != c.want || h.Test.Len() != c.hidden || h.Wanted.Len() != c.hidden || lastDay != c.lastDay {
			t.Errorf("%+v: %s; training ends on day %d", c, Describe(h), lastDay)
		}
	}
}

func TestRandomFoldsHideEachValueOnce(t *testing.T) {
	data := visits()
	hidden := map[[2]string]int{}
	for h := range Hide(data, Plan{Users: 100, Share: 0.2, Folds: 5}) {
		if _, _, found := h.Train.Cells().Overlap(h.Test); found || h.Train.Len()+h.Test.Len() != data.Len() {
			t.Fatal("a fold's parts do not make up the data")
		}
		for u, user := range h.Test.Users.Names() {
			for _, item := range h.Test.Items.NamesAt(h.Test.Columns(u)) {
				hidden[[2]string{user, item}]++
			}
		}
	}
	if len(hidden) != data.Len() {
		t.Errorf("%d of %d values were hidden", len(hidden), data.Len())
	}
}
