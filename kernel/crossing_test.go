package kernel_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var crossingCount = flag.Int("crossings", 200, "how many random values to pass between the two kinds of cell")

const crossingImports = `import ("encoding/json"; "errors"; "fmt"; "reflect"; "sort")` + "\n"

// carriers are the bodies of functions that hand on x. In them, @ stands for the letter of the kind of cell.
var carriers = []string{
	`return x`,
	`return []any{x}[0]`,
	`return map[string]any{"k": x}["k"]`,
	`c := make(chan any, 1); c <- x; return <-c`,
	`return (&holder@{v: x}).v`,
	`defer func() { y = recover() }(); panic(x)`,
	`if s, ok := x.(fmt.Stringer); ok { return s }; return x`,
	`if e, ok := x.(error); ok { return errors.Unwrap(fmt.Errorf("%w", e)) }; return x`,
}

// probes are the bodies of functions that say what they see of x, and of y, which Go would not tell from it.
var probes = []string{
	`return fmt.Sprint(x, 7, y, x)`,
	`return fmt.Sprintf("%v %+v %T", x, x, x)`,
	`return fmt.Sprintf("%#v", x)`,
	`return fmt.Sprint([]any{x, "-", y}...)`,
	`return fmt.Sprint(holder@{V: x})`,
	`return fmt.Sprint([]any{x}, map[int]any{1: y})`,
	`return fmt.Sprint(holder@{v: x})`,
	`_, ok := x.(fmt.Stringer); return fmt.Sprint(ok)`,
	`_, ok := x.(json.Marshaler); _, formats := x.(fmt.Formatter); return fmt.Sprint(ok, formats)`,
	`if s, ok := x.(interface{ Size() int }); ok { return fmt.Sprint(s.Size()) }; return "none"`,
	`switch x := x.(type) { case nil, int, string: return "plain"; case error: return x.Error(); case fmt.Stringer: return x.String() }; return "other"`,
	`switch x.(type) { case struct{ A int }: return "A"; case struct{ b string }: return "b"; case []struct{ A int }: return "list"; case []int, float64, []complex128, map[string]uint8, [1]bool, chan uint8, func(uint8): return "plain" }; return "other"`,
	`return fmt.Sprint(x.(int))`,
	`return fmt.Sprint(x == y, x != any(1))`,
	`switch x { case y: return "same" }; return "other"`,
	`m := map[any]int{x: 1}; m[y]++; return fmt.Sprint(len(m))`,
	`return fmt.Sprint(reflect.DeepEqual(x, y))`,
	`return reflect.TypeOf(x).Kind().String()`,
	`if v := reflect.ValueOf(x); v.Kind() == reflect.Struct && v.NumField() > 0 { return v.Type().Field(0).Name }; return "none"`,
	`data, err := json.Marshal(x); return fmt.Sprint(string(data), err == nil)`,
	`var s interface{ Size() int }; e, _ := x.(error); return fmt.Sprint(errors.As(e, &s))`,
	`e, _ := x.(error); f, _ := y.(error); return fmt.Sprint(e == f, errors.Is(e, f))`,
	`return fmt.Sprint(sort.SliceIsSorted(x, func(i, j int) bool { return i < j }))`,
}

// TestValuesCrossAsInGo makes random values in one kind of cell, and hands them through and to functions of
// either kind. Each result is that of the same program under Go's compiler, or is refused with advice.
func TestValuesCrossAsInGo(t *testing.T) {
	needCompiler(t)
	g := &valueGenerator{Rand: rand.New(rand.NewPCG(1, 0)), cells: map[string]string{}}
	values := make([][2]string, max(*crossingCount/10, 1))
	for i := range values {
		values[i] = g.declare(i)
	}
	for _, kind := range cellKinds {
		g.cells[kind] += crossingFunctions(kind)
	}
	samples := make([]sample, *crossingCount)
	functions := ""
	for i := range samples {
		value := values[i%len(values)]
		carried := func(maker string) string {
			return fmt.Sprintf("carry%s%d(%s())", g.kind(), g.IntN(len(carriers)), maker)
		}
		samples[i] = sample{fmt.Sprint("sample", i), fmt.Sprintf("fmt.Print(probe%s%d(%s, %s))", g.kind(), g.IntN(len(probes)), carried(value[0]), carried(value[1]))}
		functions += fmt.Sprintf("func %s() {%s}\n", samples[i].name, samples[i].body)
	}
	file := filepath.Join(t.TempDir(), "crossings.go")
	must(t, os.WriteFile(file, []byte("package main\n"+crossingImports+g.cells["I"]+g.cells["C"]+functions), 0o600))
	printed := compileAndRun(t, file, samples)

	c := start(t)
	c.expect(crossingImports+g.cells["I"], "")
	c.expect("%compile\n"+g.cells["C"], "")
	address := regexp.MustCompile(`0x[0-9a-f]{5,}`)
	refused := 0
	for i, s := range samples {
		o := c.run(s.body)
		if strings.Contains(o.text, "put %compile at the top") {
			refused++
		} else if got, want := address.ReplaceAllString(o.text, "0x"), address.ReplaceAllString(printed[i], "0x"); got != want {
			t.Errorf("%s\n%s\n got: %s\nwant: %s", s.body, g.sources[i%len(values)], got, want)
		}
	}
	t.Logf("%d of %d were refused", refused, len(samples))
	if refused > len(samples)/4 {
		t.Error("too many were refused")
	}
}

