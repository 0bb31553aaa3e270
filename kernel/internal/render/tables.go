package render

import (
	_ "embed"
	"regexp"
	"strings"
)

//go:embed tables.js
var tablesSource string

// tableScript goes with each table, since any output may be the only one that is left. It is sent
// without its comments and indentation. "prefbook run" saves only a notebook's first copy.
var tableScript = `<script class="prefbook-tables">` + regexp.MustCompile(`(?m)^\s*(//.*\n)?`).ReplaceAllString(tablesSource, "") + "</script>"

// sortable gives HTML that has one of our tables the script that sorts and searches it.
func sortable(html string) string {
	if strings.Contains(html, `<table class="prefbook-table"`) {
		return html + tableScript
	}
	return html
}
