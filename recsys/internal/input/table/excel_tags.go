package table

import (
	"errors"
	"html"
	"strings"
)

var errCutXML = errors.New("its XML is cut short")

// tags steps through the XML of a sheet or of the shared strings. encoding/xml allocates for each tag
// and attribute, and a sheet has four tags for each cell. The archive's checksum guards against damage.
type tags struct {
	rest string

	text       string // what stands before the current tag, with its entities
	name       string // without its prefix
	attributes string
	opens      bool // <c> and <c/>
	closes     bool // </c> and <c/>
}

// next moves to the next tag. It is false if there is none.
func (t *tags) next() bool {
	var pieces []string // of text that markup divides
	for {
		start := 0
		for start < len(t.rest) && t.rest[start] != '<' { // it is too near for IndexByte to pay
			start++
		}
		if start+1 >= len(t.rest) {
			return false
		}
		t.text = t.rest[:start]
		t.rest = t.rest[start+1:]
		if t.rest[0] != '!' && t.rest[0] != '?' {
			break
		}
		pieces = append(pieces, t.text, t.skipMarkup())
	}
	if pieces != nil {
		t.text = strings.Join(append(pieces, t.text), "")
	}
	return t.readTag()
}

// skipMarkup passes a comment, a declaration or a CDATA section, and returns the text of the last.
func (t *tags) skipMarkup() string {
	switch section, isText := strings.CutPrefix(t.rest, "![CDATA["); {
	case isText:
		section, t.rest, _ = strings.Cut(section, "]]>")
		return html.EscapeString(section)
	case strings.HasPrefix(t.rest, "!--"):
		_, t.rest, _ = strings.Cut(t.rest, "-->")
	default:
		_, t.rest, _ = strings.Cut(t.rest, ">")
	}
	return ""
}

func (t *tags) readTag() bool {
	s := t.rest
	t.opens = s[0] != '/'
	if !t.opens {
		s = s[1:]
	}
	nameStart, i := 0, 0
	for ; i < len(s) && s[i] > ' ' && s[i] != '>' && s[i] != '/'; i++ {
		if s[i] == ':' {
			nameStart = i + 1
		}
	}
	nameEnd := i
	for ; i < len(s) && s[i] != '>'; i++ {
		if quote := s[i]; quote == '"' || quote == '\'' {
			i++
			for i < len(s) && s[i] != quote {
				i++
			}
		}
	}
	if i >= len(s) {
		t.rest = ""
		return false
	}
	t.name = s[nameStart:nameEnd]
	t.attributes = s[nameEnd:i]
	t.closes = !t.opens || strings.HasSuffix(t.attributes, "/")
	t.rest = s[i+1:]
	return true
}

// attribute finds a value that has no entities among a tag's attributes.
func attribute(attributes, name string) string {
	start := 0
	for i := 0; i < len(attributes); i++ {
		quote := attributes[i]
		if quote != '"' && quote != '\'' {
			continue
		}
		end := i + 1
		for end < len(attributes) && attributes[end] != quote {
			end++
		}
		if trimName(attributes[start:i]) == name {
			return attributes[i+1 : end]
		}
		i = end
		start = end + 1
	}
	return ""
}

// trimName turns ` r = ` into `r`.
func trimName(s string) string {
	for s != "" && s[0] <= ' ' {
		s = s[1:]
	}
	for s != "" && (s[len(s)-1] <= ' ' || s[len(s)-1] == '=') {
		s = s[:len(s)-1]
	}
	return s
}

// content is what a cell or a shared string holds.
type content struct {
	stored  string // in <v>
	text    string // in <t>: its runs, without their phonetic guides
	formula bool
}

// value reads on to the end of the current element, a cell or a shared string.
func (t *tags) value() (c content, err error) {
	element := t.name
	var runs []string // after the first
	phonetic := false
	for t.name != element || !t.closes {
		if !t.next() {
			return c, errCutXML
		}
		switch {
		case t.name == "f":
			c.formula = true
		case t.name == "rPh":
			phonetic = !t.closes
		case t.opens || phonetic:
		case t.name == "v":
			c.stored = characters(t.text)
		case t.name == "t" && c.text == "":
			c.text = characters(t.text)
		case t.name == "t":
			runs = append(runs, characters(t.text))
		}
	}
	if runs != nil {
		c.text += strings.Join(runs, "")
	}
	return c, nil
}

// characters reads XML's text, in which every line end is a line feed.
func characters(text string) string {
	return html.UnescapeString(strings.ReplaceAll(text, "\r\n", "\n"))
}
