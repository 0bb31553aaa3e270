package read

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

	"github.com/prefbook/prefbook/recsys/internal/input/build"
	"github.com/prefbook/prefbook/recsys/internal/input/table"
)

// netflixMovie reads a line such as "17:", which opens a movie's ratings.
func netflixMovie(cells []string) (movie string, ok bool) {
	movie, ok = strings.CutSuffix(cells[0], ":")
	return movie, ok && movie != "" && strings.Trim(movie, "0123456789") == "" && strings.Join(cells[1:], "") == ""
}

func isNetflix(t *table.Table) bool {
	_, ok := netflixMovie(t.Head[0].Cells)
	return ok && t.Header == nil
}

func netflixNotes() Notes {
	return Notes{{Label: "read", Value: "as the Netflix Prize: customer, rating and date, under each movie"}}
}

func (s Source) netflix(t *table.Table) (Ratings, error) {
	g := newSerialRatings(t.Name, t.Place, true)
	if err := g.addNetflix(t); err != nil {
		return Ratings{}, err
	}
	return s.finishSerial(g, netflixNotes())
}

// netflixFiles lists the Netflix Prize's files in a folder. It is nil for any other path.
func netflixFiles(folder string) []string {
	if info, err := os.Stat(folder); err != nil || !info.IsDir() {
		return nil
	}
	for _, pattern := range []string{"combined_data_*.txt*", "mv_*.txt*", "training_set/mv_*.txt*"} {
		if paths, _ := fs.Glob(os.DirFS(folder), pattern); paths != nil { // the pattern is well formed
			return paths
		}
	}
	return nil
}

func (s Source) netflixFolder(paths []string) (Ratings, error) {
	g := newSerialRatings(s.Path, numbered("line"), true)
	for _, path := range paths {
		t, err := table.Open(filepath.Join(s.Path, path), table.Options{Context: s.Context, Separator: ","})
		if err != nil {
			return Ratings{}, err
		}
		err = g.addNetflix(t)
		t.Close()
		if err != nil {
			return Ratings{}, err
		}
	}
	return s.finishSerial(g, netflixNotes())
}

func (g *serialRatings) addNetflix(t *table.Table) error {
	const mostDays = 1 << 14
	var (
		movie string
		clock table.Clock
		days  = map[string]int64{} // there are few, and parsing a date is slow
	)
	return eachRow(t, func(cells []string, line int) error {
		if next, ok := netflixMovie(cells); ok {
			movie = next
			return nil
		}
		if len(cells) != 3 || movie == "" {
			return fmt.Errorf(`%.60q is not "customer,rating,date" under a line such as "17:"`, cells)
		}
		rating, err := table.Numbers{}.Parse(cells[1])
		if err != nil {
			return err
		}
		day, known := days[cells[2]]
		if !known {
			day, err = clock.Parse(cells[2])
			if err != nil {
				return err
			}
			if len(days) < mostDays {
				days[strings.Clone(cells[2])] = day
			}
		}
		return g.add(cells[0], movie, rating, day, line)
	})
}

// eachRow is Table.Each, and says in which row an error happened.
func eachRow(t *table.Table, visit table.Visit) error {
	return t.Each(func(cells []string, line int) error {
		if err := visit(cells, line); err != nil {
			return t.RowError(line, err)
		}
		return nil
	})
}

// NetflixTitles reads the lines id,year,title, in Latin-1.
func NetflixTitles(path string) (map[string]string, error) {
	t, err := table.Open(path, table.Options{Encoding: "latin1", Separator: table.Lines, NoQuotes: true})
	if err != nil {
		return nil, err
	}
	defer t.Close()
	titles := map[string]string{}
	room := build.Growth{Job: "reading " + t.Name}
	err = eachRow(t, func(cells []string, _ int) error {
		fields := strings.SplitN(strings.Clone(cells[0]), ",", 3) // a title's commas are not quoted
		if len(fields) < 3 {
			return fmt.Errorf(`%.80q is not "id,year,title"`, cells[0])
		}
		id, year, title := fields[0], fields[1], fields[2]
		if !table.IsMissing(year) {
			title += " (" + year + ")"
		}
		titles[id] = title
		return room.Add(build.IDBytes + len(cells[0]) + len(title))
	})
	if err != nil {
		return nil, err
	}
	return titles, nil
}

// isEachMovie knows the file by its name and its five columns: person, movie, score, weight and date.
func isEachMovie(t *table.Table) bool {
	name := strings.TrimSuffix(strings.ToLower(filepath.Base(t.Name)), ".gz")
	first := t.Head[0].Cells
	return name == "vote.txt" && len(first) == 5 && !slices.ContainsFunc(first[:4], func(cell string) bool {
		_, err := table.Numbers{}.Parse(cell)
		return err != nil
	})
}

// eachMovie turns scores of 0 to 1 into 1 to 6, and leaves out the votes on films that were not seen.
func (s Source) eachMovie(t *table.Table) (Ratings, error) {
	const dateColumn = 4
	clock, err := t.Clock(dateColumn, cmp.Or(s.DateOrder, table.MonthFirst))
	if err != nil {
		return Ratings{}, err
	}
	t.Use(dateColumn)
	g := newSerialRatings(t.Name, t.Place, true)
	unseen := 0
	err = eachRow(t, func(cells []string, line int) error {
		score, scoreErr := table.Numbers{}.Parse(cells[2])
		weight, weightErr := table.Numbers{}.Parse(cells[3])
		time, timeErr := clock.Parse(cells[dateColumn])
		if err := cmp.Or(scoreErr, weightErr, timeErr); err != nil {
			return err
		}
		if score < 0 || score > 1 {
			return errors.New("an EachMovie score is from 0 to 1")
		}
		if weight < 1 {
			unseen++
			return nil
		}
		return g.add(cells[0], cells[1], math.Round(5*score)+1, time, line)
	})
	if err != nil {
		return Ratings{}, err
	}
	notes := Notes{{Label: "read", Value: "as EachMovie, with scores of 1 to 6"}}
	notes.Count(`"sounds awful" votes, left out`, unseen)
	return s.finishSerial(g, notes)
}
