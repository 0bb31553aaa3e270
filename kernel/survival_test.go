package kernel_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/go-zeromq/zmq4"
)

// endlessFit repeats a fit until it is cancelled.
const endlessFit = "for { model, err := recsys.LogisticPCA{Published: true, Steps: 10000}.Fit(ctx, ratings.Binary()) }"

// interruptWhenRunning runs code, interrupts it at its first output, and returns the outcome.
func (c *client) interruptWhenRunning(code string) outcome {
	c.Helper()
	first := true
	o := c.await(c.submit(code), func(message) {
		if first {
			c.interrupt()
		}
		first = false
	})
	if o.reply["ename"] != "interrupted" {
		c.Errorf("%s\nwas not interrupted: %v", code, o.reply)
	}
	return o
}

func TestInterrupt(t *testing.T) {
	c := startWithImports(t)
	c.expect(synthetic+"\nkept := 42\nfunc fib(n int) int { if n < 2 { return n }; return fib(n-1) + fib(n-2) }", "")
	for _, code := range []string{
		"for {}",
		"again: goto again",
		"kept := fib(100)",
		"for { func() { defer func() { recover() }(); for {} }() }",
		"kept := <-make(chan int)",
		"time.Sleep(time.Hour)",
		"var group sync.WaitGroup\ngroup.Go(func() { for {} })\ngroup.Wait()",
		"split, err := recsys.Holdout{}.Split(ratings)\nrecsys.Evaluate(ctx, recsys.ScoreFunc(func(_, _ string) float64 { for {} }), split)",
	} {
		c.interruptWhenRunning("Display(0)\n" + code)
		c.expect("kept", "42")
	}
	c.interruptWhenRunning("$echo started; exec sleep 3600")

	// A cell that was left behind does nothing more when it wakes.
	c.expect("wake := make(chan int)", "")
	for _, code := range []string{"kept = <-wake", "func() { <-wake; kept = 0 }()"} {
		c.interruptWhenRunning("Display(0)\n" + code)
		c.expect("select { case wake <- 1: default: }\ntime.Sleep(50 * time.Millisecond)\nkept", "42")
	}
}

func TestProgressAndInterruptedFit(t *testing.T) {
	c := startWithImports(t)
	c.expect(synthetic+"\nkept := 42", "")
	o := c.interruptWhenRunning(endlessFit)
	bars := 0
	for _, m := range o.outputs {
		if m.progress() && m.kind == "display_data" {
			bars++
		}
	}
	if bars != 1 {
		t.Errorf("the cell drew %d bars, want 1: %v", bars, o.outputs)
	}
	c.expect("kept", "42")
}

func TestProgressBarStopsWhereItWasOrGoes(t *testing.T) {
	c := startWithImports(t)
	c.expect(synthetic, "")
	lastBar := func(o outcome) (html string) {
		for _, m := range o.outputs {
			if m.progress() {
				html = m.content["data"].(object)["text/html"].(string)
			}
		}
		return html
	}
	// A model of the cell's own holds the comparison until its bar has been drawn.
	c.expect(`import ("context"; "time")
type slow struct{ Wait time.Duration }
func (s slow) FitModel(ctx context.Context, train *recsys.Ratings) (recsys.Model, error) {
	select { case <-ctx.Done(): case <-time.After(s.Wait): }
	return recsys.ItemMean{}.FitModel(ctx, train)
}
folds, err := recsys.KFold{K: 2}.Split(ratings)`, "")
	const compare = "recsys.Compare{Models: []recsys.Fitter{slow{%s}}, Seeds: 1}.Run(ctx, folds...);"
	if bar := lastBar(c.interruptWhenRunning(fmt.Sprintf(compare, "time.Hour"))); !strings.Contains(bar, `value="0" max="2"`) {
		t.Errorf("an interrupted cell left %s", bar)
	}
	if bar := lastBar(c.run(fmt.Sprintf(compare, "time.Second / 4"))); bar != "<progress hidden></progress> <small></small>" {
		t.Errorf("a finished cell left %s", bar)
	}
}

func TestHundredInterrupts(t *testing.T) {
	c := start(t)
	c.expect("kept := 42", "")
	for range 100 {
		c.interruptWhenRunning("Display(0)\nfor {}")
	}
	c.expect("kept", "42")
	for range 100 {
		c.interrupt()
	}
	c.run("") // a signal that is still on its way may stop this cell
	c.expect("kept", "42")
}

func TestControlAnswersWhileBusy(t *testing.T) {
	c := start(t)
	o := c.await(c.submit("Display(0)\nfor {}"), func(m message) {
		if m.kind == "display_data" {
			c.send(c.control, "interrupt_request", object{})
		}
	})
	if o.reply["ename"] != "interrupted" {
		t.Errorf("got %v", o.reply)
	}
}

