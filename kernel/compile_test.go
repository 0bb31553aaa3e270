package kernel_test

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/prefbook/prefbook/kernel/cachedir"
	"github.com/prefbook/prefbook/kernel/internal/kit"
)

func needCompiler(tb testing.TB) {
	tb.Helper()
	path, err := binary()
	must(tb, err)
	if _, err := kit.Open(kit.Beside(path)); err != nil {
		if os.Getenv("CI") != "" {
			tb.Fatal("the kernel has no kit: ", err)
		}
		tb.Skip("compiling a cell needs a C compiler")
	}
}

const compiledTypes = `%compile
import ("encoding/json"; "fmt"; "slices")

type level int
func (l level) MarshalText() ([]byte, error) { return []byte("high"), nil }

// node is a list.
type node struct {
	Level level
	Next  *node
	count int
}
func (n *node) add(k int) int { n.count += k * scale; return n.count }

type adder interface{ add(k int) int }
type stack[T any] struct{ items []T }
func (s *stack[T]) push(x T) { s.items = append(s.items, x) }
func largest[T int | string](xs ...T) T { return slices.Max(xs) }
const third = 1.0 / 3

first := &node{count: twice(base)}
base++
words := &stack[string]{}
unused := func() { x := 1; for i, v := range "" {}; switch y := any(x).(type) {} }
Display(ctx.Err() == nil)
first.add(1)`

func TestCompiledCellsShareTheNotebook(t *testing.T) {
	needCompiler(t)
	c := start(t)
	c.expect("base, scale := 2, 10\nfunc twice(n int) int { return 2 * n }", "")
	c.expect(compiledTypes, "true\n14")
	c.expect("base", "3")
	for _, command := range []string{"", "%compile\n"} {
		c.expect(command+`scale = 1
other := node{count: 5, Next: first}
other.count++
var a adder = &other
var list node
err := json.Unmarshal([]byte("{\"Next\": {\"Next\": {}}}"), &list)
text, err := json.Marshal(other.Next)
numbers := stack[float64]{}
numbers.push(third * 3)
words.items = nil
words.push(largest("a", "b"))
fmt.Printf("%T %+v %d %d %s\n", other, *first, a.add(1), other.Next.count, text)
fmt.Println(list.Next.Next != nil, numbers.items, words.items)`,
			`main.node {Level:0 Next:<nil> count:14} 7 14 {"Level":"high","Next":null}`+"\ntrue [1] [b]")
	}
	c.expect("scale := 100\nfirst.add(1)", "114")

	// The same text again keeps its types; an edited cell has new ones.
	c.expect("kept := first\nbase, scale = 2, 10", "")
	c.expect(compiledTypes, "true\n14")
	c.expect("first = kept", "")
	c.expect("base = 2", "")
	c.expect(strings.Replace(compiledTypes, "k * scale", "-k", 1), "true\n3"+staleNotes("a node", "kept node", "list node", "other node"))
	c.expectFailure("first = kept", "declared again")

	if reply := c.ask("complete_request", object{"code": "%compile\nfirst.co", "cursor_pos": 17}); reply["matches"].([]any)[0] != "count" {
		t.Errorf("completion gave %v", reply)
	}
	if reply := c.ask("inspect_request", object{"code": "node", "cursor_pos": 2}); !strings.Contains(reply["data"].(object)["text/plain"].(string), "node is a list") {
		t.Errorf("help gave %v", reply)
	}
	c.expectFailure("func (n node) late() {}", "move late to the cell of node")
	c.expect("type plain struct{ X int }\np := plain{1}", "")
	c.expectFailure("%compile\nprintln(1)\np.X", "line 3", "cannot use plain", "put %compile at the top of that cell")
}

func TestCompiledCellsFailSafely(t *testing.T) {
	needCompiler(t)
	c := start(t)
	c.expect("import (`errors`; `os`)\nkept, mode := 42, 0\nfunc at(xs []int) int {\n\treturn xs[1]\n}", "")
	const cell = `%compile
func bad() (int, error) { return 0, errors.New("boom") }
func down(n int) int { return down(n+1) + 1 }
func fib(n int) int { if n < 2 { return n }; return fib(n-1) + fib(n-2) }
Display(0)
switch mode {
case 0: kept = []int{}[mode]
case 1: kept, _ = func() (int, error) { n, err := bad(); return n, nil }()
case 2: bad()
case 3: down(0)
case 4: go func() { panic("lost") }(); select {}
case 5: os.Exit(1)
case 6: at(nil)
case 7: for {}
case 8: kept = fib(100)
case 9: for { func() { defer func() { recover() }(); for i := range 1 << 60 { mode += i & 0 } }() }
}
kept, err := bad()`
	for mode, wants := range [][]string{
		{"In [3], line 7", "index out of range [0] with length 0"},
		{"line 8", "error: boom"},
		{"line 9", "error: boom"},
		{"line 3", "stack overflow"},
		{"line 11", "panic: lost"},
		{"line 12", "os.Exit(1)"},
		{"line 13\n    case 6: at(nil)\nIn [1], line 4"},
		nil, nil, nil,
		{"line 18", "error: boom"},
	} {
		c.expect("mode = "+strconv.Itoa(mode), "")
		if wants == nil {
			c.interruptWhenRunning(cell)
		} else {
			c.expectFailure(cell, wants...)
		}
		c.expect("kept", "42")
	}
}

