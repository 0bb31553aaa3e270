package database_test

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/prefbook/prefbook/recsys"
	"github.com/prefbook/prefbook/recsys/database"
	"github.com/prefbook/prefbook/recsys/frames"
)

func wantNoPassword(t *testing.T, address string, shown ...any) {
	t.Helper()
	password, _ := must(url.Parse(address)).User.Password()
	for k, value := range shown {
		if strings.Contains(fmt.Sprintf("%[1]v %+[1]v %#[1]v", value), password) {
			t.Errorf("value %d, a %T, shows the password", k, value)
		}
	}
}

func TestFromPostgreSQLToTheServer(t *testing.T) {
	const ada, bob = "00000000-0000-4000-8000-00000000000a", "00000000-0000-4000-8000-00000000000b"
	address, _ := postgresAddress(t)
	db := open(t, address+"&timezone=Asia/Tokyo")
	must(db.Exec(`create table orders (customer uuid, sku text, quantity numeric(8, 2), ordered_at timestamptz);
		insert into orders values
			('` + ada + `', 'tea', 1.50, '2024-01-31 18:30:00+01'), ('` + ada + `', '007', 2, '2024-07-01 00:30:00 America/New_York'),
			('` + bob + `', 'tea', 1, '2024-02-02 10:00:00Z'), (null, 'tea', 1, '2024-02-03 11:00:00Z'),
			(gen_random_uuid(), '7', 1, '2024-02-03 11:00:00Z'), ('` + bob + `', '007', 1, '2020-01-01 00:00:00Z')`))
	source := recsys.Source{DB: db, Query: "select * from orders where ordered_at > $1", Args: []any{time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC)}}

	_, refusal := source.Log(recsys.Columns{})
	if refusal == nil || !strings.Contains(refusal.Error(), "SkipAnonymous") {
		t.Errorf("a NULL customer gave %v", refusal)
	}
	source.SkipAnonymous = true
	log := must(source.WithContext(t.Context()).Log(recsys.Columns{}))
	events := frames.Sort(frames.Where(log.DataFrame(), "user", ada), "timestamp")
	got := fmt.Sprint(log.Len(), must(frames.Texts(events, "item")), events.Elem(0, 2).Float(), must(frames.Times(events, "timestamp")))
	if want := "4 [tea 007] 1.5 [2024-01-31 17:30:00 +0000 UTC 2024-07-01 04:30:00 +0000 UTC]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	wantNoPassword(t, address, db, source, refusal, checkWholePath(t, db, log, bob, "007"))
	wantRows(t, db, `select pg_typeof("user")::text, pg_typeof(rank)::text, pg_typeof(score)::text from recommendations limit 1`, "[text bigint double precision]")

	// A shop's own table has its own types.
	must(db.Exec(`create table typed ("user" uuid, rank smallint, item integer, score numeric, made timestamptz)`))
	typed := frames.FromRows([]string{"user", "rank", "item", "score", "made"}, []any{ada, 1, "42", 0.25, "2024-01-31 18:30:00+01:00"}, []any{bob, nil, nil, nil, nil})
	check(t, database.Replace(t.Context(), db, "typed", typed))
	wantRows(t, db, `select "user", rank, item, score, extract(epoch from made)::bigint from typed`, "["+ada+" 1 42 0.25 1706722200]["+bob+" <nil> <nil> <nil> <nil>]")
}

func TestAWrongPasswordIsNotRepeated(t *testing.T) {
	address, _ := postgresAddress(t)
	wrong := must(url.Parse(address))
	wrong.User = url.UserPassword(wrong.User.Username(), "not-the-s3cret")
	_, err := database.Open(wrong.String())
	if err == nil || !strings.Contains(err.Error(), "authentication failed") {
		t.Errorf("got %v", err)
	}
	wantNoPassword(t, wrong.String(), err)
}

func TestReplaceKeepsGrantsAndNeedsNoOthers(t *testing.T) {
	address, schema := postgresAddress(t)
	owner := open(t, address)
	must(owner.Exec(strings.ReplaceAll(`create role NAME login password 'job';
		grant usage on schema NAME to NAME;
		create table lists ("user" text, rank integer, item text);
		grant select, insert, delete on lists to NAME`, "NAME", schema)))
	t.Cleanup(func() { must(owner.Exec("drop owned by " + schema + "; drop role " + schema)) })
	limited := must(url.Parse(*postgres))
	limited.User = url.UserPassword(schema, "job")
	job := open(t, limited.String())
	check(t, database.Replace(t.Context(), owner, "lists", lists("old")))
	check(t, database.Replace(t.Context(), job, schema+".lists", lists("new")))
	wantRows(t, job, "select distinct item from "+schema+".lists", "[new]")
}

// awaitSleepers waits until so many of a test's connections are inside pg_sleep. Only a fault reaches its limit.
func awaitSleepers(t *testing.T, db *sql.DB, name string, count int) {
	t.Helper()
	const query = "select count(*) from pg_stat_activity where application_name = $1 and wait_event = 'PgSleep'"
	for limit := time.Now().Add(time.Minute); rowsOf(db, query, name) != fmt.Sprint([]int{count}); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(limit) {
			t.Fatalf("still waiting for %d queries to be asleep", count)
		}
	}
}

func TestWorkThatIsCutShortGivesAnErrorAndLosesNothing(t *testing.T) {
	address, schema := postgresAddress(t)
	admin, db := open(t, address), open(t, address+"&application_name="+schema)
	check(t, database.Replace(t.Context(), db, "lists", lists("old")))
	must(db.Exec(`create function stall() returns trigger language plpgsql as 'begin perform pg_sleep(100); return new; end';
		create trigger stall before insert on lists for each row when (new."user" = '1400') execute function stall()`))
	work := map[string]func(context.Context) error{
		"reading": func(ctx context.Context) error {
			const stalling = "select n % 100 as customer, n % 70 as sku, case when n = 60000 then pg_sleep(100)::text end as note from generate_series(1, 70000) n"
			_, err := recsys.Source{DB: db, Query: stalling}.WithContext(ctx).Log(recsys.Columns{User: "customer", Item: "sku", Rating: "-"})
			return err
		},
		"replacing": func(ctx context.Context) error { return database.Replace(ctx, db, "lists", lists("new")) },
	}
	for name, run := range work {
		for _, dropped := range []bool{true, false} {
			ctx, cancel := context.WithCancel(t.Context())
			result := make(chan error, 1)
			go func() { result <- run(ctx) }()
			awaitSleepers(t, admin, schema, 1)
			wantRows(t, admin, "select item, count(*) from lists group by item", "[old 1500]")
			if dropped {
				must(admin.Exec("select pg_terminate_backend(pid) from pg_stat_activity where application_name = $1 and wait_event = 'PgSleep'", schema))
			} else {
				cancel()
			}
			err := <-result
			if err == nil || errors.Is(err, context.Canceled) == dropped {
				t.Errorf("%s, with the connection dropped %v: got %v", name, dropped, err)
			}
			cancel()
			wantNoPassword(t, address, err)
			awaitSleepers(t, admin, schema, 0) // the server has stopped too
			wantRows(t, db, "select item, count(*) from lists group by item", "[old 1500]")
		}
	}
}
