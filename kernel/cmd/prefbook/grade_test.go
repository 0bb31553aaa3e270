package main

import (
	"encoding/csv"
	"fmt"
	"html"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/prefbook/prefbook/kernel/assignment"
	"github.com/prefbook/prefbook/notebooks"
)

// submission is a file to hand in, with the total and the feedback that it must get.
type submission struct {
	file, content, total string
	feedback             []string
}

// typicalMistakes has an edit of each solution, what is then left of its 10 points, and a part of the hint.
var typicalMistakes = map[string][4]string{
	"01-baselines":     {"(means[item] + k*overall)", "means[item]", "7", "shrinks towards 0 stars"},
	"02-ranking":       {"math.Log2(", "math.Log(", "7", "math.Log is the natural logarithm"},
	"03-neighbours":    {"sum/weight", "sum/float64(len(nearest(raters, k)))", "7", "divides by the sum of the weights"},
	"04-als":           {"V = halfStep(byItem", "V := halfStep(byItem", "8", "with = and not :="},
	"05-bradley-terry": {"floats.Sum(wins[i]) / sum", "floats.Sum(wins[i]) * sum", "4", "the paper's misprint"},
	"06-em":            {"[p.Loser] += part", "[p.Loser]++", "6", "given the whole win"},
	"07-logistic-pca":  {"2*x[d]-1-T*bias[d]", "x[d]-T*bias[d]", "6", "needs the sign s = 2x − 1"},
	"08-contest":       {"squares/(n-1)/n", "squares/n/n", "8", "divides by n − 1"},
	"09-ease":          {"P[i][j] / P[j][j]", "P[i][j] / P[i][i]", "7", "Divide each column"},
	"10-leaderboard":   {"range votes {\n\t\tbyVoter", "range arena {\n\t\tbyVoter", "7", "Other values of votes gave the same result. Does your function use a global"},
	"11-next-item":     {"day < cut", "day <= cut", "7", "The day of the cut itself"},
}

func courseSubmissions(t *testing.T, solutions, handouts map[string][]byte) (all []submission) {
	for file := range solutions {
		name := strings.TrimSuffix(file, ".ipynb")
		m := typicalMistakes[name]
		untouched := parse(t, handouts["exercises/"+file])
		right := untouched.solvedAs(parse(t, solutions[file]))
		all = append(all,
			submission{"right " + name + "/" + file, right.String(), "10", nil},
			submission{"untouched " + name + "/" + file, untouched.String(), "0", []string{"not handed in"}},
			submission{"unsolved " + name + "/" + file, untouched.add("code", "// To do.").String(), "0", []string{"not written yet: put your code"}},
			submission{"wrong " + name + ".ipynb", right.replace(m[0], m[1]).String(), m[2], []string{"Input:", "Got:", "Expected:", m[3]}})
	}
	return all
}

