package main

import (
	"bufio"
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-gota/gota/dataframe"
	"github.com/parquet-go/parquet-go"
	"github.com/xuri/excelize/v2"

	"github.com/prefbook/prefbook/recsys"
)

// record is one rating, with the item that the user rated before it and its place in their list.
type record struct {
	User     string  `parquet:"user"`
	Item     string  `parquet:"item"`
	Rating   float64 `parquet:"rating"`
	previous string
	place    int
}

func records(r *recsys.Ratings) func(yield func(record) bool) {
	return func(yield func(record) bool) {
		for _, user := range r.Users() {
			items, ratings := r.Of(user)
			for k, item := range items {
				if !yield(record{user, item, ratings[k], items[(k+len(items)-1)%len(items)], k}) {
					return
				}
			}
		}
	}
}

// writeLines writes a header, and a line for each rating. A name that ends in .gz is compressed.
func writeLines(path, header string, r *recsys.Ratings, line func(w io.Writer, r record) (int, error)) string {
	file := must(os.Create(path))
	var to io.WriteCloser = file
	if strings.HasSuffix(path, ".gz") {
		to = must(gzip.NewWriterLevel(file, gzip.BestSpeed))
		defer func() { check(file.Close()) }()
	}
	buffered := bufio.NewWriter(to)
	must(buffered.WriteString(header))
	for each := range records(r) {
		must(line(buffered, each))
	}
	check(buffered.Flush())
	check(to.Close())
	return path
}

func ratingLine(w io.Writer, r record) (int, error) {
	return fmt.Fprintf(w, "%s,%s,%g\n", r.User, r.Item, r.Rating)
}

func writeCSV(extension string) func(in input) string {
	return func(in input) string {
		return writeLines(in.path+extension, "user,item,rating\n", in.ratings, ratingLine)
	}
}

func writeTimed(in input) string {
	return writeLines(in.path+".csv", "user,item,rating,timestamp\n", in.ratings, func(w io.Writer, r record) (int, error) {
		return fmt.Fprintf(w, "%s,%s,%g,%d\n", r.User, r.Item, r.Rating, 1e9+3600*r.place)
	})
}

func writePairs(in input) string {
	return writeLines(in.path+".csv", "user,winner,loser\n", in.ratings, func(w io.Writer, r record) (int, error) {
		if r.Item == r.previous {
			return 0, nil
		}
		return fmt.Fprintf(w, "%s,%s,%s\n", r.User, r.Item, r.previous)
	})
}

// writeGames has the layout of a league's results, with the rating as the home side's score.
func writeGames(in input) string {
	return writeLines(in.path+".csv", "timestamp,home,away,home_score,away_score\n", in.ratings, func(w io.Writer, r record) (int, error) {
		if r.Item == r.previous {
			return 0, nil
		}
		return fmt.Fprintf(w, "%d,%s,%s,%g,3\n", 1e9+3600*r.place, r.Item, r.previous, r.Rating)
	})
}

func writeJSONLines(in input) string {
	return writeLines(in.path+".jsonl", "", in.ratings, func(w io.Writer, r record) (int, error) {
		return fmt.Fprintf(w, "{\"user\":%q,\"item\":%q,\"rating\":%g}\n", r.User, r.Item, r.Rating)
	})
}

// writeLists cuts each user's items into rankings of ten.
func writeLists(in input) string {
	return writeLines(in.path+".csv", "user,item,rank\n", in.ratings, func(w io.Writer, r record) (int, error) {
		return fmt.Fprintf(w, "%s-%d,%s,%d\n", r.User, r.place/10, r.Item, r.place%10+1)
	})
}

func writeClicks(in input) string {
	return writeLines(in.path+".csv", "user,session,item,position,clicked\n", in.ratings, func(w io.Writer, r record) (int, error) {
		return fmt.Fprintf(w, "%s,%d,%s,%d,%t\n", r.User, r.place/10, r.Item, r.place%10+1, r.Rating == 5)
	})
}

// writeWide lays the ratings out as cells of a table of 100 columns.
func writeWide(in input) string {
	cells := 0
	return writeLines(in.path+".csv", "", in.ratings, func(w io.Writer, r record) (int, error) {
		cells++
		return fmt.Fprintf(w, "%d%c", int(r.Rating)/4, "\n,"[min(cells%100, 1)])
	})
}

func writeParquet(in input) string {
	check(parquet.WriteFile(in.path+".parquet", slices.Collect(records(in.ratings))))
	return in.path + ".parquet"
}

