package read

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/prefbook/prefbook/recsys/internal/data/ids"
	"github.com/prefbook/prefbook/recsys/internal/input/build"
	"github.com/prefbook/prefbook/recsys/internal/input/table"
)

// PrefLib reads orders, with or without ties, in PrefLib's format or in the one that it had before 2022.
func (s Source) PrefLib() (_ build.Rankings, _ Notes, err error) {
	defer s.advise(&err, "PrefLib", struct{}{})
	s.Separator = table.Lines
	s.NoQuotes = true
	t, err := s.open(1)
	if err != nil {
		return build.Rankings{}, nil, err
	}
	defer t.Close()
	if files, _ := t.Files(); len(files) > 1 {
		return build.Rankings{}, nil, fmt.Errorf("%s holds %d files, and each PrefLib file numbers its own items: read one, such as %s", t.Name, len(files), files[0])
	}
	file := prefLibFile{names: map[string]string{}}
	room := build.Growth{Job: "reading " + t.Name}
	err = eachRow(t, func(cells []string, _ int) error {
		if err := file.read(cells[0]); err != nil {
			return err
		}
		return room.Add(build.IDBytes + build.IndexBytes*len(cells[0]))
	})
	if err != nil {
		return build.Rankings{}, nil, err
	}
	r, err := file.build()
	if err != nil {
		return r, nil, fmt.Errorf("%s: %w", t.Name, err)
	}
	notes := Notes{{Label: "read", Value: "as PrefLib orders"}}
	notes.Count("empty orders, left out", int(file.abstained))
	return r, notes, nil
}

// prefLibFile is the state of reading one.
type prefLibFile struct {
	builder                     build.RankingsBuilder // on the alternatives' numbers
	names                       map[string]string
	declared, people, abstained float64
	lines                       int
	oldNames                    int // the number on the first line of the old format
}

func (f *prefLibFile) read(text string) error {
	f.lines++
	if n, err := strconv.Atoi(text); err == nil && f.lines == 1 && n > 0 {
		f.oldNames = n
		return nil
	}
	divider := ":"
	if f.oldNames > 0 {
		divider = ","
	}
	key, rest, found := strings.Cut(text, divider)
	key = strings.Join(strings.Fields(key), " ")
	rest = strings.TrimSpace(rest)
	number, isName := strings.CutPrefix(key, "# ALTERNATIVE NAME ")
	switch {
	case isName || f.oldNames > 0 && f.lines-1 <= f.oldNames:
		f.names[strings.Clone(number)] = strings.Clone(rest)
		_, err := f.builder.Items.AddChecked(number)
		return err
	case key == "# NUMBER VOTERS" || f.oldNames > 0 && f.lines-2 == f.oldNames:
		total, _, _ := strings.Cut(rest, ",")        // the old line is: voters, sum of counts, orders
		f.declared, _ = table.Numbers{}.Parse(total) // it only serves as a check
		return nil
	case strings.HasPrefix(key, "#"):
		return nil
	}
	count, err := table.Numbers{}.Parse(key)
	if err != nil || !found {
		return fmt.Errorf(`%.60q is not a PrefLib order, such as "12: 3,{1,2}"`, text)
	}
	return f.addOrder(rest, count)
}

func (f *prefLibFile) addOrder(order string, count float64) error {
	list, tied, err := splitOrder(order)
	if err != nil {
		return err
	}
	for _, number := range list {
		if _, named := f.names[number]; !named && len(f.names) > 0 {
			return fmt.Errorf("alternative %.40q is not among those declared", number)
		}
	}
	f.people += count
	if count == 0 || list == nil {
		f.abstained += count
		return nil
	}
	return f.builder.Add(list, tied, count)
}

var errBraces = errors.New("the braces around tied alternatives do not pair up")

// splitOrder reads "3,{1,2},4". tied says of each alternative whether it ties with the one before.
func splitOrder(order string) (list []string, tied []bool, err error) {
	if order == "" {
		return nil, nil, nil
	}
	inside := false
	for field := range strings.SplitSeq(order, ",") {
		field, opens := strings.CutPrefix(strings.TrimSpace(field), "{")
		field, closes := strings.CutSuffix(field, "}")
		field = strings.TrimSpace(field)
		if opens && inside || closes && !inside && !opens || strings.ContainsAny(field, "{}") {
			return nil, nil, errBraces
		}
		if field != "" || !opens || !closes {
			list = append(list, field)
			tied = append(tied, inside)
		}
		inside = (inside || opens) && !closes
	}
	if inside {
		return nil, nil, errBraces
	}
	return list, tied, nil
}

// build calls the items by their names, if those are distinct.
func (f *prefLibFile) build() (build.Rankings, error) {
	if f.declared > 0 && f.declared != f.people {
		return build.Rankings{}, fmt.Errorf("it declares %v voters and holds %v: is it cut short?", f.declared, f.people)
	}
	var named ids.Interner
	for n := range int32(f.builder.Items.Len()) {
		number, err := named.AddChecked(f.names[f.builder.Items.Name(n)])
		if err != nil || number != n {
			return f.builder.Build()
		}
	}
	f.builder.Items = named
	return f.builder.Build()
}
