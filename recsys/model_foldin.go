package recsys

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/data/interactions"
	"github.com/prefbook/prefbook/recsys/internal/input/build"
	"github.com/prefbook/prefbook/recsys/internal/models/scoring"
)

// FoldIn calls the FoldIn method of any model of this package, such as one from Load, or FoldInModel
// of your own. The result also knows the users in extra.
func FoldIn(ctx context.Context, m Model, extra *Ratings) (Fitted, error) {
	if k, ok := builtin(m); ok {
		return k.foldIn(ctx, m, extra)
	}
	scorer, err := scorerOf(m)
	if err != nil {
		return nil, fmt.Errorf("FoldIn: %w", err)
	}
	folded, err := foldInOwn(ctx, m, extra)
	if err != nil {
		return nil, err
	}
	if scorer.Items.Len() == 0 {
		return TrainedOn(folded, extra), nil
	}
	known, err := KnownTo(m, extra)
	if err != nil {
		return nil, err
	}
	old := interactions.Set{Ratings: build.Ratings{Users: scorer.Users, Items: scorer.Items, ByUser: scorer.Matrix}, Counts: extra.IsCounts()}
	all, _, err := old.FoldIn(known.data)
	if err != nil {
		return nil, fmt.Errorf("FoldIn: %w", err)
	}
	return TrainedOn(folded, extra.ratings(all)), nil
}

// foldInOwn looks for a Folder inside this package's wrappers.
func foldInOwn(ctx context.Context, m Model, extra *Ratings) (Model, error) {
	if k, ok := builtin(m); ok {
		return k.foldIn(ctx, m, extra)
	}
	switch m := m.(type) {
	case Folder:
		return m.FoldInModel(ctx, extra)
	case *trainedModel:
		return foldInOwn(ctx, m.inner, extra)
	case scaledModel:
		folded, err := foldInOwn(ctx, m.Model, extra)
		return scaledModel{folded, m.low, m.high}, err
	}
	return nil, errors.New("FoldIn: a model of your own needs the method FoldInModel; see Folder")
}

// KnownTo keeps the ratings of items that a model knows, for FoldIn.
func KnownTo(m Model, r *Ratings) (*Ratings, error) {
	scorer, err := scorerOf(m)
	if err != nil {
		return nil, fmt.Errorf("KnownTo: %w", err)
	}
	if r.Len() == 0 {
		return nil, fmt.Errorf("KnownTo: %w", errNoRatings)
	}
	known := r.data.Among(scorer.Items)
	if known.Len() == 0 {
		return nil, fmt.Errorf("KnownTo: no rating is left: %w", scoring.UnknownItem(scorer.Items, r.items.Name(0)))
	}
	return r.ratings(known), nil
}

// folding is a model with users added, before their parameters are known.
type folding struct {
	fitted // with the larger set of users, and the old engine
	scoring.Merged
}

// fold is the first half of every model's FoldIn. A known user's new counts add to those that the model
// has, and their new ratings join or replace the old.
func (m *fitted) fold(extra *Ratings) (folding, error) {
	if err := m.checkExtra(extra); err != nil {
		return folding{}, fmt.Errorf("FoldIn: %w", err)
	}
	all, merged, err := m.training().FoldIn(extra.data)
	if err != nil {
		return folding{}, fmt.Errorf("FoldIn: %w", err)
	}
	f := folding{*m, merged}
	f.setTraining(all, m.train != nil)
	f.shrunk = m.shrunk.For(all.ByUser)
	return f, nil
}

// checkNewcomers refuses to change a user of a model that did not keep what it learned them from.
func (f *folding) checkNewcomers(source string) error {
	k := slices.IndexFunc(f.Changed, func(u int32) bool { return f.Former[u] != ids.Unknown })
	if k < 0 || f.train != nil {
		return nil
	}
	return fmt.Errorf("FoldIn: the model knows user %q from %s, which it did not keep: use another id, or fit again", f.users.Name(int(f.Changed[k])), source)
}

func (m *fitted) checkExtra(extra *Ratings) error {
	if extra.Len() == 0 && (extra.set().Returned.ByUser.Len() == 0 || !m.train.IsCounts()) {
		return errNoRatings
	}
	if err := interactions.CheckKnown(m.items, extra.items.Names()); err != nil {
		return err
	}
	if m.train == nil || followedBy(m.fitter) != values {
		return nil
	}
	return m.train.data.CheckOnScale(extra.data)
}

// withSeen is the FoldIn of a model that gives everyone the same scores: it only adds to what its users have seen.
func withSeen[M any, P modelPointer[M]](m P, extra *Ratings) (P, error) {
	f, err := m.base().fold(extra)
	if err != nil {
		return nil, err
	}
	folded := P(new(*m))
	*folded.base() = f.fitted
	return folded, nil
}
