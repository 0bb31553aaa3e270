package recsys

import (
	"math"
	"strings"
	"testing"

	"github.com/go-gota/gota/dataframe"
	"github.com/go-gota/gota/series"
	"gonum.org/v1/gonum/mat"

	"github.com/prefbook/prefbook/recsys/internal/output/gota"
)

// sure is for calls that a test does not expect to fail.
func sure[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func errorOf[T any](_ T, err error) error { return err }

// binaryText writes a table as "x y | a 10 | b ?1".
func binaryText(b *Binary) string {
	text := strings.Join(b.Columns(), " ")
	for r, label := range b.Rows() {
		text += " | " + label + " "
		for c := range b.Columns() {
			switch b.At(r, c) {
			case 0:
				text += "0"
			case 1:
				text += "1"
			default:
				text += "?"
			}
		}
	}
	return text
}

func TestBinaryFromEverySource(t *testing.T) {
	rows, columns, nan := []string{"7", "007"}, []string{"x", "y", "z"}, math.NaN()
	users, items := []string{"007", "7", "7", "007"}, []string{"y", "z", "x", "x"}
	ratings := sure(NewRatings(users, items, []float64{5, 4, 3, 0}))
	const gaps, rated = "x y z | 7 10? | 007 010", "x y z | 7 101 | 007 110"
	for name, c := range map[string]struct {
		got  *Binary
		want string
	}{
		"cells":  {sure(NewBinary(rows, columns, []Cell{{1, 1}, {0, 0}, {1, 1}}, []Cell{{0, 2}})), gaps},
		"matrix": {sure(BinaryFromMatrix(mat.NewDense(2, 3, []float64{1, 0, nan, 0, 1, 0}), rows, columns)), gaps},
		"wide frame": {sure(BinaryFromFrame(dataframe.New(gota.Text("id", rows), series.Bools([]bool{true, false}), gota.Text("y", []string{"n", "Y"}),
			gota.Floats("z", []float64{nan, 0})).Rename("x", "X0"))), gaps},
		"events":   {sure(BinaryFromEvents(dataframe.New(gota.Text("user", append(users, "7")), gota.Text("item", append(items, "x"))), Columns{})), rated},
		"rated":    {ratings.Binary(), rated},
		"above":    {ratings.BinaryAbove(3), "x y z | 7 001 | 007 010"},
		"and back": {ratings.BinaryAbove(3).Ratings().Binary(), "y z | 7 01 | 007 10"},
		"selected": {sure(ratings.Binary().SelectRows("007")), "x y z | 007 110"},
	} {
		if got := binaryText(c.got); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestBinaryRefusesWhatIsNotOne(t *testing.T) {
	ab, square := []string{"a", "b"}, mat.NewDense(2, 2, []float64{0, 1, 2, 0})
	wantErrorWith(t, errorOf(BinaryFromMatrix(square, ab, nil)), `row "b"`, `column "1"`, "holds 2")
	wantErrorWith(t, errorOf(BinaryFromMatrix(square, ab[:1], nil)), "1 row labels")
	wantErrorWith(t, errorOf(BinaryFromMatrix((*mat.Dense)(nil), nil, nil)), "no cells")
	wantErrorWith(t, errorOf(NewBinary([]string{"a", "a"}, ab, nil, nil)), "rows 1 and 2", `"a"`)
	wantErrorWith(t, errorOf(NewBinary(ab, ab, []Cell{{0, 2}}, nil)), "outside")
	wantErrorWith(t, errorOf(NewBinary(ab, ab, []Cell{{0, 1}}, []Cell{{0, 1}})), "both a one and missing")
	wantErrorWith(t, errorOf(sure(NewBinary(ab, ab, nil, nil)).SelectRows("c")), `no row "c"`)
}