func TestUnchangedCellIsNotBuiltAgain(t *testing.T) {
	needCompiler(t)
	path, err := binary()
	must(t, err)
	home := "HOME=" + t.TempDir()
	startBinary(t, path, home).expect("%compile\n6 * 7", "42")

	// A C compiler that always fails shows whether a cell is linked.
	k, err := kit.Open(kit.Beside(path))
	must(t, err)
	broken := t.TempDir()
	must(t, os.WriteFile(filepath.Join(broken, kit.Words(k.CC)[0]), []byte("#!/bin/sh\nexit 1\n"), 0o700))
	c := startBinary(t, path, home, "PATH="+broken)
	c.expect("%compile\n6 * 7", "42")
	if text := c.run("%compile\n6 * 8").text; !strings.Contains(text, "this cell is interpreted") || !strings.HasSuffix(text, "48\n") {
		t.Errorf("with a broken C compiler, a new cell gave:\n%s", text)
	}
}

func TestDamagedCellIsBuiltAgain(t *testing.T) {
	needCompiler(t)
	path, err := binary()
	must(t, err)
	cache := t.TempDir()
	env := []string{"HOME=" + cache, "XDG_CACHE_HOME=" + cache}
	startBinary(t, path, env...).expect("%compile\n6 * 7", "42")
	plugin := ""
	must(t, filepath.WalkDir(cache, func(file string, entry os.DirEntry, err error) error {
		if err == nil && entry.Name() == "cell.so" {
			plugin = file
		}
		return err
	}))
	whole, err := os.ReadFile(plugin)
	must(t, err)
	must(t, os.Remove(plugin)) // the first kernel still has it mapped
	must(t, os.WriteFile(plugin, whole[:len(whole)/2], 0o600))
	startBinary(t, path, env...).expect("%compile\n6 * 7", "42")
}

func TestCompiledCellWaitsForARunningInstall(t *testing.T) {
	needCompiler(t)
	path, err := binary()
	must(t, err)
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("XDG_CACHE_HOME", "")
	_, unlock, err := cachedir.Lock(t.Context(), cachedir.Installing)
	must(t, err)
	early := filepath.Join(home, "kernel")
	must(t, kit.CopyKernel(early, path))
	must(t, os.RemoveAll(kit.Beside(early)))

	c := startBinary(t, early, "HOME="+home)
	c.expect("6 * 7", "42")
	const cell = "%compile\ntype T int\nimport `reflect`\nreflect.TypeOf(T(0)).Name()"
	if o := c.await(c.submit(cell), func(m message) {
		if m.kind == "stream" {
			c.interrupt()
		}
	}); o.reply["ename"] != "interrupted" {
		t.Errorf("an interrupted wait gave:\n%s", o.text)
	}
	o := c.await(c.submit(cell), func(m message) {
		if m.kind == "stream" {
			must(t, kit.CopyKernel(early, path))
			unlock()
		}
	})
	if !strings.HasPrefix(o.text, "note: waiting") || !strings.HasSuffix(o.text, "once\nT\n") {
		t.Errorf("got:\n%s", o.text)
	}
}

func TestCompileWithoutCCompiler(t *testing.T) {
	path, err := binary()
	must(t, err)
	c := startBinary(t, path, "PATH=")
	o := c.run("%compile\ntype T struct{ n int }\nfunc (t T) get() int { return t.n }\nT{42}.get()")
	if lines := strings.Split(o.text, "\n"); len(lines) != 3 || !strings.Contains(lines[0], "this cell is interpreted") || lines[1] != "42" {
		t.Errorf("got:\n%s", o.text)
	}
}

// A loop that reads the notebook's variables ahead must still see each way of changing them.
func TestCompiledLoopsSeeChanges(t *testing.T) {
	needCompiler(t)
	start(t).expect(`%compile
n, xs := 0, make([]int, 0, 8)
p := &n
func bump() { n++ }
for range 2 { *p++; xs = append(xs, n) }
for range 2 { bump(); xs = append(xs, n) }
for _, n = range []int{5, 6} { xs = append(xs, n) }
for range func(yield func() bool) { n = 7; yield() } { xs = append(xs, n) }
rows: for range 2 { for i := range xs { xs[i] += n - 7; continue rows } }
xs`, "[1 2 3 4 5 6 7]")
}

func TestCompiledTypesAreInMain(t *testing.T) {
	needCompiler(t)
	start(t).expect(`%compile
import ("fmt"; "reflect")
type film struct{ year int }
type Box[T any] struct{}
fmt.Sprintf("%T", Box[film]{}) == "main.Box[main.film]" && reflect.TypeOf(film{}).Field(0).PkgPath == "main"`, "true")
}
