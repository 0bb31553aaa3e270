package recsys

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"
)

// cannedDB is a driver whose every query gives the same rows, so many times over, and then ends with an error.
type cannedDB struct {
	driver.Conn          // its other methods are not called
	columns     []string // each a name, a space and a type
	rows        [][]driver.Value
	repeats     int
	end         error
	given       int
}

func (c *cannedDB) source() Source { return Source{DB: sql.OpenDB(c), Query: "select 'secret'"} }

func (c *cannedDB) Connect(context.Context) (driver.Conn, error) { return c, nil }
func (c *cannedDB) Driver() driver.Driver                        { return nil }
func (c *cannedDB) Close() error                                 { return nil }

func (c *cannedDB) QueryContext(context.Context, string, []driver.NamedValue) (driver.Rows, error) {
	return c, nil
}

func (c *cannedDB) Columns() (names []string) {
	for _, column := range c.columns {
		names = append(names, strings.Fields(column)[0])
	}
	return names
}

func (c *cannedDB) ColumnTypeDatabaseTypeName(k int) string { return strings.Fields(c.columns[k])[1] }

func (c *cannedDB) Next(to []driver.Value) error {
	if c.given == len(c.rows)*c.repeats {
		return c.end
	}
	copy(to, c.rows[c.given%len(c.rows)])
	c.given++
	return nil
}

func TestAQuerysValues(t *testing.T) {
	tokyo := time.FixedZone("", 9*60*60)
	for _, c := range []struct {
		kind  string
		value driver.Value
		want  string
	}{
		{"TEXT", nil, ""},
		{"TEXT", "007", "007"},
		{"TEXT", "1.50", "1.50"},
		{"VARCHAR", []byte("e\u0301 "), "é"},
		{"BYTEA", []byte{0xff, 0}, `\xff00`},
		{"NUMERIC", "12345678901234567890.00", "12345678901234567890"},
		{"DECIMAL(6,2)", []byte("100.50"), "100.5"},
		{"NUMERIC", "100", "100"},
		{"INT8", int64(1<<53 + 1), "9007199254740993"},
		{"FLOAT4", float64(float32(4.1)), "4.1"},
		{"FLOAT8", 17850.0, "17850"},
		{"BOOL", true, "true"},
		{"DATE", time.Date(2024, 1, 31, 0, 0, 0, 0, tokyo), "2024-01-31"},
		{"TIMESTAMPTZ", time.Date(2024, 2, 1, 3, 30, 0, 0, tokyo), "2024-01-31 18:30:00"},
		{"TIMESTAMP", time.Date(1969, 12, 31, 23, 59, 59, 25e7, time.UTC), "1969-12-31 23:59:59.25"},
	} {
		db := cannedDB{columns: []string{"n INT", "x " + c.kind}, rows: [][]driver.Value{{int64(1), c.value}}, repeats: 1, end: io.EOF}
		expectRead(t, c.kind, dumpRows(db.source().DataFrame()), "1 "+c.want)
	}
}

func shopDB(repeats int, end error) *cannedDB {
	day := time.Date(2024, 1, 31, 0, 0, 0, 0, time.UTC)
	return &cannedDB{
		columns: []string{"customer_id INT8", "sku TEXT", "quantity NUMERIC", "ordered_at TIMESTAMPTZ"},
		rows:    [][]driver.Value{{int64(7), "jam", "2.0", day}, {int64(8), "tea", nil, day}},
		repeats: repeats,
		end:     end,
	}
}

func TestAQueryIsReadWholeOrNotAtAll(t *testing.T) {
	read := func(s Source) string { return dumpRatings(s.Ratings(Columns{})) }
	expectRead(t, "many blocks", read(shopDB(20_000, io.EOF).source()), "7 jam 40000 2024-01-31")
	expectRead(t, "no rows", read(shopDB(0, io.EOF).source()), "error: the query has no rows")
	expectRead(t, "no query", read(Source{DB: shopDB(1, io.EOF).source().DB}), "error: Source.Query")
	for _, repeats := range []int{1, 20_000} {
		dropped := fmt.Errorf("connection lost: %w", io.EOF)
		expectRead(t, "dropped", read(shopDB(repeats, dropped).source()), fmt.Sprintf("error: after %d rows…connection lost", 2*repeats))
	}
	for _, address := range []string{"postgres://kim:secret@db/shop", "host=db password='a secret'", "kim:secret@tcp(db)/shop", "Server=db;Pwd=secret"} {
		if got := read(shopDB(1, errors.New("cannot reach "+address)).source()); strings.Contains(got, "secret") || !strings.Contains(got, "cannot reach") {
			t.Errorf("got %s", got)
		}
	}
}

func TestAContextStopsAReadAndSeesItsProgress(t *testing.T) {
	long := "user,item\n" + strings.Repeat("kim,"+strings.Repeat("j", 200)+"\n", 50_000)
	for name, source := range map[string]Source{
		"file":   {Path: folderOf(t, "a.csv", long) + "/a.csv"},
		"folder": {Path: folderOf(t, "a.csv", long)},
		"stream": typed(long),
		"query":  shopDB(1e6, io.EOF).source(),
	} {
		ctx, cancel := context.WithCancel(t.Context())
		var last Progress
		reports := 0
		ctx = WithProgress(ctx, func(p Progress) {
			last = p
			if reports++; reports == 5 {
				cancel()
			}
		})
		_, err := source.WithContext(ctx).Log(Columns{})
		if !errors.Is(err, context.Canceled) || !last.Finished || !strings.Contains(last.Note, "rows") || source.Path != "" && (last.Done == 0 || last.Done >= last.Total) {
			t.Errorf("%s: got %v, after %+v", name, err, last)
		}
		cancel()
	}
}

func TestAContextStopsTheWaitForAStream(t *testing.T) {
	stream, writer := io.Pipe()
	defer writer.Close()
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		_, _ = io.WriteString(writer, "user,item\nkim,jam\n") // it returns once that has been read
		cancel()
	}()
	if _, err := (Source{Reader: stream}).WithContext(ctx).Log(Columns{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
