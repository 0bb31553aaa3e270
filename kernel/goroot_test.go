package kernel_test

import (
	"bytes"
	"flag"
	"fmt"
	"go/ast"
	"go/doc"
	"go/format"
	"go/parser"
	"go/token"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
)

var (
	gorootSample   = flag.Int("goroot", 20, "how many of Go's own programs to interpret; -1 for all")
	gorootCompiled = flag.Int("goroot-compiled", 2, "how many of them to run with %compile; -1 for all")
	gorootPatience = flag.Duration("goroot-patience", patience, "how long to wait for each")
	gorootOnly     = flag.String("goroot-only", "", "run just those whose names match this expression")
)

// program is one of Go's own tests or examples, with what it prints when compiled.
type program struct {
	name, source, want string
	example, unordered bool // an example is judged by its standard output alone
}

type verdict string

const (
	same      verdict = "same as compiled"
	refused   verdict = "refused with a reason"
	failed    verdict = "failed"
	different verdict = "silently different"
	slow      verdict = "slow, and pointed to %compile"
	hung      verdict = "hung"
	died      verdict = "ended the kernel"
)

// TestGoroot runs a seeded sample of the programs that come with Go, each as one cell followed by main().
func TestGoroot(t *testing.T) {
	programs := gorootPrograms(t)
	only := regexp.MustCompile(*gorootOnly)
	programs = slices.DeleteFunc(programs, func(p program) bool { return !only.MatchString(p.name) })
	rand.New(rand.NewPCG(1, 2)).Shuffle(len(programs), func(i, j int) { programs[i], programs[j] = programs[j], programs[i] })
	for _, mode := range []struct {
		name, command string
		count         int
		share         float64
	}{{"interpreted", "", *gorootSample, .95}, {"compiled", "%compile\n", *gorootCompiled, .98}} {
		t.Run(mode.name, func(t *testing.T) {
			sample := programs
			if mode.count >= 0 {
				sample = programs[:min(mode.count, len(programs))]
			}
			if len(sample) == 0 {
				t.Skip("none asked for")
			}
			if mode.command != "" {
				needCompiler(t)
			}
			counts := map[verdict]int{}
			for _, p := range sample {
				t.Run(p.name, func(t *testing.T) {
					v, detail := p.run(start(t), mode.command)
					counts[v]++
					switch v {
					case same:
					case refused, slow:
						t.Logf("%s: %.600s", v, detail)
					default:
						t.Errorf("%s: %.600s", v, detail)
					}
				})
			}
			t.Logf("of %d programs: %v", len(sample), counts)
			if missed := len(sample) - counts[same]; float64(missed) > max(1, (1-mode.share)*float64(len(sample))) {
				t.Errorf("%d of %d programs do not behave as compiled", missed, len(sample))
			}
		})
	}
}

var refusal = regexp.MustCompile(`(?s)error: .*(%compile|cannot print a value)`)

// run takes a kernel of its own, since a program may declare names such as len, or add methods to another's types.
func (p program) run(c *client, command string) (v verdict, detail string) {
	id := c.submit(command + p.source + "\nmain()")
	var all, stdout, stderr, failure string
	deadline, unfinished := time.After(*gorootPatience), hung
	for idle := false; !idle; {
		select {
		case <-deadline:
			return unfinished, ""
		case <-c.exited:
			return died, all
		case m := <-c.inbox:
			switch {
			case m.parent != id:
			case m.kind == "status":
				idle = m.content["execution_state"] == "idle"
			case m.kind == "error":
				failure = m.text()
			case m.kind == "stream" && strings.HasPrefix(m.text(), "note: this cell has spent"):
				unfinished = slow
			case m.kind == "stream":
				all += m.text()
				if m.content["name"] == "stdout" {
					stdout += m.text()
				} else {
					stderr += m.text()
				}
			}
		}
	}
	if p.example {
		all = stdout
	}
	switch {
	case refusal.MatchString(failure):
		return refused, failure
	case failure != "" && !strings.HasSuffix(failure, "os.Exit(0)\n"):
		return failed, failure + all
	case slices.Equal(p.lines(all), p.lines(p.want)):
		return same, ""
	}
	// What it is said to print may depend on its being a test, or on the order of its two streams.
	wantOut, wantErr := p.goRun(c)
	if !slices.Equal(p.lines(stdout), p.lines(wantOut)) || !slices.Equal(p.lines(stderr), p.lines(wantErr)) {
		return different, firstDifference(p.lines(stdout+stderr), p.lines(wantOut+wantErr))
	}
	return same, ""
}

