package kernel_test

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

func TestEachControlGivesItsValue(t *testing.T) {
	p := openPage(t)
	static := p.runCell("a", `type rank uint8
type summary struct{ text string }
func (s summary) String() string { return s.text }
Interact(func(n rank, x, penalty float64, size int, on bool, note, fruit string) (summary, error) {
	fmt.Println("printed")
	return summary{fmt.Sprintln(n, x, penalty, size, on, note, fruit)}, nil
}, widgets.IntSlider("n", 1, 9, 2), widgets.FloatSlider("x", 0, 1, 0.5), widgets.LogSlider("penalty", 0.1, 10, 0.7), widgets.IntSlider("size", 0, 1, 0),
	widgets.Checkbox("on", false), widgets.Text("note", "hi"), widgets.Select("fruit", "a", "b").Titled(map[string]string{"b": "Banana"}))`)
	for _, want := range []string{"printed\n", "2 0.5 0.7 0 false hi a\n", "n = 2, x = 0.5"} {
		if !strings.Contains(static, want) {
			t.Errorf("a reader without widgets sees %q, which lacks %q", static, want)
		}
	}
	p.same("the menu", p.models[p.latest("Dropdown")]["_options_labels"], "[a Banana]")
	p.slide(1)
	p.move("FloatSlider", "value", 0.25)
	p.move("SelectionSlider", "index", 5)
	p.move("Checkbox", "value", true)
	p.move("Text", "value", "<b>")
	p.move("Dropdown", "index", 1)
	p.awaitShown("printed\n2 0.25 0.3 1 true <b> b")

	for _, bad := range []any{7, -1, 0.5, "1", nil} {
		p.finish(p.move("IntSlider", "value", bad))
		p.same(fmt.Sprint("the slider after ", bad), p.models[p.latest("IntSlider")]["value"], 1)
	}
}

func TestSearches(t *testing.T) {
	p := openPage(t)
	p.runCell("data", `ids, titles := []string{}, map[string]string{"7": "Amélie", "8": "Amélie", "30": "The Apartment"}
for i := range 100 { ids = append(ids, fmt.Sprint(i)) }`)
	p.runCell("one", `Interact(func(id string) string { return "id " + id }, widgets.Select("film", ids...).Titled(titles).StartAt("99"))`)
	p.same("at first", p.shown(), "id 99")
	p.move("Text", "value", "AMEL")
	p.awaitShown("id 7")
	p.same("the matches", p.models[p.latest("Select")]["_options_labels"], "[Amélie [7] Amélie [8]]")
	p.move("Select", "index", 1)
	p.awaitShown("id 8")
	p.move("Text", "value", "no such film")
	p.move("Select", "index", 0)
	p.move("Text", "value", "")
	p.runCell("wait", "")
	p.same("after a search that found nothing", p.shown(), "id 8")

	p.runCell("several", `Interact(func(ids []string) any { return ids }, widgets.MultiSelect("films", ids...).Titled(titles).StartAt("8"))`)
	p.move("Text", "value", "apart the")
	p.move("Select", "index", 0)
	p.awaitShown("[8 30]")
	p.move("TagsInput", "value", []string{"The Apartment", "no such film", "42", "Amélie [8]", "42"})
	p.awaitShown("[30 42 8]")
	p.same("the tags", p.models[p.latest("TagsInput")]["value"], "[The Apartment 42 Amélie [8]]")
}

func TestAFailingFunctionShowsInPlace(t *testing.T) {
	p := openPage(t)
	p.runCell("a", `Interact(func(n int) (int, error) {
	switch n {
	case 0:
		panic("first")
	case 1:
		return 0, errors.New("returned")
	case 2:
		Interact(func() {})
	}
	return 10 * n, nil
}, widgets.IntSlider("n", 0, 9, 0))
went := "on"`)
	p.awaitShown("panic(\"first\")\npanic: first")
	for n, want := range []string{"error: returned", "another Interact's function", "30"} {
		p.slide(n + 1)
		p.awaitShown(want)
	}
	p.expect("went", "on")
	p.expectFailure("Interact(func(n int) {}, widgets.Text(`n`, ``))\nwent = `further`", `control 1, "n": it gives string, but its parameter is int`)
	p.expect("went", "on")
}

func TestTheLastMoveWins(t *testing.T) {
	p := openPage(t)
	p.runCell("a", `cancelled := 0
Interact(func(ctx context.Context, n int) int {
	if n == 1 {
		<-ctx.Done()
		cancelled++
	}
	return n
}, widgets.IntSlider("n", 0, 9, 0))`)
	p.slide(1)
	p.slide(2)
	p.awaitShown("2")
	p.expect("cancelled", "1")

	p.runCell("a", `func heap() uint64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return stats.HeapAlloc
}
Interact(func(n int) int { return len(make([]byte, 1<<16)) - 1<<16 + n }, widgets.IntSlider("n", 0, 9999, 0))`)
	var heaps, goroutines []int
	for round := range 2 {
		for n := range 500 {
			if request := p.slide(1000*round + n + 1); round == 1 {
				p.finish(request) // so that few moves are skipped
			}
		}
		var heap, running int
		_, err := fmt.Sscan(p.runCell("b", "fmt.Println(heap(), runtime.NumGoroutine())"), &heap, &running)
		must(t, err)
		p.same("after 500 moves", p.shown(), 1000*round+500)
		heaps, goroutines = append(heaps, heap), append(goroutines, running)
	}
	if t.Log(heaps, goroutines); heaps[1] > heaps[0]+300_000 || goroutines[1] > goroutines[0]+10 {
		t.Errorf("500 moves took the heap through %v, and the goroutines through %v", heaps, goroutines)
	}
}

