package serve

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"math"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/prefbook/prefbook/recsys"
)

func init() { pollInterval = 5 * time.Millisecond }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// shop is a small synthetic model, whose items' ids start with prefix.
func shop(prefix string) recsys.Fitted {
	var users, items []string
	var ones []float64
	for u := range 30 {
		for k := range 4 {
			users = append(users, fmt.Sprintf("%03d", u))
			items = append(items, prefix+strconv.Itoa((u*u+k*(1+u%3))%20))
			ones = append(ones, 1)
		}
	}
	return must(recsys.EASE{}.Fit(context.Background(), must(recsys.Source{Counts: true}.NewRatings(users, items, ones))))
}

func open(t testing.TB, m recsys.Model, o Options) (h *Handler, path string) {
	path = filepath.Join(t.TempDir(), "shop.model")
	check(t, recsys.Save(path, m))
	o.Log = slog.New(slog.DiscardHandler)
	return must(Open(t.Context(), path, o)), path
}

// ask sends "GET /path" or "POST /path body".
func ask(h http.Handler, request string, header ...string) (status int, body string) {
	parts := append(strings.SplitN(request, " ", 3), "")
	r := httptest.NewRequest(parts[0], parts[1], strings.NewReader(parts[2]))
	if header != nil {
		r.Header.Set(header[0], header[1])
	}
	w := httptest.NewRecorder()
	h.ServeHTTP(w, r)
	return w.Code, w.Body.String()
}

func askList(t *testing.T, h http.Handler, request string) []entry {
	t.Helper()
	status, body := ask(h, request)
	var l list
	if err := json.Unmarshal([]byte(body), &l); status != http.StatusOK || err != nil || l.Items == nil {
		t.Fatalf("%s: got %d %s", request, status, body)
	}
	return l.Items
}

func TestAnswersAreThoseOfRecommend(t *testing.T) {
	m := shop("")
	h, _ := open(t, m, Options{})
	user := []string{"007"}
	for _, c := range []struct {
		url, body string
		want      recsys.Request
	}{
		{"user=007", `{"user": "007", "among": null}`, recsys.Request{Users: user}},
		{"user=7&n=3", `{"user": 7, "n": 3}`, recsys.Request{Users: []string{"7"}, N: 3}},
		{"item=4&item=new&item=1", `{"item": [4, "new", "1"]}`, recsys.Request{Basket: []string{"4", "1"}}},
		{"user=007&item=4", `{"user": "007", "item": 4}`, recsys.Request{Users: user, Basket: []string{"4"}}},
		{"item=", `{"item": []}`, recsys.Request{Basket: []string{}}},
		{"user=007&among=1&among=2&among=9&repeats=true", `{"user": "007", "among": [1, 2, 9], "repeats": true}`, recsys.Request{Users: user, Among: []string{"1", "2", "9"}, Repeats: true}},
		{"user=007&except=1&except=5", `{"user": "007", "except": ["1", "5"]}`, recsys.Request{Users: user, Except: []string{"1", "5"}}},
		{"user=007&except=new", `{"user": "007", "except": "new"}`, recsys.Request{Users: user}},
	} {
		c.want.AllowUnknown = true
		df := recsys.Recommend(t.Context(), m, c.want)
		check(t, df.Err)
		var want []entry
		for k, item := range df.Col("item").Records() {
			want = append(want, entry{Item: item, Score: df.Col("score").Elem(k).Float()})
		}
		for _, request := range []string{"GET /recommend?" + c.url, "POST /recommend " + c.body} {
			if got := askList(t, h, request); !reflect.DeepEqual(got, want) {
				t.Errorf("%s: got %v, want %v", request, got, want)
			}
		}
	}
	for _, request := range []string{"GET /recommend?user=007&among=", "GET /recommend?user=007&among=new", "GET /recommend?user=007&among=1&except=1",
		`POST /recommend {"user": "007", "among": []}`, "GET /similar?item=new"} {
		if got := askList(t, h, request); len(got) > 0 {
			t.Errorf("%s: got %v, want no items", request, got)
		}
	}
	if got, want := askList(t, h, "GET /similar?item=4&n=3"), m.Similar(3, "4"); len(got) != 3 || got[2].Item != want.Col("item").Records()[2] {
		t.Errorf("got the similar items %v, want %v", got, want)
	}
}

func TestEveryFieldOfRequestIsAParameter(t *testing.T) {
	for field := range reflect.TypeFor[recsys.Request]().Fields() {
		k := slices.IndexFunc(recommendParameters, func(p parameter) bool { return p.field == field.Name })
		if k < 0 {
			t.Errorf("Request.%s is not in recommendParameters", field.Name)
			continue
		}
		var q query
		if err := recommendParameters[k].set(&q, []string{"1"}); err != nil || reflect.ValueOf(q.Request).FieldByName(field.Name).IsZero() {
			t.Errorf("the parameter for Request.%s does not set it: %v", field.Name, err)
		}
	}
}

