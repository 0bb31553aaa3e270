package recsys

import (
	"context"
	"database/sql"
	"io"

	"github.com/go-gota/gota/dataframe"

	"github.com/prefbook/prefbook/recsys/internal/input/read"
)

// Source is a table to read, and the settings for what cannot be inferred from it. Give one of Path,
// Reader, Frame and DB. A file or stream may be delimited text, JSON, Parquet or .xlsx, and packed
// with gzip or zip. A path may also be a folder or a glob, whose files are read as one table.
//
//	r, err := recsys.Source{Path: "export.csv", Encoding: "windows-1252"}.Ratings(recsys.Columns{})
type Source struct {
	Path   string
	Reader io.Reader
	Frame  dataframe.DataFrame
	DB     *sql.DB // runs Query, whose rows are the table
	Query  string
	Args   []any // for the placeholders in Query

	Context context.Context // what [Source.WithContext] sets

	Encoding  string // such as "windows-1252"; default UTF-8, or what a byte-order mark says
	Separator string // default: whichever of tab, "::", ";", "|", "," and " " (any run of spaces) fits
	Decimal   string // "." or ","; needed only if numbers such as 1,234 leave it open
	DateOrder string // "dmy" or "mdy"; needed only if dates such as 01/02/2024 leave it open
	TimeUnit  string // "s", "ms", "us" or "ns", of times that are numbers; default: by the size of the first ones
	Sheet     string // of a workbook; default: the only one that holds a table
	NoHeader  bool   // the first row is data, whatever it looks like
	NoQuotes  bool   // quotation marks are content, and never enclose a value

	// Duplicates says what to do where a user has several ratings of one item: "first" or "last" in the
	// table, "mean", "sum" or "max". By default counts add up. Of ratings the latest wins, equal ones
	// merge, and any other is an error.
	Duplicates string

	Scale  [2]float64 // the lowest and the highest rating; one outside them is an error
	Counts bool       // the values count events, whatever their column is called

	// Yes, No and Missing are the cells that mean 1, 0 and no value, in any case. Yes and No replace
	// the usual spellings, such as "y" and "0". Missing adds to them.
	Yes, No, Missing []string

	// Last lists the ranks, such as "DNF", that put an item after all that have a number, tied with each other.
	Last []string

	Owner         string // the one user whom every row belongs to, in a table with no column of users
	SkipAnonymous bool   // leave out the rows with no user, such as a shop's guests
	SkipNoItem    bool   // leave out the rows with no item, such as a line for shipping
}

// WithContext is the source with a context that stops its reading, and is told of its progress. In a
// notebook, give it ctx, so that Interrupt stops a long read or query.
func (s Source) WithContext(ctx context.Context) Source {
	s.Context = ctx
	return s
}

// Columns says which columns hold what, each by its name or by its position from "1". One left empty
// is found by the words in its name, as in "userId" or "My Rating". "-" leaves Rating or Time unread.
// "Title + Year" makes one id of two columns.
// Rating is also the column of a log's amounts, or of whether an event happened.
// Step is a column of whole numbers that put each user's events in order, for data with no clock.
type Columns struct{ User, Item, Rating, Time, Step string }

// PairColumns is [Columns] for comparisons. They take one of three layouts: Winner and Loser; First,
// Second and Result; or First, Second, FirstScore and SecondScore. All other columns are optional.
// Beside Winner and Loser, a result or scores say only which games were ties. A side may be a team: a list
// in one cell, or a column for each player, as in "player1 + player2". A fourth layout has a row for each
// player of each game: Game, Player, perhaps Team, and that player's Result or Score.
type PairColumns struct {
	User          string // who voted
	Winner, Loser string
	Count         string // how many such games the row stands for

	First, Second           string // the two sides; the first is the one at home, or shown first
	Result                  string // the winner's id, its side or its side's column, a tie, or a score such as 2-1
	FirstScore, SecondScore string // the higher wins
	Neutral                 string // yes where the first side has no advantage
	Time                    string

	// Features are columns of numbers that describe each game from the side of First, or of Winner.
	// "length_a - length_b" is the difference of two columns.
	Features []string

	// FirstWon, SecondWon and Tied are the cells of Result, where they are not the usual ones.
	FirstWon, SecondWon, Tied []string

	Context   string // such as the surface or the map, on which DynamicBradleyTerry lets a strength depend; it is never found unasked
	Separator string // between the players in a side's cell; by default it is found if players change partners, and "-" is none

	Game, Player, Team, Score string // for a row for each player; the team with the higher Score wins
}