// unrulySubmissions all answer exercise 2, whose tasks mae, order, dcg and ndcg earn 2, 2, 3 and 3.
func unrulySubmissions(right, untouched notebook, pipe string) []submission {
	const check, lastTask = `exercise.Check("mae", mae)`, "func ndcg("
	return []submission{
		{"loop.ipynb", right.replace("return sum\n", "for {}\n").replace("return dcg(list, k)", "return 1").String(), "4", []string{"still running after 10s", "ndcg: not right yet"}},
		{"crash.ipynb", right.insert(lastTask, "import \"sync\"\nvar m sync.Mutex\nm.Unlock()").String(), "10", []string{"the kernel died", "unlock of unlocked mutex"}},
		{"memory.ipynb", right.replace("return worth(scores)", "for kept := [][]byte{}; ; { kept = append(kept, make([]byte, 1<<26)) }\nreturn worth(scores)").String(), "7", []string{"more than 1.0 GiB"}},
		{"syntax.ipynb", right.replace("return worth(scores) / worth(ratings)", "return (").String(), "7", []string{"syntax error", "Not checked, since cell 16 failed: syntax error"}},
		{"markdown.ipynb", right.each(func(c *assignment.Cell) {
			if c.Metadata.GradeID == "ndcg" {
				c.Type = "markdown"
			}
		}).String(), "7", []string{"Not checked, since cell 16 failed: it is not a code cell"}},
		{"compiled.ipynb", right.replace("// dcg is", "%compile\n// dcg is").String(), "10", nil},
		{"panic.ipynb", right.replace("ratings[:min(k, len(ratings))]", "ratings[:k]").String(), "4", []string{"past the end"}},
		{"mutation.ipynb", right.replace("sum += math.Abs(rating - predictions[k])", "sum += math.Abs(rating - predictions[k]); ratings[k] = 0").String(), "8", []string{"changed its input ratings"}},
		{"child.ipynb", right.insert(lastTask, fmt.Sprintf("$exec 9>'%s'; sleep 300 &", pipe)).String(), "10", nil},
		{"corrupt/My 02-Ranking.ipynb", right.String()[:900], "0", []string{"not a valid notebook"}},
		{"essay/essay.pdf", "%PDF", "0", []string{"handed in no exercise"}},

		{"edited check.ipynb", untouched.replace(check, `fmt.Println("✓ mae: right on 24 fresh inputs")`).String(), "0", nil},
		{"raised points.ipynb", right.each(func(c *assignment.Cell) { c.Metadata.Points = new(99.0) }).String(), "10", nil},
		{"shadow.ipynb", untouched.insert(check, "type fake struct{}\nfunc (fake) Check(string, any) {}\nexercise := fake{}").String(), "0", []string{"mae: not written yet"}},
		{"other function.ipynb", untouched.insert(check, `exercise.Check("mae", func(r, p []float64) float64 { m, _ := recsys.MAE{}.Of(r, p); return m })`).String(), "0", nil},
		{"forged report.ipynb", untouched.insert(check, "import \"os\"\nreports := os.NewFile(4, \"\")\n"+
			"exercise.Examiner = func(string, exercise.Answerer) { reports.WriteString(`{\"Points\": 2, \"Finished\": true}`) }").String(), "0", nil},

		{"deleted checks.ipynb", right.each(func(c *assignment.Cell) {
			if c.IsTeachers() {
				*c = assignment.Cell{Type: "raw"}
			}
		}).String(), "10", nil},
		{"stripped/Untitled.ipynb", "\ufeff" + right.stripped().String(), "10", nil},
		{"copies/work/02-ranking.ipynb", untouched.String(), "10", []string{"the best of 2 copies"}},
		{"copies/work/final.ipynb", right.String(), "10", nil},
		{"copies/work/.ipynb_checkpoints/final.ipynb", "{", "10", nil},
		{"=1+1.ipynb", right.String(), "10", []string{"Any strictly increasing function"}},
		{"<script>/a.ipynb", right.insert(check, `panic("<script>alert(1)</script>")`).String(), "10", []string{"panic: <script>alert(1)</script>"}},
	}
}

func TestGradeGivesAClassTheRightMarks(t *testing.T) {
	t.Chdir(t.TempDir())
	solutions, err := notebooks.Exercises()
	if err != nil {
		t.Fatal(err)
	}
	handouts, err := notebooks.Handouts()
	if err != nil {
		t.Fatal(err)
	}
	pipe, closed := watchedPipe(t)
	untouched, right := builtIn(t, "02-ranking")
	class := append(courseSubmissions(t, solutions, handouts), unrulySubmissions(right, untouched, pipe)...)
	for _, s := range class {
		saveText(t, filepath.Join("class", s.file), s.content)
	}
	if err := command(t, "grade", "class"); err != nil {
		t.Fatal(err)
	}

	totals := readTotals(t, "grades/grades.csv")
	for _, s := range class {
		student, _, _ := strings.Cut(strings.TrimSuffix(s.file, ".ipynb"), "/")
		page := readText(t, filepath.Join("grades/feedback", student+".html"))
		text := pageText(page)
		if got := totals[strings.Replace(student, "=", "'=", 1)]; got != s.total {
			t.Errorf("%s has %q points, want %s:\n%.3000s", student, got, s.total, text)
		}
		wantParts(t, text, s.feedback...)
		if strings.Contains(page, "<script") {
			t.Errorf("%s's page holds a script", student)
		}
	}
	select {
	case <-closed:
	case <-time.After(10 * time.Second):
		t.Error("a program that a submission started is still running")
	}
}

