package recsys

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/prefbook/prefbook/recsys/internal/table"
)

// serialRatings gathers ratings on one thread, for layouts that need more than a choice of columns.
type serialRatings struct {
	builder ratingsBuilder
	part    *ratingsPart
	batch   *ratingsBatch
}

func (s Source) newSerialRatings(name, unit string, timed bool) *serialRatings {
	g := &serialRatings{builder: ratingsBuilder{name: name, unit: unit, duplicates: s.Duplicates, timed: timed}, batch: new(ratingsBatch)}
	g.part = g.builder.newPart()
	return g
}

func (g *serialRatings) add(user, item string, rating float64, time int64, line int) (err error) {
	if len(g.batch.users) == cap(g.batch.users) {
		if g.batch, err = g.part.newBatch(0, min(2*len(g.batch.users)+64, 1<<14)); err != nil {
			return err
		}
	}
	u, userErr := addID(&g.part.users, user)
	i, itemErr := addID(&g.part.items, item)
	if g.builder.timed {
		g.batch.times = append(g.batch.times, time)
	}
	g.batch.add(u, i, rating, line)
	return cmp.Or(userErr, itemErr, checkRating(rating))
}

// netflixMovie reads a line such as "17:", which opens a movie's ratings.
func netflixMovie(cells []string) (movie string, ok bool) {
	movie, ok = strings.CutSuffix(cells[0], ":")
	return movie, ok && movie != "" && strings.Trim(movie, "0123456789") == "" && strings.Join(cells[1:], "") == ""
}

func isNetflix(t *table.Table) bool {
	_, ok := netflixMovie(t.Head[0].Cells)
	return ok && t.Header == nil
}

func (s Source) netflix(t *table.Table) (*Ratings, error) {
	g := s.newSerialRatings(t.Name, t.Unit(), true)
	if err := g.addNetflix(t); err != nil {
		return nil, err
	}
	return g.builder.build()
}

func (s Source) netflixFolder() (*Ratings, error) {
	var paths []string
	for _, pattern := range []string{"combined_data_*.txt*", "mv_*.txt*", "training_set/mv_*.txt*"} {
		if paths, _ = fs.Glob(os.DirFS(s.Path), pattern); paths != nil { // the pattern is well formed
			break
		}
	}
	if paths == nil {
		return nil, fmt.Errorf("%s is a folder, and holds no Netflix Prize files: name a file in it", s.Path)
	}
	g := s.newSerialRatings(s.Path, "line", true)
	for _, path := range paths {
		t, err := table.Open(filepath.Join(s.Path, path), table.Options{Separator: ","})
		if err != nil {
			return nil, err
		}
		err = g.addNetflix(t)
		if t.Close(); err != nil {
			return nil, err
		}
	}
	return g.builder.build()
}

func (g *serialRatings) addNetflix(t *table.Table) error {
	var (
		movie string
		clock table.Clock
		days  = map[string]int64{} // there are few
	)
	return t.Each(func(cells []string, line int) error {
		if next, ok := netflixMovie(cells); ok {
			movie = next
			return nil
		}
		if len(cells) != 3 || movie == "" {
			return t.RowError(line, fmt.Errorf(`%.60q is not "customer,rating,date" under a line such as "17:"`, cells))
		}
		rating, err := table.Numbers{}.Parse(cells[1])
		day, known := days[cells[2]]
		if err == nil && !known {
			if day, err = clock.Parse(cells[2]); len(days) < 1<<14 {
				days[strings.Clone(cells[2])] = day
			}
		}
		if err == nil {
			err = g.add(cells[0], movie, rating, day, line)
		}
		if err != nil {
			return t.RowError(line, err)
		}
		return nil
	})
}

// ReadNetflixTitles reads the Netflix Prize's movie_titles file, whose lines are id,year,title in Latin-1.
func ReadNetflixTitles(path string) (Titles, error) {
	t, err := table.Open(path, table.Options{Encoding: "latin1", Separator: table.Lines, NoQuotes: true})
	if err != nil {
		return nil, err
	}
	defer t.Close()
	titles, room := Titles{}, growth{job: "reading " + t.Name}
	err = t.Each(func(cells []string, line int) error {
		fields := strings.SplitN(strings.Clone(cells[0]), ",", 3) // a title's commas are not quoted
		if len(fields) < 3 {
			return t.RowError(line, fmt.Errorf(`%.80q is not "id,year,title"`, cells[0]))
		}
		if titles[fields[0]] = fields[2]; !table.IsMissing(fields[1]) {
			titles[fields[0]] += " (" + fields[1] + ")"
		}
		return room.add(100 + 2*len(cells[0]))
	})
	if err != nil {
		return nil, err
	}
	return titles, nil
}

// isEachMovie knows the file by its name and its five columns: person, movie, score, weight and date.
func isEachMovie(t *table.Table) bool {
	name, first := strings.TrimSuffix(strings.ToLower(filepath.Base(t.Name)), ".gz"), t.Head[0].Cells
	return name == "vote.txt" && len(first) == 5 && !slices.ContainsFunc(first[:4], func(cell string) bool {
		_, err := table.Numbers{}.Parse(cell)
		return err != nil
	})
}

// eachMovie turns scores of 0 to 1 into 1 to 6, and leaves out the votes on films that were not seen.
func (s Source) eachMovie(t *table.Table) (*Ratings, error) {
	clock, err := t.Clock(4, cmp.Or(s.DateOrder, table.MonthFirst))
	if err != nil {
		return nil, err
	}
	t.Use(4)
	g := s.newSerialRatings(t.Name, t.Unit(), true)
	err = t.Each(func(cells []string, line int) error {
		score, scoreErr := table.Numbers{}.Parse(cells[2])
		weight, weightErr := table.Numbers{}.Parse(cells[3])
		time, timeErr := clock.Parse(cells[4])
		err := cmp.Or(scoreErr, weightErr, timeErr)
		switch {
		case err == nil && (score < 0 || score > 1):
			err = errors.New("an EachMovie score is from 0 to 1")
		case err == nil && weight >= 1:
			err = g.add(cells[0], cells[1], math.Round(5*score)+1, time, line)
		}
		if err != nil {
			return t.RowError(line, err)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	r, err := g.builder.build()
	if err != nil {
		return nil, err
	}
	r.source.columns = `as EachMovie: scores of 1 to 6, without the "sounds awful" votes`
	return r, nil
}
