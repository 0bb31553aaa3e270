package recsys

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/go-gota/gota/dataframe"
	"github.com/go-gota/gota/series"

	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/models/bt"
	"github.com/prefbook/prefbook/recsys/internal/models/latent"
	"github.com/prefbook/prefbook/recsys/internal/output/show"
)

// mostClasses is how many Tastes tries by default.
const mostClasses = 32

// startClasses starts a mixture of so many classes, or with 0, of as many up to most as held-out data supports.
func startClasses(ctx context.Context, task string, data latent.Data, classes, most int, seed int64) (latent.Choice, error) {
	if classes == 0 && most > 1 {
		return latent.Choose(ctx, task, data, most, uint64(seed))
	}
	start, err := latent.Start(ctx, data, max(classes, 1), uint64(seed))
	return latent.Choice{Start: start}, err
}

// Tastes answers whether voters disagree, and how. Classes are numbered from 1, largest first.
type Tastes struct {
	Classes  int    // as many as held-out votes support
	Disagree bool   // more than one class is justified
	Model    Fitted // a *PLPAModel or a *PlackettLuceModel of those classes, fitted on all the data

	mixture *mixture
	groups  bt.Groups
	choice  latent.Choice
	noun    string
}

var errOneClass = errors.New("Classes is the most to try, and must be at least 2")

// Tastes asks whether the voters disagree. Classes is the most to try; default 32. Ties are left out.
func (s PLPA) Tastes(ctx context.Context, votes *Pairs) (*Tastes, error) {
	switch {
	case s.Published:
		return nil, errors.New("PLPA.Tastes needs priors to predict held-out votes: leave out Published")
	case s.Classes == 1:
		return nil, fmt.Errorf("PLPA.Tastes: %w", errOneClass)
	case votes.Len() > 0 && votes.users.Len() == 1:
		return nil, errors.New("PLPA.Tastes needs at least two voters: name their column as PairColumns.User")
	}
	if err := s.checkPairs(votes); err != nil {
		return nil, err
	}
	most := cmp.Or(s.Classes, mostClasses)
	s.Classes = 0
	m, choice, err := s.fitClasses(ctx, votes, most)
	if err != nil {
		return nil, err
	}
	groups := bt.Connect(votes.items.Len(), votes.byUser.Winner, votes.byUser.Loser)
	return newTastes(m, &m.mixture, groups, choice, "votes"), nil
}

// Tastes asks whether the voters disagree. Classes is the most to try; default 32.
func (s PlackettLuce) Tastes(ctx context.Context, rankings *Rankings) (*Tastes, error) {
	if s.Classes == 1 {
		return nil, fmt.Errorf("PlackettLuce.Tastes: %w", errOneClass)
	}
	if _, err := s.prepare(rankings); err != nil {
		return nil, err
	}
	most := cmp.Or(s.Classes, mostClasses)
	s.Classes = 0
	m, choice, err := s.fit(ctx, rankings, most)
	if err != nil {
		return nil, err
	}
	groups := make(bt.Groups, rankings.items.Len())
	if !s.TopK {
		firsts := make([]int32, 0, rankings.orders.Len())
		for v := range rankings.Len() {
			firsts = append(firsts, slices.Repeat(rankings.orders.Columns(v)[:1], rankings.orders.Count(v))...)
		}
		groups = bt.Connect(len(groups), firsts, rankings.orders.Col)
	}
	return newTastes(m, &m.mixture, groups, choice, "rankings"), nil
}

func newTastes(m Fitted, classes *mixture, groups bt.Groups, choice latent.Choice, noun string) *Tastes {
	return &Tastes{Classes: classes.classes, Disagree: classes.classes > 1, Model: m, mixture: classes, groups: groups, choice: choice, noun: noun}
}

// DataFrame has a row for each number of "classes" that was tried: its held-out "log-loss", and its "gain"
// over the best smaller number ("against"), with the gain's 95% interval in "low" and "high", and whether
// it was "taken".
func (t *Tastes) DataFrame() dataframe.DataFrame {
	trials := t.choice.Trials
	var classes, against []int
	var taken []bool
	for _, trial := range trials {
		taken = append(taken, trial.Taken)
		classes = append(classes, trial.Classes)
		against = append(against, max(trial.Against, 1))
	}
	return dataframe.New(
		intColumn("classes", classes),
		columnOf("log-loss", trials, func(t latent.Trial) float64 { return t.Loss }),
		intColumn("against", against),
		columnOf("gain", trials, func(t latent.Trial) float64 { return t.Gain }),
		columnOf("low", trials, func(t latent.Trial) float64 { return t.Low }),
		columnOf("high", trials, func(t latent.Trial) float64 { return t.High }),
		series.New(taken, series.Bool, "taken"))
}

// Shares lists each "class" and its "share" of the voters.
func (t *Tastes) Shares() dataframe.DataFrame { return t.mixture.Classes() }

// Memberships lists each voter's chance of being in each class: "user", "class 1", "class 2" and so on.
func (t *Tastes) Memberships() dataframe.DataFrame { return t.mixture.Memberships() }

