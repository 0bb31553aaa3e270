package kernel_test

import (
	"strings"
	"testing"
)

const standardImports = `import (
	"cmp"; "encoding/json"; "encoding/xml"; "errors"; "fmt"; "iter"; "log/slog"; "maps"; "math/rand/v2"
	"os"; "reflect"; "runtime"; "slices"; "strings"; "sync"; "sync/atomic"; "text/template"; "time"
)`

// TestGoMeaning holds cells on which an interpreter is easily wrong.
func TestGoMeaning(t *testing.T) {
	c := start(t)
	c.expect(standardImports, "")
	for _, cell := range [][2]string{
		{"for t := range 2 { n := 5+t; for k := range 1 { seed := uint64(1000+k); for i := range 1 { for j := range 1 { x := i+j+n; fmt.Println(seed, x) } } } }", "1000 5\n1000 6"},
		{"var total = sum()\nvar w = []int{1, 2, 3}\nfunc sum() (s int) { for _, x := range w { s += x }; return }\ntotal", "6"},
		{"var a = b + 1; var b = 2; a", "3"},
		{"var early = 1\nfunc init() { early *= 5 }\nearly", "5"},
		{"calls, j, m := 0, 0, map[int]int{}\nfunc next() int { calls++; return calls }\nfunc two() (int, int) { return next(), next() }\nm[next()], j = two()\nm", "map[1:2]"},
		{"func mk() [2]int { fmt.Print(`made`); return [2]int{} }\nfor i := range mk() { fmt.Print(i) }", "made01"},
		{"type Cel int\nswitch any(new(int)).(type) { case *Cel: fmt.Print(`match`); default: fmt.Print(`none`) }", "none"},
		{"type Level int\nfunc (Level) MarshalText() ([]byte, error) { return []byte(`high`), nil }\ntext, err := json.Marshal([]Level{2})\nstring(text)", `["high"]`},
		{"type Secret string\nfunc (Secret) LogValue() slog.Value { return slog.StringValue(`hidden`) }\nvar logged strings.Builder\nslog.New(slog.NewTextHandler(&logged, nil)).Info(``, `key`, Secret(`x`))\nstrings.HasSuffix(logged.String(), `key=hidden`+\"\\n\")", "true"},
		{"type Code int\nfunc (Code) Error() string { return `` }\ntype Wrap struct{}\nfunc (Wrap) Error() string { return `` }\nfunc (Wrap) As(x any) bool { *x.(*Code) = 7; return true }\nvar code Code\nfmt.Println(errors.As(Wrap{}, &code), int(code))", "true 7"},
		{"type Film struct{ Year int }\nFilm{1999}", "{Year:1999}"},
		{"type Film struct{ Year int }\nFilm{1999}", "{Year:1999}"},
		{"text, err = xml.Marshal(Film{1999})\nstring(text)", "<Film><Year>1999</Year></Film>"},
		{"type Ring struct{ Other any }\nr1, r2 := &Ring{}, &Ring{}\nr1.Other, r2.Other = r2, []any{r1}\nDisplay(fmt.Sprint(r1, r2)[:4])", "&{0x"},
		{"type Movie Film\ntype Picture = Film\nPicture(Movie{1})", "{Year:1}"},
		{"func (f Film) Age() int { return 2000 - f.Year }\nmap[int]Film{1: {1990}}[1].Age()", "10"},
		{"time.Hour.Seconds()", "3600"},
		{"func conj(z complex128) complex128 { p := &z; return complex(real(*p), -imag(*p)) }\nconj(1 + 2i)", "(1-2i)"},
		{"func pair() ([]int, int) { return []int{1}, 2 }\nfunc both() ([]int, []int) { return []int{0}, []int{4} }\nprintln(two())\nfmt.Fprintln(os.Stderr, append(pair()), copy(both()))", "4 5\n[1 2] 1"},
		{"func() { defer func() { _, ok := recover().(runtime.Error); fmt.Print(ok) }(); _ = w[calls] }()", "true"},
		{"ch := make(chan int)\nvar never chan int\nfunc shut() int { close(ch); ch = nil; return 0 }\nselect { case <-ch: fmt.Print(`first`); case never <- shut(): }", "first"},
		{"reflect.TypeOf(Film{}).Kind()", "struct"},
		{"type Sized struct{ N int `unit` }\nreflect.TypeOf(Sized{}).Field(0).Tag", "unit"},
		{"func() { defer func() { fmt.Print(recover()) }(); _ = w[:calls] }()", "runtime error: slice bounds out of range [:5] with capacity 3"},
		{"func show(z complex128) { fmt.Print(z) }\nshow(2i)", "(0+2i)"},
		{"reflect.DeepEqual(Cel(1), 1)", "false"},
		{"stars := [...]int{1, 2, 3}\nconst levels = len(stars)\nlevels", "3"},
		{"var stars = [...]int{5, top}\nvar top = 4\nconst levels = len(stars)\ntype Counts [levels + cap(stars)]int\nlen(Counts{})", "4"},
		{"func() { defer func() { recover(); fmt.Print(m[7]) }(); m[7], w[calls] = 1, 2 }()", "1"},
		{"type Link struct{ *Film }\nlink := Link{&Film{}}\nold := link.Film\nlink.Film, link.Year = &Film{}, 5\nfmt.Print(old.Year, link.Year)", "5 0"},
		{"func() { grid, i := [2][]int{{0, 0}, {0, 0}}, 0; i, grid[i], grid[i][i] = 1, nil, 9; fmt.Print(grid) }()", "[[] [0 0]]"},
	} {
		c.expect(cell[0], cell[1])
	}
	if text := c.run("r1").text; !strings.HasPrefix(text, "&{Other:0x") {
		t.Errorf("a ring of pointers shows as %s", text)
	}
	for _, cell := range [][2]string{
		{"type Node struct{ Name string; Next *Node }\nvar list Node\n_ = json.Unmarshal([]byte(`{\"Next\": {}}`), &list)", "the field Next of Node"},
		{"_, _ = json.Marshal(struct{ L Level }{2})", "the method MarshalText of Level"},
		{"func() { defer func() { recover() }(); reflect.TypeOf(Cel(1)) }()", "the type Cel"},
		{"type Tagged struct{ N int `unit:\"m\"` }\nfmt.Println(reflect.TypeOf(Tagged{}).Field(0).Tag, reflect.TypeOf(Tagged{}))", "the name of a type"},
		{"template.Must(template.New(``).Parse(`{{.LogValue}}`)).Execute(os.Stdout, Secret(``))", "the method LogValue of Secret"},
	} {
		c.expectFailure(cell[0], cell[1], "%compile")
	}
	c.expectFailure("sooner := later()\nvalues := []int{1}\nfunc later() int { return len(values) }", "later uses values, which has no value yet")
	c.expect("loop := map[string]any{}\nloop[`self`] = loop", "")
	for _, code := range []string{"loop", "Display(loop)", "fmt.Println(loop)", "panic(loop)"} {
		c.expectFailure(code, "holds itself")
	}
}

