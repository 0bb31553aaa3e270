package next

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/prefbook/prefbook/recsys/internal/evaluation/metrics"
	"github.com/prefbook/prefbook/recsys/internal/evaluation/tune"
	"github.com/prefbook/prefbook/recsys/internal/models/topn"
	"github.com/prefbook/prefbook/recsys/internal/numerics/parallel"
	"github.com/prefbook/prefbook/recsys/internal/output/show"
)

// rule is a way to rank that needs no learning.
type rule struct {
	name    string
	weights map[int]float32
}

// fixedRules are the trivial lists, and then the first stage's own order.
var fixedRules = []rule{
	{"Trending", map[int]float32{itemRecent: math.Ln2}},
	{"BuyAgain", map[int]float32{itemRecent: math.Ln2, ownAgain: math.Ln2}},
	{"Popularity", map[int]float32{itemFans: math.Ln2}},
	{"the fixed mix", map[int]float32{mixed: 1}},
}

const trivialRules = 3

func fixedMix() network { return linear(width, fixedRules[trivialRules].weights) }

// teach gives the model its rankers. The network, or else the fixed mix, must show a real gain on the best trivial
// list, on lessons that it has not learnt from.
func (c *course) teach(ctx context.Context, m *Model, repeats bool) error {
	untested := fixedRules[0]
	if repeats {
		untested = fixedRules[1]
	}
	m.ranker, m.Chosen = committee{linear(width, untested.weights)}, untested.name
	if len(c.lessons) > 0 {
		if err := c.choose(ctx, m); err != nil {
			return err
		}
	}
	var err error
	m.ofUnsold, err = c.learnContent(ctx)
	c.lessons = nil // the last tables can use their memory
	return err
}

func (c *course) choose(ctx context.Context, m *Model) error {
	judged := c.lessons[:min(len(c.lessons), mostJudged)]
	var (
		trials  []trial
		rankers []committee
	)
	for _, r := range fixedRules {
		n := linear(width, r.weights)
		trials = append(trials, judge(r.name, judged, func(*lesson) network { return n }))
		rankers = append(rankers, committee{n})
	}
	z := standardise(c.examples(func(l *lesson) *example { return &l.ranked }), width)
	learnt, err := c.learn(ctx, z.ofScaled(fixedMix()))
	if err != nil {
		return err
	}
	trials = append(trials, judge("the learnt ranker", judged, func(l *lesson) network { return learnt[l.user%folds] }))
	for k, n := range learnt {
		learnt[k] = z.ofRaw(n)
	}
	m.ranker = append(rankers, learnt)[c.conclude(m, trials, len(judged))]
	return nil
}

// folds is the number of networks. Each is judged on a share of the users, and learns from all other lessons.
const folds = 4

func (c *course) learn(ctx context.Context, start network) (committee, error) {
	epochs := 6
	if len(c.lessons) >= enoughLessons {
		epochs = 3
	}
	networks := make(committee, folds)
	for fold := range networks {
		others := c.examples(func(l *lesson) *example {
			if l.whole && l.user%folds == fold {
				return nil
			}
			return &l.ranked
		})
		var err error
		if networks[fold], err = train(c.tuner.Step(ctx, "learning"), start, others, epochs, c.Seed+uint64(fold)); err != nil {
			return nil, err
		}
	}
	return networks, nil
}

// learnContent makes the ranker of the unsold, which starts from the cosine of tags.
func (c *course) learnContent(ctx context.Context) (committee, error) {
	const epochs = 3
	cosine := linear(contentWidth, map[int]float32{tagCosine + 1: 4})
	examples := c.examples(func(l *lesson) *example { return &l.content })
	if len(examples) < fewestLessons {
		return committee{cosine}, nil
	}
	z := standardise(examples, contentWidth)
	n, err := train(ctx, z.ofScaled(cosine), examples, epochs, c.Seed)
	if err != nil {
		return nil, err
	}
	return committee{z.ofRaw(n)}, nil
}

// examples picks one from each lesson, and keeps those that have rows. pick may give nil.
func (c *course) examples(pick func(*lesson) *example) (examples []*example) {
	for _, l := range c.lessons {
		if e := pick(l); e != nil && len(e.hits) > 0 {
			examples = append(examples, e)
		}
	}
	return examples
}

// trial is the NDCG of a rule's lists of new items, and of its lists with repeats, on each lesson.
type trial struct {
	name       string
	fresh, all tune.Gains
}

func judge(name string, lessons []*lesson, rankerFor func(*lesson) network) trial {
	t := trial{name, make(tune.Gains, len(lessons)), make(tune.Gains, len(lessons))}
	for k, l := range lessons {
		e := &l.ranked
		scores := rankerFor(l).score(e.rows, len(e.hits))
		ndcg := func(rows, relevant int) float64 {
			list := topn.New(tune.Depth)
			for r := e.outside; r < rows; r++ {
				list.Offer(int32(r), float64(scores[r]))
			}
			return ndcgOf(list.Take(), max(relevant, 1), func(row int32) bool { return e.hits[row] > 0 })
		}
		t.fresh[k] = ndcg(e.fresh, l.fresh)
		t.all[k] = ndcg(len(scores), l.wanted)
	}
	return t
}

