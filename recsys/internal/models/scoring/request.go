package scoring

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/go-gota/gota/dataframe"

	"github.com/prefbook/prefbook/internal/nearest"
	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/models/topn"
	"github.com/prefbook/prefbook/recsys/internal/output/gota"
	"github.com/prefbook/prefbook/recsys/internal/output/note"
)

// Request is recsys.Request, with N filled in.
type Request struct {
	N             int
	Users         []string
	Basket        []string
	Among, Except []string
	Repeats       bool
	Category      string
	PerCategory   int
	Unsold        bool
	AllowUnknown  bool
}

// Answer gives the lists, in the columns "user", "rank", "item" and "score".
func (r Request) Answer(ctx context.Context, m Model) dataframe.DataFrame {
	if m.Items.Len() == 0 {
		m.Data = Listed(nil, r.Among, nil)
	}
	sold := m.Items.Len()
	m = m.Widest()
	users, lists, err := r.lists(ctx, m, sold)
	if err != nil {
		return gota.Failed("Recommend: %w", err)
	}
	entries := slices.Concat(lists...)
	owners := make([]string, 0, len(entries))
	ranks := make([]int, 0, len(entries))
	for k, list := range lists {
		for place := range list {
			owners = append(owners, users[k])
			ranks = append(ranks, place+1)
		}
	}
	items, scores := Named(m.Items, entries)
	return dataframe.New(gota.Text("user", owners), gota.Ints("rank", ranks), gota.Text("item", items), gota.Floats("score", scores))
}

// lists answers the request. The model's items from sold on are unsold.
func (r Request) lists(ctx context.Context, m Model, sold int) (users []string, lists [][]topn.Entry, err error) {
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
	if err := gota.Check("the lists", float64(len(users))*float64(min(r.N, len(candidates))), 4); err != nil || len(candidates) == 0 {
		return nil, nil, err
	}
	if r.PerCategory > 0 {
		lists, err = m.TopCapped(ctx, r.N, asked, candidates, r.Repeats, Cap{Groups: m.Catalogue.CategoriesOf(m.Items), Most: r.PerCategory})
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

func (r Request) check(m Model, sold int) error {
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
func (r Request) candidates(m Model, sold int) ([]int32, error) {
	candidates := ids.Every(sold)
	if r.Unsold || r.Among != nil {
		candidates = ids.Every(m.Items.Len())
	}
	filter := func(field string, names []string, keep bool) error {
		known := knownItems(m.Items, names)
		if len(known) == 0 && len(names) > 0 && !r.AllowUnknown {
			return fmt.Errorf("none of the items in %s is known: %w", field, UnknownItem(m.Items, names[0]))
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
		return nil, ErrNoCandidates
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

func (r Request) users(m Model) ([]string, error) {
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
			return nil, fmt.Errorf("%w; Request.AllowUnknown gives such users the population's list", UnknownUser(m.Users, user))
		}
	}
	return r.Users, nil
}

func (r Request) basket(m Model) ([]int32, error) {
	if m.Users.Len() == 0 {
		return nil, errors.New("a basket needs a model that knows what its users have: wrap it with TrainedOn")
	}
	if _, err := FindItems(m.Items, r.Basket); err != nil && !r.AllowUnknown {
		return nil, fmt.Errorf("%w; Request.AllowUnknown ignores such items", err)
	}
	return knownItems(m.Items, r.Basket), nil
}

// Named gives the ids and the scores of a list.
func Named(index *ids.Index, entries []topn.Entry) (items []string, scores []float64) {
	items = make([]string, len(entries))
	scores = make([]float64, len(entries))
	for k, e := range entries {
		items[k] = index.Name(int(e.Item))
		scores[k] = e.Score
	}
	return items, scores
}
