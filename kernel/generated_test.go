package kernel_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var generatedCount = flag.Int("generated", 25, "how many random programs to compare with Go's compiler")

// TestGeneratedPrograms compares random programs with their compiled output: as a function, and as
// a cell's own statements, where the variables are the notebook's. Every tenth is also a %compile cell.
func TestGeneratedPrograms(t *testing.T) {
	const preamble = "import \"fmt\"\n"
	samples := make([]sample, *generatedCount)
	var functions, calls string
	for i := range samples {
		g := generator{Rand: rand.New(rand.NewPCG(uint64(i), 0))}
		samples[i] = sample{fmt.Sprint("sample", i), g.program()}
		functions += fmt.Sprintf("func %s() {%s}\n", samples[i].name, samples[i].body)
		calls += samples[i].name + "()\n"
	}
	file := filepath.Join(t.TempDir(), "samples.go")
	must(t, os.WriteFile(file, []byte("package main\n"+preamble+functions), 0o600))
	printed := compileAndRun(t, file, samples)
	c := start(t)
	c.expect(preamble, "")
	for i, s := range samples {
		c.expect("func "+s.name+"() {"+s.body+"}\n"+s.name+"()", strings.TrimSpace(printed[i]))
		c.expect(s.body, strings.TrimSpace(printed[i]))
	}
	needCompiler(t)
	for i := 0; i < len(samples); i += 10 {
		c.expect("%compile\n"+samples[i].body, strings.TrimSpace(printed[i]))
	}
}

var (
	integerTypes = strings.Fields("int int8 int16 int32 int64 uint uint8 uint16 uint32 uint64 uintptr")
	floatTypes   = []string{"float32", "float64"}
	basicTypes   = slices.Concat(integerTypes, floatTypes, []string{"complex64", "complex128", "bool", "string"})
)

// generator writes a program whose output the language defines exactly, but for when a variable is read beside a call.
type generator struct {
	*rand.Rand
	strings.Builder
	places map[string][]string // by type: the variables, elements and fields in scope
	count  int
}

func (g *generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g *generator) line(format string, args ...any) { fmt.Fprintf(g, format+"\n", args...) }

func (g *generator) fresh() string {
	g.count++
	return fmt.Sprint("v", g.count)
}

func (g *generator) program() string {
	g.places = map[string][]string{}
	for _, t := range basicTypes {
		name := g.fresh()
		g.line("var %s %s = %s", name, t, g.literal(t))
		g.places[t] = []string{name}
	}
	for range 4 {
		g.statement(5)
	}
	for _, t := range basicTypes {
		g.line("fmt.Println(%s)", strings.Join(g.places[t], ", "))
	}
	return g.String()
}

func (g *generator) literal(t string) string {
	switch {
	case t == "bool":
		return g.pick("true", "false")
	case t == "string":
		return g.pick(`"a"`, `"é"`, `""`)
	case strings.HasPrefix(t, "complex"):
		return fmt.Sprintf("(%d.5 + %di)", g.IntN(9), g.IntN(9))
	case strings.HasPrefix(t, "float"):
		return fmt.Sprintf("%d.3", g.IntN(9))
	}
	return fmt.Sprint(g.IntN(127) + 1)
}

// scope writes a block, in which the given name may be a new variable of type t.
func (g *generator) scope(depth int, name, t string) {
	outer := g.places
	g.places = map[string][]string{}
	for t, names := range outer {
		g.places[t] = slices.Clip(names)
	}
	if name != "" {
		g.places[t] = append(g.places[t], name)
		g.line("_ = %s", name)
	}
	for range 2 + g.IntN(2) {
		g.statement(depth - 1)
	}
	t = g.pick(basicTypes...)
	g.line("fmt.Println(%s, %s)", g.expression(t, 2), strings.Join(g.places[t], ", "))
	g.places = outer
}