func ndcgOf(list []topn.Entry, relevant int, isHit func(item int32) bool) float64 {
	hits := metrics.Hits{Relevant: relevant}
	for position, e := range list {
		if isHit(e.Item) {
			hits.Positions = append(hits.Positions, position)
		}
	}
	return hits.NDCG(tune.Depth)
}

// conclude records the trials, and chooses among them by the mean over both kinds of list.
func (c *course) conclude(m *Model, trials []trial, cases int) (best int) {
	gains := make([]tune.Gains, len(trials))
	for k, t := range trials {
		gains[k] = floats.AddTo(make([]float64, cases), t.fresh, t.all)
		floats.Scale(0.5, gains[k])
		c.tuner.Add(t.name, gains[k].Mean())
		m.Fresh = append(m.Fresh, t.fresh.Mean())
		m.All = append(m.All, t.all.Mean())
	}
	trivial := highestMean(gains[:trivialRules])
	best = trivial
	if lead := tune.Surest(append([]tune.Gains{gains[trivial]}, gains[trivialRules:]...)...); lead > 0 {
		best = trivialRules + lead - 1
	}
	m.Chosen = trials[best].name
	scheme := c.Scheme
	scheme.Repeats = false
	hidden := fmt.Sprintf("%v of the training data (%s cases, %s of them judged with and without repeats)", scheme, show.Count(len(c.lessons)), show.Count(cases))
	c.tuner.Conclude(hidden, tune.ListMetric, gains[best].Mean(), trials[trivial].name, gains[trivial].Mean())
	return best
}

// highestMean chooses among candidates of which none is simpler than another.
func highestMean(gains []tune.Gains) (best int) {
	for k, g := range gains {
		if g.Mean() > gains[best].Mean() {
			best = k
		}
	}
	return best
}

// chooseFirstStage finds the settings at which shortlists hold most of what their users went on to pick, and returns
// the moment's tables. Links fade where lists are for the coming days, and else last, unless the other is a real gain.
func (c *course) chooseFirstStage(ctx context.Context, m moment, users []int) (*tables, error) {
	const mostUsers = 1000
	users = users[:min(len(users), mostUsers)]
	weights := []float32{0.1, 0.3, 1, 3, 10}
	lives := []float64{steady}
	if m.ahead {
		lives = []float64{changing, steady}
	} else if m.past.Dated {
		lives = []float64{steady, changing}
	}
	var (
		best    *tables
		recalls = make([]tune.Gains, len(weights))
		err     error
	)
	for _, lately := range lives {
		if m.tables, err = newTables(ctx, m.past, c.tags, lately, c.Seed); err != nil {
			return nil, err
		}
		if gains := m.recalls(ctx, users, weights[0]); best == nil || gains.Beats(recalls[0]) {
			best, recalls[0], c.lately = m.tables, gains, lately
		}
	}
	m.tables = best
	for k := 1; k < len(weights); k++ {
		recalls[k] = m.recalls(ctx, users, weights[k])
	}
	c.selling = weights[highestMean(recalls)]
	return best, ctx.Err()
}

// recalls judges the users' shortlists at a weight of what is selling. The caller checks ctx.
func (m moment) recalls(ctx context.Context, users []int, selling float32) tune.Gains {
	m.selling = selling
	gains := make(tune.Gains, len(users))
	_ = parallel.For(ctx, parallel.Even(len(users), 16), m.newView, func(v *view, lo, hi int) {
		for k := lo; k < hi; k++ {
			v.turnTo(m.past.Users[users[k]])
			gains[k] = v.recall(m.past.wantedOf(m.future[users[k]]))
		}
	})
	return gains
}

// recall is the share of the wanted items that are in the shortlist, each counting for less the further down the mix it is.
func (v *view) recall(wanted []int32) (share float64) {
	const head = 20
	for _, i := range wanted {
		if v.share[i] == 0 {
			continue
		}
		above := 0
		for _, j := range v.shortlist {
			if v.share[j] > v.share[i] {
				above++
			}
		}
		share += 1 / math.Log2(float64(above+head))
	}
	return share / float64(len(wanted))
}

// strangerLives are the half-lives to try for someone with no history, as multiples of Trending's.
var strangerLives = [...]float64{1, 4, 1000}

// judgeStrangers tries each half-life on the users whose first picks were held back.
func (c *course) judgeStrangers(past Log, future [][]Event) {
	var wanted [][]int32
	for u, picks := range future {
		if items := past.wantedOf(picks); len(past.Users[u].Picks) == 0 && len(items) > 0 {
			wanted = append(wanted, items)
		}
	}
	if wanted == nil {
		return
	}
	for k, life := range strangerLives {
		list := topn.Of(tune.Depth, past.Trend(life*past.HalfLife()), nil)
		for _, items := range wanted {
			c.strangers[k] = append(c.strangers[k], ndcgOf(list, len(items), func(i int32) bool { return contains(items, i) }))
		}
	}
}

// forStrangers is the log of each item's share of what is selling.
func (c *course) forStrangers(log Log) []float64 {
	scores := log.Trend(strangerLives[tune.Surest(c.strangers[:]...)] * log.HalfLife())
	total := floats.Sum(scores)
	for i, trend := range scores {
		scores[i] = max(math.Log(trend/total), unknownScore)
	}
	return scores
}

func contains(ascending []int32, item int32) bool {
	_, found := slices.BinarySearch(ascending, item)
	return found
}
