package recsys

import (
	"fmt"
	"os"

	"github.com/go-gota/gota/dataframe"

	"github.com/prefbook/prefbook/recsys/internal/table"
)

// Columns says which columns hold what, each by its name or by its position from "1". One left empty
// is found by its usual names, such as "userId" or "Stars", or else by position. Time "-" ignores times.
type Columns struct{ User, Item, Rating, Time string }

// ReadRatings reads a file with one rating a row. [Source] has further settings.
func ReadRatings(path string, c Columns) (*Ratings, error) { return Source{Path: path}.Ratings(c) }

// FromDataFrame reads a frame with one rating a row. A missing rating is no rating.
func FromDataFrame(df dataframe.DataFrame, c Columns) (*Ratings, error) {
	return Source{Frame: df}.Ratings(c)
}

// Ratings reads one rating a row. It also knows the layouts of the Netflix Prize (a file, or a
// folder of them) and of EachMovie's Vote.txt.
func (s Source) Ratings(c Columns) (*Ratings, error) {
	if info, err := os.Stat(s.Path); err == nil && info.IsDir() {
		return s.netflixFolder()
	}
	t, err := s.open(3)
	if err != nil {
		return nil, err
	}
	defer t.Close()
	switch {
	case isNetflix(t):
		return s.netflix(t)
	case isEachMovie(t) && c == Columns{}:
		return s.eachMovie(t)
	}
	rows, err := s.locateRatings(t, c.roles())
	if err != nil {
		return nil, err
	}
	if c == (Columns{}) {
		if err := rows.refuseGrid(); err != nil {
			return nil, err
		}
	}
	return rows.read(s.Duplicates)
}

func (c Columns) roles() []table.Role {
	return []table.Role{
		{Setting: "Columns.User", Given: c.User, Usual: userNames},
		{Setting: "Columns.Item", Given: c.Item, Usual: itemNames},
		{Setting: "Columns.Rating", Given: c.Rating, Usual: rateNames, Value: true},
		{Setting: "Columns.Time", Given: c.Time, Usual: timeNames, Value: true, Optional: true},
	}
}

// ratingRows turns a table's rows into ratings.
type ratingRows struct {
	table                    *table.Table
	user, item, rating, time int // without a column of ratings, each is 1
	numbers                  table.Numbers
	clock                    table.Clock
}

// locateRatings finds the columns for four roles: user, item, rating and time.
func (s Source) locateRatings(t *table.Table, roles []table.Role) (rows ratingRows, err error) {
	at, err := t.Locate(roles, s.NoHeader)
	if err != nil {
		return rows, err
	}
	rows = ratingRows{table: t, user: at[0], item: at[1], rating: at[2], time: at[3]}
	// With no header, a fourth and last column holds the times, as MovieLens's does, if it looks the part.
	if t.Header == nil && roles[3].Given == "" && max(at[0], at[1], at[2]) == 2 && t.HoldsTimes(3) {
		rows.time = 3
		t.Use(3)
	}
	if rows.numbers, err = t.Numbers(rows.rating, s.Decimal); err != nil {
		return rows, err
	}
	rows.clock, err = t.Clock(rows.time, s.DateOrder)
	return rows, err
}

func (rows ratingRows) read(duplicates string) (*Ratings, error) {
	if _, err := mergerFor(duplicates); err != nil {
		return nil, err
	}
	t := rows.table
	builder := ratingsBuilder{name: t.Name, unit: t.Unit(), duplicates: duplicates, timed: rows.time != table.None}
	err := t.Scan(func() table.Worker {
		part := builder.newPart()
		return func(block, size int) (table.Visit, error) {
			batch, err := part.newBatch(block, size)
			own := rows // a clock is for one thread
			return func(cells []string, line int) error { return own.add(part, batch, cells, line) }, err
		}
	})
	if err != nil {
		return nil, err
	}
	r, err := builder.build()
	if err != nil {
		return nil, err
	}
	r.source.columns = describeColumns(t, []int{rows.user, rows.item, rows.rating, rows.time}, "users", "items", "ratings", "times")
	return r, nil
}

func (rows *ratingRows) add(part *ratingsPart, batch *ratingsBatch, cells []string, line int) (err error) {
	rating := 1.0
	if rows.rating != table.None {
		if rating, err = rows.numbers.Parse(cells[rows.rating]); err == nil {
			err = checkRating(rating)
		} else if table.IsMissing(cells[rows.rating]) && cells[rows.user] != "" && cells[rows.item] != "" {
			part.emptyCells++
			return nil
		} else if table.IsMissing(cells[rows.rating]) {
			err = nil // the missing id is the fault to report
		}
		if err != nil {
			return rows.table.CellError(line, rows.rating, err)
		}
	}
	user, err := addID(&part.users, cells[rows.user])
	if err != nil {
		return rows.table.CellError(line, rows.user, err)
	}
	item, err := addID(&part.items, cells[rows.item])
	if err != nil {
		return rows.table.CellError(line, rows.item, err)
	}
	if rows.time != table.None {
		time, err := rows.clock.Parse(cells[rows.time])
		if err != nil {
			return rows.table.CellError(line, rows.time, fmt.Errorf(`%w (to ignore the times, set Columns.Time to "-")`, err))
		}
		batch.times = append(batch.times, time)
	}
	batch.add(user, item, rating, line)
	return nil
}
