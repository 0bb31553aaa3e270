package read

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/prefbook/prefbook/recsys/internal/data/interactions"
	"github.com/prefbook/prefbook/recsys/internal/input/build"
	"github.com/prefbook/prefbook/recsys/internal/input/table"
)

// Ratings has one value for each user and item, and what is known about the values.
type Ratings struct {
	interactions.Set
	Notes Notes
}

// Ratings reads one rating or count a row, or one of the layouts that are known by their files.
func (s Source) Ratings(c Columns) (_ Ratings, err error) {
	defer s.advise(&err, "Ratings", c)
	if err := s.checkSettings(); err != nil {
		return Ratings{}, err
	}
	if paths := netflixFiles(s.Path); paths != nil {
		return s.netflixFolder(paths)
	}
	t, err := s.open(3)
	if err != nil {
		return Ratings{}, err
	}
	defer t.Close()
	switch {
	case isNetflix(t):
		return s.netflix(t)
	case isEachMovie(t) && c == Columns{}:
		return s.eachMovie(t)
	}
	value := table.Role{Holds: "ratings", Names: valueNames, Expected: true, Position: 3}
	value.Otherwise = func(*table.Table) []table.Way { return []table.Way{eachRowCounts} }
	l, at, err := s.locateRows(t, c, value, ". For a table with a column for each item, use Source.Grid")
	if err != nil {
		return Ratings{}, err
	}
	s.Counts = s.Counts || !s.hasScale() && holdsCounts(t, at)
	if s.Counts {
		l.Roles[atValue].Holds = "counts"
	}
	rows, err := s.checkedRowReader(t, l, at, numbersOnly, s.Counts)
	if err != nil {
		return Ratings{}, err
	}
	if err := s.checkAspects(t, l, at); err != nil {
		return Ratings{}, err
	}
	notes := columnNotes(t, l, at)
	builder, gathered, err := rows.gatherPeople(c.User != "", &notes)
	if err != nil {
		return Ratings{}, err
	}
	if err := s.checkZeros(t.Name, gathered.ByUser.Val); err != nil {
		return Ratings{}, err
	}
	return s.finish(builder, gathered, notes)
}

// holdsCounts goes by the column's name. Weights count only if they are whole numbers, as Last.fm's are.
func holdsCounts(t *table.Table, at []int) bool {
	name := t.Heading(at[atValue])
	if strings.EqualFold(name, "weight") {
		return !slices.ContainsFunc(t.Sample(at[atValue]), func(cell string) bool {
			x, _ := table.Numbers{}.Parse(cell) // a bad cell is reported with its line later
			return x < 0 || x != math.Trunc(x)
		})
	}
	return at[atValue] == table.None || countNames.Has(name)
}

func (s Source) hasScale() bool { return s.Scale != [2]float64{} }

func (s Source) checkSettings() error {
	low, high := s.Scale[0], s.Scale[1]
	if s.hasScale() && (low >= high || cmp.Or(build.CheckValue(low), build.CheckValue(high)) != nil) {
		return fmt.Errorf("Source.Scale is %v: it must be the lowest rating and then the highest", s.Scale)
	}
	if s.hasScale() && s.Counts {
		return errors.New("counts have no scale: set Source.Scale or Source.Counts, not both")
	}
	_, err := build.MergerFor(s.Duplicates)
	return err
}

// checkScale refuses a rating outside the declared scale or, without one, far from all others.
// place says where the rating at a position came from.
func (s Source) checkScale(r build.Ratings, place func(position int) string) error {
	values := r.ByUser.Val
	if s.Counts {
		return nil
	}
	if s.hasScale() {
		if k := build.Outside(values, s.Scale); k >= 0 {
			problem := fmt.Errorf(`%s: %s, which is outside Source.Scale, %v to %v. If it stands for no rating, set Source.Missing to []string{"%v"}`,
				place(k), r.Describe(k), s.Scale[0], s.Scale[1], plainNumber(values[k]))
			return table.Refuse(problem, offScale(values, s.Scale)...)
		}
		return nil
	}
	scale, found := build.ScaleWithOutliers(values)
	if !found {
		return nil
	}
	k := build.Outside(values, scale)
	problem := fmt.Errorf(`%s: %s, far from the scale of the other ratings, %v to %v. If it stands for no rating, set Source.Missing to []string{"%v"}; `+
		"if it is right, declare Source.Scale, or set Source.Counts", place(k), r.Describe(k), scale[0], scale[1], plainNumber(values[k]))
	return table.Refuse(problem, offScale(values, scale)...)
}

// offScale offers to leave out the values that are not on a scale, if they are few enough to list, or to widen it.
func offScale(values []float64, scale [2]float64) []table.Way {
	ways := []table.Way{table.If("the scale is that wide", table.Settings{"Source.Scale": [2]float64{min(scale[0], slices.Min(values)), max(scale[1], slices.Max(values))}})}
	var found []string
	for _, x := range values {
		if (x < scale[0] || x > scale[1]) && !slices.Contains(found, plainNumber(x)) {
			found = append(found, plainNumber(x))
		}
		if len(found) > mostCodes {
			return ways
		}
	}
	return slices.Insert(ways, 0, noValue(found...))
}

func plainNumber(x float64) string { return strconv.FormatFloat(x, 'f', -1, 64) }

