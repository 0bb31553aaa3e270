package recsys

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/go-gota/gota/dataframe"

	"github.com/prefbook/prefbook/internal/nearest"
	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/models/scoring"
	"github.com/prefbook/prefbook/recsys/internal/models/topn"
	"github.com/prefbook/prefbook/recsys/internal/output/note"
)

// Request says what Recommend is to list.
type Request struct {
	N     int      // the length of each list; default 10
	Users []string // default everyone that the model knows or, with a Basket, someone whom it does not

	// Basket is what the users have just picked, oldest first. Those items are not offered.
	Basket []string

	Among  []string // only these items, such as those in stock; nil is all that have been sold
	Except []string // never these items

	Repeats bool // what a user has had may be offered again

	// These three need data with a catalogue.
	Category    string // only the items with this category or tag
	PerCategory int    // at most so many items of each category; 0 is no limit
	Unsold      bool   // also the items that nobody has had, which TopN can score

	// AllowUnknown gives an unknown user the population's list, and ignores a basket's unknown items.
	// Without it, either is an error, and so is an Among or an Except with no known item.
	AllowUnknown bool
}

// Recommend lists each user's best items that they have not yet seen, in the columns "user", "rank",
// "item" and "score". Without Users, a basket's user is "basket". The model must be an ItemLister, or else the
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
	sold := m.Items.Len()
	m = m.Widest()
	users, lists, err := r.lists(ctx, m, sold)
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

// lists answers the request. The model's items from sold on are unsold.
func (r Request) lists(ctx context.Context, m scoring.Model, sold int) (users []string, lists [][]topn.Entry, err error) {
	if err := r.check(m, sold); err != nil {
		return nil, nil, err
	}
	candidates, err := r.candidates(m, sold)
	if err != nil {
		return nil, nil, err
	}
	noteUnknownAmong(ctx, m.Items, r.Among)
	asked, err := r.users(m)
	if err != nil {
		return nil, nil, err
	}
	users = asked
	if r.Basket != nil {
		basket, err := r.basket(m)
		if err != nil {
			return nil, nil, err
		}
		m = m.After(basket)
		candidates = without(candidates, basket)
		if r.Users == nil {
			users = []string{"basket"}
		}
	}
	if err := checkFrame("the lists", float64(len(users))*float64(min(r.N, len(candidates))), 4); err != nil || len(candidates) == 0 {
		return nil, nil, err
	}
	if r.PerCategory > 0 {
		lists, err = m.TopCapped(ctx, r.N, asked, candidates, r.Repeats, scoring.Cap{Groups: m.Catalogue.CategoriesOf(m.Items), Most: r.PerCategory})
	} else {
		lists, err = m.Top(ctx, r.N, asked, candidates, r.Repeats)
	}
	return users, lists, err
}

// without takes some items, in any order, out of an ascending list.
func without(items, some []int32) []int32 {
	for _, i := range some {
		if k, found := slices.BinarySearch(items, i); found {
			items = slices.Delete(items, k, k+1)
		}
	}
	return items
}

func (r Request) check(m scoring.Model, sold int) error {
	switch {
	case r.N < 1:
		return fmt.Errorf("n is %d, and must be at least 1", r.N)
	case r.PerCategory < 0:
		return fmt.Errorf("PerCategory is %d, and must not be negative", r.PerCategory)
	case m.Items.Len() == 0:
		return errors.New("the model does not list its items: set Request.Among, or wrap it with TrainedOn")
	case r.Category == "" && r.PerCategory == 0 && !r.Unsold:
		return nil
	case m.Catalogue == nil:
		return errors.New("the model has no catalogue, which Category, PerCategory and Unsold need: fit it on data.WithCatalogue(items)")
	case r.PerCategory > 0 && m.Catalogue.Main < 0:
		return errors.New("the catalogue has no categories for PerCategory to count: name their column in CatalogueColumns.Category")
	case r.Unsold && m.Items.Len() == sold && len(m.Catalogue.Beyond(m.Items)) > 0:
		return errors.New("this model cannot score unsold items: use TopN")
	}
	return nil
}

// candidates lists the items that may be offered. Among and Except may well name items that the model
// has never met, as a stock list does; but if it knows none, they are not its ids.
func (r Request) candidates(m scoring.Model, sold int) ([]int32, error) {
	candidates := ids.Every(sold)
	if r.Unsold || r.Among != nil {
		candidates = ids.Every(m.Items.Len())
	}
	filter := func(field string, names []string, keep bool) error {
		known := knownItems(m.Items, names)
		if len(known) == 0 && len(names) > 0 && !r.AllowUnknown {
			return fmt.Errorf("none of the items in %s is known: %w", field, unknownItem(m.Items, names[0]))
		}
		named := make([]bool, m.Items.Len())
		for _, i := range known {
			named[i] = true
		}
		candidates = slices.DeleteFunc(candidates, func(i int32) bool { return named[i] != keep })
		return nil
	}
	var errs []error
	if r.Among != nil {
		errs = append(errs, filter("Among", r.Among, true))
	}
	if len(r.Except) > 0 {
		errs = append(errs, filter("Except", r.Except, false))
	}
	if r.Category != "" {
		members := m.Catalogue.In(r.Category)
		if members == nil {
			return nil, fmt.Errorf("the catalogue has no category %q%s", r.Category, nearest.Hint(r.Category, m.Catalogue.Categories()))
		}
		errs = append(errs, filter("Category", members, true))
	}
	if err := cmp.Or(errs...); err != nil {
		return nil, err
	}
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

// knownItems numbers those of the items that are known.
func knownItems(items *ids.Index, names []string) []int32 {
	return slices.DeleteFunc(items.FindAll(names), func(i int32) bool { return i == ids.Unknown })
}

func (r Request) users(m scoring.Model) ([]string, error) {
	switch {
	case r.Users == nil && r.Basket != nil:
		return []string{""}, nil // no user has this id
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

func (r Request) basket(m scoring.Model) ([]int32, error) {
	if m.Users.Len() == 0 {
		return nil, errors.New("a basket needs a model that knows what its users have: wrap it with TrainedOn")
	}
	if _, err := findItems(m.Items, r.Basket); err != nil && !r.AllowUnknown {
		return nil, fmt.Errorf("%w; Request.AllowUnknown ignores such items", err)
	}
	return knownItems(m.Items, r.Basket), nil
}

// Audience lists the n users to tell about an item, of those who have not had it, in the columns "user", "rank" and
// "score". The score is a user's chance of picking it, which takes in how active they are. TopN forecasts that where
// it knows the order of events. For any other model it is a rough figure, from the item's place in the user's list.
func Audience(ctx context.Context, m Model, item string, n int) dataframe.DataFrame {
	scorer, err := scorerOf(m)
	if err != nil {
		return failedFrame("Audience: %w", err)
	}
	scorer = scorer.Widest()
	i := scorer.Items.Find(item)
	switch {
	case n < 1:
		return failedFrame("Audience: n is %d, and must be at least 1", n)
	case scorer.Users.Len() == 0:
		return failedFrame("Audience: the model does not list its users: wrap it with TrainedOn")
	case i == ids.Unknown:
		return failedFrame("Audience: %w", unknownItem(scorer.Items, item))
	}
	best, err := scorer.Audience(ctx, n, int32(i))
	if err != nil {
		return failedFrame("Audience: %w", err)
	}
	users, chances := namedEntries(scorer.Users, best)
	return dataframe.New(textColumn("user", users), intColumn("rank", countFrom(1, len(users))), floatColumn("score", chances))
}
