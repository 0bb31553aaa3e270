// Package notebooks embeds the shipped notebooks, and hands them out to a working folder.
package notebooks

import (
	"embed"
	"io/fs"
)

// Tour is the notebook that a new user sees first.
const Tour = "01-tour.ipynb"

//go:embed *
var files embed.FS

// Handouts returns the notebooks that users get, by slash-separated path.
func Handouts() (map[string][]byte, error) {
	names, err := fs.Glob(files, "*.ipynb")
	if err != nil {
		return nil, err
	}
	handouts := map[string][]byte{}
	for _, name := range names {
		if handouts[name], err = files.ReadFile(name); err != nil {
			return nil, err
		}
	}
	return handouts, nil
}
