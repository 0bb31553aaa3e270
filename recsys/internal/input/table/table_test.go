package table

import (
	"encoding/csv"
	"math/rand/v2"
	"reflect"
	"strconv"
	"strings"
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