// ClickColumns is [Columns] for a log with one row for each item that was shown. Session tells one of a
// user's lists from another, and Position gives the order in it. Without the first each user has one
// list, and without the second the rows are in the order shown.
type ClickColumns struct{ User, Session, Item, Position, Clicked string }

// RankColumns is [Columns] for rankings. They take one of three layouts: Item and Rank, with a row for each
// ranked item; or Choices or Items, with a row for each ranking. The lowest rank is the best.
type RankColumns struct {
	User       string // who ranked, or the race or game; "season + round" joins two columns
	Item, Rank string
	Count      string // how many people a voter stands for; optional

	Choices []string // the columns that hold the first item, the second, and so on
	Items   []string // a column for each item, which holds its rank
}

// Ratings reads one rating a row. The values are counts if their column has a name such as "plays", or
// if there is no such column, and each row counts 1. It also knows the layouts of the Netflix Prize
// (a file, or a folder of them) and of EachMovie's Vote.txt.
func (s Source) Ratings(c Columns) (*Ratings, error) {
	return newRatings(read.Source(s).Ratings(read.Columns(c)))
}

// Grid reads ratings with a row for each user and a column for each item, as a survey gives them. The
// header names the items, and an empty cell is no rating. user gives the column of users, by name or
// position, and defaults to the first. The columns in skip are left out.
func (s Source) Grid(user string, skip ...string) (*Ratings, error) {
	return newRatings(read.Source(s).Grid(user, skip...))
}

// Log reads one event a row: a user, an item, and perhaps an amount and a time. Repeats are kept.
func (s Source) Log(c Columns) (*Log, error) { return newLog(read.Source(s).Log(read.Columns(c))) }

// Pairs reads one comparison a row, in any of the layouts of [PairColumns].
func (s Source) Pairs(c PairColumns) (*Pairs, error) {
	return newPairs(read.Source(s).Pairs(read.PairColumns(c)))
}

// Clicks turns a click log into comparisons: a clicked item beats each item that was shown above it and
// skipped (Joachims 2002). Items below a click tell nothing, as they may not have been seen.
func (s Source) Clicks(c ClickColumns) (*Pairs, error) {
	return newPairs(read.Source(s).Clicks(read.ClickColumns(c)))
}

// Rankings reads one ranked item a row, or one ranking a row. Equal ranks are a tie, and an item with an empty rank is not ranked.
func (s Source) Rankings(c RankColumns) (*Rankings, error) {
	return newRankings(read.Source(s).Rankings(read.RankColumns(c)))
}

// PrefLib reads orders in PrefLib's format, or in the one that it had before 2022. Each line of
// orders becomes a voter, numbered from "1". Items are called by their names where those are distinct,
// and otherwise by their numbers.
func (s Source) PrefLib() (*Rankings, error) { return newRankings(read.Source(s).PrefLib()) }

// Events reads a user and an item a row. Each row is a one, however often it comes. If there is a
// column of values (Columns.Rating, or one with a name such as "bought" or "quantity"), a cell is a one
// where its rows add up to more than 0, and is missing where none of them has a value. A cell with no row
// is 0, unless the table writes down each no: under Source.No, or in a column such as "vote". Then it is missing.
func (s Source) Events(c Columns) (*Binary, error) {
	cells, notes, err := read.Source(s).Events(read.Columns(c))
	b, err := newBinary(cells, notes, err)
	if err != nil {
		return nil, err
	}
	b.events = !cells.Answers
	return b, nil
}

// Wide reads a table whose cells are 0/1, true/false or y/n, or are missing. label gives the column of
// row labels, by name or position, or is "-" for none. Left empty, it is one with a name such as "id", or
// else the first column if that holds distinct labels. The columns in skip are left out. Rows and
// columns without labels count from 1.
func (s Source) Wide(label string, skip ...string) (*Binary, error) {
	return newBinary(read.Source(s).Wide(label, skip...))
}

// Titles reads ids and titles from the two columns given, by name or position. One left empty is
// found by the words in its name. An item with several titles gets the commonest, and a note counts such items.
func (s Source) Titles(item, title string) (Titles, error) { return read.Source(s).Titles(item, title) }

