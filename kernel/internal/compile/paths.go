package compile

import (
	"reflect"
	"regexp"
	"strings"
)

// Each compiled cell is a package with a path of its own, which Go spells out in a few places, such as the
// type arguments in the name of a type. To the notebook they are all package main.

var cellPath = regexp.MustCompile(pathPrefix + `[0-9a-f]{24}`)

// WithoutPaths puts "main" for the import path of a compiled cell.
func WithoutPaths(text string) string {
	if !strings.Contains(text, pathPrefix) {
		return text
	}
	return cellPath.ReplaceAllLiteralString(text, "main")
}

// spellsPaths matches the functions and methods whose result may hold such a path.
var spellsPaths = regexp.MustCompile(`^fmt\.Sprint|^\(reflect\.Type\)\.(Name|String|PkgPath|Field|FieldByIndex)$`)

// rename takes the paths out of one of those results.
func rename(result any) any {
	if field, ok := result.(reflect.StructField); ok {
		field.PkgPath = WithoutPaths(field.PkgPath)
		return field
	}
	return WithoutPaths(result.(string))
}