func TestSurvivesPanics(t *testing.T) {
	c := startWithImports(t)
	c.expect("kept := 42", "")
	for _, cell := range [][2]string{
		{"go func() { panic(`lost`) }()\nselect {}", "panic: lost"},
		{"go strings.Repeat(`x`, -kept)\nselect {}", "negative Repeat count"},
		{"var group sync.WaitGroup\ngroup.Go(func() { panic(`lost`) })\nselect {}", "line 2"},
		{"time.AfterFunc(0, func() { panic(`lost`) })\nselect {}", "panic: lost"},
		{"optimize.Minimize(optimize.Problem{Func: func(x []float64) float64 { return x[9] }}, []float64{0}, nil, nil)", "index out of range"},
		{"func down(n int) int { return down(n+1) + 1 }\ndown(0)", "stack overflow"},
		{"func tidy(n int) { defer fmt.Print(); tidy(n + 1) }\ntidy(0)", "stack overflow"},
		{"type Echo struct{}\nfunc (e Echo) String() string { return fmt.Sprint(e)[:1] }\nlen(Echo{}.String())", "stack overflow"},
		{"os.Exit(1)", "os.Exit(1)"},
		{"panic(nil)", "nil"},
	} {
		c.expectFailure(cell[0], cell[1])
		c.expect("kept", "42")
	}
	c.expect("late := make(chan int)\ngo func() { <-late; panic(`late`) }()", "")
	if o := c.run("close(late)\ntime.Sleep(time.Second / 2)\nkept"); o.reply["status"] != "ok" || !strings.Contains(o.text, "panic: late") {
		t.Errorf("an earlier cell's goroutine should be reported without failing this one:\n%s", o.text)
	}
}

func TestSurvivesBadMessages(t *testing.T) {
	c := start(t)
	c.expect("kept := 42", "")
	key := c.key
	c.key = "wrong"
	c.submit("kept = 0")
	c.send(c.control, "shutdown_request", object{})
	c.key = key
	must(t, c.shell.SendMulti(zmq4.NewMsgFromString([]string{"no", "delimiter"})))
	must(t, c.shell.SendMulti(zmq4.NewMsgFromString([]string{"<IDS|MSG>", "short"})))
	if reply := c.ask("execute_request", object{"code": 7}); reply["status"] != "error" {
		t.Errorf("a number for code gave %v", reply)
	}
	if reply := c.ask("complete_request", object{"code": "kep", "cursor_pos": 99}); reply["status"] != "ok" {
		t.Errorf("a cursor past the end gave %v", reply)
	}
	c.expect("kept", "42")
}

func TestFloodIsBounded(t *testing.T) {
	c := startWithImports(t)
	c.expect("kept := 42", "")
	o := c.run("line := strings.Repeat(`é`, 4999) + ` `\nfor range 10_000 { fmt.Println(line) }\nfmt.Println(`the end`)")
	if len(o.text) > 300_000 || !strings.Contains(o.text, "left out") || !strings.HasSuffix(o.text, "the end\n") {
		t.Errorf("100 MB of text came out as %d bytes, ending in %q", len(o.text), o.text[max(0, len(o.text)-100):])
	}
	if o := c.run("for i := range 2000 { Display(i) }"); len(o.outputs) > 501 || !strings.Contains(o.text, "1500 displays left out") {
		t.Errorf("2000 displays came out as %d", len(o.outputs))
	}
	c.expect("fmt.Println(kept)", "42")
}

func TestFailureDropsQueuedCells(t *testing.T) {
	c := startWithImports(t)
	c.send(c.shell, "execute_request", object{"code": "kept := 42\ntime.Sleep(time.Second / 5)\npanic(0)"})
	if reply := c.ask("execute_request", object{"code": "kept = 0"}); reply["status"] != "aborted" {
		t.Errorf("the queued cell gave %v", reply)
	}
	c.expect("kept", "42")
}

func TestProtocolDetails(t *testing.T) {
	c := start(t)
	reply := c.ask("execute_request", object{"code": "n := 6", "user_expressions": object{"good": "n * 7", "bad": "m"}})
	answers := reply["user_expressions"].(object)
	if fmt.Sprint(answers["good"].(object)["data"]) != "map[text/plain:42]" || answers["bad"].(object)["status"] != "error" {
		t.Errorf("user_expressions gave %v", answers)
	}
	c.send(c.shell, "comm_open", object{"comm_id": "mine", "target_name": "unknown"})
	m := c.next()
	for m.kind == "status" {
		m = c.next()
	}
	if m.kind != "comm_close" || m.content["comm_id"] != "mine" {
		t.Errorf("comm_open gave %v", m)
	}
	if m.session == "" || m.session == "test" {
		t.Errorf("the kernel's session is %q", m.session)
	}
}

func TestClientThatStopsReading(t *testing.T) {
	c := startWithImports(t)
	stalled := zmq4.NewSub(t.Context())
	defer stalled.Close()
	must(t, stalled.Dial(c.iopub))
	must(t, stalled.SetOption(zmq4.OptionSubscribe, ""))
	for range 3 {
		if o := c.run("for range 40 { Display(display.HTML(strings.Repeat(`x`, 200_000))) }"); len(o.outputs) != 40 {
			t.Fatalf("got %d of 40 displays", len(o.outputs))
		}
	}
}

func TestRerunFreesOldValues(t *testing.T) {
	c := start(t)
	c.expect("import `runtime`", "")
	for i := range 6 {
		c.expect(fmt.Sprintf("big := make([]byte, 40<<20)\nfunc size%d() int { return len(big) }\nlast%[1]d := func() {}\nsize%[1]d();", i), "")
	}
	c.expect("var heap runtime.MemStats\nruntime.GC()\nruntime.ReadMemStats(&heap)\nheap.HeapAlloc < 80<<20", "true")
}
