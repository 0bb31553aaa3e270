package next

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/prefbook/prefbook/recsys/internal/evaluation/split"
	"github.com/prefbook/prefbook/recsys/internal/evaluation/tune"
	"github.com/prefbook/prefbook/recsys/internal/models/content"
	"github.com/prefbook/prefbook/recsys/internal/numerics/simd"
	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
)

// walks is synthetic: a user takes the item after their last, or else a random one. What precedes is no guide,
// which the fixed mix cannot know.
func walks(users, items int) Log {
	random := rand.New(rand.NewPCG(1, 1))
	log := Log{Users: make([]History, users), Items: items}
	for u := range log.Users {
		item := random.IntN(items)
		for visit := range int32(6) {
			log.Users[u].Picks = append(log.Users[u].Picks, Event{Item: int32(item), Visit: visit, Amount: 1})
			item = (item + 1 + random.IntN(6)) % items
			if random.IntN(3) == 0 {
				item = random.IntN(items)
			}
		}
	}
	return log
}

func TestLinksAreTheCountsOfPairs(t *testing.T) {
	log := walks(200, 30)
	fans := slices.Repeat([]float64{1}, log.Items)
	got, err := itemLinks(t.Context(), log, fans, steady)
	if err != nil {
		t.Fatal(err)
	}
	var want [30][30]float64
	for _, h := range log.Users {
		for a, from := range h.Picks {
			for b, to := range h.Picks[a+1:] {
				if from.Item != to.Item {
					want[from.Item][to.Item] += math.Pow(nearness, float64(b))
				}
			}
		}
	}
	k, _ := got.Find(0, 1)
	unit := want[0][1] / float64(got.link(k)[follows])
	for i, row := range want {
		for j, count := range row {
			link := 0.0
			if k, found := got.Find(i, int32(j)); found {
				link = unit * float64(got.link(k)[follows])
			}
			if math.Abs(link-count) > 2e-3*count {
				t.Fatalf("%d follows %d by %v, want %v", j, i, link, count)
			}
		}
	}
}

func TestGradientIsTheSlopeOfTheLikelihood(t *testing.T) {
	const rows, fresh = 11, 7
	random := rand.New(rand.NewPCG(2, 2))
	normals := func(count int) []float32 {
		values := simd.Make(count)
		for k := range values {
			values[k] = float32(0.3 * random.NormFloat64())
		}
		return values
	}
	n := network{contentWidth, normals((contentWidth + 1) * units)}
	e := &example{rows: normals(padRows(rows) * contentWidth), offsets: normals(rows), hits: make([]float32, rows), fresh: fresh}
	e.hits[2], e.hits[9] = 1, 1
	likelihood := func(change int, by float64) float64 {
		weight := func(k int) float64 {
			if k == change {
				return float64(n.weights[k]) + by
			}
			return float64(n.weights[k])
		}
		var scores, sums [rows + 1]float64
		for r := range rows {
			scores[r] = float64(e.offsets[r])
			for h := range units {
				input := 0.0
				for s := range contentWidth {
					input += float64(e.rows[r*contentWidth+s]) * weight(s*units+h)
				}
				if h == 0 || input > 0 {
					scores[r] += input * weight(contentWidth*units+h)
				}
			}
			sums[r+1] = sums[r] + math.Exp(scores[r])
		}
		return scores[2] - math.Log(sums[fresh]) + (scores[2]+scores[9])/2 - math.Log(sums[rows])
	}
	trainer := newTrainer(n, padRows(rows))
	trainer.add(n, e)
	for k, got := range trainer.gradient {
		const step = 1e-6
		if want := (likelihood(k, step) - likelihood(k, -step)) / (2 * step); math.Abs(float64(got)-want) > 1e-4 {
			t.Fatalf("weight %d has the slope %v, want %v", k, got, want)
		}
	}
}

// If a signal had seen its own case, the ranker would gain on cases that belong to other users too.
func TestShuffledCasesRemoveTheGainOverTheMix(t *testing.T) {
	log := walks(800, 250)
	past, future, _ := log.holdBack(split.Scheme{Way: split.LastVisit})
	tags := content.Weigh(sparse.Blank(log.Items, 0))
	tables, err := newTables(t.Context(), past, tags, steady, 0)
	if err != nil {
		t.Fatal(err)
	}
	tables.selling = 1
	users := rand.New(rand.NewPCG(3, 3)).Perm(len(future))
	taught, judged := users[:500], users[500:]
	lessons := func(future [][]Event, users []int, whole int) []*lesson {
		lessons, err := moment{tables, past, future, false}.lessons(t.Context(), users, whole, 0)
		if err != nil {
			t.Fatal(err)
		}
		return lessons
	}
	truth := lessons(future, judged, len(judged))
	ndcg := func(n network) tune.Gains { return judge("", truth, func(*lesson) network { return n }).fresh }
	learnt := func(future [][]Event) tune.Gains {
		c := course{lessons: lessons(future, taught, 0)}
		ranked := c.examples(func(l *lesson) *example { return &l.ranked })
		z := standardise(ranked, width)
		n, err := train(t.Context(), z.ofScaled(fixedMix()), ranked, 4, 0)
		if err != nil {
			t.Fatal(err)
		}
		return ndcg(z.ofRaw(n))
	}
	mix, honest, shuffled := ndcg(fixedMix()), learnt(future), learnt(append(future[1:], future[0]))
	if honest.Mean() < 1.1*mix.Mean() || !honest.Beats(mix) || shuffled.Mean() > mix.Mean() {
		t.Errorf("the mix has %.3f, the ranker %.3f, and the ranker of shuffled cases %.3f", mix.Mean(), honest.Mean(), shuffled.Mean())
	}
}

func TestHoldingBackLeavesNothingLaterInThePast(t *testing.T) {
	log := Log{Items: 3, Dated: true, Today: 100, Users: []History{
		{Picks: []Event{{0, 0, 10, 1}, {1, 1, 20, 1}, {2, 2, 95, 1}}, Returns: []Event{{0, 0, 11, 1}, {1, 1, 97, 1}}},
		{Picks: []Event{{0, 0, 10, 1}, {1, 0, 10, 1}, {2, 1, 100, 1}}},
		{Picks: []Event{{0, 0, 30, 1}}, Returns: []Event{{0, 0, 99, 1}}},
	}}
	past, future, ok := log.holdBack(split.Scheme{Way: split.ByTime, Days: 10})
	if !ok || past.picks() != 5 || len(future[0]) != 1 || len(past.Users[0].Returns) != 1 || len(past.Users[2].Returns) != 0 || past.Today >= 95 {
		t.Errorf("got %+v and %v", past, future)
	}
}
