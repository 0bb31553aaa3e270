package eval

import (
	"cmp"
	"math"
	"slices"

	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/evaluation/stats"
	"github.com/prefbook/prefbook/recsys/internal/models/scoring"
)

const quarters = 4

// userGroup is a metric among the users with about as many training cases.
type userGroup struct {
	Fewest, Most int // training cases
	Users        int
	stats.Estimate
}

// byActivity cuts the users into quarters by their training cases. Users with equally many stay
// together, so there may be fewer groups.
func (r *Report) byActivity(t *Tally) (groups []userGroup) {
	sorted := slices.Clone(r.Activity)
	slices.Sort(sorted)
	fewest := sorted[0]
	for q := range quarters {
		most := sorted[((q+1)*len(sorted)-1)/quarters]
		shares := t.sharesWhere(func(u int) bool { return fewest <= r.Activity[u] && r.Activity[u] <= most })
		if len(shares) > 0 {
			groups = append(groups, userGroup{fewest, most, len(shares), t.Bounds.clip(stats.Of(shares))})
		}
		fewest = max(fewest, most+1)
	}
	return groups
}

// ItemGroup is how the lists treated the items of about one popularity.
type ItemGroup struct {
	Fewest, Most           int // training users
	HeldOut, Hits, Offered int
}

// byPopularity cuts the items into groups that each hold about a quarter of the training cases, the most
// popular first. Items with equal audiences stay together, so a group may be empty.
func (r rankedLists) byPopularity(test scoring.Data) []ItemGroup {
	audience := r.catalogue.audience
	order := ids.Every(len(audience))
	slices.SortFunc(order, func(a, b int32) int { return cmp.Compare(audience[b], audience[a]) })
	groups := slices.Repeat([]ItemGroup{{Fewest: math.MaxInt}}, quarters)
	groupOf := make([]*ItemGroup, len(audience))
	heldOut := test.ColumnCounts()
	var group *ItemGroup
	before := 0 // the training cases of the items so far
	for _, i := range order {
		if group == nil || audience[i] < group.Fewest {
			group = &groups[min(quarters*before/r.catalogue.Len(), quarters-1)]
		}
		groupOf[i] = group
		group.Fewest = audience[i]
		group.Most = max(group.Most, audience[i])
		if t := r.inTest[i]; t != ids.Unknown {
			group.HeldOut += heldOut[t]
		}
		before += audience[i]
	}
	for u, list := range r.lists {
		for _, e := range list {
			groupOf[e.Item].Offered++
			if _, hit := test.Find(u, r.inTest[e.Item]); hit {
				groupOf[e.Item].Hits++
			}
		}
	}
	return groups
}

func (r *Report) addGroups(more []ItemGroup) {
	if r.Groups == nil {
		r.Groups = slices.Clone(more)
		return
	}
	for k, g := range more {
		total := &r.Groups[k]
		total.Fewest = min(total.Fewest, g.Fewest)
		total.Most = max(total.Most, g.Most)
		total.HeldOut += g.HeldOut
		total.Hits += g.Hits
		total.Offered += g.Offered
	}
}
