package recsys

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/go-gota/gota/dataframe"

	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/models/scoring"
	"github.com/prefbook/prefbook/recsys/internal/models/topn"
	"github.com/prefbook/prefbook/recsys/internal/output/note"
)

// Request says what Recommend is to list.
type Request struct {
	N      int      // the length of each list; default 10
	Users  []string // default everyone that the model knows
	Basket []string // instead of Users: the items of someone whom the model does not know
	Among  []string // only these items, such as those in stock; nil is all
	Except []string // never these items

	Repeats bool // what a user has had may be offered again

	// AllowUnknown gives an unknown user the population's list, and ignores a basket's unknown items.
	// Without it, either is an error.
	AllowUnknown bool
}

// Recommend lists each user's best items that they have not yet seen, in the columns "user", "rank",
// "item" and "score". A basket's user is "basket". The model must be an ItemLister, or else the
// request must have Among.
func Recommend(ctx context.Context, m Model, r Request) dataframe.DataFrame {
	scorer, err := scorerOf(m)
	if err != nil {
		return failedFrame("Recommend: %w", err)
	}
	r.N = cmp.Or(r.N, 10)
	return r.answer(ctx, scorer)
}

// Recommend lists the n best items that each user has not yet seen, in the columns "user", "rank",
// "item" and "score". With no users given, it covers them all; an empty list that is not nil gives no rows.
// The function Recommend can do more.
func (m *fitted) Recommend(n int, users ...string) dataframe.DataFrame {
	return Request{N: n, Users: users}.answer(context.Background(), m.scorer())
}

func (r Request) answer(ctx context.Context, m scoring.Model) dataframe.DataFrame {
	if m.Items.Len() == 0 {
		m.Data = scoring.Listed(nil, r.Among, nil)
	}
	users, lists, err := r.lists(ctx, m)
	if err != nil {
		return failedFrame("Recommend: %w", err)
	}
	size := 0
	for _, list := range lists {
		size += len(list)
	}
	owners := make([]string, 0, size)
	ranks := make([]int, 0, size)
	items := make([]string, 0, size)
	scores := make([]float64, 0, size)
	for k, list := range lists {
		for rank, e := range list {
			owners = append(owners, users[k])
			ranks = append(ranks, rank+1)
			items = append(items, m.Items.Name(int(e.Item)))
			scores = append(scores, e.Score)
		}
	}
	return dataframe.New(textColumn("user", owners), intColumn("rank", ranks), textColumn("item", items), floatColumn("score", scores))
}

func (r Request) lists(ctx context.Context, m scoring.Model) (users []string, lists [][]topn.Entry, err error) {
	if r.N < 1 {
		return nil, nil, fmt.Errorf("n is %d, and must be at least 1", r.N)
	}
	candidates, err := r.candidates(m.Items)
	if err != nil {
		return nil, nil, err
	}
	noteUnknownAmong(ctx, m.Items, r.Among)
	if r.Basket != nil {
		list, err := r.basketList(ctx, m, candidates)
		return []string{"basket"}, [][]topn.Entry{list}, err
	}
	users, err = r.users(m)
	if err != nil {
		return nil, nil, err
	}
	if err := checkFrame("the lists", float64(len(users))*float64(min(r.N, len(candidates))), 4); err != nil {
		return nil, nil, err
	}
	lists, err = m.Top(ctx, r.N, users, candidates, r.Repeats)
	return users, lists, err
}

// candidates lists the items that may be offered. Among and Except may well name items that the model
// has never met, as a stock list does; but if it knows none, they are not its ids.
func (r Request) candidates(items *ids.Index) ([]int32, error) {
	if items.Len() == 0 {
		return nil, errors.New("the model does not list its items: set Request.Among, or wrap it with TrainedOn")
	}
	if r.Among == nil && len(r.Except) == 0 {
		return ids.Every(items.Len()), nil
	}
	allowed := slices.Repeat([]bool{r.Among == nil}, items.Len())
	mark := func(field string, names []string, allow bool) error {
		known := knownItems(items, names)
		if len(known) == 0 && len(names) > 0 {
			return fmt.Errorf("none of the items in %s is known: %w", field, unknownItem(items, names[0]))
		}
		for _, i := range known {
			allowed[i] = allow
		}
		return nil
	}
	if err := mark("Among", r.Among, true); err != nil {
		return nil, err
	}
	if err := mark("Except", r.Except, false); err != nil {
		return nil, err
	}
	candidates := slices.DeleteFunc(ids.Every(items.Len()), func(i int32) bool { return !allowed[i] })
	if len(candidates) == 0 {
		return nil, scoring.ErrNoCandidates
	}
	return candidates, nil
}

// noteUnknownAmong counts the items that the model has never met, if they are most of the list.
func noteUnknownAmong(ctx context.Context, items *ids.Index, among []string) {
	unknown := slices.DeleteFunc(slices.Clone(among), func(item string) bool { return items.Find(item) != ids.Unknown })
	if 2*len(unknown) > len(among) {
		note.Printf(ctx, "%d of the %d items in Among are unknown to the model, such as %.60q; it has ids such as %.60q", len(unknown), len(among), unknown[0], items.Name(0))
	}
}

// knownItems numbers those of the items that are known, in ascending order and once each.
func knownItems(items *ids.Index, names []string) []int32 {
	found := slices.DeleteFunc(items.FindAll(names), func(i int32) bool { return i == ids.Unknown })
	slices.Sort(found)
	return slices.Compact(found)
}

func (r Request) users(m scoring.Model) ([]string, error) {
	switch {
	case r.Users == nil && m.Users.Len() == 0:
		return nil, errors.New("the model does not list its users: set Request.Users")
	case r.Users == nil:
		return m.Everyone(), nil
	case r.AllowUnknown || m.Users.Len() == 0:
		return r.Users, nil
	}
	for _, user := range r.Users {
		if !m.Knows(user) {
			return nil, fmt.Errorf("%w; Request.AllowUnknown gives such users the population's list", unknownUser(m.Users, user))
		}
	}
	return r.Users, nil
}

func (r Request) basketList(ctx context.Context, m scoring.Model, candidates []int32) ([]topn.Entry, error) {
	switch {
	case r.Users != nil:
		return nil, errors.New("set Users or Basket, not both")
	case m.Users.Len() == 0:
		return nil, errors.New("a basket needs a model that knows what its users have: wrap it with TrainedOn")
	}
	if !r.AllowUnknown {
		if _, err := findItems(m.Items, r.Basket); err != nil {
			return nil, fmt.Errorf("%w; Request.AllowUnknown ignores such items", err)
		}
	}
	return m.TopForBasket(ctx, r.N, knownItems(m.Items, r.Basket), candidates)
}
