package table

import (
	"cmp"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// numberKind is what a cell's format makes of its number.
type numberKind uint8

const (
	plainNumber numberKind = iota
	dateNumber
	clockNumber // a time of day, with no date shown
)

// loadStyles finds which styles show a number as a date (ECMA-376 Part 1, 18.8.30 and 18.8.31).
func (b *workbook) loadStyles(name string) error {
	var styles struct {
		Formats []struct {
			ID   int    `xml:"numFmtId,attr"`
			Code string `xml:"formatCode,attr"`
		} `xml:"numFmts>numFmt"`
		Cells []struct {
			Format int `xml:"numFmtId,attr"`
		} `xml:"cellXfs>xf"`
	}
	if err := b.decode(name, &styles); err != nil {
		return err
	}
	own := map[int]numberKind{}
	for _, format := range styles.Formats {
		own[format.ID] = kindOfCode(format.Code)
	}
	for _, style := range styles.Cells {
		kind, isOwn := own[style.Format]
		if !isOwn {
			kind = builtInKind(style.Format)
		}
		b.styles = append(b.styles, kind)
	}
	return nil
}

// builtInKind knows the formats of all languages: 27 to 58 are East Asian, and 71 to 81 Thai.
func builtInKind(id int) numberKind {
	switch {
	case id >= 18 && id <= 21, id == 32, id == 33, id == 45, id == 47, id == 75, id == 76, id == 78, id == 80:
		return clockNumber
	case id >= 14 && id <= 22, id >= 27 && id <= 36, id >= 50 && id <= 58, id >= 71 && id <= 74, id == 77, id == 81:
		return dateNumber
	}
	return plainNumber
}

var (
	elapsedTime   = regexp.MustCompile(`\[(h+|m+|s+)\]`)
	formatLiteral = regexp.MustCompile(`"[^"]*"|\[[^\]]*\]|[\\_*].`) // text, a colour or a language, or one character
)

func kindOfCode(code string) numberKind {
	code = strings.ToLower(code)
	symbols := formatLiteral.ReplaceAllString(code, "")
	switch {
	case elapsedTime.MatchString(code), strings.Contains(symbols, "#"), strings.Contains(symbols, "general"):
		return plainNumber
	case strings.ContainsAny(symbols, "yd"):
		return dateNumber
	case strings.ContainsAny(symbols, "hs"):
		return clockNumber
	case strings.Contains(symbols, "m"):
		return dateNumber
	}
	return plainNumber
}

func (b *workbook) epoch() time.Time {
	if b.Properties.Date1904 {
		return time.Date(1904, 1, 1, 0, 0, 0, 0, time.UTC)
	}
	return excelEpoch
}

// number spells a stored number as its style means it.
func (s *sheetSource) number(stored, style string) string {
	const millisecondsPerDay = 1000 * secondsPerDay
	const firstDay, lastDay = -693_593, 2_958_465 // of the years 1 and 9999
	const leapDay = 60                            // Excel counts a 29 February 1900, which never was
	book := s.book
	k, _ := strconv.Atoi(cmp.Or(style, "0")) // 0 is the default style
	if k < 0 || k >= len(book.styles) || book.styles[k] == plainNumber {
		return numberText(stored)
	}
	days, err := strconv.ParseFloat(stored, 64)
	if err != nil || math.IsNaN(days) || days < firstDay || days >= lastDay+1 {
		return numberText(stored)
	}
	milliseconds := int64(math.Round(days * millisecondsPerDay))
	if !book.Properties.Date1904 && book.Writer.Name != "Calc" && days >= 1 && days < leapDay+1 {
		if days >= leapDay {
			return "1900-02-29"
		}
		milliseconds += millisecondsPerDay
	}
	moment := time.UnixMilli(book.epoch().UnixMilli() + milliseconds).UTC()
	if book.styles[k] == clockNumber && days >= 0 && days < 1 {
		return moment.Format("15:04:05.999")
	}
	return s.date(moment)
}

// storedDate reads a cell of the type "d", which holds ISO 8601.
func (s *sheetSource) storedDate(stored string) string {
	moment, err := time.Parse("2006-01-02T15:04:05", strings.TrimSuffix(stored, "Z"))
	if err != nil {
		return stored
	}
	return s.date(moment)
}

// date leaves out a time of midnight, as a workbook does not tell dates from moments.
func (s *sheetSource) date(moment time.Time) string {
	text := s.times.append(make([]byte, 0, len(time.DateTime)), moment.Unix(), moment.Nanosecond())
	return strings.TrimSuffix(string(text), " 00:00:00")
}
