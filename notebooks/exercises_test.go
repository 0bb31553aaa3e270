package notebooks

import (
	"bytes"
	"encoding/json"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/prefbook/prefbook/kernel/assignment"
	"github.com/prefbook/prefbook/recsys/exercise"
)

func TestHandoutsHoldEveryTaskAndNoSolution(t *testing.T) {
	solutions, err := Exercises()
	if err != nil || len(solutions) != 11 {
		t.Fatalf("got %d exercises (%v)", len(solutions), err)
	}
	handouts, err := Handouts()
	if err != nil {
		t.Fatal(err)
	}
	unchecked := exercise.Tasks()
	for name := range solutions {
		handout := handouts[path.Join(exercisesDir, name)]
		n, err := assignment.Read(handout)
		if err != nil {
			t.Fatal(name, err)
		}
		if bytes.Contains(handout, []byte("SOLUTION")) || bytes.Contains(handout, []byte("output_type")) {
			t.Errorf("%s is handed out with a solution or an output", name)
		}
		for _, cell := range n.Cells {
			source := string(cell.Source)
			if cell.Metadata.Solution && !strings.Contains(source, exercise.Unwritten) && source != assignment.TextStub {
				t.Errorf("%s gives away %s", name, source)
			}
			unchecked = slices.DeleteFunc(unchecked, func(task string) bool { return strings.HasPrefix(source, `exercise.Check("`+task+`"`) })
		}
		// A release holds only the handouts, and hands those out.
		if again, err := assignment.Handout(assignment.Name(name), handout, nil); !bytes.Equal(again, handout) {
			t.Errorf("%s changes when it is handed out again (%v)", name, err)
		}
	}
	if len(unchecked) > 0 {
		t.Errorf("no exercise checks %q", unchecked)
	}
}

func TestSolutionsWrittenIntoAHandoutAreNotHandedOut(t *testing.T) {
	solutions, err := Exercises()
	if err != nil {
		t.Fatal(err)
	}
	markers := regexp.MustCompile(`\s*// (BEGIN|END) SOLUTION`)
	for file, solution := range solutions {
		name := assignment.Name(file)
		handout, err := assignment.Handout(name, solution, nil)
		if err != nil {
			t.Fatal(err)
		}
		solved, _ := assignment.Read(solution)
		var filled map[string]any
		if err := json.Unmarshal(handout, &filled); err != nil {
			t.Fatal(err)
		}
		for k, cell := range filled["cells"].([]any) {
			cell.(map[string]any)["source"] = markers.ReplaceAllString(string(solved.Cells[k].Source), "")
		}
		content, _ := json.Marshal(filled)
		if again, err := assignment.Handout(name, content, nil); !bytes.Equal(again, handout) {
			t.Errorf("%s, filled in, is handed out as %s (%v)", name, again, err)
		}
	}
}
