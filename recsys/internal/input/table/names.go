package table

import (
	"math"
	"slices"
	"strings"
	"unicode"
)

// Names says what the column of a role may be called. A name is judged by its last word that means
// anything: "Member Name" holds members, "User Rating" ratings, and "User Age" neither.
// All words are in lower case.
type Names struct {
	Tiers    [][]string // the role's words; one of an earlier tier wins, and the very first wins a draw
	Doubtful []string   // whole names that count only where no column is left unexplained
	With     []string   // words that change nothing, as in "My Rating"
	Needs    []string   // if there are any, the name must also have one of these
	Also     []Names    // other kinds of name, each tried if those before do not match
	Strict   bool       // no other word may stand before the role's
	IDs      bool       // the column holds ids, so its name may have "id" or "name" in it
}

var (
	keyWords   = []string{"id", "uuid", "guid", "key", "code", "no", "nr", "number", "idx", "index"}
	labelWords = []string{"name", "title"}
	smallWords = []string{"the", "of"}
	// These make a column a fact about the item or the user, and not the row's own.
	summaryWords = []string{"average", "avg", "mean", "median", "min", "max", "total", "num", "n", "count", "predicted", "imdb", "critic", "age", "content", "credit", "is", "has", "favourite", "favorite", "previous", "last"}
)

const noMatch = math.MaxInt

// A rank is a sum of these, and the lowest wins. Each outweighs all those above it.
const (
	notFirstWord = 1 << iota
	notKey       // "movie", where there may be a "movie id"
	isLabel      // "movie title"
	qualified    // "parent asin", where there may be an "asin"
	perTier
	perKind  = 16 * perTier
	doubtful = 16 * perKind
)

// Has reports whether a column's name is one for this role.
func (n Names) Has(name string) bool { return n.rank(name) != noMatch }

// hasPlainly is Has, without a name such as "Scary Movie" that has another word before the role's.
func (n Names) hasPlainly(name string) bool {
	rank := n.rank(name)
	return rank != noMatch && rank&qualified == 0
}

func (n Names) rank(name string) int {
	const longestName = 100 // bytes; a longer cell is a sentence
	if len(name) > longestName || hasNumber(name) {
		return noMatch
	}
	if n.isDoubtful(name) {
		return doubtful
	}
	words := Words(name)
	for k, kind := range append([]Names{n}, n.Also...) {
		if rank := kind.rankWords(words); rank != noMatch {
			return rank + k*perKind
		}
	}
	return noMatch
}

func (n Names) rankWords(words []string) int {
	if n.Needs != nil && !slices.ContainsFunc(words, func(word string) bool { return slices.Contains(n.Needs, word) }) {
		return noMatch
	}
	words = n.unglue(words)
	rank := notKey
	var rest []string
	for _, word := range words {
		switch {
		case n.IDs && len(words) > 1 && slices.Contains(keyWords, word):
			rank = 0
		case n.IDs && len(words) > 1 && slices.Contains(labelWords, word):
			rank = isLabel
		case n.tier(word) != noMatch:
			rest = append(rest, word)
		case !slices.Contains(n.With, word) && !slices.Contains(n.Needs, word) && !slices.Contains(smallWords, word):
			rest = append(rest, word)
		}
	}
	if len(rest) == 0 || n.tier(rest[len(rest)-1]) == noMatch {
		return noMatch
	}
	head := rest[len(rest)-1]
	for _, word := range rest {
		if n.tier(word) != noMatch {
			continue
		}
		if n.Strict || slices.Contains(summaryWords, word) {
			return noMatch
		}
		rank |= qualified
	}
	if head != n.Tiers[0][0] {
		rank += notFirstWord
	}
	return rank + n.tier(head)*perTier
}

// unglue finds the role's word where the name is split wrongly or not at all: "time stamp", "USERID".
func (n Names) unglue(words []string) []string {
	whole := strings.Join(words, "")
	if n.tier(whole) != noMatch {
		return []string{whole}
	}
	for _, suffix := range []string{"id", "name", "title"} {
		if stem, found := strings.CutSuffix(whole, suffix); found && n.IDs && n.tier(stem) != noMatch {
			return []string{stem, suffix}
		}
	}
	return words
}

func (n Names) tier(word string) int {
	for tier, words := range n.Tiers {
		if slices.Contains(words, word) {
			return tier
		}
	}
	return noMatch
}

func (n Names) isDoubtful(name string) bool {
	return slices.Contains(n.Doubtful, strings.ToLower(name)) || slices.ContainsFunc(n.Also, func(kind Names) bool { return kind.isDoubtful(name) })
}

// Words splits a name at punctuation, capitals and digits, in lower case. It drops a note or a type
// at the end, as in "Rating (1-5)" and "user_id:token".
func Words(name string) []string {
	if end := strings.IndexAny(name, ":(["); end > 0 {
		name = name[:end]
	}
	var spaced strings.Builder
	previous := ' '
	for _, r := range name {
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			r = ' '
		}
		if unicode.IsLower(previous) && unicode.IsUpper(r) || unicode.IsDigit(previous) != unicode.IsDigit(r) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		previous = r
	}
	return strings.Fields(spaced.String())
}

// Plain is a name without its case and punctuation.
func Plain(name string) string { return strings.Join(Words(name), "") }
