package notebooks_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/prefbook/prefbook/notebooks"
)

const ownData = "04-your-own-data.ipynb"

// follow does what a notebook suggests: its text must have the suggestion, and its code must have old.
func follow(t *testing.T, content []byte, suggestion, old, replacement string) []byte {
	t.Helper()
	cells := cellsOf(content)
	find := func(kind, text string) int {
		k := slices.IndexFunc(cells, func(c cell) bool { return c.Type == kind && strings.Contains(string(c.Source), text) })
		if k < 0 {
			t.Fatalf("no %s cell has %s", kind, text)
		}
		return k
	}
	find("markdown", "`"+suggestion+"`")
	k := find("code", old)
	var notebook map[string]any
	if err := json.Unmarshal(content, &notebook); err != nil {
		t.Fatal(err)
	}
	notebook["cells"].([]any)[k].(map[string]any)["source"] = strings.Replace(string(cells[k].Source), old, replacement, 1)
	return must(json.Marshal(notebook))
}

func wantText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%.3000s", part, text)
		}
	}
}

func TestTheToursSuggestionsWork(t *testing.T) {
	data := thoroughData(t)
	t.Parallel()
	tour := follow(t, shipped(notebooks.Tour), "classes := 1", "classes := 6", "classes := 1")
	tour = follow(t, tour, "recsys.Blend{}", "recsys.MF{},", "recsys.MF{}, recsys.Blend{},")
	const opinion = `{"me", film("Toy Story"), 5},`
	tour = follow(t, tour, opinion, `{"me", films[0], 5},`, opinion)
	execute(t, tour, t.TempDir(), data, nil).with(t, "model", "NDCG@10")[0].row(t, "model", "Blend")
}

func TestSlowSuggestionsWork(t *testing.T) {
	data := thoroughData(t)
	t.Parallel()
	for name, title := range map[string]string{"ml-1m": "MovieLens 1M", "ml-latest-small": "100,836 ratings"} {
		wantText(t, execute(t, shipped(notebooks.Tour), t.TempDir(), data, map[string]string{"name": name}).text, title)
	}

	plpa := follow(t, shipped("02-plpa.ipynb"), "recsys.Recall{}", "{ndcg10}, experiments", "{recsys.Recall{}, ndcg10}, experiments")
	plpa = follow(t, plpa, "recsys.Popularity{}", "recsys.ItemMean{},", "recsys.ItemMean{}, recsys.Popularity{},")
	plpa = follow(t, plpa, "Grid", `"Rank": {8, 16, 32}`, `"Rank": {4, 8, 16, 32}`)
	r := execute(t, plpa, t.TempDir(), data, map[string]string{"quick": "true", "paper": "Netflix"})
	r.with(t, "model", "recall@10")[0].row(t, "model", "Popularity")

	club := follow(t, shipped(ownData), "fewest := 15", "fewest := 1 ", "fewest := 15 ")
	wantText(t, execute(t, club, t.TempDir(), t.TempDir(), nil).text, "391 members")
}

func filesIn(dir string) (names []string) {
	for _, entry := range must(os.ReadDir(dir)) {
		names = append(names, entry.Name())
	}
	return names
}

func checkClub(t *testing.T, r run, _ bool) {
	wantText(t, r.text, "Synthetic club", "is not UTF-8", "ratings against month")
	wantText(t, strings.Join(filesIn(r.dir), " "), "synthetic-club.prefbook", "synthetic-club-top3.csv")
	if comparisons := r.with(t, "model", "fit"); len(comparisons) != 2 {
		t.Errorf("got %d comparisons, want one by folds and one by time", len(comparisons))
	}
}

var clubWords = regexp.MustCompile(`(?i)synthetic|\((sci-fi|horror|romance|comedy)\)`)

// The reader's ids are also ids of the club's films, so that the club's titles would fit them.
func TestTheReadersOwnFileStaysTheirs(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	ratings, films := "Reader,Book,Marks\n", "id,title\n"
	for book := 1; book <= 20; book++ {
		films += fmt.Sprintf("%d,Año %d in 東京\n", book, book)
		for reader := range 12 {
			if (reader+book)%3 > 0 {
				ratings += fmt.Sprintf("García %d,%d,%d\n", reader, book, 1+random.IntN(10))
			}
		}
	}
	for name, filmList := range map[string]string{"with titles": "books.csv", "without": ""} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			for file, content := range map[string]string{"marks.csv": ratings, "books.csv": films} {
				if err := os.WriteFile(filepath.Join(dir, file), []byte(content), 0o600); err != nil {
					t.Fatal(err)
				}
			}
			r := execute(t, shipped(ownData), dir, t.TempDir(), map[string]string{
				"export": "marks.csv", "filmList": filmList, "member": "García 3",
				"columns": `recsys.Columns{User: "Reader", Item: "Book", Rating: "Marks"}`,
			})
			saved := string(must(os.ReadFile(filepath.Join(dir, "marks-top3.csv"))))
			for _, text := range []string{r.text, saved} {
				wantText(t, text, "García 3")
				if strings.Contains(text, "in 東京") != (filmList != "") || clubWords.MatchString(text) {
					t.Errorf("the titles or the label are not the reader's:\n%s", text)
				}
			}
			wantText(t, r.text, "No test by time", "Wrote marks-top3.csv and marks.prefbook")
			if want := []string{"books.csv", "marks-top3.csv", "marks.csv", "marks.prefbook"}; !slices.Equal(filesIn(dir), want) {
				t.Errorf("the folder holds %q, want %q", filesIn(dir), want)
			}
		})
	}
}