// DataFrame reads any table with a header into a frame, for a look at it or for joining. Every column
// is text, so that ids stay as they were typed, except those named in numeric. Package frames treats text
// that is all numbers or all dates as such. With Decimal or DateOrder set, a column that needs the setting
// is rewritten in the plain form, such as 1234.5 or 2024-03-02.
func (s Source) DataFrame(numeric ...string) dataframe.DataFrame {
	df, err := read.Source(s).DataFrame(numeric...)
	if err != nil {
		return dataframe.DataFrame{Err: err}
	}
	return df
}

// NewRatings is the function [NewRatings], with the settings Scale, Counts, Missing and Duplicates.
func (s Source) NewRatings(users, items []string, ratings []float64) (*Ratings, error) {
	return newRatings(read.Source(s).Lists(users, items, ratings))
}

// RatingsByUser is the function [RatingsByUser], with the settings Scale, Counts and Missing.
func (s Source) RatingsByUser(users, items []string, counts []int, fill func(user int, items []int32, ratings []float64)) (*Ratings, error) {
	return newRatings(read.Source(s).ByUser(users, items, counts, fill))
}

// ReadRatings reads a file with one rating a row. [Source] has further settings.
func ReadRatings(path string, c Columns) (*Ratings, error) { return Source{Path: path}.Ratings(c) }

// ReadLog reads a file of who did what and when, as [Source.Log] does.
func ReadLog(path string, c Columns) (*Log, error) { return Source{Path: path}.Log(c) }

// ReadPairs reads a file with one comparison a row.
func ReadPairs(path string, c PairColumns) (*Pairs, error) { return Source{Path: path}.Pairs(c) }

// ReadClicks reads a click log from a file, as [Source.Clicks] does.
func ReadClicks(path string, c ClickColumns) (*Pairs, error) { return Source{Path: path}.Clicks(c) }

// ReadRankings reads a file with one ranked item a row.
func ReadRankings(path string, c RankColumns) (*Rankings, error) {
	return Source{Path: path}.Rankings(c)
}

// ReadPrefLib reads a PrefLib file of orders: .soc, .soi, .toc or .toi.
func ReadPrefLib(path string) (*Rankings, error) { return Source{Path: path}.PrefLib() }

// ReadEvents reads a file with a user and an item a row, such as a log of visits.
func ReadEvents(path string, c Columns) (*Binary, error) { return Source{Path: path}.Events(c) }

// ReadBinary reads a wide file of zeros and ones, as [Source.Wide] does.
func ReadBinary(path string) (*Binary, error) { return Source{Path: path}.Wide("") }

// ReadTitles reads a file of ids and titles, such as MovieLens's movies.csv.
func ReadTitles(path string) (Titles, error) { return Source{Path: path}.Titles("", "") }

// ReadNetflixTitles reads the Netflix Prize's movie_titles file, whose lines are id,year,title in Latin-1.
func ReadNetflixTitles(path string) (Titles, error) { return read.NetflixTitles(path) }

// FromDataFrame reads a frame with one rating a row. A missing rating is no rating.
func FromDataFrame(df dataframe.DataFrame, c Columns) (*Ratings, error) {
	return Source{Frame: df}.Ratings(c)
}

// LogFromDataFrame reads a frame with one event a row.
func LogFromDataFrame(df dataframe.DataFrame, c Columns) (*Log, error) {
	return Source{Frame: df}.Log(c)
}

// PairsFromDataFrame reads a frame with one comparison a row.
func PairsFromDataFrame(df dataframe.DataFrame, c PairColumns) (*Pairs, error) {
	return Source{Frame: df}.Pairs(c)
}

// RankingsFromDataFrame reads a frame with one ranked item a row.
func RankingsFromDataFrame(df dataframe.DataFrame, c RankColumns) (*Rankings, error) {
	return Source{Frame: df}.Rankings(c)
}

// BinaryFromEvents reads a long frame with a user and an item a row, as [Source.Events] does.
func BinaryFromEvents(df dataframe.DataFrame, c Columns) (*Binary, error) {
	return Source{Frame: df}.Events(c)
}

// BinaryFromFrame reads a wide frame of 0/1, true/false or y/n cells, as [Source.Wide] does.
func BinaryFromFrame(df dataframe.DataFrame) (*Binary, error) { return Source{Frame: df}.Wide("") }
