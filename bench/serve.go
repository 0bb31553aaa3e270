package main

import (
	"bufio"
	"flag"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/prefbook/prefbook/recsys"
	"github.com/prefbook/prefbook/recsys/datasets"
)

var loadSeconds = flag.Int("load", 5, "`seconds` of each of serve's measurements")

const (
	connections = 16
	swaps       = 20
)

// serve puts "prefbook serve" under load from wrk, on loopback and on the same cores.
func (s suite) serve() {
	if _, err := exec.LookPath("wrk"); err != nil {
		log.Fatal("serve needs wrk, which is Debian's package of that name")
	}
	command := filepath.Join(s.dir, "prefbook")
	check(exec.Command("go", "build", "-o", command, "github.com/prefbook/prefbook/kernel/cmd/prefbook").Run())
	header("Model", "Data", "`Recommend` a second", "Requests a second", "Share", "99th percentile", "Failed")
	var last *server
	for _, set := range []string{"ml-100k", "ml-1m", "lastfm-2k"} {
		if !s.wanted.MatchString(set) {
			continue
		}
		data := must(datasets.Load(s.ctx, set))
		model := must(recsys.TopN{}.Fit(s.ctx, data.Ratings))
		direct := s.directRate(model)
		last.stop()
		last = s.startServer(command, model)
		load := last.load(*loadSeconds)()
		row("`TopN{}`", set, fmt.Sprintf("%.0f", direct), fmt.Sprintf("%.0f", load.rate), fmt.Sprintf("%.0f%%", 100*load.rate/direct), load.slowest, load.failed)
	}
	if last != nil {
		last.swapUnderLoad()
		last.stop()
	}
}

// directRate calls Recommend on every core, for each user in turn.
func (s suite) directRate(model recsys.Fitted) float64 {
	users := model.Users()
	var calls atomic.Int64
	var callers sync.WaitGroup
	start := time.Now()
	for range runtime.GOMAXPROCS(0) {
		callers.Go(func() {
			for time.Since(start).Seconds() < float64(*loadSeconds) {
				k := int(calls.Add(1)) % len(users)
				check(recsys.Recommend(s.ctx, model, recsys.Request{Users: users[k : k+1]}).Err)
			}
		})
	}
	callers.Wait()
	return float64(calls.Load()) / time.Since(start).Seconds()
}

// server is a running "prefbook serve".
type server struct {
	cmd               *exec.Cmd
	model             recsys.Fitted
	path, script, url string
}

func (s suite) startServer(command string, model recsys.Fitted) *server {
	v := &server{model: model, path: filepath.Join(s.dir, "bench.prefbook"), script: filepath.Join(s.dir, "users.lua")}
	check(recsys.Save(v.path, model))
	script := "local requests, k = {}, 0\nfunction init()\n"
	for _, user := range model.Users() {
		script += fmt.Sprintf("table.insert(requests, wrk.format(nil, %q))\n", "/recommend?user="+url.QueryEscape(user))
	}
	script += "end\nfunction request() k = k % #requests + 1; return requests[k] end\n"
	check(os.WriteFile(v.script, []byte(script), 0o644))
	v.cmd = exec.Command(command, "serve", v.path, "--port", "0")
	output := must(v.cmd.StdoutPipe())
	check(v.cmd.Start())
	v.url = strings.TrimSpace(strings.TrimPrefix(must(bufio.NewReader(output).ReadString('\n')), "Listening on "))
	return v
}

// stop fails unless the server ends cleanly.
func (v *server) stop() {
	if v != nil {
		check(v.cmd.Process.Signal(syscall.SIGTERM))
		check(v.cmd.Wait())
	}
}

// loadResult is what wrk reported.
type loadResult struct {
	rate                      float64
	requests, slowest, failed string
}

// load starts wrk, and returns what waits for it.
func (v *server) load(seconds int) func() loadResult {
	var output strings.Builder
	wrk := exec.Command("wrk", "-t1", "-c"+strconv.Itoa(connections), "-d"+strconv.Itoa(seconds), "--latency", "-s", v.script, v.url)
	wrk.Stdout = &output
	check(wrk.Start())
	return func() loadResult {
		check(wrk.Wait())
		report := output.String()
		result := loadResult{requests: found(report, `(\d+) requests in`), slowest: found(report, ` 99%\s+(\S+)`), failed: "0"}
		result.rate = must(strconv.ParseFloat(found(report, `Requests/sec:\s+(\S+)`), 64))
		if failures := regexp.MustCompile(`(Socket errors|Non-2xx).*`).FindAllString(report, -1); failures != nil {
			result.failed = strings.Join(failures, "; ")
		}
		return result
	}
}

func found(text, pattern string) string {
	return regexp.MustCompile(pattern).FindStringSubmatch(text)[1]
}

// swapUnderLoad replaces the model as soon as the server has taken up the last one.
func (v *server) swapUnderLoad() {
	const seconds = swaps + 5 // the server looks once a second
	start := time.Now()
	finish := v.load(seconds)
	var longest time.Duration
	var resident []string
	for swap := 1; swap <= swaps; swap++ {
		check(recsys.Save(v.path, v.model))
		saved := time.Now()
		for v.loads() <= swap && time.Since(saved) < time.Minute {
			time.Sleep(50 * time.Millisecond)
		}
		longest = max(longest, time.Since(saved))
		if swap == 1 || swap%5 == 0 {
			kilobytes := must(exec.Command("ps", "-o", "rss=", "-p", strconv.Itoa(v.cmd.Process.Pid)).Output())
			resident = append(resident, strconv.Itoa(must(strconv.Atoi(strings.TrimSpace(string(kilobytes))))/1000))
		}
	}
	if time.Since(start).Seconds() > seconds {
		fmt.Println("\nThe load ended before the last swap, so the row below does not count.")
	}
	load := finish()
	header("Swaps", "Requests", "Failed", "99th percentile", "Longest wait for a swap", "Resident MB after 1, 5, 10, 15 and 20")
	row(strconv.Itoa(v.loads()-1), load.requests, load.failed, load.slowest, duration(longest.Seconds()), strings.Join(resident, ", "))
}

// loads is how many models the server has loaded.
func (v *server) loads() int {
	response := must(http.Get(v.url + "/metrics"))
	defer response.Body.Close()
	return must(strconv.Atoi(found(string(must(io.ReadAll(response.Body))), `result="loaded"} (\d+)`)))
}