func TestMovesAndCellsTakeTurns(t *testing.T) {
	p := openPage(t)
	p.runCell("a", `offset := 0
Interact(func(n int) int {
	for n == 9 {}
	return offset + n + len(fmt.Sprint(ctx.Err())) - len("<nil>")
}, widgets.IntSlider("n", 0, 9, 0))`)
	cell := p.submitCell("b", "time.Sleep(100 * time.Millisecond)\noffset = 100\nfmt.Println(`the cell's`)\npanic(`which cancels its ctx`)")
	p.slide(1)
	p.slide(2)
	if text := p.finish(cell); !strings.HasPrefix(text, "the cell's") {
		t.Errorf("the cell showed %q", text)
	}
	p.awaitShown("102")

	p.slide(9)
	p.awaitWorking()
	p.interrupt()
	p.awaitShown("move a control to call it again")

	// A move and a cell that wait for an interrupted call still get their turns.
	p.slide(8)
	p.awaitShown("108")
	p.slide(9)
	p.awaitWorking()
	p.finish(p.slide(3))
	cell = p.submitCell("b", "offset")
	p.interrupt()
	p.same("the waiting cell", p.finish(cell), 100)
	p.same("the waiting move", p.shown(), 103)

	p.slide(9)
	p.awaitWorking()
	p.same("a rerun during an endless call", p.runCell("a", "offset"), 100)
}

func TestControlsLastUntilTheirCellRunsAgain(t *testing.T) {
	p := openPage(t)
	const code = `Interact(func(n int) int { return -n }, widgets.IntSlider("n", 0, 9, 1))`
	p.runCell("a", code)
	each := len(p.models)
	p.runCell("b", code)
	p.runCell("a", "%compile\n"+code)
	p.same("models after a rerun", len(p.models), 2*each)
	p.slide(4)
	p.awaitShown("-4")

	p.send(p.shell, "comm_open", object{"comm_id": "reload", "target_name": "jupyter.widget.control", "data": object{}})
	request := p.send(p.shell, "comm_msg", object{"comm_id": "reload", "data": object{"method": "request_states"}})
	m := p.read()
	for m.parent != request || m.kind != "comm_msg" {
		m = p.read()
	}
	states := m.content["data"].(object)["states"].(object)
	p.same("models after a reload", len(states), 2*each)
	for id, state := range p.models {
		p.same("a state after a reload", states[id].(object)["state"], state)
	}
	p.same("comms", len(p.ask("comm_info_request", object{"target_name": "jupyter.widget"})["comms"].(object)), 2*each)

	p.finish(p.sendWith(p.shell, "execute_request", object{"cellId": "a", "deletedCells": []string{"b"}}, object{"code": "1"}))
	p.same("models after a deletion", len(p.models), 0)
}

func TestExplorerTakesACellsOwnModel(t *testing.T) {
	p := openPage(t)
	p.expect(imports+"\n"+synthetic, "")
	p.runCell("a", `type shortest struct{}
func (shortest) Score(user string, items []string) (scores []float64) {
	for _, item := range items { scores = append(scores, -float64(len(item))) }
	return scores
}
popular, err := recsys.Popularity{}.Fit(ctx, ratings)
widgets.Explorer{Data: ratings, Titles: data.Titles}.Show(shortest{}, popular)`)
	for _, want := range []string{"History of", "shortest\n  1. ", "Popularity\n  1. "} {
		if !strings.Contains(p.shown(), want) {
			t.Errorf("%q is not in:\n%s", want, p.shown())
		}
	}
}

// reportTimes gives the median and the longest of the times.
func reportTimes(b *testing.B, times []time.Duration) {
	slices.Sort(times)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(times[len(times)/2].Seconds()*1000, "median-ms")
	b.ReportMetric(times[len(times)-1].Seconds()*1000, "longest-ms")
}

// BenchmarkMove runs from a slider's message to the output of a function that takes no time.
func BenchmarkMove(b *testing.B) {
	p := openPage(b)
	p.runCell("a", `Interact(func(n int) int { return n }, widgets.IntSlider("n", 0, 1e9, 0))`)
	var times []time.Duration
	for b.Loop() {
		times = append(times, timed(func() {
			p.slide(len(times) + 1)
			p.awaitShown(strconv.Itoa(len(times) + 1))
		}))
	}
	reportTimes(b, times)
}

// BenchmarkSearch runs from a keystroke to the matches among 200,000 synthetic titles.
func BenchmarkSearch(b *testing.B) {
	p := openPage(b)
	p.runCell("a", `ids, titles := []string{}, map[string]string{}
words := []string{"The Return", "Amélie", "A Night", "Les Enfants", "The Last Train", "Once Upon a Time", "Ein Winter"}
for i := range 200_000 {
	ids = append(ids, fmt.Sprint("item-", i))
	titles[ids[i]] = fmt.Sprint(words[i%7], " and ", words[i/7%7], " ", i, " (", 1930+i%90, ")")
}`)
	opening := timed(func() {
		p.runCell("b", `Interact(func(id string) string { return id }, widgets.Select("film", ids...).Titled(titles))`)
	})
	const query = "the last amelie 19999"
	var times []time.Duration
	for b.Loop() {
		times = append(times, timed(func() { p.finish(p.move("Text", "value", query[:1+len(times)%len(query)])) }))
	}
	reportTimes(b, times)
	b.ReportMetric(opening.Seconds()*1000, "opening-ms")
}