func TestTitlesAndReasons(t *testing.T) {
	titles := recsys.Titles{}
	for i := range 20 {
		titles[strconv.Itoa(i)] = fmt.Sprintf("<Tea %d>", i)
	}
	h, _ := open(t, shop(""), Options{Titles: titles})
	for _, e := range askList(t, h, "GET /recommend?user=007&reasons=true") {
		total := 0.0
		for _, r := range e.Reasons {
			total += r.Contribution
		}
		if e.Title != titles[e.Item] || e.Reasons[0].Title != titles[e.Reasons[0].Item] || math.Abs(total-e.Score) > 1e-5 {
			t.Errorf("got %+v, whose reasons add up to %v", e, total)
		}
	}
	if got := askList(t, h, "GET /recommend?user=new&reasons=true"); got[0].Reasons != nil {
		t.Errorf("an unknown user got %v", got[0])
	}
}

func TestBadRequestsGetTheirCause(t *testing.T) {
	h, _ := open(t, shop(""), Options{})
	for _, c := range []struct {
		request string
		status  int
		want    string
	}{
		{"GET /recommend", 400, "name a user"},
		{"POST /recommend {}", 400, "name a user"},
		{"POST /recommend null", 400, "name a user"},
		{`POST /recommend {"user": []}`, 400, "user: give it one value"},
		{"GET /recommend?user=", 400, "user: give it one value"},
		{"GET /recommend?user=001&user=002", 400, "user: give it one value"},
		{"GET /recommend?usr=001", 400, "did you mean"},
		{"GET /recommend?user=001&n=0", 400, "from 1 to 1000"},
		{"GET /recommend?user=001&n=1001", 400, "from 1 to 1000"},
		{"GET /recommend?user=001&n=ten", 400, "not a whole number"},
		{"GET /recommend?user=001&repeats=maybe", 400, "neither true nor false"},
		{"GET /recommend?user=%zz", 400, "malformed"},
		{"GET /recommend?user=new&allow_unknown=false", 400, "new"},
		{"GET /recommend?item=1&reasons=true", 400, "not for a basket"},
		{"GET /recommend?" + strings.Repeat("item=1&", maxBasket+1), 400, "the limit is 1000"},
		{"POST /recommend user=001", 400, "not a JSON object"},
		{`POST /recommend {"user": "001"} {}`, 400, "not a JSON object"},
		{`POST /recommend {"item": [{"id": 1}]}`, 400, "item: give text"},
		{`POST /recommend {"user": "` + strings.Repeat("a", maxBodyBytes) + `"}`, 413, "limit"},
		{"GET /recommend?user=001&category=tea", 400, "no catalogue"},
		{"GET /similar", 400, "name an item"},
		{"GET /similar?item=new&allow_unknown=false", 400, "new"},
		{"DELETE /recommend?user=001", 405, "GET, HEAD, POST"},
		{"POST /healthz {}", 405, "GET, HEAD"},
		{"GET /recommendations", 404, "/openapi.json"},
	} {
		status, body := ask(h, c.request)
		var got struct{ Error string }
		if err := json.Unmarshal([]byte(body), &got); err != nil || status != c.status || !strings.Contains(got.Error, c.want) {
			t.Errorf("%.60s: got %d %s, want %d %q", c.request, status, body, c.status, c.want)
		}
	}
	slow, _ := open(t, shop(""), Options{Timeout: time.Nanosecond})
	if status, body := ask(slow, "GET /recommend?user=001"); status != http.StatusServiceUnavailable {
		t.Errorf("past the time limit, got %d %s", status, body)
	}
}

func TestToken(t *testing.T) {
	h, _ := open(t, shop(""), Options{Token: "sesame"})
	for path := range h.routes {
		for _, header := range []string{"", "Bearer ", "Bearer sesam", "Basic sesame"} {
			if status, _ := ask(h, "GET "+path, "Authorization", header); (status == http.StatusUnauthorized) == (path == "/healthz") {
				t.Errorf("%s with %q: got %d", path, header, status)
			}
		}
	}
	if status, body := ask(h, "GET /recommend?user=001", "Authorization", "Bearer sesame"); status != http.StatusOK {
		t.Errorf("with the token, got %d %s", status, body)
	}
}

func TestWithoutATokenOnlyLoopbackIsServed(t *testing.T) {
	for host, want := range map[string]bool{"127.0.0.1": true, "::1": true, "localhost": true, "": false, "0.0.0.0": false, "::": false, "shop.example": false} {
		if isLoopback(host) != want {
			t.Errorf("isLoopback(%q) is not %v", host, want)
		}
	}
	h, _ := open(t, shop(""), Options{})
	if _, err := h.Listen(":-1"); err == nil || !strings.Contains(err.Error(), "needs a token") { // no such port can be opened
		t.Errorf("got %v", err)
	}
	for url, want := range map[string]int{"http://shop.example/healthz": 403, "http://localhost:8080/healthz": 200} {
		if status, _ := ask(http.HandlerFunc(h.serveLocally), "GET "+url); status != want { // no network is used
			t.Errorf("%s: got %d, want %d", url, status, want)
		}
	}
}

