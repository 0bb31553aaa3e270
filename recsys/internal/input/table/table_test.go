package table

import (
	"encoding/csv"
	"fmt"
	"math/rand/v2"
	"reflect"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
)

// The oracle is encoding/csv's writer. The text spans several blocks.
func TestCellsComeBackAsEncodingCSVWroteThem(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	want := make([][]string, 30_000)
	for r := range want {
		for range 3 {
			cell := "<"
			for range random.IntN(8) {
				cell += []string{"a", "é", `"`, ",", ";", "\n", " ", "\t"}[random.IntN(8)]
			}
			want[r] = append(want[r], cell+">")
		}
	}
	var text strings.Builder
	if err := csv.NewWriter(&text).WriteAll(want); err != nil {
		t.Fatal(err)
	}
	table, err := Read("text", strings.NewReader(text.String()), Options{Separator: ","})
	if err != nil {
		t.Fatal(err)
	}
	r, next := 0, 1
	err = table.Each(func(cells []string, line int) error {
		if !reflect.DeepEqual(cells, want[r]) || line != next {
			t.Fatalf("line %d holds %q; want line %d and %q", line, cells, next, want[r])
		}
		r, next = r+1, next+1+strings.Count(strings.Join(cells, ""), "\n")
		return nil
	})
	if err != nil || r != len(want) {
		t.Errorf("read %d rows of %d: %v", r, len(want), err)
	}
}

// Each line holds its own number, so a cell that a later block had overwritten would show.
func TestScanGivesEachRowWhileItReusesMemory(t *testing.T) {
	const rows = 200_000
	var text strings.Builder
	for line := 1; line <= rows; line++ {
		note := ""
		if line%70_000 == 0 {
			note = strings.Repeat("x", 3*blockBytes)
		}
		fmt.Fprintf(&text, "%d,\"%d\",%s\n", line, line, note)
	}
	table := must(Read("text", strings.NewReader(text.String()), Options{Separator: ","}))
	var seen atomic.Int64
	check := func(cells []string, line int) error {
		seen.Add(1)
		if want := strconv.Itoa(line); cells[0] != want || cells[1] != want {
			return fmt.Errorf("line %d holds %.20q", line, cells)
		}
		return nil
	}
	err := table.Scan(func() Worker { return func(b Block) error { return b.Each(check) } })
	if err != nil || seen.Load() != rows || table.Head[0].Cells[0] != "1" {
		t.Errorf("saw %d rows, the first being %q: %v", seen.Load(), table.Head[0].Cells, err)
	}
}

func TestNumbersEqualStrconv(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for range 50_000 {
		cell := strconv.FormatFloat(random.ExpFloat64()*float64(int(1)<<random.IntN(50)), 'f', random.IntN(12), 64)
		want, _ := strconv.ParseFloat(cell, 64)
		point, pointErr := Numbers{}.Parse(cell)
		comma, commaErr := Numbers{mark: ','}.Parse(strings.Replace(cell, ".", ",", 1))
		if point != want || comma != want || pointErr != nil || commaErr != nil {
			t.Fatalf("%s gave %v, %v and %v, %v", cell, point, pointErr, comma, commaErr)
		}
	}
}

func TestTooManyRowsAreRefused(t *testing.T) {
	table := newTable("it", Options{})
	table.next = func() (block, error) { return block{rows: MaxRows / 3, each: func(Visit) error { return nil }}, nil }
	if err := table.Each(nil); err == nil || !strings.Contains(err.Error(), "1000000000 rows") {
		t.Errorf("got %v", err)
	}
}
