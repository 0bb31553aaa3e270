// Package database opens PostgreSQL and SQLite, and publishes frames to their tables. It stands apart so
// that package recsys links no driver. To read from a database, see recsys.Source.
package database

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"net/url"
	"os"
	"regexp"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	_ "modernc.org/sqlite" // registers the driver "sqlite"
)

// connectTimeout applies where the address has no connect_timeout.
const connectTimeout = 10 * time.Second

// keywords matches PostgreSQL's other form of address, "host=db user=shop".
var keywords = regexp.MustCompile(`^\s*\w+\s*=`)

// Open connects to PostgreSQL, at an address such as postgres://shop@localhost/shop or "host=localhost
// user=shop", or opens the SQLite file at a path, which it creates if need be. As with psql, a password
// may also come from PGPASSWORD or ~/.pgpass. No error repeats it, and printing the result does not show it.
func Open(address string) (*sql.DB, error) {
	db, err := open(address)
	if err != nil {
		return nil, fmt.Errorf("database.Open: %w", err)
	}
	return db, nil
}

func open(address string) (*sql.DB, error) {
	scheme, _, isURL := strings.Cut(address, "://")
	switch {
	case address == "":
		return nil, errors.New("the address is empty")
	case scheme == "postgres" && isURL, scheme == "postgresql" && isURL:
		if err := checkURL(address); err != nil {
			return nil, err
		}
		return openPostgres(address)
	case keywords.MatchString(address):
		return openPostgres(address)
	}
	// What may be some other database's address is not repeated, as an error about a path would do.
	if _, err := os.Stat(address); err != nil && (isURL || strings.ContainsAny(address, "@=")) {
		return nil, errors.New("the address is neither PostgreSQL's, which starts with postgres://, nor the path of a SQLite file")
	}
	return openSQLite(address)
}

// checkURL refuses an address that would be split inside its password, since a part of that would then
// appear in errors as the host, the port or the database.
func checkURL(address string) error {
	_, rest, _ := strings.Cut(address, "://")
	if at := strings.LastIndexByte(rest, '@'); at >= 0 && strings.ContainsAny(rest[:at], "@/?#") {
		return errors.New("the address is ambiguous: in a name or a password, write @ as %40, / as %2F, ? as %3F and # as %23")
	}
	return nil
}

func openPostgres(address string) (*sql.DB, error) {
	config, err := pgx.ParseConfig(address)
	if err != nil { // which quotes the address, and cannot tell where the password of a malformed one is
		return nil, errors.New("the address is malformed, or a setting or file that it names is: " +
			"write it as postgres://USER:PASSWORD@HOST:5432/DATABASE?sslmode=require, with % in a password as %25")
	}
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = connectTimeout
	}
	db := sql.OpenDB(hidden(stdlib.GetConnector(*config).Connect))
	return reached(db, db.Ping())
}

// hidden is a connector whose settings fmt cannot print.
type hidden func(context.Context) (driver.Conn, error)

func (h hidden) Connect(ctx context.Context) (driver.Conn, error) { return h(ctx) }
func (hidden) Driver() driver.Driver                              { return stdlib.GetDefaultDriver() }

// sqliteSettings make readers and writers wait for each other, and spell a time as SQLite's functions do.
const sqliteSettings = "?_pragma=busy_timeout(30000)&_txlock=immediate&_time_format=sqlite"

func openSQLite(path string) (*sql.DB, error) {
	db, err := sql.Open("sqlite", "file:"+url.PathEscape(path)+sqliteSettings)
	if err != nil {
		return nil, err
	}
	if path == ":memory:" {
		db.SetMaxOpenConns(1) // each connection would have a database of its own
	}
	if _, err = db.Exec("pragma schema_version"); err != nil { // reads the file's header
		err = fmt.Errorf("%s: %w", path, err)
	}
	return reached(db, err)
}

// reached closes a database whose first use failed.
func reached(db *sql.DB, err error) (*sql.DB, error) {
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}