// finish checks what a builder has gathered, and leaves one value for each user and item.
func (s Source) finish(builder *build.RatingsBuilder, r build.Ratings, notes Notes) (Ratings, error) {
	err := s.checkScale(r, func(k int) string { return builder.Name + ", " + builder.Place(r, k) })
	if err != nil {
		return Ratings{}, err
	}
	rule := s.Duplicates
	if s.Counts {
		rule = cmp.Or(rule, "sum")
	}
	if rule != "sum" {
		merger, _ := build.MergerFor(rule) // checkSettings has seen it
		rows := r.ByUser.Len()
		if err := builder.Merge(&r, merger); err != nil {
			return Ratings{}, offerMergers(err)
		}
		notes.Count("repeated ratings, merged", rows-r.ByUser.Len())
	}
	result, err := s.sum(builder.Name, r, notes)
	if err == nil && rule == "sum" && s.hasScale() {
		err = s.checkScale(result.Ratings, func(int) string { return builder.Name + ", added up" })
	}
	return result, err
}

// sum adds up any repeats that are left, and refuses values that cannot be computed with.
func (s Source) sum(name string, events build.Ratings, notes Notes) (Ratings, error) {
	if events.Times != nil {
		events.SortRepeats()
	}
	r := Ratings{Set: interactions.Sum(events, s.Counts), Notes: notes}
	r.Scale = s.Scale
	if r.Len() == 0 {
		return Ratings{}, fmt.Errorf("%s: %w: no count is above 0", name, build.ErrNoRatings)
	}
	r.Notes.Count("repeats, added up", events.Repeats())
	r.Notes.Dropped(events, r.Set)
	return r, build.CheckSizes(r.ByUser.Val)
}

// Dropped notes how many totals of the events are not among the counts.
func (n *Notes) Dropped(events build.Ratings, counts interactions.Set) {
	n.Count("totals of 0 or less, left out", events.ByUser.Len()-events.Repeats()-counts.Len())
}

// serialRatings gathers ratings on one thread, for layouts that need more than a choice of columns.
type serialRatings struct {
	builder *build.RatingsBuilder
	part    *build.Part
	batch   *build.Batch
	size    int // of the batch
}

// numbered names rows by a word and their number.
func numbered(unit string) func(int) string {
	return func(line int) string { return fmt.Sprint(unit, " ", line) }
}

func newSerialRatings(name string, where func(line int) string, timed bool) *serialRatings {
	builder := &build.RatingsBuilder{Name: name, Where: where, Timed: timed}
	return &serialRatings{builder: builder, part: builder.NewPart(), batch: new(build.Batch)}
}

func (g *serialRatings) add(user, item string, rating float64, time int64, line int) error {
	const smallestBatch, largestBatch = 64, 1 << 14
	if g.batch.Full() {
		g.size = min(2*g.size+smallestBatch, largestBatch)
		batch, err := g.part.NewBatch(0, g.size)
		if err != nil {
			return err
		}
		g.batch = batch
	}
	u, userErr := g.part.Users.AddChecked(user)
	i, itemErr := g.part.Items.AddChecked(item)
	g.batch.Add(u, i, rating, time, line)
	return cmp.Or(userErr, itemErr, build.CheckValue(rating))
}

func (s Source) finishSerial(g *serialRatings, notes Notes) (Ratings, error) {
	gathered, err := g.builder.Gather()
	if err != nil {
		return Ratings{}, err
	}
	return s.finish(g.builder, gathered, notes)
}

// Lists makes Ratings from three lists of one length.
func (s Source) Lists(users, items []string, ratings []float64) (Ratings, error) {
	if len(users) != len(ratings) || len(items) != len(ratings) {
		return Ratings{}, fmt.Errorf("got %d users, %d items and %d ratings: the lists must have one length", len(users), len(items), len(ratings))
	}
	codes, err := s.codes()
	if err := cmp.Or(err, s.checkSettings()); err != nil {
		return Ratings{}, err
	}
	g := newSerialRatings("the lists", numbered("position"), false)
	missing := 0
	for k, rating := range ratings {
		if math.IsNaN(codes.numbers[rating]) || math.IsNaN(rating) && codes.isMissingWord("NaN") {
			missing++
			continue
		}
		if err := g.add(users[k], items[k], rating, 0, k+1); err != nil {
			return Ratings{}, fmt.Errorf("the lists, position %d: %w", k+1, err)
		}
	}
	var notes Notes
	notes.Count("missing ratings, left out", missing)
	r, err := s.finishSerial(g, notes)
	if err != nil && strings.Contains(err.Error(), "Source.") {
		err = fmt.Errorf("%w (for lists, as in recsys.Source{…}.NewRatings)", err)
	}
	return r, err
}

// ByUser makes Ratings in place.
func (s Source) ByUser(users, items []string, counts []int, fill build.Fill) (Ratings, error) {
	const name = "RatingsByUser"
	if err := s.checkSettings(); err != nil {
		return Ratings{}, err
	}
	r, err := build.ByUser(users, items, counts, fill)
	if err != nil {
		return Ratings{}, fmt.Errorf("%s: %w", name, err)
	}
	codes, err := s.codes()
	if err != nil {
		return Ratings{}, err
	}
	var notes Notes
	if all := r; codes.any() {
		r = all.Subset(func(_, k int) bool { return !math.IsNaN(codes.numbers[all.ByUser.Val[k]]) })
		notes.Count("missing ratings, left out", all.ByUser.Len()-r.ByUser.Len())
	}
	if err := s.checkScale(r, func(int) string { return name }); err != nil {
		return Ratings{}, err
	}
	return s.sum(name, r, notes)
}