func TestMetricsAndDescription(t *testing.T) {
	h, _ := open(t, shop(""), Options{})
	ask(h, "GET /recommend?user=001")
	ask(h, "GET /recommend?user=002")
	ask(h, "GET /recommend")
	_, metrics := ask(h, "GET /metrics")
	for _, line := range []string{
		`prefbook_requests_total{path="/recommend",code="200"} 2`,
		`prefbook_requests_total{path="/recommend",code="400"} 1`,
		`prefbook_request_duration_seconds_bucket{path="/recommend",le="+Inf"} 3`,
		`prefbook_model_loads_total{result="loaded"} 1`,
	} {
		if !strings.Contains(metrics, "\n"+line+"\n") {
			t.Errorf("%s is not in\n%s", line, metrics)
		}
	}
	_, body := ask(h, "GET /openapi.json")
	var document struct {
		Paths map[string]map[string]struct {
			Parameters []struct {
				Name   string
				Schema struct{ Type string }
			}
		}
	}
	check(t, json.Unmarshal([]byte(body), &document))
	if got := fmt.Sprint(document.Paths["/recommend"]["get"].Parameters); len(document.Paths) != 5 || !strings.HasPrefix(got, "[{user {string}} {item {array}} {n {integer}}") {
		t.Errorf("got %d paths, and the parameters %s", len(document.Paths), got)
	}
}

// await polls until done. Only a fault reaches its limit.
func await(t testing.TB, what string, done func() bool) {
	t.Helper()
	for limit := time.Now().Add(time.Minute); !done(); time.Sleep(time.Millisecond) {
		if time.Now().After(limit) {
			t.Fatal("still waiting for " + what)
		}
	}
}

func TestConcurrentSwapsFailNoRequest(t *testing.T) {
	models := []recsys.Fitted{shop("a"), shop("b")}
	h, path := open(t, models[0], Options{})
	_, first := ask(h, "GET /recommend?user=001")
	ctx, stop := context.WithCancel(t.Context())
	failure := make(chan string, 1)
	go func() {
		defer close(failure)
		for ctx.Err() == nil {
			if status, body := ask(h, "GET /recommend?user=001"); body != first && body != strings.ReplaceAll(first, `:"a`, `:"b`) {
				failure <- fmt.Sprint(status, body)
				return
			}
		}
	}()
	for swap := 1; swap <= 20; swap++ {
		check(t, recsys.Save(path, models[swap%2]))
		await(t, "the new model", func() bool { return askList(t, h, "GET /recommend?user=001")[0].Item[0] == "ab"[swap%2] })
	}
	stop()
	if got, failed := <-failure; failed {
		t.Error(got)
	}
}

func TestADamagedFileLeavesTheOldModel(t *testing.T) {
	h, path := open(t, shop("a"), Options{})
	_, want := ask(h, "GET /recommend?user=001")
	good := must(os.ReadFile(path))
	flipped := slices.Clone(good)
	flipped[len(flipped)/2] ^= 1
	for k, contents := range [][]byte{good[:len(good)/2], flipped, {}, nil} {
		if contents == nil {
			check(t, os.Remove(path))
		} else {
			check(t, os.WriteFile(path+".new", contents, 0o600))
			check(t, os.Rename(path+".new", path))
		}
		await(t, "the refusal", func() bool { return h.reloads.refused.Load() > int64(k) })
		if _, got := ask(h, "GET /recommend?user=001"); got != want {
			t.Fatalf("damage %d: got %s", k, got)
		}
	}
	check(t, recsys.Save(path, shop("b")))
	await(t, "the new model", func() bool { return askList(t, h, "GET /recommend?user=001")[0].Item[0] == 'b' })
}

func TestServeFinishesItsRequests(t *testing.T) {
	h, _ := open(t, shop(""), Options{})
	entered, released := make(chan bool), make(chan bool)
	h.routes["/recommend"].answer = func(ctx context.Context, q query) (any, error) {
		close(entered)
		<-released
		return h.recommend(ctx, q)
	}
	h.options.Timeout = time.Minute
	listener := must(h.Listen("127.0.0.1:0"))
	ctx, stop := context.WithCancel(t.Context())
	served := make(chan error)
	go func() { served <- h.Serve(ctx, listener) }()
	go func() {
		<-entered
		stop()
		_, _ = listener.Accept() // returns once the server has closed it
		close(released)
	}()
	response := must(http.Get("http://" + listener.Addr().String() + "/recommend?user=001"))
	defer response.Body.Close()
	if body := must(io.ReadAll(response.Body)); response.StatusCode != http.StatusOK {
		t.Errorf("got %d %s", response.StatusCode, body)
	}
	check(t, <-served)
}
