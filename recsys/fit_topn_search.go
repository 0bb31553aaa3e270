package recsys

import (
	"context"
	"errors"
	"fmt"
	"math"
	"runtime/debug"
	"strings"

	"github.com/prefbook/prefbook/recsys/internal/evaluation/tune"
	"github.com/prefbook/prefbook/recsys/internal/models/blend"
	"github.com/prefbook/prefbook/recsys/internal/models/ease"
	"github.com/prefbook/prefbook/recsys/internal/models/events"
	"github.com/prefbook/prefbook/recsys/internal/numerics/loop"
	"github.com/prefbook/prefbook/recsys/internal/numerics/memory"
	"github.com/prefbook/prefbook/recsys/internal/output/settings"
	"github.com/prefbook/prefbook/recsys/internal/output/show"
	"github.com/prefbook/prefbook/recsys/internal/output/store"
)

// The limits of TopN's search. They are sizes and not times, so that the same data gives the same model.
const (
	validationUsers   = 6000
	validationBaskets = 2000

	largestEASE        = 12_000 // items
	largestEASEByUsers = 4000   // users, where it is solved on their side and so is slower to score
	largestTunedEASE   = 5000

	// Of (users + items)·rank², which a step of ImplicitALS costs, and about what an SVD does.
	largestFilter   = 2e10
	largestALS      = 1e11
	largestTunedALS = 1e10

	eventsPerFactor = 300
	worthWidening   = 0.01 // the least gain, as a share, that repays twice the rank
)

// topNSearch chooses TopN's members.
type topNSearch struct {
	train    *Ratings
	seed     int64
	held     tune.Holdout
	record   searchRecord
	progress loop.Progress
}

// searchRecord is what a TopNModel says of its search.
type searchRecord struct {
	summary, skipped string
	tried            []string
	gains            []float64
}

// eventFitter is a fitter that can be tried on a part of the data.
type eventFitter interface {
	Fitter
	method(train *Ratings) eventMethod
}

// memberTrial is a fitter, its model of the data that is not hidden, and how that does on the rest.
type memberTrial[F eventFitter] struct {
	fitter F
	model  *events.Model
	gains  tune.Gains
}

// run returns the members, with Popularity last, and their weights.
func (s *topNSearch) run(ctx context.Context) ([]Fitter, []blend.Curve, error) {
	values := s.train.data.ByUser
	if err := memory.Check("its hidden part", tune.Bytes(values)); err != nil {
		return nil, nil, err
	}
	weighing := weighingOf(s.train, events.Once)
	s.held = tune.Hide(values, weighing, tune.Limits{Users: validationUsers, PerUser: values.Cols}, uint64(s.seed))
	popular, err := s.held.Judge(ctx, events.Popular(events.Popularity(s.held.Train.Pattern)))
	if err != nil {
		return nil, nil, err
	}
	s.record.add("Popularity", popular)

	var (
		fitters []Fitter
		models  []*events.Model
		refusal error
	)
	for _, choose := range []func(context.Context) (Fitter, *events.Model, error){s.chooseALS, s.chooseLinearFilter, s.chooseEASE} {
		fitter, model, err := choose(ctx)
		switch {
		case errors.Is(err, memory.ErrTooLarge):
			refusal = err
			s.record.skip(memberKind(fitter) + ", for want of memory")
		case err != nil:
			return nil, nil, err
		default:
			fitters = append(fitters, fitter)
			models = append(models, model)
		}
	}
	if len(models) == 0 {
		return nil, nil, refusal
	}
	cases := s.held.WithBaskets(weighing, validationBaskets, blend.ShortLength, uint64(s.seed))
	mixture, err := cases.Mix(s.step(ctx, "blending"), models)
	if err != nil {
		return nil, nil, err
	}
	gains := mixture.Gains[:s.held.Len()]
	s.record.add("the blend", gains)
	s.record.summary = fmt.Sprintf("%s hidden items of %s users, with an NDCG@%d of %.3f against popularity's %.3f",
		show.Count(s.held.Wanted.Len()), show.Count(s.held.Len()), tune.Depth, gains.Mean(), popular.Mean())
	s.held = tune.Holdout{} // the final fits can use its memory
	return append(fitters, Popularity{}), mixture.Curves, nil
}

func (s *topNSearch) chooseALS(ctx context.Context) (Fitter, *events.Model, error) {
	start := ImplicitALS{NoPopularity: true, Seed: s.seed}.filled(s.train)
	best, err := tryMember(ctx, s, start)
	if err != nil {
		return start, nil, err
	}
	users, items := s.train.Dims()
	widen := func(largest float64) func(ImplicitALS, float64) (ImplicitALS, bool) {
		return func(f ImplicitALS, by float64) (ImplicitALS, bool) {
			f.Rank *= int(by)
			return f, f.Rank <= min(users, items, s.train.Len()/eventsPerFactor, 1024) && float64(users+items)*float64(f.Rank*f.Rank) <= largest
		}
	}
	penalise := func(f ImplicitALS, by float64) (ImplicitALS, bool) {
		f.Penalty *= by
		return f, true
	}
	trust := func(f ImplicitALS, by float64) (ImplicitALS, bool) {
		f.Penalty *= (1 + by*f.Confidence) / (1 + f.Confidence)
		f.Confidence *= by
		return f, true
	}
	best.climb(ctx, s, widen(largestTunedALS), worthWidening, 2)
	best.climb(ctx, s, penalise, 0, 1.2, 1/1.2)
	best.climb(ctx, s, trust, 0, 2, 0.5)
	if _, tuned := widen(largestTunedALS)(best.fitter, 2); !tuned {
		best.climb(ctx, s, widen(largestALS), worthWidening, 2)
	}
	return best.fitter, best.model, ctx.Err()
}

