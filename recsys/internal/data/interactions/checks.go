package interactions

import (
	"fmt"
	"slices"
	"strings"

	"github.com/prefbook/prefbook/internal/nearest"
	"github.com/prefbook/prefbook/recsys/internal/data/ids"
)

// mostNamed bounds a message's list of items.
const mostNamed = 5

// CheckKnown names the items that the model lacks. To drop them would turn a few slips of the pen
// into a list that looks personal and is not.
func CheckKnown(items *ids.Index, names []string) error {
	unknown := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return items.Find(name) != ids.Unknown })
	if len(unknown) == 0 {
		return nil
	}
	var named []string
	for _, name := range unknown[:min(len(unknown), mostNamed)] {
		named = append(named, fmt.Sprintf("%q%s", name, nearest.Hint(name, items.Names())))
	}
	if len(unknown) > mostNamed {
		named = append(named, "…")
	}
	return fmt.Errorf("the model does not know %d of the %d items: %s; recsys.KnownTo(model, ratings) keeps only the known ones",
		len(unknown), len(names), strings.Join(named, ", "))
}

// CheckOnScale refuses a rating that is not on the training scale. Unless that was declared, it is only
// the range of a sample, and gets a margin: a wide one if the sample is small.
func (s Set) CheckOnScale(extra Set) error {
	const leastMargin, smallSample = 0.15, 30
	if s.Counts {
		return nil
	}
	low, high := s.Range()
	margin := (high - low) * min(max(leastMargin, smallSample/float64(s.Len())), 1)
	if s.Scale != [2]float64{} {
		margin = 0
	}
	for u, user := range extra.Users.Names() {
		items, ratings := extra.ByUser.Row(u)
		for k, rating := range ratings {
			if rating < low-margin || rating > high+margin {
				return fmt.Errorf("user %q gives item %q a rating of %g, and the model's scale is %g to %g: correct it, or name it in Source.Missing if it means no rating, or fit on ratings read with a wider Source.Scale",
					user, extra.Items.Name(int(items[k])), rating, low, high)
			}
		}
	}
	return nil
}
