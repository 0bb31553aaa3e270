package datasets

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/prefbook/prefbook/recsys"
	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/input/table"
)

// BinarySet is a binary table, with its columns' titles, its rows' classes and its origin.
type BinarySet struct {
	Origin
	Binary  *recsys.Binary
	Titles  recsys.Titles // of the columns, where their labels are only numbers
	Classes []string      // one for each row, such as "ad" or "democrat"; nil where the set has none

	// For synthetic data, what was planted: a cell's log-odds is Bias[j] + Scores[i]·Loadings[j].
	Scores, Loadings *mat.Dense
	Bias             []float64
}

// MSWeb loads which of 285 areas of microsoft.com each of 32,711 people visited.
func MSWeb(ctx context.Context) (*BinarySet, error) { return LoadBinary(ctx, "msweb") }

// InternetAds loads 1,554 binary features of 3,279 images, with the classes "ad" and "nonad".
func InternetAds(ctx context.Context) (*BinarySet, error) { return LoadBinary(ctx, "internet-ads") }

// HouseVotes loads 16 votes of the 435 members of the 1984 US House, with their parties as classes.
func HouseVotes(ctx context.Context) (*BinarySet, error) { return LoadBinary(ctx, "house-votes-84") }

// LoadBinary loads a binary table by its name in the Catalogue. For a set of ratings, it is who rated what.
func LoadBinary(ctx context.Context, name string) (*BinarySet, error) {
	e, err := lookUp(name)
	if err != nil {
		return nil, err
	}
	if e.readBinary == nil {
		return whoRatedWhat(Load(ctx, name))
	}
	dir, err := e.find(ctx)
	if err != nil {
		return nil, err
	}
	b, err := e.readBinary(dir)
	if err != nil {
		return nil, err
	}
	b.Origin = e.origin()
	b.Binary = b.Binary.Labelled(e.title)
	return b, nil
}

func whoRatedWhat(d *Dataset, err error) (*BinarySet, error) {
	if err != nil {
		return nil, err
	}
	return &BinarySet{Origin: d.Origin, Binary: d.Ratings.Binary(), Titles: d.Titles}, nil
}

// LoadBinaryOrSynthetic is LoadOrSynthetic for a binary table.
func LoadBinaryOrSynthetic(ctx context.Context, name string) (*BinarySet, error) {
	e, err := lookUp(name)
	if err != nil || e.readBinary == nil {
		return whoRatedWhat(LoadOrSynthetic(ctx, name))
	}
	b, why := LoadBinary(ctx, name)
	if !errors.Is(why, ErrUnavailable) {
		return b, why
	}
	if b, err = e.binaryStandIn.Generate(ctx); err != nil {
		return nil, err
	}
	if e.name == "msweb" { // visits, and not answers
		b.Binary = b.Binary.AsEvents()
	}
	b.Note = why.Error()
	return b, nil
}

// HTML says what the set is, and summarises it.
func (b *BinarySet) HTML() string { return b.html() + b.Binary.HTML() }

// String is HTML as plain text.
func (b *BinarySet) String() string { return b.card().String() + "\n" + b.Binary.String() }

// eachRow reads a small file of a known layout.
func eachRow(path, separator string, visit func(cells []string) error) error {
	t, err := table.Open(path, table.Options{Separator: separator, Encoding: "latin1"})
	if err != nil {
		return err
	}
	defer t.Close()
	return t.Each(func(cells []string, line int) error {
		if err := visit(cells); err != nil {
			return t.RowError(line, err)
		}
		return nil
	})
}

// ReadMSWeb reads a file in the layout of MS Web, such as its test set: A lines name the areas, a C line
// opens a visitor, and V lines list the areas visited. Areas that nobody visited are left out.
func ReadMSWeb(path string) (*BinarySet, error) {
	b := &BinarySet{Origin: Origin{Name: filepath.Base(path)}, Titles: recsys.Titles{}}
	var (
		visitors []string
		areas    ids.Interner
		visited  []int32
		ones     []recsys.Cell
	)
	err := eachRow(path, ",", func(cells []string) error {
		switch kind := cells[0]; {
		case kind == "A" && len(cells) >= 4:
			b.Titles[cells[1]] = cells[3]
		case kind == "C" && len(cells) >= 3:
			visitors = append(visitors, cells[2])
		case kind == "V" && len(cells) >= 2 && visitors != nil:
			ones = append(ones, recsys.Cell{Row: len(visitors) - 1})
			visited = append(visited, areas.Add(cells[1]))
		case kind != "I" && kind != "T" && kind != "N":
			return fmt.Errorf("%.60q is not a line of MS Web data", cells)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	columns := areas.Sorted(visited)
	for k, area := range visited {
		ones[k].Column = int(area)
	}
	if b.Binary, err = recsys.NewBinary(visitors, columns.Names(), ones, nil); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	b.Binary = b.Binary.AsEvents()
	return b, nil
}

// readAds leaves out the three continuous columns, and "local", which has gaps.
func readAds(dir string) (*BinarySet, error) {
	var features []string
	err := eachRow(filepath.Join(dir, "ad.names"), table.Lines, func(cells []string) error {
		if name, ok := strings.CutSuffix(cells[0], ": 0,1."); ok && name != "local" {
			features = append(features, name)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return readClassified(filepath.Join(dir, "ad.data"), features, len(features)+5, 4, len(features)+4)
}

var houseBills = []string{
	"handicapped-infants", "water-project-cost-sharing", "adoption-of-the-budget-resolution", "physician-fee-freeze",
	"el-salvador-aid", "religious-groups-in-schools", "anti-satellite-test-ban", "aid-to-nicaraguan-contras",
	"mx-missile", "immigration", "synfuels-corporation-cutback", "education-spending",
	"superfund-right-to-sue", "crime", "duty-free-exports", "export-administration-act-south-africa",
}

func readHouseVotes(dir string) (*BinarySet, error) {
	return readClassified(filepath.Join(dir, "house-votes-84.data"), houseBills, len(houseBills)+1, 1, 0)
}

// readClassified reads rows of the given width, whose features start at column first.
func readClassified(path string, features []string, width, first, class int) (*BinarySet, error) {
	b := &BinarySet{Titles: recsys.Titles{}}
	var rows []string
	var ones, missing []recsys.Cell
	err := eachRow(path, ",", func(cells []string) error {
		if len(cells) != width {
			return fmt.Errorf("%d cells, not %d", len(cells), width)
		}
		for c, cell := range cells[first:][:len(features)] {
			switch cell {
			case "0", "n":
			case "1", "y":
				ones = append(ones, recsys.Cell{Row: len(rows), Column: c})
			case "?":
				missing = append(missing, recsys.Cell{Row: len(rows), Column: c})
			default:
				return fmt.Errorf("%s is %.40q", features[c], cell)
			}
		}
		rows = append(rows, strconv.Itoa(len(rows)+1))
		b.Classes = append(b.Classes, strings.Clone(strings.TrimSuffix(cells[class], ".")))
		return nil
	})
	if err != nil {
		return nil, err
	}
	if b.Binary, err = recsys.NewBinary(rows, features, ones, missing); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return b, nil
}
