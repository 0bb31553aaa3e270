package read

import (
	"fmt"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/prefbook/prefbook/recsys/internal/output/show"
)

// Lookalikes notes the ids that differ only in case, in the width of their letters or in a full stop.
// They stay apart, as keys such as "aB3" and "Ab3" must, but typed names usually differ so by mistake.
func Lookalikes(kind string, names []string) Notes {
	const mostIDs = 1 << 18 // nobody types more, and a summary should be quick
	if len(names) > mostIDs {
		return nil
	}
	first := map[string]string{}
	var example string
	count := 0
	for _, name := range names {
		folded := strings.TrimSuffix(strings.ToLower(norm.NFKC.String(name)), ".")
		former, seen := first[folded]
		if !seen {
			first[folded] = name
			continue
		}
		if count == 0 {
			example = fmt.Sprintf("%.40q and %.40q", former, name)
		}
		count++
	}
	if count == 0 {
		return nil
	}
	return Notes{{Label: kind + " that look like another, and are kept apart", Value: show.Count(count) + ", such as " + example}}
}
