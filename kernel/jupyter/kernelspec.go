package jupyter

import (
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"runtime"

	"github.com/google/renameio/v2"
)

// KernelName is the name under which notebooks ask for the kernel.
const KernelName = "prefbook"

// kernelSpec is the content of kernel.json.
type kernelSpec struct {
	Argv          []string `json:"argv"`
	DisplayName   string   `json:"display_name"`
	Language      string   `json:"language"`
	InterruptMode string   `json:"interrupt_mode"`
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

// Register copies the kernel binary into the Jupyter data folder dataDir, so that it outlives the
// checkout and the caches, and writes its kernel.json. It returns the kernel's folder.
func Register(dataDir, binary string) (string, error) {
	dir, err := filepath.Abs(filepath.Join(dataDir, "kernels", KernelName))
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", err
	}
	installed := filepath.Join(dir, "prefbook-kernel")
	if err := replaceExecutable(installed, binary); err != nil {
		return "", err
	}
	return dir, writeSpec(dir, installed)
}

func writeSpec(dir, binary string) error {
	spec, err := json.MarshalIndent(newKernelSpec(binary), "", "  ")
	if err != nil {
		return err
	}
	return renameio.WriteFile(filepath.Join(dir, "kernel.json"), spec, 0o644)
}

// replaceExecutable renames a copy into place, which leaves running kernels undisturbed.
func replaceExecutable(dst, src string) error {
	in, err := os.Open(src)
	if err != nil {
		return err
	}
	defer in.Close()
	out, err := renameio.NewPendingFile(dst, renameio.WithPermissions(0o755))
	if err != nil {
		return err
	}
	defer out.Cleanup() //nolint:errcheck // nothing is left to clean after a success
	if _, err := io.Copy(out, in); err != nil {
		return err
	}
	return out.CloseAtomicallyReplace()
}
