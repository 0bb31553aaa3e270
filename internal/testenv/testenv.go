// Package testenv is imported, for its effect, by tests that read real data. Since go test runs in each
// package's folder, it makes a relative PREFBOOK_DATA start from the module's root.
package testenv

import (
	"log"
	"os"
	"path/filepath"
)

func init() {
	data := os.Getenv("PREFBOOK_DATA")
	if data == "" || filepath.IsAbs(data) {
		return
	}
	dir, err := os.Getwd()
	for ; err == nil && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, absent := os.Stat(filepath.Join(dir, "go.mod")); absent == nil {
			err = os.Setenv("PREFBOOK_DATA", filepath.Join(dir, data))
			break
		}
	}
	if err != nil {
		log.Fatal(err)
	}
}
