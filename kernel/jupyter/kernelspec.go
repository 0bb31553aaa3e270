package jupyter

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"github.com/gofrs/flock"

	"github.com/prefbook/prefbook/internal/atomicfile"
	"github.com/prefbook/prefbook/kernel/internal/kit"
)

// KernelName is the name under which notebooks ask for the kernel.
const KernelName = "prefbook"

// kernelSpec is the content of kernel.json.
type kernelSpec struct {
	Argv          []string `json:"argv"`
	DisplayName   string   `json:"display_name"`
	Language      string   `json:"language"`
	InterruptMode string   `json:"interrupt_mode"`
	Metadata      struct {
		With []string `json:"prefbook_with,omitempty"`
	} `json:"metadata"`
}

func newKernelSpec(command ...string) kernelSpec {
	argv := append(append([]string{}, command...), "{connection_file}")
	return kernelSpec{Argv: argv, DisplayName: "Go (prefbook)", Language: "go", InterruptMode: "signal"}
}

// UserDataDir is the folder where Jupyter and VS Code look for the user's own kernels.
func UserDataDir() (string, error) {
	if dir := os.Getenv("JUPYTER_DATA_DIR"); dir != "" {
		return dir, nil
	}
	if dir := os.Getenv("XDG_DATA_HOME"); dir != "" && runtime.GOOS != "darwin" {
		return filepath.Join(dir, "jupyter"), nil
	}
	home, err := os.UserHomeDir()
	if runtime.GOOS == "darwin" {
		return filepath.Join(home, "Library", "Jupyter"), err
	}
	return filepath.Join(home, ".local", "share", "jupyter"), err
}

func kernelDir(dataDir string) string { return filepath.Join(dataDir, "kernels", KernelName) }

func kernelBinary(dataDir string) string { return filepath.Join(kernelDir(dataDir), "prefbook-kernel") }

// Register copies the kernel binary and its kit into the Jupyter data folder dataDir, so that it outlives the
// checkout and the caches, and writes its kernel.json, which records the further modules that it
// has linked in. It returns the kernel's folder.
func Register(dataDir, binary string, with []string) (string, error) {
	dataDir, err := filepath.Abs(dataDir)
	if err != nil {
		return "", err
	}
	dir := kernelDir(dataDir)
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", err
	}
	lock := flock.New(filepath.Join(dir, ".lock"))
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer lock.Close()
	if err := kit.CopyKernel(kernelBinary(dataDir), binary); err != nil {
		return "", err
	}
	spec := newKernelSpec(kernelBinary(dataDir))
	spec.Metadata.With = with
	content, err := json.MarshalIndent(spec, "", "  ")
	if err != nil {
		return "", err
	}
	return dir, atomicfile.ReplaceFile(filepath.Join(dir, "kernel.json"), content)
}

// LinkedModules returns the further modules of the kernel registered in dataDir, if there is one.
func LinkedModules(dataDir string) ([]string, error) {
	path := filepath.Join(kernelDir(dataDir), "kernel.json")
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var spec kernelSpec
	if err := json.Unmarshal(content, &spec); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return spec.Metadata.With, nil
}
