package ids

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Longest is the limit on an id, in bytes.
const Longest = 4096

// ErrMissing is the error for an empty id.
var ErrMissing = errors.New("the id is missing")

var (
	roundedByExcel    = regexp.MustCompile(`^\d[.,]\d+E\+\d\d$`)
	spreadsheetErrors = []string{"#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!", "#NULL!"}
)

// Check refuses what cannot be meant as an id.
func Check(id string) error {
	switch {
	case id == "":
		return ErrMissing
	case len(id) > Longest:
		return fmt.Errorf("the id %.40q… is longer than the limit of %d bytes", id, Longest)
	case strings.Contains(id, "E+") && roundedByExcel.MatchString(id):
		return fmt.Errorf("the id %q is a number that a spreadsheet has rounded: export the column as text", id)
	case id[0] == '#' && slices.Contains(spreadsheetErrors, id):
		return fmt.Errorf("%q is a spreadsheet's error, not an id", id)
	case strings.Count(id, "\n") > 1:
		return fmt.Errorf("the id %.40q… runs over several lines: is a quotation mark left open?", id)
	}
	return nil
}

// AddChecked is Add, and checks an id when it is new.
func (t *Interner) AddChecked(id string) (int32, error) {
	known := t.Len()
	number := t.Add(id)
	if int(number) < known {
		return number, nil
	}
	return number, Check(id)
}

// Numbered lists the ids "1" to n.
func Numbered(n int) []string {
	names := make([]string, n)
	for i := range names {
		names[i] = strconv.Itoa(i + 1)
	}
	return names
}

// Used indexes the ids that the lists refer to, and renumbers the lists in place to match.
func (x *Index) Used(lists ...[]int32) *Index {
	used := make([]bool, x.Len())
	for _, list := range lists {
		for _, i := range list {
			used[i] = true
		}
	}
	var names []string
	positions := make([]int32, len(used))
	for i, name := range x.Names() {
		if used[i] {
			positions[i] = int32(len(names))
			names = append(names, name)
		}
	}
	for _, list := range lists {
		Renumber(list, positions)
	}
	return New(names)
}
