package table

import (
	"archive/zip"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/prefbook/prefbook/internal/nearest"
	"github.com/prefbook/prefbook/recsys/internal/numerics/memory"
)

// workbook is an open .xlsx file (ECMA-376). It is read here, as excelize's stream of rows
// does not say whether 196.0 is a number or text, whether a formula has a result, or what is merged.
type workbook struct {
	files   map[string]*zip.File // by their names in lower case
	paths   map[string]string    // of the sheets, by their relationships' ids
	strings []string

	Sheets     []sheetEntry `xml:"sheets>sheet"`
	Properties struct {
		Date1904 bool `xml:"date1904,attr"`
	} `xml:"workbookPr"`
	Calculation struct {
		Pending bool `xml:"fullCalcOnLoad,attr"` // the writer left its formulas for the spreadsheet to work out
	} `xml:"calcPr"`
}

type sheetEntry struct {
	Name         string `xml:"name,attr"`
	State        string `xml:"state,attr"`
	Relationship string `xml:"id,attr"`
}

// openExcel opens the workbook whose main part has the given name.
func (t *Table) openExcel(archive *zip.Reader, main string, size int64, o Options) error {
	book := &workbook{files: map[string]*zip.File{}, paths: map[string]string{}}
	unpacked := 0.0
	for _, file := range archive.File {
		unpacked += float64(file.UncompressedSize64)
		book.files[partName(file.Name)] = file
	}
	if err := t.checkUnpacked(unpacked, size); err != nil {
		return err
	}
	const copies = 2 // as XML, and as strings
	if err := memory.Check("reading "+t.Name, copies*unpacked); err != nil {
		return err
	}
	if err := book.load(partName(main)); err != nil {
		return fmt.Errorf("%s is damaged: %w", t.Name, err)
	}
	sheet, err := book.choose(t.Name, o.Sheet)
	if err != nil {
		return err
	}
	t.Name = fmt.Sprintf("%s, sheet %q", t.Name, sheet.Name)
	source, err := book.open(sheet)
	if err != nil {
		return fmt.Errorf("%s is damaged: %w", t.Name, err)
	}
	t.epoch = excelEpoch
	if book.Properties.Date1904 {
		t.epoch = time.Date(1904, 1, 1, 0, 0, 0, 0, time.UTC)
	}
	t.unit = "row"
	t.typed = true
	t.anyWidth = true
	t.next = func() (block, error) {
		b, err := source.nextBlock()
		if err != nil && !errors.Is(err, errEnd) {
			err = fmt.Errorf("%s is damaged near row %d: %w", t.Name, source.line, err)
		}
		return b, err
	}
	return nil
}

func partName(name string) string {
	return strings.ToLower(strings.TrimPrefix(strings.ReplaceAll(name, `\`, "/"), "/"))
}

// part reads a whole file of the archive, and so checks its sum.
func (b *workbook) part(name string) (string, error) {
	file, ok := b.files[name]
	if !ok {
		return "", fmt.Errorf("its part %q: %w", name, fs.ErrNotExist)
	}
	r, err := file.Open()
	if err != nil {
		return "", err
	}
	defer r.Close()
	var text strings.Builder
	text.Grow(int(file.UncompressedSize64))
	if _, err := io.Copy(&text, r); err != nil {
		return "", fmt.Errorf("its part %q: %w", name, err)
	}
	if !isText(text.String()) {
		return "", fmt.Errorf("its part %q is not UTF-8 text", name)
	}
	return text.String(), nil
}

func (b *workbook) decode(name string, to any) error {
	text, err := b.part(name)
	if err != nil {
		return err
	}
	return xml.NewDecoder(strings.NewReader(text)).Decode(to)
}

// load reads the list of sheets, and the strings that they share.
func (b *workbook) load(main string) error {
	if err := b.decode(main, b); err != nil {
		return err
	}
	var links struct {
		Relationship []struct {
			ID     string `xml:"Id,attr"`
			Type   string `xml:",attr"`
			Target string `xml:",attr"`
		}
	}
	folder := path.Dir(main)
	if err := b.decode(path.Join(folder, "_rels", path.Base(main)+".rels"), &links); err != nil {
		return err
	}
	for _, link := range links.Relationship {
		target := partName(link.Target)
		if !strings.HasPrefix(link.Target, "/") {
			target = path.Join(folder, target)
		}
		b.paths[link.ID] = target
		if path.Base(link.Type) != "sharedStrings" {
			continue
		}
		if err := b.loadStrings(target); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

func (b *workbook) loadStrings(name string) error {
	part, err := b.part(name)
	if err != nil {
		return err
	}
	for t := (tags{rest: part}); t.next(); {
		if t.name != "si" {
			continue
		}
		text, _, err := t.value()
		if err != nil {
			return err
		}
		b.strings = append(b.strings, cellText(text))
	}
	return nil
}

// choose takes the sheet that was named, or else the only visible one that holds a table.
func (b *workbook) choose(file, wanted string) (sheetEntry, error) {
	var names []string
	for _, sheet := range b.Sheets {
		if strings.EqualFold(sheet.Name, wanted) || wanted == "" && len(b.Sheets) == 1 {
			return sheet, nil
		}
		names = append(names, sheet.Name)
	}
	if wanted != "" {
		return sheetEntry{}, fmt.Errorf("%s has no sheet %q%s; its sheets are %q", file, wanted, nearest.Hint(wanted, names), names)
	}
	tables := slices.DeleteFunc(slices.Clone(b.Sheets), func(sheet sheetEntry) bool { return !b.holdsTable(sheet) })
	if len(tables) != 1 {
		return sheetEntry{}, fmt.Errorf("%s has %d sheets that hold a table: set Source.Sheet to one of %q", file, len(tables), names)
	}
	return tables[0], nil
}

// holdsTable is also true of a sheet that cannot be read, so that another is not taken in its place.
func (b *workbook) holdsTable(sheet sheetEntry) bool {
	if sheet.State != "" && sheet.State != "visible" {
		return false
	}
	source, err := b.open(sheet)
	wide := 0
	for err == nil && source.line < headerRows && wide < 2 {
		var cells []string
		cells, err = source.nextRow()
		if filled(cells) >= 2 {
			wide++
		}
	}
	return wide == 2 || err != nil && !errors.Is(err, errEnd)
}