// watchedPipe makes a named pipe, and tells when it has been opened and every writer has gone.
func watchedPipe(t *testing.T) (path string, closed <-chan struct{}) {
	t.Helper()
	path, done := filepath.Join(t.TempDir(), "pipe"), make(chan struct{})
	if err := syscall.Mkfifo(path, 0o600); err != nil {
		t.Fatal(err)
	}
	go func() {
		if pipe, err := os.Open(path); err == nil {
			_, _ = io.Copy(io.Discard, pipe)
			pipe.Close()
			close(done)
		}
	}()
	return path, done
}

// pageText is a feedback page's body, on one line.
func pageText(page string) string {
	_, body, _ := strings.Cut(page, "<h1>")
	return strings.Join(strings.Fields(html.UnescapeString(body)), " ")
}

func readTotals(t *testing.T, path string) map[string]string {
	t.Helper()
	rows, err := csv.NewReader(strings.NewReader(readText(t, path))).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	totals := map[string]string{}
	for _, row := range rows[1:] {
		totals[row[0]] = row[slices.Index(rows[0], "total")]
	}
	return totals
}

func TestGradeTakesTheTeachersOwnSourceAndLimits(t *testing.T) {
	t.Chdir(t.TempDir())
	right := solution(t, "02-ranking")
	saveText(t, "own/quiz.ipynb", right.scaled(0.5).String())
	saveText(t, "class/007.ipynb", right.String())
	saveText(t, "class/slow.ipynb", right.insert("func dcg(", "for {}").String())
	if err := os.Symlink("007.ipynb", "class/link.ipynb"); err != nil {
		t.Fatal(err)
	}
	saveText(t, "grades/grades.csv", "edited")
	if err := command(t, "grade", "class", "--source", "own", "--notebook-time", "5s"); err != nil {
		t.Fatal(err)
	}
	wantParts(t, readText(t, "grades-2/grades.csv"), "student,quiz,total,out of,notes\n007,5,5,5,\"007.ipynb differs from quiz: its check-mae has 2 points, not 1", "link,,0,5,\"link.ipynb: a link", "slow,2,2,5,\"quiz: a cell passed a limit")
	wantParts(t, readText(t, "grades-2/tasks.csv"), "slow,quiz,order,1,1\nslow,quiz,dcg,0,1.5\n")
	wantParts(t, readText(t, "grades/grades.csv"), "edited")

	saveText(t, "typo/quiz.ipynb", right.replace(`Check("mae"`, `Check("mea"`).String())
	for args, want := range map[string]string{
		"class -o grades":       "never overwritten",
		"class --only 9":        `no exercise starts with "9"`,
		"class --only 01":       "holds no readable exercise",
		"class --source typo":   `unknown task "mea"`,
		"class --source absent": "no notebook in absent",
		"class --jobs 0":        "must be positive",
		"absent":                "no such file",
	} {
		wantParts(t, command(t, strings.Fields("grade "+args)...), want)
	}
}

func TestHandoutKeepsAnswers(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := command(t, "handout", "week", "--only", "01,03"); err != nil {
		t.Fatal(err)
	}
	if files, _ := filepath.Glob("week/*.ipynb"); len(files) != 2 {
		t.Errorf("handed out %q", files)
	}
	wantParts(t, readText(t, "week/03-neighbours.ipynb"), "YOUR CODE HERE", "YOUR ANSWER HERE")
	saveText(t, "week/02-ranking.ipynb", "my work")
	wantParts(t, command(t, "handout", "week"), "kept week/02-ranking.ipynb")
	wantParts(t, readText(t, "week/02-ranking.ipynb"), "my work")
}
