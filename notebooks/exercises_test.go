package notebooks

import (
	"bytes"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/prefbook/prefbook/kernel/assignment"
	"github.com/prefbook/prefbook/recsys/exercise"
)

func TestHandoutsHoldEveryTaskAndNoSolution(t *testing.T) {
	solutions, err := Exercises()
	if err != nil || len(solutions) != 8 {
		t.Fatalf("got %d exercises (%v)", len(solutions), err)
	}
	handouts, err := Handouts()
	if err != nil {
		t.Fatal(err)
	}
	unchecked := exercise.Tasks()
	for name := range solutions {
		handout := handouts[path.Join(exercisesDir, name)]
		cells, err := assignment.Cells(handout)
		if err != nil {
			t.Fatal(name, err)
		}
		if bytes.Contains(handout, []byte("SOLUTION")) || bytes.Contains(handout, []byte("output_type")) {
			t.Errorf("%s is handed out with a solution or an output", name)
		}
		for _, cell := range cells {
			source := string(cell.Source)
			if cell.Metadata.Solution && !strings.Contains(source, exercise.Unwritten) && source != assignment.TextStub {
				t.Errorf("%s gives away %s", name, source)
			}
			unchecked = slices.DeleteFunc(unchecked, func(task string) bool { return strings.HasPrefix(source, `exercise.Check("`+task+`"`) })
		}
		// A release holds only the handouts, and hands those out.
		if again, err := assignment.Handout(handout); !bytes.Equal(again, handout) {
			t.Errorf("%s changes when it is handed out again (%v)", name, err)
		}
	}
	if len(unchecked) > 0 {
		t.Errorf("no exercise checks %q", unchecked)
	}
}