func (g *generator) statement(depth int) {
	t, name := g.pick(basicTypes...), g.fresh()
	place, value := g.pick(g.places[t]...), g.expression(t, 2)
	kinds := 7
	if depth > 0 {
		kinds = 13
	}
	switch g.IntN(kinds) {
	case 0, 1:
		g.line("%s := %s; _ = %[1]s", name, value)
		g.places[t] = append(g.places[t], name)
	case 2:
		g.line("%s := &%s; _ = %[1]s", name, place)
		g.places[t] = append(g.places[t], "(*"+name+")")
	case 3:
		forms := [][2]string{{"[]%s{%s}", "[0]"}, {"[2]%s{1: %s}", "[1]"}, {"struct{ f %s }{%s}", ".f"}}
		form := forms[g.IntN(len(forms))]
		g.line("%s := %s; _ = %[1]s", name, fmt.Sprintf(form[0], t, value))
		g.places[t] = append(g.places[t], name+form[1])
	case 4:
		g.line("%s = %s", place, value)
	case 5:
		other := g.pick(g.places[t]...)
		g.line("%s, %s = %[2]s, %s", place, other, value)
	case 6:
		if slices.Contains(integerTypes, t) {
			g.line("%s %s= %s; %[1]s++", place, g.pick("+", "-", "*", "&", "|", "^", "&^"), value)
		}
	case 7:
		g.line("if %s {", g.expression("bool", 2))
		g.scope(depth, "", "")
		g.line("} else {")
		g.scope(depth-1, "", "")
		g.line("}")
	case 8, 9:
		counter := g.pick(integerTypes...)
		g.line(g.pick("for %[1]s := range %[2]s(2) { %[1]s := %[1]s", "for %[1]s := %[2]s(0); %[1]s < 1; %[1]s++ { %[1]s := %[1]s"), name, counter)
		g.scope(depth, name, counter)
		g.line("}")
	case 10:
		g.line("switch %s := %s; {\ncase %s:", name, value, g.expression("bool", 1))
		g.scope(depth, name, t)
		g.line("}")
	default:
		result, returned := g.pick(basicTypes...), g.fresh()
		g.line("%s := func(%s %s) %s {", returned, name, t, result)
		g.scope(depth, name, t)
		g.line("return %s }(%s); _ = %s", g.expression(result, 1), value, returned)
		g.places[result] = append(g.places[result], returned)
	}
}

func (g *generator) expression(t string, depth int) string {
	if depth == 0 {
		return g.pick(g.places[t]...)
	}
	if g.IntN(6) == 0 { // a call that may change its neighbours
		return fmt.Sprintf("func() %s { %s = %s; return %s }()", t, g.pick(g.places[t]...), g.literal(t), g.pick(g.places[t]...))
	}
	a, b := g.expression(t, depth-1), g.expression(t, g.IntN(depth))
	integer := g.expression(g.pick(integerTypes...), depth-1)
	if t != "bool" && t != "string" && g.IntN(4) == 0 {
		b = g.literal(t)
	}
	switch {
	case t == "bool":
		ordered := g.pick(slices.Concat(integerTypes, floatTypes, []string{"string"})...)
		compared := fmt.Sprintf("(%s %s %s)", g.expression(ordered, depth-1), g.pick("<", "<=", ">", ">=", "==", "!="), g.expression(ordered, 0))
		return g.pick(compared, compared, "!"+a, fmt.Sprintf("(%s %s %s)", a, g.pick("&&", "||", "!="), b))
	case t == "string":
		return g.pick(fmt.Sprintf("max(%s, %s)", a, b), fmt.Sprintf("(min(%s, `b`) + %s)[:1]", a, `"z"`), fmt.Sprintf("string(rune(%s&15) + 'a')", integer))
	case strings.HasPrefix(t, "complex"):
		return fmt.Sprintf("(%s %s %s)", a, g.pick("+", "-"), b)
	case strings.HasPrefix(t, "float"):
		// The conversion keeps a processor from fusing a product with a sum.
		return g.pick(fmt.Sprintf("%s(%s %s %s)", t, a, g.pick("+", "-", "*", "/"), b), fmt.Sprintf("%s(int32(%s))", t, integer), "(-"+a+")")
	}
	arithmetic := fmt.Sprintf("(%s %s %s)", a, g.pick("+", "-", "*", "&", "|", "^", "&^"), b)
	return g.pick(arithmetic, arithmetic,
		fmt.Sprintf("(%s %s (%s | 1))", a, g.pick("/", "%"), b),
		fmt.Sprintf("(%s %s (%s & 67))", a, g.pick("<<", ">>"), integer),
		fmt.Sprintf("(%s%s)", g.pick("-", "^"), a),
		fmt.Sprintf("%s(%s, %s)", g.pick("min", "max"), a, b),
		fmt.Sprintf("%s(%s)", t, integer))
}
