package database_test

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/go-gota/gota/dataframe"
	"golang.org/x/sync/errgroup"

	"github.com/prefbook/prefbook/recsys"
	"github.com/prefbook/prefbook/recsys/database"
	"github.com/prefbook/prefbook/recsys/frames"
	"github.com/prefbook/prefbook/recsys/serve"
)

var postgres = flag.String("postgres", "", "the `URL`, with a password and a query, of a PostgreSQL superuser to test with; see .ci/postgres")

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, address string) *sql.DB {
	db := must(database.Open(address))
	t.Cleanup(func() { check(t, db.Close()) })
	return db
}

// postgresAddress makes a schema for one test, and returns an address that uses it.
func postgresAddress(t *testing.T) (address, schema string) {
	if *postgres == "" {
		t.Skip("needs -postgres")
	}
	schema = "test_" + strings.ToLower(rand.Text())
	db := open(t, *postgres)
	must(db.Exec("create schema " + schema))
	t.Cleanup(func() { must(db.Exec("drop schema " + schema + " cascade")) })
	return *postgres + "&search_path=" + schema, schema
}

func onBoth(t *testing.T, test func(t *testing.T, db *sql.DB)) {
	t.Run("SQLite", func(t *testing.T) { test(t, open(t, filepath.Join(t.TempDir(), "a shop?#%.sqlite"))) })
	t.Run("PostgreSQL", func(t *testing.T) {
		address, _ := postgresAddress(t)
		test(t, open(t, address))
	})
}

// rowsOf spells a query's rows, without the help of package recsys.
func rowsOf(db *sql.DB, query string, args ...any) string {
	rows := must(db.Query(query, args...))
	defer rows.Close()
	var lines []string
	for rows.Next() {
		values := make([]any, len(must(rows.Columns())))
		targets := make([]any, len(values))
		for c := range values {
			targets[c] = &values[c]
		}
		must(0, rows.Scan(targets...))
		lines = append(lines, fmt.Sprint(values))
	}
	return must(strings.Join(lines, ""), rows.Err())
}

func wantRows(t *testing.T, db *sql.DB, query, want string) {
	t.Helper()
	if got := rowsOf(db, query); got != want {
		t.Errorf("%s: got %s, want %s", query, got, want)
	}
}

// lists has more rows than one statement takes.
func lists(item string) dataframe.DataFrame {
	rows := make([][]any, 1500)
	for r := range rows {
		rows[r] = []any{strconv.Itoa(r), 1, item}
	}
	return frames.FromRows([]string{"user", "rank", "item"}, rows...)
}

func TestReplaceCreatesATable(t *testing.T) {
	onBoth(t, func(t *testing.T, db *sql.DB) {
		df := frames.FromRows([]string{"user", "rank", `the "score"; --`, "new"},
			[]any{"007", 1<<53 + 1, 1.0 / 3, true}, []any{"it's $1 ?", nil, nil, false}, []any{nil, 2, 1e-300, nil})
		check(t, database.Replace(t.Context(), db, `Our "lists"`, df))
		wantRows(t, db, `select "user", "rank", "the ""score""; --" from "Our ""lists"""`,
			"[007 9007199254740993 0.3333333333333333][it's $1 ? <nil> <nil>][<nil> 2 1e-300]")
		wantRows(t, db, `select "user" from "Our ""lists""" where "new"`, "[007]")
	})
}

func TestAFailedReplaceLosesNothing(t *testing.T) {
	onBoth(t, func(t *testing.T, db *sql.DB) {
		must(db.Exec(`create table lists (item text, rank integer, "user" text, source text default 'nightly')`))
		must(db.Exec(`create unique index one_each on lists ("user", rank)`))
		check(t, database.Replace(t.Context(), db, "lists", lists("older")))
		check(t, database.Replace(t.Context(), db, "lists", lists("old")))
		cancelled, cancel := context.WithCancel(t.Context())
		cancel()
		for want, err := range map[string]error{
			"unique":    database.Replace(t.Context(), db, "lists", lists("new").RBind(frames.Head(lists("new"), 1))),
			"product":   database.Replace(t.Context(), db, "lists", frames.Rename(lists("new"), "item", "product")),
			"no rows":   database.Replace(t.Context(), db, "lists", frames.Head(lists("new"), 0)),
			"no column": database.Replace(t.Context(), db, "lists", frames.Sort(lists("new"), "x")),
			"canceled":  database.Replace(cancelled, db, "lists", lists("new")),
			"is nil":    database.Replace(t.Context(), nil, "lists", lists("new")),
		} {
			if err == nil || !strings.Contains(strings.ToLower(err.Error()), want) {
				t.Errorf("got %v, want %q", err, want)
			}
		}
		wantRows(t, db, "select item, source, count(*) from lists group by item, source", "[old nightly 1500]")
	})
}

