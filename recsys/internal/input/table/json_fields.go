package table

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math/bits"
)

// eachField visits an object's plain values in order, as cells. encoding/json allocates for each key and
// value, which takes ten times as long, so it is left only the escapes and the wording of errors.
func eachField(object string, visit func(key, cell string)) error {
	if !scanFields(object, visit) {
		err := json.Unmarshal([]byte(object), new(any))
		if err == nil {
			return fmt.Errorf("%.60q is not a JSON object", object)
		}
		return fmt.Errorf("%.60q is not a whole JSON object (a file must hold one list of objects, or one object a line): %w", object, err)
	}
	return nil
}

func scanFields(s string, visit func(key, cell string)) (ok bool) {
	if byteAt(s, 0) != '{' || s[len(s)-1] != '}' {
		return false
	}
	i := skipSpace(s, 1)
	if s[i] == '}' {
		return i == len(s)-1
	}
	for {
		var key, cell string
		key, i = jsonString(s, i)
		i = skipSpace(s, i)
		if byteAt(s, i) != ':' {
			return false
		}
		i = skipSpace(s, i+1)
		switch byteAt(s, i) {
		case '[', '{':
			i = afterNested(s, i)
		case '"':
			cell, i = jsonString(s, i)
			visit(key, cell)
		default:
			cell, i = jsonWord(s, i)
			visit(key, cell)
		}
		i = skipSpace(s, i)
		if byteAt(s, i) != ',' {
			return i == len(s)-1
		}
		i = skipSpace(s, i+1)
	}
}

// The functions below take a position in s, and give the one after what they read. That is -1 if it is
// not valid JSON, which they pass on.

func byteAt(s string, i int) byte {
	if uint(i) < uint(len(s)) {
		return s[i]
	}
	return 0
}

func skipSpace(s string, i int) int {
	for uint(i) < uint(len(s)) && s[i] <= ' ' && (s[i] == ' ' || s[i] == '\n' || s[i] == '\r' || s[i] == '\t') {
		i++
	}
	return i
}

func jsonString(s string, i int) (text string, end int) {
	if byteAt(s, i) != '"' {
		return "", -1
	}
	end = nextSpecial(s, i+1)
	if byteAt(s, end) == '"' {
		return trim(s[i+1 : end]), end + 1
	}
	end, escaped := afterString(s, end)
	if end < 0 {
		return "", -1
	}
	if escaped {
		return unescapeJSON(s[i:end], end)
	}
	return typedText(s[i+1 : end-1]), end
}

func unescapeJSON(quoted string, end int) (string, int) {
	var text string
	if json.Unmarshal([]byte(quoted), &text) != nil {
		return "", -1
	}
	return typedText(text), end
}

// nextSpecial finds a quotation mark, a backslash or a byte that is not ASCII, eight bytes at a time.
func nextSpecial(s string, i int) int {
	for ; i+8 <= len(s); i += 8 {
		word := binary.LittleEndian.Uint64([]byte(s[i : i+8]))
		if found := (matches(word, '"'*eachByte) | matches(word, '\\'*eachByte) | word) & highBits; found != 0 {
			return i + bits.TrailingZeros64(found)/8
		}
	}
	for i < len(s) && s[i] != '"' && s[i] != '\\' && s[i] < 0x80 {
		i++
	}
	return i
}

// afterString starts within a string.
func afterString(s string, i int) (end int, escaped bool) {
	for i = nextSpecial(s, i); i < len(s); i = nextSpecial(s, i+1) {
		switch s[i] {
		case '"':
			return i + 1, escaped
		case '\\':
			escaped = true
			i++
		}
	}
	return -1, false
}

// afterNested passes a list or an object by its brackets alone, as nothing in it is read.
func afterNested(s string, i int) int {
	for depth := 0; uint(i) < uint(len(s)); {
		c := s[i]
		i++
		switch c {
		case '"':
			i, _ = afterString(s, i)
		case '[', '{':
			depth++
		case ']', '}':
			depth--
			if depth == 0 {
				return i
			}
		}
	}
	return -1
}

// jsonWord reads a number or a literal, or what Python writes for a float that is not finite.
func jsonWord(s string, i int) (cell string, end int) {
	whole := true
	for end = i; end < len(s) && s[end] > ' ' && s[end] != ',' && s[end] != '}'; end++ {
		whole = whole && s[end]-'0' <= 9
	}
	word := s[i:end]
	switch {
	case whole && word != "":
		return word, end
	case word == "null":
		return "", end
	case word == "true", word == "false", word == "NaN", word == "Infinity", word == "-Infinity":
		return word, end
	case isJSONNumber(word):
		return numberText(word), end
	}
	return "", -1
}

func isJSONNumber(word string) bool {
	i := 0
	if byteAt(word, i) == '-' {
		i++
	}
	i = afterDigits(word, i)
	if byteAt(word, i) == '.' {
		i = afterDigits(word, i+1)
	}
	if c := byteAt(word, i); c == 'e' || c == 'E' {
		i++
		if c := byteAt(word, i); c == '+' || c == '-' {
			i++
		}
		i = afterDigits(word, i)
	}
	return i == len(word)
}

func afterDigits(s string, i int) int {
	if byteAt(s, i)-'0' > 9 {
		return -1
	}
	for byteAt(s, i)-'0' <= 9 {
		i++
	}
	return i
}
