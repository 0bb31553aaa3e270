package notebooks

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/google/renameio/v2"
)

// ledgerFile records each notebook's checksum as it was handed out, which tells a user's edit
// from an older version.
const ledgerFile = ".prefbook.json"

// Copy writes the handouts under dir, where they are missing or are untouched older versions.
// It returns the files that it wrote, and the edited ones that it kept though a newer version exists.
func Copy(dir string, handouts map[string][]byte) (written, outdated []string, err error) {
	ledger, ledgerPath := map[string]string{}, filepath.Join(dir, ledgerFile)
	if content, err := os.ReadFile(ledgerPath); err == nil && json.Unmarshal(content, &ledger) != nil || ledger == nil {
		ledger = map[string]string{} // without a ledger every file counts as edited, which is safe
	}
	for _, name := range slices.Sorted(maps.Keys(handouts)) {
		path, shipped := filepath.Join(dir, name), checksum(handouts[name])
		current, err := os.ReadFile(path)
		switch {
		case err != nil && !errors.Is(err, fs.ErrNotExist):
			return nil, nil, err
		case err == nil && checksum(current) == shipped:
			ledger[name] = shipped
		case err != nil || checksum(current) == ledger[name]:
			if err := write(path, handouts[name]); err != nil {
				return nil, nil, err
			}
			ledger[name], written = shipped, append(written, path)
		case ledger[name] != shipped:
			outdated = append(outdated, path)
		}
	}
	content, err := json.MarshalIndent(ledger, "", " ")
	if err != nil {
		return nil, nil, err
	}
	return written, outdated, write(ledgerPath, content)
}

func checksum(content []byte) string { return fmt.Sprintf("%x", sha256.Sum256(content)) }

func write(path string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return renameio.WriteFile(path, content, 0o644)
}
