package scoring

import (
	"errors"
	"fmt"
	"slices"

	"github.com/prefbook/prefbook/internal/nearest"
	"github.com/prefbook/prefbook/recsys/internal/data/ids"
)

// ErrNoCandidates is a mistake in a notebook, but to a server it is an empty list: all may be out of stock.
var ErrNoCandidates = errors.New("no item is left by Among, Except and Category")

// UnknownUser is the error for a user who is not among those of a model.
func UnknownUser(users *ids.Index, user string) error {
	if hint := nearest.Hint(user, users.Names()); hint != "" {
		return fmt.Errorf("the model does not know user %q%s", user, hint)
	}
	return fmt.Errorf("the model does not know user %q; add a new user with FoldIn", user)
}

// UnknownItem is the error for an item that is not among those of a model.
func UnknownItem(items *ids.Index, item string) error {
	return fmt.Errorf("the model does not know item %q%s", item, nearest.Hint(item, items.Names()))
}

// FindItems numbers items, all of which must be known.
func FindItems(items *ids.Index, names []string) ([]int32, error) {
	found := items.FindAll(names)
	if k := slices.Index(found, ids.Unknown); k >= 0 {
		return nil, UnknownItem(items, names[k])
	}
	return found, nil
}
