package table

import (
	"archive/zip"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/xuri/excelize/v2"
	"golang.org/x/text/unicode/norm"

	"github.com/prefbook/prefbook/recsys/internal/memory"
)

func (t *Table) openExcel(archive *zip.Reader, r *io.SectionReader, o Options) (err error) {
	defer t.survive(&err)
	unpacked := 0.0
	for _, file := range archive.File {
		unpacked += float64(file.UncompressedSize64)
	}
	if err := t.checkUnpacked(unpacked, r.Size()); err != nil {
		return err
	}
	if err := memory.Check("reading "+t.Name, float64(2*r.Size())+2*unpacked); err != nil {
		return err
	}
	for _, file := range archive.File { // excelize would take a damaged sheet for a short one
		if err := verify(file); err != nil {
			return fmt.Errorf("%s is damaged: %w", t.Name, err)
		}
	}
	// Raw values keep every digit, whatever the cell's format shows.
	book, err := excelize.OpenReader(r, excelize.Options{RawCellValue: true, UnzipSizeLimit: int64(unpacked) + 1, UnzipXMLSizeLimit: int64(unpacked) + 1})
	if err != nil {
		return fmt.Errorf("%s: %w", t.Name, err)
	}
	t.closers = append(t.closers, book)
	sheet, err := t.chooseSheet(book, o)
	if err != nil {
		return err
	}
	rows, err := book.Rows(sheet)
	if err != nil {
		return fmt.Errorf("%s: %w", t.Name, err)
	}
	t.epoch = excelEpoch
	if properties, err := book.GetWorkbookProps(); err == nil && properties.Date1904 != nil && *properties.Date1904 {
		t.epoch = time.Date(1904, 1, 1, 0, 0, 0, 0, time.UTC)
	}
	t.Name, t.unit, t.typed, t.anyWidth = fmt.Sprintf("%s, sheet %q", t.Name, sheet), "row", true, true
	t.next, t.closers = (&sheetSource{table: t, rows: rows}).next, append(t.closers, rows)
	return nil
}

func verify(file *zip.File) error {
	r, err := file.Open()
	if err != nil {
		return err
	}
	defer r.Close()
	_, err = io.Copy(io.Discard, r)
	return err
}

// chooseSheet takes the sheet that was named, or else the only visible one that holds a table.
func (t *Table) chooseSheet(book *excelize.File, o Options) (string, error) {
	sheets := book.GetSheetList()
	if o.Sheet != "" {
		if index, err := book.GetSheetIndex(o.Sheet); err != nil || index < 0 {
			return "", fmt.Errorf("%s has no sheet %q; its sheets are %q", t.Name, o.Sheet, sheets)
		}
		return o.Sheet, nil
	}
	if len(sheets) == 1 {
		return sheets[0], nil
	}
	tables := slices.DeleteFunc(slices.Clone(sheets), func(sheet string) bool { return !holdsTable(book, sheet) })
	if len(tables) != 1 {
		return "", fmt.Errorf("%s has %d sheets that hold a table: set Source.Sheet to one of %q", t.Name, len(tables), sheets)
	}
	return tables[0], nil
}

func holdsTable(book *excelize.File, sheet string) bool {
	rows, err := book.Rows(sheet)
	if visible, _ := book.GetSheetVisible(sheet); err != nil || !visible { // a sheet that is listed exists
		return false
	}
	defer rows.Close()
	wide := 0
	for n := 0; n < headerRows && wide < 2 && rows.Next(); n++ {
		if cells, err := rows.Columns(excelize.Options{RawCellValue: true}); err == nil && filled(cells) >= 2 {
			wide++
		}
	}
	return wide == 2
}

type sheetSource struct {
	table *Table
	rows  *excelize.Rows
	line  int
	ended bool
}

func (s *sheetSource) next() (b block, err error) {
	defer s.table.survive(&err)
	var rows []Row
	for size := 0; size < blockCells && !s.ended; {
		if s.ended = !s.rows.Next(); s.ended {
			break
		}
		s.line++
		cells, err := s.rows.Columns(excelize.Options{RawCellValue: true})
		if err != nil {
			return b, s.table.RowError(s.line, err)
		}
		for c := range cells {
			cells[c] = norm.NFC.String(trim(cells[c]))
		}
		if filled(cells) > 0 {
			rows, size = append(rows, Row{cells, s.line}), size+len(cells)
		}
	}
	if err := s.rows.Error(); err != nil {
		return b, s.table.RowError(s.line+1, err)
	}
	if rows == nil {
		return b, io.EOF
	}
	return block{len(rows), func(visit Visit) error {
		for _, row := range rows {
			if err := visit(row.Cells, row.Line); err != nil {
				return err
			}
		}
		return nil
	}}, nil
}
