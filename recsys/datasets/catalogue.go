package datasets

import (
	"fmt"
	"strings"

	"github.com/prefbook/prefbook/recsys"
)

// entry is a named data set.
type entry struct {
	name, title, size string
	citation, terms   string
	url               string            // of a zip archive; empty if the set cannot be downloaded
	sum               string            // the archive's SHA-256, where it is known
	files, extras     []string          // those that the set's folder must hold, and those kept if the archive has them
	fileSums          map[string]string // SHA-256 of files, where the archive's is not known
	ratings, titles   recsys.Source     // relative to the folder
	standIn           Synthetic
}

const (
	groupLens      = "https://files.grouplens.org/datasets/"
	movieLensPaper = "Harper and Konstan (2015), The MovieLens Datasets: History and Context, ACM TiiS 5(4)"
	movieLensTerms = "for research, with credit; no commercial use or redistribution without GroupLens's permission"
)

var catalogue = []entry{
	{
		name: "ml-100k", title: "MovieLens 100K", size: "100,000 ratings, 943 × 1,682",
		citation: movieLensPaper, terms: movieLensTerms,
		url: groupLens + "movielens/ml-100k.zip", sum: "50d2a982c66986937beb9ffb3aa76efe955bf3d5c6b761f4e3a7cd717c6a3229",
		files: []string{"u.data", "u.item"}, extras: []string{"README", "u.user", "u.genre"},
		ratings: recsys.Source{Path: "u.data"},
		titles:  recsys.Source{Path: "u.item", Encoding: "latin1", Separator: "|", NoHeader: true, NoQuotes: true},
	},
	{
		name: "ml-1m", title: "MovieLens 1M", size: "1,000,209 ratings, 6,040 × 3,706",
		citation: movieLensPaper, terms: movieLensTerms,
		url: groupLens + "movielens/ml-1m.zip", sum: "a6898adb50b9ca05aa231689da44c217cb524e7ebd39d264c56e2832f2c54e20",
		files: []string{"ratings.dat", "movies.dat"}, extras: []string{"README", "users.dat"},
		ratings: recsys.Source{Path: "ratings.dat"},
		titles:  recsys.Source{Path: "movies.dat", Encoding: "latin1", Separator: "::", NoHeader: true, NoQuotes: true},
		standIn: Synthetic{Users: 6000, Items: 3700, Ratings: 1_000_000},
	},
	{
		name: "ml-latest-small", title: "MovieLens latest-small", size: "100,836 ratings, 610 × 9,724",
		citation: movieLensPaper, terms: "for research, with credit; no commercial use without GroupLens's permission",
		url: groupLens + "movielens/ml-latest-small.zip", sum: "696d65a3dfceac7c45750ad32df2c259311949efec81f0f144fdfb91ebc9e436",
		files: []string{"ratings.csv", "movies.csv"}, extras: []string{"README.txt", "tags.csv", "links.csv"},
		ratings: recsys.Source{Path: "ratings.csv"},
		titles:  recsys.Source{Path: "movies.csv"},
		standIn: Synthetic{Users: 600, Items: 9000, Ratings: 100_000},
	},
	{
		name: "eachmovie-subset", title: "EachMovie, heavy users", size: "1,009,402 ratings, 5,055 × 1,619",
		citation: "DEC Systems Research Center (1997), EachMovie", terms: "withdrawn by its owner",
		files:   []string{"ratings.tsv"},
		ratings: recsys.Source{Path: "ratings.tsv"},
		standIn: Synthetic{Users: 5000, Items: 1600, Ratings: 1_000_000},
	},
	{
		name: "lastfm-2k", title: "Last.fm 2K", size: "92,834 play counts, 1,892 × 17,632",
		citation: "Cantador, Brusilovsky and Kuflik (2011), HetRec 2011, and Last.fm", terms: "no commercial use",
		files:   []string{"user_artists.dat"},
		ratings: recsys.Source{Path: "user_artists.dat"},
		titles:  recsys.Source{Path: "artists.dat", Separator: "\t", NoQuotes: true},
		standIn: Synthetic{Users: 1900, Items: 17_000, Ratings: 93_000},
	},
}

func lookUp(name string) (entry, error) {
	var names []string
	for _, e := range catalogue {
		if strings.EqualFold(e.name, name) {
			return e, nil
		}
		names = append(names, e.name)
	}
	return entry{}, fmt.Errorf("no data set is called %q; there are %s", name, strings.Join(names, ", "))
}

func (e entry) origin() Origin { return Origin{Name: e.title, Citation: e.citation, Terms: e.terms} }
