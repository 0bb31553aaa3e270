package session

import (
	"bytes"
	"runtime/debug"
)

// gotaAdvice explains a panic inside gota's Aggregation, which does not check its columns. It must be
// called while the panicking goroutine unwinds.
func gotaAdvice() string {
	if !bytes.Contains(debug.Stack(), []byte("gota/dataframe.Groups.Aggregation")) {
		return ""
	}
	return "\ngota's Aggregation fails like this on a column that the frame lacks, or on no rows. " +
		`frames.Group(df, "key").Sum("column") names the mistake.`
}