// Leaderboard is one class's, best first: "rank", "item", "strength" (centred log-odds) and "group". It has
// no intervals, as any that took the classes as known would be too narrow.
func (t *Tastes) Leaderboard(class int) dataframe.DataFrame {
	if class < 1 || class > t.Classes {
		return failedFrame("Leaderboard: there is no class %d: they are numbered from 1 to %d", class, t.Classes)
	}
	strengths := classColumn(t.mixture.profiles, class-1)
	t.groups.Centre(strengths)
	s := standingsOf(t.groups, strengths)
	return dataframe.New(
		intColumn("rank", s.ranks),
		textColumn("item", t.mixture.items.NamesAt(s.items)),
		columnOf("strength", s.items, func(i int32) float64 { return strengths[i] }),
		intColumn("group", s.groups))
}

// standings are the rows of a leaderboard: group by group, best first.
type standings struct {
	items         []int32
	ranks, groups []int
}

// standingsOf leaves out an item that met no other.
func standingsOf(groups bt.Groups, strengths []float64) standings {
	s := standings{ranks: []int{}, groups: []int{}}
	for group, items := range groups.Standings(strengths) {
		if len(items) > 1 {
			s.items = append(s.items, items...)
			s.ranks = append(s.ranks, countFrom(1, len(items))...)
			s.groups = append(s.groups, slices.Repeat([]int{group + 1}, len(items))...)
		}
	}
	return s
}

// mostContrasted bounds the items among which disagreements are sought.
const mostContrasted = 300

// contrast is a pair of items, and the range of the classes' chances that the first wins.
type contrast struct {
	item, against int32
	gap           float64
}

// Disagreements lists the n pairs on which the classes differ most, among the 300 items with the most voters:
// the chance that "item" beats "against" in "class 1", "class 2" and so on, and the "gap" between the
// highest and the lowest. With one class it is empty.
func (t *Tastes) Disagreements(n int) dataframe.DataFrame {
	if n < 1 {
		return failedFrame("Disagreements: n is %d, and must be at least 1", n)
	}
	pairs := t.contrasts()
	pairs = pairs[:min(n, len(pairs))]
	items := make([]string, len(pairs))
	others := make([]string, len(pairs))
	for k, pair := range pairs {
		items[k] = t.mixture.items.Name(int(pair.item))
		others[k] = t.mixture.items.Name(int(pair.against))
	}
	columns := []series.Series{textColumn("item", items), textColumn("against", others)}
	for z := range t.Classes {
		columns = append(columns, columnOf(fmt.Sprintf("class %d", z+1), pairs, func(c contrast) float64 { return t.chance(z, c.item, c.against) }))
	}
	return dataframe.New(append(columns, columnOf("gap", pairs, func(c contrast) float64 { return c.gap }))...)
}

func (t *Tastes) chance(z int, i, j int32) float64 {
	profiles := t.mixture.profiles
	return logistic(float64(profiles.Row(int(i))[z] - profiles.Row(int(j))[z]))
}

// contrasts puts the widest gap first, and in each pair the item that class 1 prefers.
func (t *Tastes) contrasts() (pairs []contrast) {
	if !t.Disagree {
		return nil
	}
	voters := t.mixture.seen.ColumnCounts()
	items := ids.Every(len(voters))
	slices.SortStableFunc(items, func(i, j int32) int { return cmp.Compare(voters[j], voters[i]) })
	items = items[:min(len(items), mostContrasted)]
	chances := make([]float64, t.Classes)
	for place, i := range items {
		for _, j := range items[:place] {
			if t.groups[i] != t.groups[j] {
				continue
			}
			for z := range chances {
				chances[z] = t.chance(z, i, j)
			}
			pair := contrast{i, j, slices.Max(chances) - slices.Min(chances)}
			if chances[0] < 0.5 {
				pair.item, pair.against = j, i
			}
			pairs = append(pairs, pair)
		}
	}
	slices.SortStableFunc(pairs, func(a, b contrast) int { return cmp.Compare(b.gap, a.gap) })
	return pairs
}

// HTML gives the verdict, its evidence, and what tells the classes apart.
func (t *Tastes) HTML() string { return t.card().HTML() }

// String gives the same in plain text.
func (t *Tastes) String() string { return t.card().String() }

func (t *Tastes) card() show.Card {
	const favourites, disagreements = 3, 5
	card := show.Card{
		Title:  "One class: held-out " + t.noun + " give no evidence that the voters disagree",
		Facts:  []show.Fact{{Label: "held-out " + t.noun, Value: show.Count(int(math.Round(t.choice.HeldOut)))}},
		Tables: []show.Table{Show(t.DataFrame()).grid("To leave one class, the gain's 95% interval must lie above 0; after that, one standard error is enough")},
	}
	if t.mixture.label != "" {
		card.Facts = append(card.Facts, show.Fact{Label: "data", Value: t.mixture.label})
	}
	if !t.Disagree {
		return card
	}
	card.Title = fmt.Sprintf("The voters disagree: %d classes predict held-out %s best", t.Classes, t.noun)
	for z, share := range t.mixture.population[:t.Classes] {
		best := standingsOf(t.groups, classColumn(t.mixture.profiles, z)).items
		best = best[:min(favourites, t.groups.Sizes()[0], len(best))]
		card.Facts = append(card.Facts, show.Fact{
			Label: fmt.Sprintf("class %d", z+1),
			Value: fmt.Sprintf("%.0f%% of the voters, led by %q", 100*share, t.mixture.items.NamesAt(best)),
		})
	}
	card.Tables = append(card.Tables, Show(t.Disagreements(disagreements)).grid("The chance that an item wins, where the classes differ most"))
	return card
}

func logistic(x float64) float64 { return 1 / (1 + math.Exp(-x)) }
