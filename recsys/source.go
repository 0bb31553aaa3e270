package recsys

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/go-gota/gota/dataframe"

	"github.com/prefbook/prefbook/recsys/internal/ids"
	"github.com/prefbook/prefbook/recsys/internal/memory"
	"github.com/prefbook/prefbook/recsys/internal/table"
)

// Source is a table to read, and the settings for what cannot be inferred from it. Give one of Path,
// Reader and Frame. A file or stream may be delimited text, Parquet or .xlsx, and packed with gzip or zip.
//
//	r, err := recsys.Source{Path: "export.csv", Encoding: "windows-1252"}.Ratings(recsys.Columns{})
type Source struct {
	Path   string
	Reader io.Reader
	Frame  dataframe.DataFrame

	Encoding  string // such as "windows-1252"; default UTF-8, or what a byte-order mark says
	Separator string // default: whichever of tab, "::", ";", "|", "," and " " (any run of spaces) fits
	Decimal   string // "." or ","; needed only if numbers such as 1,234 leave it open
	DateOrder string // "dmy" or "mdy"; needed only if dates such as 01/02/2024 leave it open
	Sheet     string // of a workbook; default: the only one that holds a table
	NoHeader  bool   // the first row is data, whatever it looks like
	NoQuotes  bool   // quotation marks are content, and never enclose a value

	// Duplicates says what to do where a user has several ratings of one item: "first" or "last" in the
	// table, "mean", "sum" or "max". By default the latest wins, equal ones merge, and any other is an error.
	Duplicates string
}

// open starts to read a table of at least so many columns.
func (s Source) open(columns int) (*table.Table, error) {
	options := table.Options{Encoding: s.Encoding, Separator: s.Separator, Sheet: s.Sheet, NoQuotes: s.NoQuotes, Columns: columns}
	frame := s.Frame.Err != nil || s.Frame.Ncol() > 0
	switch {
	case s.Path != "" && s.Reader == nil && !frame:
		return table.Open(s.Path, options)
	case s.Path == "" && s.Reader != nil && !frame:
		return table.Read("the input", s.Reader, options)
	case s.Path == "" && s.Reader == nil && frame:
		return table.FromFrame(s.Frame)
	case s.Path == "" && s.Reader == nil:
		return nil, errors.New("nothing to read: the path or the frame is empty")
	}
	return nil, errors.New("a Source takes only one of Path, Reader and Frame")
}

// The usual names of columns, the likeliest first.
var (
	userNames = append(withIDs("user", "customer", "cust", "person", "member", "reviewer", "rater", "visitor", "voter", "respondent", "judge", "student", "reader", "listener", "account", "client"), "uid", "username", "sessionid", "session")
	itemNames = append(withIDs("item", "movie", "product", "book", "artist", "song", "track", "film", "anime", "game", "business", "article", "video", "joke", "recipe", "page", "doc", "document", "candidate", "alternative"), "iid", "asin", "parentasin", "isbn", "sku", "title", "movietitle", "itemname", "productname")
	rateNames = []string{"rating", "ratings", "userrating", "bookrating", "stars", "starrating", "score", "overall", "rate", "grade", "vote", "value", "weight", "plays", "playcount", "count"}
	timeNames = []string{"timestamp", "time", "datetime", "date", "ratedat", "ratedon", "unixreviewtime", "createdat", "reviewdate", "ratingdate", "daterated", "eventtime", "ts"}
)

// withIDs lists each name with "id" after it, and then each alone: "movieId" is a better key than "movie".
func withIDs(names ...string) []string {
	all := []string{names[0]} // first, as it names the role in messages
	for _, name := range names {
		all = append(all, name+"id")
	}
	return append(all, names[1:]...)
}

// longestID is the limit on an id, in bytes.
const longestID = 4096

var (
	roundedByExcel    = regexp.MustCompile(`^\d[.,]\d+E\+\d\d$`)
	spreadsheetErrors = []string{"#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!", "#NULL!"}
)

// checkID refuses what cannot be meant as an id.
func checkID(id string) error {
	switch {
	case id == "":
		return errors.New("the id is missing")
	case len(id) > longestID:
		return fmt.Errorf("the id %.40q… is longer than the limit of %d bytes", id, longestID)
	case strings.Contains(id, "E+") && roundedByExcel.MatchString(id):
		return fmt.Errorf("the id %q is a number that a spreadsheet has rounded: export the column as text", id)
	case id[0] == '#' && slices.Contains(spreadsheetErrors, id):
		return fmt.Errorf("%q is a spreadsheet's error, not an id", id)
	case strings.Count(id, "\n") > 1:
		return fmt.Errorf("the id %.40q… runs over several lines: is a quotation mark left open?", id)
	}
	return nil
}

// addID numbers an id, and checks it when it is new.
func addID(to *ids.Interner, id string) (int32, error) {
	known := to.Len()
	number := to.Add(id)
	if int(number) < known {
		return number, nil
	}
	return number, checkID(id)
}

// growth checks now and then that there is memory for what a reader has gathered to double.
type growth struct {
	job            string
	bytes, checked int
}

func (g *growth) add(bytes int) error {
	if g.bytes += bytes; g.bytes < g.checked+16<<20 {
		return nil
	}
	g.checked = g.bytes
	return memory.Check(g.job, 2*float64(g.bytes))
}

// idBytes is about what an id costs beyond its text, once it is indexed.
const idBytes = 100

// describeColumns says which columns were read as what, so that a wrong guess can be seen.
func describeColumns(t *table.Table, columns []int, roles ...string) string {
	var parts []string
	for k, role := range roles {
		if columns[k] != table.None {
			parts = append(parts, role+" from "+t.ColumnName(columns[k]))
		}
	}
	return strings.Join(parts, ", ")
}
