// Command bench times prefbook, and prints the tables of docs/methods/speed.md.
//
//	go run ./bench [-run REGEXP] [-patience SECONDS] [peers] [notebook] [sizes] [netflix] [components] [leaderboard] [experiments] [topn] [topn-logs] [topn-growth] [reading] [serve]
//
// With no part named it runs the first three.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"regexp"
	"runtime"
	"strings"
)

// suite is what every part needs.
type suite struct {
	ctx    context.Context
	wanted *regexp.Regexp // of jobs' names
	dir    string         // for scratch files
}

var parts = map[string]func(suite){
	"peers":       suite.peers,
	"notebook":    suite.notebook,
	"sizes":       suite.sizes,
	"netflix":     suite.netflix,
	"leaderboard": suite.leaderboard,
	"components":  suite.components,
	"experiments": suite.experiments,
	"reading":     suite.reading,
	"topn":        suite.topN,
	"serve":       suite.serve,
	"topn-logs":   suite.topNLogs,
	"topn-growth": suite.topNGrowth,
}

func main() {
	pattern := flag.String("run", "", "time only the jobs whose names match this `regexp`")
	flag.Parse()
	names := flag.Args()
	if len(names) == 0 {
		names = []string{"peers", "notebook", "sizes"}
	}
	for _, name := range names {
		if parts[name] == nil {
			log.Fatalf("there is no part %q: choose among reading, serve, topn, topn-logs, topn-growth, peers, notebook, sizes, netflix, components, leaderboard and experiments", name)
		}
	}
	s := suite{context.Background(), must(regexp.Compile(*pattern)), must(os.MkdirTemp("", "prefbook-bench"))}
	defer func() { check(os.RemoveAll(s.dir)) }()
	fmt.Printf("%s on %s, %d threads\n", runtime.Version(), runtime.GOARCH, runtime.GOMAXPROCS(0))
	for _, name := range names {
		parts[name](s)
	}
}

// A benchmark that fails has nothing to report, so any error ends the run.

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func header(columns ...string) {
	fmt.Println()
	row(columns...)
	fmt.Println("|" + strings.Repeat("---|", len(columns)))
}

func row(cells ...string) { fmt.Println("| " + strings.Join(cells, " | ") + " |") }