func writeWorkbook(in input) string {
	book := excelize.NewFile()
	sheet, line := must(book.NewStreamWriter("Sheet1")), 1
	check(sheet.SetRow("A1", []any{"user", "item", "rating"}))
	for r := range records(in.ratings) {
		line++
		check(sheet.SetRow(fmt.Sprint("A", line), []any{r.User, r.Item, r.Rating}))
	}
	check(sheet.Flush())
	check(book.SaveAs(in.path + ".xlsx"))
	return in.path + ".xlsx"
}

func pairsOf(in input) *recsys.Pairs {
	return must(recsys.ReadPairs(writePairs(in), recsys.PairColumns{}))
}

func rankingsOf(in input) *recsys.Rankings {
	return must(recsys.ReadRankings(writeLists(in), recsys.RankColumns{}))
}

// upTo leaves a job out past the given number of ratings.
func upTo(ratings int, j job) job {
	return job{j.name, func(in input) func() {
		if in.ratings.Len() > ratings {
			return nil
		}
		return j.prepare(in)
	}}
}

func readerJobs() []job {
	readRatings := func(_ input, path string) { must(recsys.ReadRatings(path, recsys.Columns{})) }
	return []job{
		given("read CSV", writeCSV(".csv"), readRatings),
		given("read gzip", writeCSV(".csv.gz"), readRatings),
		given("read Parquet", writeParquet, readRatings),
		upTo(excelize.TotalRows, given("read .xlsx", writeWorkbook, readRatings)),
		given("read JSON lines", writeJSONLines, readRatings),
		given("read a log", writeTimed, func(_ input, path string) { must(recsys.ReadLog(path, recsys.Columns{})) }),
		given("read games", writeGames, func(_ input, path string) { must(recsys.ReadPairs(path, recsys.PairColumns{})) }),
		given("read pairs", writePairs, func(_ input, path string) { must(recsys.ReadPairs(path, recsys.PairColumns{})) }),
		given("read clicks", writeClicks, func(_ input, path string) { must(recsys.ReadClicks(path, recsys.ClickColumns{})) }),
		given("read rankings", writeLists, func(_ input, path string) { must(recsys.ReadRankings(path, recsys.RankColumns{})) }),
		given("read events", writeCSV(".csv"), func(_ input, path string) { must(recsys.ReadEvents(path, recsys.Columns{})) }),
		given("read a wide binary table", writeWide, func(_ input, path string) { must(recsys.ReadBinary(path)) }),
		plain("`WriteCSV`", func(in input) { check(in.ratings.WriteCSV(in.path + ".csv")) }),
		plain("`DataFrame`", func(in input) { check(in.ratings.DataFrame().Err) }),
		given("`FromDataFrame`", func(in input) dataframe.DataFrame { return in.ratings.DataFrame() },
			func(_ input, frame dataframe.DataFrame) { must(recsys.FromDataFrame(frame, recsys.Columns{})) }),
	}
}

// reading times a synthetic log of five million orders, beside polars and DuckDB. polars writes the files.
func (s suite) reading() {
	const rows = "5000000"
	s.dir = filepath.Join(s.dir, "reading")
	check(os.CopyFS(s.dir, peerSources))
	python := func(job, argument string) result { return s.peer("python3", "peers/reading.py", job, argument)() }
	if python("write", rows).seconds == 0 {
		return
	}
	readLog := func(path string) { must(recsys.ReadLog(path, recsys.Columns{})) }
	header("Five million orders (synthetic)", "prefbook", "polars", "DuckDB", "Share of polars' time")
	for _, race := range []struct {
		job, file      string
		ours           func(path string)
		polars, duckDB string
	}{
		{"`ReadLog` of CSV", "log.csv", readLog, "polars", "duckdb"},
		{"`ReadLog` of JSON lines", "log.jsonl", readLog, "polars", "duckdb"},
		{"`ReadLog` of Parquet", "log.parquet", readLog, "polars", "duckdb"},
		{"CSV to a frame of text", "log.csv", func(path string) { check(recsys.Source{Path: path}.DataFrame().Err) }, "polars-frame", "duckdb-frame"},
	} {
		if !s.wanted.MatchString(race.job) {
			continue
		}
		ours := measure(func() { race.ours(filepath.Join(s.dir, race.file)) })
		polars, ratio := python(race.polars, race.file), ""
		if polars.seconds > 0 {
			ratio = fmt.Sprintf("%.2f", ours.seconds/polars.seconds)
		}
		row(race.job, ours.String(), polars.String(), python(race.duckDB, race.file).String(), ratio)
	}
}
