package next

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"slices"

	"github.com/prefbook/prefbook/recsys/internal/data/interactions"
	"github.com/prefbook/prefbook/recsys/internal/evaluation/split"
	"github.com/prefbook/prefbook/recsys/internal/evaluation/tune"
	"github.com/prefbook/prefbook/recsys/internal/models/content"
	"github.com/prefbook/prefbook/recsys/internal/numerics/memory"
	"github.com/prefbook/prefbook/recsys/internal/numerics/sparse"
)

// Problem says what to learn.
type Problem struct {
	Scheme   split.Scheme   // what lists are for; it is InOrder
	Tags     sparse.Pattern // a row for each of the data's items, and then for each unsold one
	Seed     uint64
	Timeless bool // the caller has a model that needs no order, and takes ErrTooFewCases
}

// The bounds on learning. They are sizes and not times, so that the same data gives the same model.
const (
	mostLessons   = 24_000
	enoughLessons = 10_000 // no further part is held back once there are so many
	mostRounds    = 4
	fewestLessons = 50
	mostJudged    = 2000
)

// Steps is about how many steps Fit reports.
const Steps = mostRounds + folds + 1

// ErrTooFewCases says that few users came back, and that they hardly repeat themselves. The order then adds nothing.
var ErrTooFewCases = errors.New("too few users come back to learn from the order of events")

// Fit learns from the end of the data how to rank, and then makes the tables from all of it.
func (p Problem) Fit(ctx context.Context, data interactions.Set, tuner *tune.Tuner) (*Model, error) {
	if err := memory.Check("the ranker", p.bytes(data)); err != nil {
		return nil, err
	}
	// Where most users never come back, a log's order lies within their sessions. That of ratings is only the order of asking.
	sessions := p.Scheme.Way == split.LastVisit && LogOf(data, false).mostlyOneDay()
	if sessions && !data.Counts && p.Timeless {
		return nil, ErrTooFewCases
	}
	m := &Model{reading: p.reading(data, sessions)}
	m.log = m.read(data, p.Tags.Rows())
	return m, p.fit(ctx, m, tuner)
}

func (p Problem) fit(ctx context.Context, m *Model, tuner *tune.Tuner) error {
	c := course{Problem: p, tags: content.Weigh(p.Tags), tuner: tuner}
	if err := c.gather(ctx, m.log); err != nil {
		return err
	}
	again := m.log.repeatShare()
	if p.Timeless && len(c.lessons) < fewestLessons && again < habitual {
		return ErrTooFewCases
	}
	if err := c.teach(ctx, m, again >= habitual || p.Scheme.Repeats); err != nil {
		return err
	}
	var err error
	if m.tables, err = newTables(tuner.Step(ctx, "reading the whole log"), m.log, c.tags, cmp.Or(c.lately, steady), p.Seed); err != nil {
		return err
	}
	m.selling = cmp.Or(c.selling, 1)
	m.anyone = c.forStrangers(m.log)
	m.open()
	m.weighSignals()
	return ctx.Err()
}

// habitual is the share of repeats from which a log's users are taken to buy things again.
const habitual = 0.05

// reading tells how the data becomes a Log. A split at a moment may part a day, so its visits are moments too.
func (p Problem) reading(data interactions.Set, sessions bool) reading {
	r := reading{weighing: weighingOf(data)}
	if p.Scheme.Way == split.ByTime {
		r.horizon = p.Scheme.Days
	} else {
		r.byMoment = p.Scheme.Way != split.LastVisit || sessions
	}
	return r
}

// bytes estimates what Fit needs: copies of the events, the links, the SVD and the lessons.
func (p Problem) bytes(data interactions.Set) float64 {
	const perEvent, perLink, rowsPerLesson = 100, 2 * 4 * (ways + 2), 200
	users, items, events := data.Users.Len(), p.Tags.Rows(), data.Events().ByUser.Len()
	links := min(float64(items*linksKept(items)), 2*linkWindow*float64(events))
	lessons := min(users*mostRounds, mostLessons) * min(rowsPerLesson, items) * width * 4
	return perEvent*float64(events) + perLink*links + svdOf(users, items, data.Len(), 0).Bytes(users, items) + float64(lessons)
}

// course is the lessons that a log's end gives, and what is chosen on them.
type course struct {
	Problem
	tags  content.Tags
	tuner *tune.Tuner

	lessons   []*lesson
	lately    float64 // these two are 0 until they are chosen
	selling   float32
	strangers [len(strangerLives)]tune.Gains
}

// gather holds back the end of the log, and then the end of the rest, until there are enough lessons.
func (c *course) gather(ctx context.Context, log Log) error {
	random := rand.New(rand.NewPCG(c.Seed, 0))
	for round := 0; round < mostRounds && len(c.lessons) < enoughLessons; round++ {
		past, future, ok := log.holdBack(c.Scheme)
		if !ok {
			break
		}
		log = past
		c.judgeStrangers(past, future)
		users := slices.DeleteFunc(random.Perm(len(future)), func(u int) bool {
			return len(past.Users[u].Picks) == 0 || !slices.ContainsFunc(future[u], past.wanted)
		})
		if len(users) == 0 {
			continue
		}
		r := moment{past: past, future: future, ahead: c.Scheme.Way == split.ByTime}
		var err error
		if ctx := c.tuner.Step(ctx, "reading the past"); c.lately == 0 {
			r.tables, err = c.chooseFirstStage(ctx, r, users)
		} else {
			r.tables, err = newTables(ctx, past, c.tags, c.lately, c.Seed)
		}
		if err != nil {
			return err
		}
		r.selling = c.selling
		users = users[:min(len(users), mostLessons-len(c.lessons))]
		lessons, err := r.lessons(ctx, users, mostJudged-len(c.lessons), random.Uint64())
		if err != nil {
			return err
		}
		c.lessons = append(c.lessons, lessons...)
	}
	return ctx.Err()
}
