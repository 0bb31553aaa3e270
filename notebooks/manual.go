package notebooks

import (
	"bytes"
	"io/fs"
	"path"

	"github.com/prefbook/prefbook/docs"
)

// addManual adds the manual to the notebooks, in a folder among them. In a checkout the two are in folders
// side by side, so their links to each other change.
func addManual(notebooks map[string][]byte) error {
	for name, content := range notebooks {
		notebooks[name] = bytes.ReplaceAll(content, []byte("](../docs/"), []byte("](docs/"))
	}
	return fs.WalkDir(docs.Files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(docs.Files, name)
		if path.Ext(name) == ".md" {
			content = bytes.ReplaceAll(content, []byte("](../../notebooks/"), []byte("](../../"))
		}
		notebooks[path.Join("docs", name)] = content
		return err
	})
}
