package compile

import (
	"reflect"
	"regexp"

	"github.com/prefbook/prefbook/kernel/internal/box"
)

// spellsPaths matches the functions and methods whose result may hold the import path of a compiled cell.
var spellsPaths = regexp.MustCompile(`^fmt\.Sprint|^\(reflect\.Type\)\.(Name|String|PkgPath|Field|FieldByIndex)$`)

// rename takes the paths out of one of those results.
func rename(result any) any {
	if field, ok := result.(reflect.StructField); ok {
		field.PkgPath = box.WithoutPaths(field.PkgPath)
		return field
	}
	return box.WithoutPaths(result.(string))
}