// The linear filter alone is the most cautious member, which suits short histories.
func (s *topNSearch) chooseLinearFilter(ctx context.Context) (Fitter, *events.Model, error) {
	only, err := tryMember(ctx, s, GraphFilter{LinearOnly: true, NoPopularity: true, Seed: s.seed})
	return only.fitter, only.model, err
}

// chooseEASE falls back on the whole graph filter, which adds nothing beside EASE.
func (s *topNSearch) chooseEASE(ctx context.Context) (Fitter, *events.Model, error) {
	side := ease.Side(s.train.Dims())
	if side > largestEASE || side < s.train.items.Len() && side > largestEASEByUsers {
		s.record.skip("EASE, for the size of its table")
		users, items := s.train.Dims()
		filter := GraphFilter{NoPopularity: true, Seed: s.seed}
		filter.Rank = min(usualFilterRank(s.train), int(math.Sqrt(largestFilter/float64(users+items))))
		only, err := tryMember(ctx, s, filter)
		return only.fitter, only.model, err
	}
	best, err := tryMember(ctx, s, EASE{Penalty: 200, NoPopularity: true})
	if err != nil {
		return best.fitter, nil, err
	}
	penalise := func(f EASE, by float64) (EASE, bool) {
		f.Penalty *= by
		return f, side <= largestTunedEASE
	}
	best.climb(ctx, s, penalise, 0, 3, 1.0/3)
	return best.fitter, best.model, ctx.Err()
}

func tryMember[F eventFitter](ctx context.Context, s *topNSearch, fitter F) (memberTrial[F], error) {
	t := memberTrial[F]{fitter: fitter}
	method := fitter.method(s.train)
	// Twice its size leaves room for the garbage of earlier trials, and for the members after it.
	if err := checkMemory(fitter, 2*method.bytes); err != nil {
		return t, err
	}
	ctx = s.step(ctx, "trying "+memberKind(fitter))
	var err error
	if t.model, _, err = method.fitValues(ctx, s.held.Train); err != nil {
		return t, err
	}
	t.gains, err = s.held.Judge(ctx, t.model)
	s.record.add(memberName(method.settings), t.gains)
	return t, err
}

// climb changes one setting by the first of the factors that gains, and again for as long as it gains.
// A gain is at least the given share. change reports whether its result is within the limits.
func (t *memberTrial[F]) climb(ctx context.Context, s *topNSearch, change func(F, float64) (F, bool), least float64, factors ...float64) {
	const mostMoves = 4
	for _, factor := range factors {
		moves := 0
		for ; moves < mostMoves && ctx.Err() == nil; moves++ {
			fitter, allowed := change(t.fitter, factor)
			if !allowed {
				break
			}
			next, err := tryMember(ctx, s, fitter)
			if errors.Is(err, memory.ErrTooLarge) {
				s.record.skip(memberName(fitter) + ", for want of memory")
			}
			if err != nil || !next.gains.Beats(t.gains) || next.gains.Mean() < (1+least)*t.gains.Mean() {
				break
			}
			*t = next
		}
		if moves > 0 {
			return
		}
	}
}

// step reports the next piece of work, and returns the context to do it in.
func (s *topNSearch) step(ctx context.Context, note string) context.Context {
	const usualSteps, largeCatalogue = 14, 20_000
	if s.train.items.Len() > largeCatalogue {
		debug.FreeOSMemory() // or the tables of earlier trials would double the peak
	}
	s.progress.Done++
	s.progress.Total = max(usualSteps, s.progress.Done+1)
	s.progress.Note = note
	loop.Report(ctx, s.progress)
	return loop.Within(ctx, &s.progress)
}

func (s *topNSearch) finish(ctx context.Context) {
	s.progress.Total = s.progress.Done
	s.progress.Finished = true
	loop.Report(ctx, s.progress)
}

func memberKind(f Fitter) string { return settings.TypeName(f) }

// memberName leaves out the setting that all of TopN's members share.
func memberName(f Fitter) string {
	return strings.Replace(fitterName(f), ", NoPopularity: true", "", 1)
}

func (r *searchRecord) add(name string, gains tune.Gains) {
	r.tried = append(r.tried, name)
	r.gains = append(r.gains, gains.Mean())
}

func (r *searchRecord) skip(what string) {
	r.skipped = strings.TrimPrefix(r.skipped+"; "+what, "; ")
}

func (r *searchRecord) persist(a *store.Archive) {
	a.String("summary", &r.summary)
	a.String("skipped", &r.skipped)
	tried := strings.Join(r.tried, "\n")
	a.String("tried", &tried)
	r.tried = strings.Split(tried, "\n")
	a.Float64s("gains", &r.gains, len(r.tried))
}