func (p program) goRun(tb testing.TB) (stdout, stderr string) {
	var out, errs strings.Builder
	cmd := exec.Command("go", "run", "main.go")
	cmd.Dir, cmd.Stdout, cmd.Stderr = tb.TempDir(), &out, &errs
	must(tb, os.WriteFile(filepath.Join(cmd.Dir, "main.go"), []byte(p.source), 0o600))
	must(tb, cmd.Run())
	return out.String(), errs.String()
}

func (p program) lines(text string) []string {
	lines := strings.Split(strings.TrimSpace(text), "\n")
	for i := range lines {
		lines[i] = strings.TrimRight(lines[i], " \r")
	}
	if p.unordered {
		slices.Sort(lines)
	}
	return lines
}

func firstDifference(got, want []string) string {
	for len(got) > 0 && len(want) > 0 && got[0] == want[0] {
		got, want = got[1:], want[1:]
	}
	return fmt.Sprintf("got %q, want %q", got[:min(len(got), 2)], want[:min(len(want), 2)])
}

// leftOut matches the programs that use the network, other programs, the process's own files or arguments,
// unsafe, the runtime's internals (a caller's file and line among them), compiler directives, or a package that is not linked.
var leftOut = regexp.MustCompile(`(?m)^//go:(build|linkname|embed|debug)|os\.(Args|Stdin|Executable|StartProcess)|"testdata/|` +
	`"(C|unsafe|syscall|plugin|embed|os/(exec|signal|user)|net|net/(http|rpc|smtp).*|crypto/tls|log/syslog|runtime/.+|(go|debug|testing|internal|cmd|simd)(/.*)?|.*/internal/.*)"(;| *//.*)?$|` +
	`runtime\.(Caller|Func|Stack|Mem|ReadMem|Set|AddCleanup|Frame|NumGoroutine|Breakpoint|GOROOT)|log\.L(short|long)file`)

func gorootPrograms(t *testing.T) (programs []program) {
	out, err := exec.Command("go", "env", "GOROOT").Output()
	must(t, err)
	root := strings.TrimSpace(string(out))
	for _, dir := range []string{".", "ken", "chan", "interface", "typeparam", "fixedbugs"} {
		files, err := filepath.Glob(filepath.Join(root, "test", dir, "*.go"))
		must(t, err)
		for _, file := range files {
			source, err := os.ReadFile(file)
			must(t, err)
			if bytes.HasPrefix(source, []byte("// run\n")) {
				want, _ := os.ReadFile(strings.TrimSuffix(file, ".go") + ".out") // without one, it prints nothing
				programs = append(programs, program{name: filepath.Join(dir, filepath.Base(file)), source: string(source), want: string(want)})
			}
		}
	}
	if len(programs) == 0 {
		t.Skip("this installation of Go has no test folder")
	}
	source := os.DirFS(filepath.Join(root, "src"))
	must(t, fs.WalkDir(source, ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && slices.Contains([]string{"cmd", "internal", "testdata", "vendor"}, entry.Name()):
			return fs.SkipDir
		case strings.HasPrefix(entry.Name(), "example") && strings.HasSuffix(path, "_test.go"):
			programs = append(programs, examples(t, source, path)...)
		}
		return nil
	}))
	return slices.DeleteFunc(programs, func(p program) bool { return leftOut.MatchString(p.source) })
}

// examples returns a file's examples that state their output and can stand alone.
func examples(t *testing.T, source fs.FS, path string) (programs []program) {
	text, err := fs.ReadFile(source, path)
	must(t, err)
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, path, text, parser.ParseComments)
	must(t, err)
	if bytes.Contains(text, []byte("\n//go:build")) {
		return nil
	}
	for _, example := range doc.Examples([]*ast.File{file}...) {
		if example.Play == nil || example.Output == "" {
			continue
		}
		var whole strings.Builder
		must(t, format.Node(&whole, files, example.Play))
		programs = append(programs, program{filepath.Dir(path) + "/Example" + example.Name, whole.String(), example.Output, true, example.Unordered})
	}
	return programs
}