var cellKinds = []string{"I", "C"} // interpreted and compiled

func crossingFunctions(kind string) string {
	text := "type holder@ struct{ V, v any }\n"
	for i, body := range carriers {
		text += fmt.Sprintf("func carry@%d(x any) (y any) { %s }\n", i, body)
	}
	// The wording of Go's own panics is not compared.
	const caught = `defer func() { if cause := recover(); cause != nil { if text = fmt.Sprintln(cause); len(text) < 13 || text[:13] != "compiled code" { text = "panic" } } }()`
	for i, body := range probes {
		text += fmt.Sprintf("func probe@%d(x, y any) (text string) { %s; %s }\n", i, caught, body)
	}
	return strings.ReplaceAll(text, "@", kind)
}

// valueGenerator writes random types, and functions that make values of them.
type valueGenerator struct {
	*rand.Rand
	cells   map[string]string // by kind
	sources []string          // of each value, for messages
	home    string            // the kind of cell in hand
	types   string            // the declarations for the value in hand
	count   int
}

func (g *valueGenerator) kind() string { return cellKinds[g.IntN(2)] }

// declare returns the names of two functions that make the same value: one in each kind of cell, if both can write it.
func (g *valueGenerator) declare(i int) (makers [2]string) {
	g.home, g.types = g.kind(), ""
	_, value := g.value(g.IntN(3))
	function := func(kind string) string { return fmt.Sprintf("func make%s%d() any { return %s }\n", kind, i, value) }
	g.sources = append(g.sources, g.types+function(g.home))
	g.cells[g.home] += g.types + function(g.home)
	second := g.home
	if g.types == "" {
		second = map[string]string{"I": "C", "C": "I"}[g.home]
		g.cells[second] += function(second)
	}
	return [2]string{fmt.Sprint("make", g.home, i), fmt.Sprint("make", second, i)}
}

// value returns a type and an expression of it.
func (g *valueGenerator) value(depth int) (t, value string) {
	t, value = g.unnamed(depth)
	if g.IntN(2) == 0 || strings.HasPrefix(t, "*") {
		return t, value
	}
	g.count++
	name := fmt.Sprint("T", g.count)
	g.types += fmt.Sprintf("type %s %s\n", name, t)
	for _, method := range []string{`String() string { return "text" }`, `Error() string { return "fault" }`, `Size() int { return 3 }`, `MarshalJSON() ([]byte, error) { return []byte("1"), nil }`} {
		if g.IntN(4) == 0 {
			g.types += fmt.Sprintf("func (%s%s) %s\n", strings.Repeat("*", g.IntN(4)/3), name, method)
		}
	}
	return name, name + "(" + value + ")"
}

func (g *valueGenerator) unnamed(depth int) (t, value string) {
	if depth == 0 {
		basics := [][2]string{{"int", "1"}, {"int", "1"}, {"string", `"u"`}, {"string", `"u"`}, {"uint8", "7"}, {"float64", "2.5"}, {"bool", "true"}, {"complex128", "2i"}}
		basic := basics[g.IntN(len(basics))]
		return basic[0], basic[0] + "(" + basic[1] + ")"
	}
	forms := [][2]string{
		{"[]#", "[]#{$, $}"}, {"[1]#", "[1]#{$}"}, {"map[string]#", `map[string]#{"k": $}`}, {"*#", "new($)"}, {"*struct{ A # }", "&struct{ A # }{$}"},
		{"struct{ A # }", "struct{ A # }{$}"}, {"struct{ A # }", "struct{ A # }{$}"}, {"struct{ b # }", "struct{ b # }{$}"},
		{"struct{ A any; b int }", "struct{ A any; b int }{$, 2}"}, {"[]any", "[]any{$, nil}"},
		{"func(#)", "func(#) {}"}, {"chan (#)", "(chan (#))(nil)"},
	}
	form := forms[g.IntN(len(forms))]
	t, value = g.value(depth - 1)
	fill := strings.NewReplacer("#", t, "$", value)
	return fill.Replace(form[0]), fill.Replace(form[1])
}