func TestGenerics(t *testing.T) {
	c := start(t)
	c.expect(standardImports, "")
	const stack = "type Stack[T any] struct{ items []T }\nfunc (s *Stack[T]) Push(x T) { s.items = append(s.items, x) }\nfunc (s Stack[T]) String() string { return fmt.Sprint(prefix, s.items) }"
	for _, cell := range [][2]string{
		{"func Map[A, B any](xs []A, f func(A) B) (ys []B) { for _, x := range xs { ys = append(ys, f(x)) }; return }\nMap([]string{`a`}, strings.ToUpper)", "[A]"},
		{"func lengths(xs ...string) []int { return Map(xs, func(s string) int { return len(s) }) }\nlengths(`ab`)", "[2]"},
		{"func Map[A, B any](xs []A, f func(A) B) []B { return nil }\nlengths(`ab`)", "[]"},
		{"prefix := `has `\n" + stack + "\nvar s Stack[int]\ns.Push(1)\nfmt.Printf(`%T %[1]v`, s)", "main.Stack[int] has [1]"},
		{strings.Replace(stack, "items, x)", "items, x, x)", 1) + "\ns.Push(2)\ns", "has [1 2 2]"},
		{"type Film struct{ Title string; Year int }\nfilms := []Film{{`b`, 2}, {`a`, 2}, {`c`, 1}}", ""},
		{"slices.SortFunc(films, func(a, b Film) int { return cmp.Or(cmp.Compare(a.Year, b.Year), cmp.Compare(a.Title, b.Title)) })\nfilms", "[{Title:c Year:1} {Title:a Year:2} {Title:b Year:2}]"},
		{"fmt.Println(slices.Index(films, Film{`b`, 2}), slices.Insert(slices.Clone(films[:1]), 0, films[2]))", "2 [{b 2} {c 1}]"},
		{"slices.Sorted(maps.Keys(maps.Clone(map[int32]Film{2: {}, 1: {}})))", "[1 2]"},
		{"slices.Collect(strings.SplitSeq(`a,b`, `,`))", "[a b]"},
		{"waits := []time.Duration{2, 1}\nslices.Sort(waits)\nwaits", "[1ns 2ns]"},
		{"func find(seq iter.Seq[Film]) string { outer: for range 2 { for f := range seq { if f.Year == 1 { continue outer }; return f.Title } }; return `none` }\nfind(slices.Values(films)) + find(slices.Values(films[1:]))", "nonea"},
		{"next, stop := iter.Pull2(slices.All(films))\nnext()\nfmt.Println(next())\nstop()", "1 {a 2} true"},
		{"type Late struct{}\nfunc (Late) Error() string { return `late` }\nerrors.AsType[Late](fmt.Errorf(`%w`, Late{}))", "late true"},
		{"var latest atomic.Pointer[Film]\nlatest.Store(&films[0])\nsync.OnceValue(latest.Load)().Title", "c"},
		{"rand.N(time.Duration(1))", "0s"},
	} {
		c.expect(cell[0], cell[1])
	}
	c.expectFailure("func (s Stack[T]) Late() {}", "in the cell of that type")
	c.expectFailure("func Head[T any](xs []T) T {\n\treturn xs[0]\n}\nHead([]Film{})", "line 2", "index out of range")
}

