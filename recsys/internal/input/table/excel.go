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

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/prefbook/prefbook/internal/nearest"
	"github.com/prefbook/prefbook/recsys/internal/numerics/memory"
)

// workbook is an open .xlsx file (ECMA-376). It is read here, as excelize's stream of rows
// does not say whether 196.0 is a number or text, whether a formula has a result, or what is merged.
type workbook struct {
	files   map[string]*zip.File // by their names in lower case
	paths   map[string]string    // of the sheets, by their relationships' ids
	strings []string
	styles  []numberKind

	Sheets []sheetEntry `xml:"sheets>sheet"`
	Writer struct {
		Name string `xml:"appName,attr"`
	} `xml:"fileVersion"`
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

// packageLinks is the part that every Office file has, and that leads to its main one.
const packageLinks = "_rels/.rels"

func (t *Table) openExcel(archive *zip.Reader, size int64, o Options) error {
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
	if err := book.load(); err != nil {
		return fmt.Errorf("%s is damaged: %w", t.Name, err)
	}
	if book.Sheets == nil {
		return fmt.Errorf("%s is a binary workbook, or a document with no sheets: save the table as .xlsx or CSV", t.Name)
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
	whole := len(source.tags.rest)
	t.share = func() float64 { return 1 - float64(len(source.tags.rest))/float64(whole) }
	t.epoch = book.epoch()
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
	if _, err := io.Copy(&text, transform.NewReader(r, unicode.BOMOverride(transform.Nop))); err != nil {
		return "", fmt.Errorf("its part %q: %w", name, err)
	}
	if !isText(text.String()) {
		return "", fmt.Errorf("its part %q is neither UTF-8 nor UTF-16 text", name)
	}
	return text.String(), nil
}

func (b *workbook) decode(name string, to any) error {
	text, err := b.part(name)
	if err != nil {
		return err
	}
	decoder := xml.NewDecoder(strings.NewReader(text))
	decoder.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil } // part has decoded it
	return decoder.Decode(to)
}

// link leads from one part of a workbook to another.
type link struct {
	ID     string `xml:"Id,attr"`
	Type   string `xml:",attr"` // its last word
	Target string `xml:",attr"` // a part's name
}

func (b *workbook) links(name string) ([]link, error) {
	var list struct{ Relationship []link }
	err := b.decode(name, &list)
	for k, l := range list.Relationship {
		target := partName(l.Target)
		if !strings.HasPrefix(l.Target, "/") {
			target = path.Join(path.Dir(path.Dir(name)), target)
		}
		list.Relationship[k] = link{l.ID, path.Base(l.Type), target}
	}
	return list.Relationship, err
}

// load reads the list of sheets, and the strings and styles that they share.
func (b *workbook) load() error {
	links, err := b.links(packageLinks)
	k := slices.IndexFunc(links, func(l link) bool { return l.Type == "officeDocument" })
	if err != nil || k < 0 || path.Ext(links[k].Target) == ".bin" {
		return err
	}
	main := links[k].Target
	if err := b.decode(main, b); err != nil || b.Sheets == nil {
		return err
	}
	links, err = b.links(path.Join(path.Dir(main), "_rels", path.Base(main)+".rels"))
	if err != nil {
		return err
	}
	loaders := map[string]func(string) error{"sharedStrings": b.loadStrings, "styles": b.loadStyles}
	for _, l := range links {
		b.paths[l.ID] = l.Target
		if load := loaders[l.Type]; load != nil && b.files[l.Target] != nil {
			if err := load(l.Target); err != nil {
				return err
			}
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
		value, err := t.value()
		if err != nil {
			return err
		}
		b.strings = append(b.strings, cellText(value.text))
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
		const mostWays = 3
		var ways []Way
		for _, sheet := range tables[:min(len(tables), mostWays)] {
			ways = append(ways, If(fmt.Sprintf("you want %q", sheet.Name), Settings{"Source.Sheet": sheet.Name}))
		}
		return sheetEntry{}, Refuse(fmt.Errorf("%s has %d sheets that hold a table: set Source.Sheet to one of %q", file, len(tables), names), ways...)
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
