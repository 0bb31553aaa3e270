package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/prefbook/prefbook/kernel/assignment"
)

// ownTask is the notebook of the manual's three cells.
func ownTask(t *testing.T) notebook {
	t.Helper()
	_, section, _ := strings.Cut(readText(t, "../../../docs/reference/teaching.md"), "### A task of your own")
	n := notebook{t: t}
	for _, block := range regexp.MustCompile("(?s)```go\n(.*?)\n```").FindAllStringSubmatch(section, -1) {
		n = n.add("code", block[1])
	}
	if len(n.Cells) != 3 {
		t.Fatalf("the manual has %d cells", len(n.Cells))
	}
	n.Cells[0].Metadata.Role = assignment.Role{GradeID: "jaccard", Solution: true}
	n.Cells[2].Metadata.Role = assignment.Role{GradeID: "check-jaccard", Grade: true, Points: new(5.0)}
	return n
}

// runCode runs a notebook's code in Jupyter, and returns the executed notebook.
func runCode(t *testing.T, n notebook) (string, error) {
	t.Helper()
	var sources []string
	for _, cell := range n.Cells {
		sources = append(sources, cell.Text())
	}
	saveNotebook(t, "tried.ipynb", sources...)
	err := command(t, "run", "--inplace", "tried.ipynb")
	return readText(t, "tried.ipynb"), err
}

func TestATaskOfTheNotebooksOwnIsHandedOutCheckedAndGraded(t *testing.T) {
	teachers := ownTask(t)
	t.Chdir(t.TempDir())
	saveText(t, "course/sets.ipynb", teachers.String())
	succeed(t, "handout week --source course")
	for _, secret := range []string{"both++", "Perm", "Define", "1 - jaccard"} {
		if strings.Contains(readText(t, "week/sets.ipynb"), secret) {
			t.Errorf("the handout holds %q", secret)
		}
	}
	untouched := load(t, "week/sets.ipynb")
	right := untouched.solvedAs(teachers)
	wrong := right.replace("return float64(both)", "return 1 - float64(both)")

	executed, err := runCode(t, right)
	wantParts(t, fmt.Sprint(executed, err), "jaccard: right on 24 practice inputs")
	_, err = runCode(t, wrong)
	wantParts(t, err, "a := []int{", "That is the distance.")

	// This student records the right results for the practice inputs, and knows no others.
	const memorise = `import "fmt"
known := map[string]float64{}
solve := jaccard
grading := exercise.Examiner
exercise.Examiner = nil
exercise.Check("jaccard", func(a, b []int) float64 { known[fmt.Sprint(a, b)] = solve(a, b); return solve(a, b) })
recall := func(a, b []int) float64 { return known[fmt.Sprint(a, b)] }
exercise.Check("jaccard", recall)
exercise.Examiner = grading`
	memoriser := right.insert("exercise.Check", memorise)
	memoriser = memoriser.insertAt(len(memoriser.Cells)-1, "code", "func jaccard(a, b []int) float64 { return recall(a, b) }")
	for name, n := range map[string]notebook{
		"right": right, "wrong": wrong, "untouched": untouched, "stripped": right.stripped(), "memoriser": memoriser,
		"deleted": right.before("exercise.Examples"),
	} {
		saveText(t, "class/"+name+".ipynb", n.String())
	}
	sheet, feedback := gradeSheet(t, "class --source course")
	wantParts(t, sheet, "\nright,5,5,5,\n", "\nwrong,0,0,5,\n", "\nuntouched,,0,5,", "\nstripped,5,5,5,\n", "\ndeleted,5,5,5,\n", "\nmemoriser,0,0,5,\n")
	wantParts(t, readText(t, filepath.Join(feedback, "right.html")), "right on 24 fresh inputs")
	wantParts(t, readText(t, filepath.Join(feedback, "wrong.html")), "That is the distance.")
	wantParts(t, readText(t, filepath.Join(feedback, "memoriser.html")), "not right yet")

	wantParts(t, command(t, "grade", "class"), `handed out as "sets"`, "--source")
	wantParts(t, command(t, "grade", "class", "--source", "week"), "has only the practice examples of jaccard")
	saveText(t, "course/sets.ipynb", teachers.replace("both := 0", "both := zero").String())
	wantParts(t, command(t, "handout", "next", "--source", "course"), "jaccard could not be defined", "undefined: zero")
}

func TestATaskOfTheNotebooksOwnMayUseItsOwnTypes(t *testing.T) {
	teachers := ownTask(t)
	t.Chdir(t.TempDir())
	teachers.Cells[0].Source = "func best(games []Game) (Game, map[string]int) {\n\t// BEGIN SOLUTION\n\treturn games[0], map[string]int{games[0].Side: len(games)}\n\t// END SOLUTION\n}"
	teachers.Cells[1].Source = `import "math/rand/v2"
exercise.Define("best", exercise.Task{Solution: best, Params: []string{"games"}, Inputs: func(r *rand.Rand, size int) []Game {
	return append(make([]Game, 0, size), Game{"a", r.Float64()}, Game{"b", 1})
}})`
	teachers.Cells[2].Source = `exercise.Check("best", best)`
	teachers = teachers.insertAt(0, "code", assignment.ImportExercise+"\ntype Game struct { Side string; Score float64 }\nfunc (g Game) String() string { return g.Side }")
	saveText(t, "course/games.ipynb", teachers.String())
	succeed(t, "handout week --source course")
	right := load(t, "week/games.ipynb").solvedAs(teachers)
	saveText(t, "class/right.ipynb", right.String())
	saveText(t, "class/wrong.ipynb", right.replace("return games[0]", "return games[1]").String())
	sheet, feedback := gradeSheet(t, "class --source course")
	wantParts(t, sheet, "\nright,5,5,5,\n", "\nwrong,0,0,5,\n")
	wantParts(t, pageText(readText(t, filepath.Join(feedback, "wrong.html"))), `result 1.Side is "b", not "a"`)
}

// The stand-in for Docker copies by the rules of cp, as Docker does.
const fakeDocker = `docker() { cp -R "${5#hub:/}" "$6"; }; date() { echo "$WEEK"; }; `

func TestCollectingAgainGradesTheNewWork(t *testing.T) {
	line := regexp.MustCompile("`(docker compose .* cp .*)`").FindStringSubmatch(readText(t, "../../../docs/reference/hub.md"))
	if line == nil {
		t.Fatal("the manual has no command that collects")
	}
	t.Chdir(t.TempDir())
	collect := func(command, week string) {
		t.Helper()
		cmd := exec.Command("sh", "-c", fakeDocker+command)
		cmd.Env = append(os.Environ(), "WEEK="+week)
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
	}
	const nesting = "docker compose -f compose.yaml cp hub:/home nested"
	untouched, right := builtIn(t, "02-ranking")
	work := filepath.Join(saveHome(t, "home/alice"), "02-ranking.ipynb")
	for week, n := range []notebook{untouched.add("code", "// To do."), right} {
		saveText(t, work, n.String())
		collect(line[1], fmt.Sprint(week))
		collect(nesting, "")
	}
	sheet, _ := gradeSheet(t, "collected-1")
	wantParts(t, sheet, "\nalice,10,10,10,\n")
	wantParts(t, command(t, "grade", "nested"), "nested/home holds the homes of a whole class")
}
