package recsys

import (
	"cmp"
	"fmt"

	"github.com/prefbook/prefbook/recsys/internal/evaluation/split"
	"github.com/prefbook/prefbook/recsys/internal/output/show"
)

const (
	protocolFolds = 5
	paperUsers    = 10600 // section 5.4: 10,000 to train, 500 to test and 100 to tune
)

// Experiment is what a protocol makes of some ratings.
type Experiment struct {
	Folds  Folds // five; each hides a different fifth of every test user's ratings
	Tuning Split // for choosing settings: it hides ratings of other users, and has none of the test users'

	Items, TrainingUsers, TestUsers, TuningUsers int      // the sizes that were used
	Notes                                        []string // where the data was too small for the protocol

	title string
}

// PaperProtocol is section 5.4 of Liu, Zhao & Yang (2009). It keeps the most-rated items and the
// 10,600 heaviest users. Those whose ratings vary most are the test users; the rest are divided at
// random into tuning and training users. Smaller data gets a smaller protocol, and Notes says so.
type PaperProtocol struct {
	Items         int // default 1,000, as for EachMovie; the paper keeps 2,000 of Netflix
	TrainingUsers int // default 10,000; the paper also has 2,000 and 5,000. A smaller set is part of a larger one.
	TestUsers     int // default 500, and at most a fifth of the users with MinRatings; a fifth as many tune
	MinRatings    int // the fewest that a test or tuning user may have; default 50
	Seed          int64
}

// Split makes the five folds and the tuning split.
func (s PaperProtocol) Split(r *Ratings) (*Experiment, error) {
	c, err := newCohort(s, r, s.Items, s.TestUsers, s.MinRatings, paperUsers)
	if err != nil {
		return nil, err
	}
	c.title = "The protocol of Liu, Zhao & Yang (2009)"
	var training, tuning []int32
	split.Random(s.Seed).Shuffle(len(c.others), func(a, b int) { c.others[a], c.others[b] = c.others[b], c.others[a] })
	for _, u := range c.others {
		if len(tuning) < max(len(c.test)/5, 1) && c.ratings.data.ByUser.Count(int(u)) >= c.minRatings {
			tuning = append(tuning, u)
		} else {
			training = append(training, u)
		}
	}
	training = training[:c.atMost(cmp.Or(s.TrainingUsers, 10000), len(training), "training users")]
	return c.experiment(s.Seed, training, tuning)
}

// RankingProtocol is the benchmark of this package's documentation. It picks items and test users as
// PaperProtocol does, but every other user trains. The users whose ratings vary most after the test
// users', as many again, are the tuning users.
type RankingProtocol struct {
	Items      int // default 1,000
	TestUsers  int // default 500, and at most a fifth of the users with MinRatings
	MinRatings int // the fewest that a test or tuning user may have; default 50
	Seed       int64
}

// Split makes the five folds and the tuning split.
func (s RankingProtocol) Split(r *Ratings) (*Experiment, error) {
	c, err := newCohort(s, r, s.Items, s.TestUsers, s.MinRatings, r.Len())
	if err != nil {
		return nil, err
	}
	c.title = "The ranking protocol"
	return c.experiment(s.Seed, c.others, c.others[:len(c.test)])
}

// cohort is the ratings and users that a protocol keeps.
type cohort struct {
	Experiment
	ratings      *Ratings
	minRatings   int
	test, others []int32 // by falling variance, then those with too few ratings
}

func newCohort(protocol any, r *Ratings, items, testUsers, minRatings, users int) (*cohort, error) {
	if err := checkFit(protocol, r); err != nil {
		return nil, err
	}
	c := &cohort{minRatings: max(cmp.Or(minRatings, 50), protocolFolds)}
	c.Items = c.atMost(cmp.Or(items, 1000), r.items.Len(), "items")
	var err error
	if c.ratings, err = r.TopItems(c.Items); err != nil {
		return nil, err
	}
	pool, eligible, err := split.Cohort(c.ratings.data.ByUser, users, c.minRatings)
	if err != nil {
		return nil, err
	}
	n := c.atMost(cmp.Or(testUsers, 500), eligible/5, "test users")
	c.test, c.others = pool[:n], pool[n:]
	return c, nil
}

// atMost is the wanted number, or else what the data allows, with a note.
func (c *cohort) atMost(wanted, allowed int, what string) int {
	if allowed < wanted {
		c.Notes = append(c.Notes, fmt.Sprintf("the data allows %s %s, not %s", show.Count(allowed), what, show.Count(wanted)))
	}
	return min(wanted, allowed)
}

func (c *cohort) experiment(seed int64, training, tuning []int32) (*Experiment, error) {
	divide := func(measured []int32, folds int) (Folds, error) {
		roles := make([]split.Side, c.ratings.users.Len())
		for _, u := range training {
			roles[u] = split.Train
		}
		for _, u := range measured {
			roles[u] = split.Test
		}
		return foldsOf(c.ratings, c.title, protocolFolds, folds, seed, func(u int) split.Side { return roles[u] })
	}
	e := c.Experiment
	e.TrainingUsers, e.TestUsers, e.TuningUsers = len(training), len(c.test), len(tuning)
	validation, err := divide(tuning, 1)
	if err != nil {
		return nil, err
	}
	e.Tuning = validation[0]
	if e.Folds, err = divide(c.test, protocolFolds); err != nil {
		return nil, err
	}
	return &e, nil
}

// HTML describes the experiment.
func (e *Experiment) HTML() string { return e.card().HTML() }

// String describes the experiment in plain text.
func (e *Experiment) String() string { return e.card().String() }

func (e *Experiment) card() show.Card {
	card := show.Card{Title: e.title, Tables: []show.Table{e.Folds.table()}, Facts: []show.Fact{
		{Label: "items", Value: fmt.Sprintf("the %s most rated", show.Count(e.Items))},
		{Label: "users", Value: fmt.Sprintf("%s train, %s test, %s tune", show.Count(e.TrainingUsers), show.Count(e.TestUsers), show.Count(e.TuningUsers))},
	}}
	for _, note := range e.Notes {
		card.Facts = append(card.Facts, show.Fact{Label: "scaled down", Value: note})
	}
	return card
}
