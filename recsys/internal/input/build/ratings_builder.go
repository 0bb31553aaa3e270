package build

import (
	"fmt"
	"slices"
	"sync"

	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/numerics/memory"
)

// RatingsBuilder gathers ratings in any order, on any number of threads. Fill its parts, and then
// call Gather and Merge.
type RatingsBuilder struct {
	Name  string                // of the source
	Where func(line int) string // names a row of it, as in "line 7"
	Timed bool

	parts   []*Part
	batches []*Batch // of all parts, in the source's order, once gathered
	repeats bool     // a user has an item twice

	mutex         sync.Mutex
	rows, checked int // room made so far, and how much of it memory was last checked for
}

const cacheLine = 64

// Part is one thread's share, under its own numbering of the ids.
type Part struct {
	Users, Items ids.Interner
	builder      *RatingsBuilder
	index        int
	batches      []*Batch
	users, items ids.List // of the last batch
	last         *Batch
	_            [cacheLine]byte // keeps two threads apart
}

// Batch is a run of ratings, in the source's order.
type Batch struct {
	part, place  int
	users, items []int32
	values       column[float64, float32]
	times        column[int64, uint32]
	timed        bool
	offset       int        // the last rating's line, less its position
	shifts       []lineMark // where that changed
}

type lineMark struct{ position, offset int }

// NewPart adds a thread's share. It is not safe for concurrent use.
func (b *RatingsBuilder) NewPart() *Part {
	part := &Part{builder: b, index: len(b.parts)}
	b.parts = append(b.parts, part)
	return part
}

// NewBatch makes room for rows ratings, if there is also memory to sort all that have been gathered.
// place orders it among the batches of all parts.
func (p *Part) NewBatch(place, rows int) (*Batch, error) {
	if err := p.builder.reserve(rows); err != nil {
		return nil, err
	}
	b := &Batch{part: p.index, place: place, users: make([]int32, 0, rows), items: make([]int32, 0, rows), timed: p.builder.Timed}
	b.values.narrow = make([]float32, 0, rows)
	if b.timed {
		b.times.narrow = make([]uint32, 0, rows)
	}
	p.users.Begin(&p.Users, b.users)
	p.items.Begin(&p.Items, b.items)
	p.last = b
	p.batches = append(p.batches, b)
	return b, nil
}

// sortedBytes is the size of one rating in Ratings. In a batch it also has its user's number.
func (b *RatingsBuilder) sortedBytes() float64 {
	if b.Timed {
		return IndexBytes + 2*ValueBytes
	}
	return IndexBytes + ValueBytes
}

func (b *RatingsBuilder) reserve(rows int) error {
	const rowsBetweenChecks = 1 << 18 // even if each brings two new ids, they fit in the memory check's reserve
	b.mutex.Lock()
	defer b.mutex.Unlock()
	b.rows += rows
	if b.rows < b.checked+rowsBetweenChecks {
		return nil
	}
	b.checked = b.rows
	sorted := b.sortedBytes() * float64(b.rows)
	batch := (b.sortedBytes() + IndexBytes) * float64(rows)
	return memory.Check(fmt.Sprintf("reading the first %d rows of %s", b.rows, b.Name), sorted+batch)
}

// Full reports whether the room that was made is used up.
func (b *Batch) Full() bool { return len(b.users) == cap(b.users) }

// Add adds a rating. The time is ignored unless the builder is Timed.
func (b *Batch) Add(user, item int32, rating float64, time int64, line int) {
	b.users = append(b.users, user)
	b.items = append(b.items, item)
	b.addValue(rating, time, line)
}

// Add adds a rating to the last batch. It is faster than Batch.Add, but leaves the checks of ids to Number.
func (p *Part) Add(user, item string, rating float64, time int64, line int) {
	p.users.Add(user)
	p.items.Add(item)
	p.last.addValue(rating, time, line)
}

// BadID is what cannot be meant as an id, and where it stands.
type BadID struct {
	Line   int
	IsItem bool
	Err    error
}

// Number ends a batch that Add has filled, and returns its first bad id.
func (p *Part) Number() *BadID {
	b := p.last
	b.users = p.users.Numbers()
	b.items = p.items.Numbers()
	userAt, userErr := p.users.Check()
	itemAt, itemErr := p.items.Check()
	switch {
	case userErr != nil && (itemErr == nil || userAt <= itemAt):
		return &BadID{Line: b.line(userAt), Err: userErr}
	case itemErr != nil:
		return &BadID{Line: b.line(itemAt), IsItem: true, Err: itemErr}
	}
	return nil
}

func (b *Batch) addValue(rating float64, time int64, line int) {
	if offset := line - b.values.len(); offset != b.offset {
		b.offset = offset
		b.shifts = append(b.shifts, lineMark{b.values.len(), offset})
	}
	b.values.add(rating + 0) // −0 + 0 is 0
	if b.timed {
		b.times.add(time)
	}
}

// line is where the batch's rating k came from.
func (b *Batch) line(k int) int {
	for _, shift := range slices.Backward(b.shifts) {
		if shift.position <= k {
			return k + shift.offset
		}
	}
	return k
}

// Merge leaves one value for each user and item of what Gather gave. With a nil merger the latest
// wins, and two that differ at that time are an error.
func (b *RatingsBuilder) Merge(r *Ratings, merger Merger) error {
	if !b.repeats {
		return nil
	}
	c := r.merge(merger)
	if c == nil {
		return nil
	}
	first := b.place(c.user, c.item, c.values[0], c.time)
	second := b.place(c.user, c.item, c.values[1], c.time)
	return fmt.Errorf(`%s: user %q rates item %q %v in %s and %v in %s, and no time says which is later: set Source.Duplicates to "last", "first", "mean", "sum" or "max"`,
		b.Name, r.Users.Name(c.user), r.Items.Name(int(c.item)), c.values[0], first, c.values[1], second)
}

// Place says where the value at a position of what Gather gave came from, as in "line 7".
func (b *RatingsBuilder) Place(r Ratings, position int) string {
	var time int64
	if b.Timed {
		time = r.Times[position]
	}
	return b.place(r.userAt(position), r.ByUser.Col[position], r.ByUser.Val[position], time)
}

func (b *RatingsBuilder) place(user int, item int32, value float64, time int64) string {
	for _, batch := range b.batches {
		for k, u := range batch.users {
			if int(u) == user && batch.items[k] == item && batch.values.at(k) == value && (!b.Timed || batch.times.at(k) == time) {
				return b.Where(batch.line(k))
			}
		}
	}
	return "several rows"
}