func TestConcurrentReadersSeeWholeLists(t *testing.T) {
	onBoth(t, func(t *testing.T, db *sql.DB) {
		check(t, database.Replace(t.Context(), db, "lists", lists("a")))
		var writers errgroup.Group
		for _, item := range []string{"a", "b", "a", "b", "a", "b"} {
			writers.Go(func() error { return database.Replace(t.Context(), db, "lists", lists(item)) })
		}
		done := make(chan error, 1)
		go func() { done <- writers.Wait() }()
		for last := false; !last; {
			last = len(done) > 0
			if got := rowsOf(db, "select item, count(*) from lists group by item"); got != "[a 1500]" && got != "[b 1500]" {
				t.Fatalf("a reader saw %s", got)
			}
		}
		check(t, <-done)
	})
}

// checkWholePath goes from a query to a table and a server. It returns all that a user could see or keep.
func checkWholePath(t *testing.T, db *sql.DB, log *recsys.Log, user, item string) string {
	model := must(recsys.EASE{}.Fit(t.Context(), log.Ratings()))
	check(t, database.Replace(t.Context(), db, "recommendations", model.Recommend(1)))
	if got := rowsOf(db, `select rank, item from recommendations where "user" = $1`, user); got != "[1 "+item+"]" {
		t.Errorf("the table has %s for %s, want %s", got, user, item)
	}
	path := filepath.Join(t.TempDir(), "shop.model")
	check(t, recsys.Save(path, model))
	answer := httptest.NewRecorder()
	handler := must(serve.Open(t.Context(), path, serve.Options{Log: slog.New(slog.DiscardHandler)}))
	handler.ServeHTTP(answer, httptest.NewRequest("GET", "/recommend?user="+user, nil))
	if !strings.HasPrefix(answer.Body.String(), `{"items":[{"item":"`+item+`",`) {
		t.Errorf("the server says %s, want %s first", answer.Body, item)
	}
	return fmt.Sprint(log, log.HTML(), model, model.HTML(), string(must(os.ReadFile(path))))
}

func TestFromSQLiteToTheServer(t *testing.T) {
	db := open(t, ":memory:")
	must(db.Exec(`create table orders (customer text, sku text, quantity integer, ordered_at timestamp);
		insert into orders values ('1', 'tea', 1, '2024-01-31 18:30:00'), ('1', '007', 2, '2024-02-01 09:00:00'),
			('2', 'tea', 1, '2024-02-02 10:00:00'), ('3', '7', 1, '2024-02-03 11:00:00'), ('2', '007', 1, '2020-01-01 00:00:00')`))
	source := recsys.Source{DB: db, Query: "select * from orders where ordered_at > $1", Args: []any{"2024-01-01"}}
	checkWholePath(t, db, must(source.WithContext(t.Context()).Log(recsys.Columns{})), "2", "007")
}

func TestOpenNamesItsCauseAndNoPassword(t *testing.T) {
	notSQLite := filepath.Join(t.TempDir(), "orders.csv")
	check(t, os.WriteFile(notSQLite, []byte(strings.Repeat("user,item\n", 100)), 0o600))
	// Each is refused before any connection is tried.
	for address, want := range map[string]string{
		"":                                   "empty",
		notSQLite:                            "not a database",
		filepath.Join(notSQLite, "a"):        "orders.csv",
		"mysql://shop:s3cret@127.0.0.1/shop": "neither",
		"shop:s3cret@tcp(127.0.0.1)/shop":    "neither",
		"postgres://shop:1/s3cret@127.0.0.1/shop": "%2F",
		"postgres://shop:a@s3cret@127.0.0.1/shop": "%40",
		"postgres://shop:s3cret%zz@127.0.0.1":     "malformed",
		"postgres://shop:s3cret@127.0.0.1:x/shop": "malformed",
		"host=127.0.0.1 password='s3cret":         "malformed",
	} {
		db, err := database.Open(address)
		if db != nil || err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "s3cret") {
			t.Errorf("%s: got %v, want %q", address, err, want)
		}
	}
}

func ExampleReplace() {
	db, err := database.Open(":memory:")
	if err != nil {
		fmt.Println(err)
		return
	}
	lists := frames.FromRows([]string{"user", "rank", "item"}, []any{"007", 1, "tea"})
	err = database.Replace(context.Background(), db, "recommendations", lists)
	back := recsys.Source{DB: db, Query: "select * from recommendations"}.DataFrame()
	fmt.Println(back.Records(), errors.Join(err, db.Close()))
	// Output: [[user rank item] [007 1 tea]] <nil>
}