func TestMessagesNameTheNextStep(t *testing.T) {
	c := startWithImports(t)
	c.expect(synthetic+"\ntype Film struct{ Year int }\nfunc (Film) Label() string { return `` }", "")
	c.run("panic(0)\nunreached := 1")
	for _, cell := range [][2]string{
		{"ratigns", `did you mean "ratings"`},
		{"neverRun", "run that cell first"},
		{"unreached", "In [3] failed before it declared unreached"},
		{"Film{}.Yeer", `did you mean "Year"`},
		{"Film{}.Lable()", `did you mean "Label"`},
		{"recsys.PLPA{Clases: 2}", `did you mean "Classes"`},
		{"recsys.ReadRating", `did you mean "ReadRatings"`},
		{"ratings.DataFrmae()", `did you mean "DataFrame"`},
		{"var loaded recsys.Model\nloaded.FoldIn(ctx, ratings)", "write recsys.FoldIn(ctx, loaded, extra)"},
		{"var orders *recsys.Log\nrecsys.TopN{}.Fit(ctx, orders)", "write orders.Ratings()"},
		{"!ls -l", "$ls -l"},
		{"!pip install x", "$pip install x"},
		{"%compiel", `did you mean "%compile"`},
		{"ratings.DataFrame().Col(`ratign`).Float()", `no column "ratign" (did you mean "rating"?)`},
	} {
		c.expectFailure(cell[0], cell[1])
	}
}
