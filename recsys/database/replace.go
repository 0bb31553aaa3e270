package database

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/go-gota/gota/dataframe"
	"github.com/go-gota/gota/series"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	"modernc.org/sqlite"

	"github.com/prefbook/prefbook/recsys/internal/output/write"
)

// batchValues is about how many parameters one statement takes.
const batchValues = 2000

// sqlTypes have the same names in both databases.
var sqlTypes = map[series.Type]string{series.String: "text", series.Int: "bigint", series.Float: "double precision", series.Bool: "boolean"}

// Replace swaps a table's rows for the frame's, in one transaction: a reader sees the old rows or the
// new, and a failure changes nothing. A missing table is created with the frame's columns. An existing
// one keeps its types, indexes and grants, and its columns are filled by name. The name is taken exactly
// as it is written, and may start with a schema and a dot. An empty frame is refused.
func Replace(ctx context.Context, db *sql.DB, table string, df dataframe.DataFrame) error {
	if err := replace(ctx, db, table, df); err != nil {
		return fmt.Errorf("database.Replace of %q: %w", table, cmp.Or(ctx.Err(), err))
	}
	return nil
}

func replace(ctx context.Context, db *sql.DB, table string, df dataframe.DataFrame) error {
	rows, err := write.FromFrame(df)
	switch {
	case err != nil:
		return err
	case rows.Rows == 0:
		return errors.New("the frame has no rows, so the table was left as it is")
	case db == nil:
		return errors.New("the database is nil; did database.Open fail?")
	case table == "":
		return errors.New("the table has no name")
	}
	s := swap{table: pgx.Identifier(strings.Split(table, ".")).Sanitize(), rows: rows}
	switch db.Driver().(type) {
	case *stdlib.Driver:
		s.postgres = true
	case *sqlite.Driver:
	default:
		return fmt.Errorf("the driver is a %T: open the database with database.Open", db.Driver())
	}
	if s.tx, err = db.BeginTx(ctx, nil); err != nil {
		return err
	}
	defer func() { _ = s.tx.Rollback() }() // after Commit it does nothing
	for _, step := range []func(context.Context) error{s.create, s.empty, s.fill} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return s.tx.Commit()
}

// swap is one transaction of Replace.
type swap struct {
	tx       *sql.Tx
	postgres bool
	table    string // quoted
	rows     write.Table
}

func (s swap) create(ctx context.Context) error {
	if s.postgres { // where even "if not exists" takes the right to create tables
		var exists bool
		if err := s.tx.QueryRowContext(ctx, "select to_regclass($1) is not null", s.table).Scan(&exists); err != nil || exists {
			return err
		}
	}
	columns := s.names()
	for c, column := range s.rows.Columns {
		columns[c] += " " + sqlTypes[column.Type]
	}
	_, err := s.tx.ExecContext(ctx, "create table if not exists "+s.table+" ("+strings.Join(columns, ", ")+")")
	return err
}

// empty deletes, since PostgreSQL's truncate would stop readers, and show an empty table to older snapshots.
func (s swap) empty(ctx context.Context) error {
	if s.postgres { // two swaps at once would both keep their rows; this lock lets readers through
		if _, err := s.tx.ExecContext(ctx, "lock table "+s.table+" in exclusive mode"); err != nil {
			return err
		}
	}
	_, err := s.tx.ExecContext(ctx, "delete from "+s.table)
	return err
}

// fill inserts whole batches by one statement, and the rest by another.
func (s swap) fill(ctx context.Context) error {
	batch := max(1, batchValues/len(s.rows.Columns))
	rest := s.rows.Rows % batch
	if err := s.insert(ctx, 0, s.rows.Rows-rest, batch); err != nil {
		return err
	}
	return s.insert(ctx, s.rows.Rows-rest, s.rows.Rows, rest)
}

// insert adds the rows lo:hi, a batch at a time.
func (s swap) insert(ctx context.Context, lo, hi, batch int) error {
	if lo == hi {
		return nil
	}
	statement, err := s.tx.PrepareContext(ctx, s.insertion(batch))
	if err != nil {
		return err
	}
	defer statement.Close()
	var values []any
	for ; lo < hi; lo += batch {
		values = values[:0]
		for row := lo; row < lo+batch; row++ {
			for _, column := range s.rows.Columns {
				values = append(values, column.Any(row))
			}
		}
		if _, err := statement.ExecContext(ctx, values...); err != nil {
			return err
		}
	}
	return nil
}

// insertion is the statement that inserts so many rows.
func (s swap) insertion(rows int) string {
	width := len(s.rows.Columns)
	tuples := make([]string, rows)
	marks := make([]string, width)
	for row := range tuples {
		for c := range marks {
			marks[c] = "?"
			if s.postgres {
				marks[c] = "$" + strconv.Itoa(row*width+c+1)
			}
		}
		tuples[row] = "(" + strings.Join(marks, ", ") + ")"
	}
	return "insert into " + s.table + " (" + strings.Join(s.names(), ", ") + ") values " + strings.Join(tuples, ", ")
}

// names lists the columns, quoted.
func (s swap) names() (names []string) {
	for _, column := range s.rows.Columns {
		names = append(names, pgx.Identifier{column.Name}.Sanitize())
	}
	return names
}
