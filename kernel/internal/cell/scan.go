package cell

import (
	"go/scanner"
	"go/token"
	"strings"
)

type word struct {
	token token.Token
	text  string
	start int
	depth int // of the brackets around it
}

var closers = map[token.Token]token.Token{token.LPAREN: token.RPAREN, token.LBRACK: token.RBRACK, token.LBRACE: token.RBRACE}

// scan returns text's tokens, and whether it ends inside a raw string or a comment.
func scan(text string) (words []word, unfinished bool) {
	var s scanner.Scanner
	file := token.NewFileSet().AddFile("", -1, len(text))
	s.Init(file, []byte(text), func(_ token.Position, msg string) {
		unfinished = unfinished || msg == "raw string literal not terminated" || msg == "comment not terminated"
	}, 0)
	for depth := 0; ; {
		pos, tok, literal := s.Scan()
		switch tok {
		case token.EOF:
			return words, unfinished
		case token.RPAREN, token.RBRACK, token.RBRACE:
			depth--
		}
		if literal == "" {
			literal = tok.String()
		}
		words = append(words, word{tok, literal, file.Offset(pos), depth})
		if _, opens := closers[tok]; opens {
			depth++
		}
	}
}

// misplacedBracket returns the first bracket that closes nothing. The parser would take it
// for the end of the function in which it reads the statements.
func misplacedBracket(words []word) *word {
	for i, w := range words {
		if w.depth < 0 {
			return &words[i]
		}
	}
	return nil
}

// Closers returns the brackets that would close those left open in text.
func Closers(text string) string {
	words, _ := scan(text)
	var open string
	for _, w := range words {
		if w.depth < 0 {
			return ""
		}
		open = open[len(open)-w.depth:]
		if closer, opens := closers[w.token]; opens {
			open = closer.String() + open
		}
	}
	return open
}

// Completeness tells a console whether to run text or to wait for more: it returns "complete",
// "invalid", or "incomplete" with the next line's indentation.
func Completeness(text string) (status, indent string) {
	files := Files{Set: token.NewFileSet()}
	if _, err := files.Parse("", text); err == nil {
		return "complete", ""
	}
	words, unfinished := scan(text)
	open := Closers(text)
	dangling := len(words) > 0 && words[len(words)-1].token != token.SEMICOLON && words[len(words)-1].token != token.ILLEGAL
	if unfinished || open != "" || dangling {
		return "incomplete", strings.Repeat("\t", len(open))
	}
	return "invalid", ""
}
