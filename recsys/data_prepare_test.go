package recsys

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-gota/gota/dataframe"

	"github.com/prefbook/prefbook/recsys/internal/output/gota"
)

// The oracle drops rows round after round, until nothing changes.
func TestCoreEqualsRepeatedFiltering(t *testing.T) {
	for seed := range uint64(30) {
		random := rand.New(rand.NewPCG(seed, 0))
		var users, items []string
		for range 150 {
			users, items = append(users, fmt.Sprint(random.IntN(40))), append(items, fmt.Sprint(random.IntN(1+random.IntN(50))))
		}
		r, err := NewRatings(users, items, make([]float64, len(users)))
		if err != nil {
			t.Fatal(err)
		}
		perUser, perItem := random.IntN(5), random.IntN(5)
		want := r
		for size := 0; err == nil && size != want.Len(); {
			size = want.Len()
			round, audience := want, want.data.ByUser.ColumnCounts()
			want, err = round.Filter(func(user, item string, _ float64) bool {
				return round.data.ByUser.Count(round.users.Find(user)) >= perUser && audience[round.items.Find(item)] >= perItem
			})
		}
		wanted := dumpRatings(want, err)
		if err != nil {
			wanted = "error: no ratings are left"
		}
		expectRead(t, fmt.Sprint("seed ", seed), dumpRatings(r.Core(perUser, perItem)), wanted)
	}
}

func TestTopUsersAndItems(t *testing.T) {
	r, err := typed("a,x,1\nb,x,2\nb,y,3\nc,y,4\nc,z,5\nd,y,6\n").Ratings(Columns{})
	if err != nil {
		t.Fatal(err)
	}
	expectRead(t, "items", dumpRatings(r.TopItems(1)), "b y 3|c y 4|d y 6")
	expectRead(t, "users, with a tie", dumpRatings(r.TopUsers(1)), "b x 2|b y 3")
	expectRead(t, "more than there are", dumpRatings(r.TopUsers(99)), dumpRatings(r, nil))
	expectRead(t, "none", dumpRatings(r.TopItems(0)), "error: at least 1")
}

func TestTitles(t *testing.T) {
	titles, err := typed("movieId,title,genres\n7,\"Good, the Bad\",A|B\n007,<script>x</script>,C\n8,Good Will,C\n").Titles("", "")
	if err != nil {
		t.Fatal(err)
	}
	df := dataframe.New(gota.Text("item", []string{"007", "9", "7"}), gota.Ints("rank", []int{1, 2, 3}))
	expectRead(t, "attached twice", dumpRows(titles.Attach(titles.Attach(df))), "007 <script>x</script> 1|9 9 2|7 Good, the Bad 3")
	expectRead(t, "no such column", dumpRows(titles.Attach(df, "film")), `error: "film"…"rank"`)
	pairs := titles.Attach(dataframe.New(gota.Ints("winner", []int{7}), gota.Ints("loser", []int{8})))
	expectRead(t, "pairs", fmt.Sprint(pairs.Names(), dumpRows(pairs)), "[winner winner title loser loser title]7 Good, the Bad 8 Good Will")
	if strings.Contains(titles.HTML(), "<script>") {
		t.Error("a title became HTML")
	}
	if id, err := titles.ID("will"); id != "8" || err != nil {
		t.Errorf("got %q, %v", id, err)
	}
	if _, err := titles.ID("good"); err == nil || !strings.Contains(err.Error(), "2 titles") {
		t.Errorf("an ambiguous title gave %v", err)
	}
}

func TestCSVKeepsDigitsAndDefusesFormulas(t *testing.T) {
	users := []string{"=1+1", "'=already", "-5", "@x", "a,\"b\"", "007", "'tis"}
	r, err := NewRatings(users, users, []float64{math.Pi, -1e-9, 1.234, 1e11, 0, -2, 1.0 / 3})
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	for name, write := range map[string]func(string) error{"r.csv": r.WriteCSV, "r.csv.gz": r.WriteCSV, "frame.csv": func(path string) error { return WriteCSV(path, r.DataFrame()) }} {
		if err := write(filepath.Join(dir, name)); err != nil {
			t.Fatal(err)
		}
		expectRead(t, name, dumpRatings(ReadRatings(filepath.Join(dir, name), Columns{})), dumpRatings(r, nil))
	}
	text, err := os.ReadFile(filepath.Join(dir, "frame.csv"))
	if err != nil || !strings.Contains(string(text), "\n'=1+1,'=1+1,3.141592653589793\n") || !strings.Contains(string(text), "007,007,-2\n") {
		t.Errorf("got %s, %v", text, err)
	}
}

func TestAnyTableAsAFrame(t *testing.T) {
	df := typed("Shop export\nid;price;note\n007;4,5;NA\n7;;x\n").DataFrame("price")
	expectRead(t, "frame", fmt.Sprint(df.Types(), dumpRows(df)), "[string float string]007 4.5 NA|7  x")
	expectRead(t, "not numeric", dumpRows(typed("id,price\n1,free\n").DataFrame("price")), "error: line 2…free")
}
