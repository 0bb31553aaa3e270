package jupyter

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestPipAndCondaPinTheSameVersions(t *testing.T) {
	conda := strings.Fields(strings.ReplaceAll(condaPins, "nbconvert-core", "nbconvert"))
	if pip := strings.Fields(pipPins); !slices.Equal(conda[1:], pip) { // conda.txt starts with Python itself
		t.Errorf("conda.txt pins %q, but pip.txt %q", conda[1:], pip)
	}
}

// A stand-in for python3 logs how it is called, makes a "venv", and fails at pip while told to.
const fakePython = `#!/bin/sh
echo "$1 $2" >>"$LOG"
case $2 in
-c) echo 3 12 True ;;
venv) /bin/mkdir -p "$3/bin" && /bin/cp "$0" "$3/bin/python3" ;;
pip) [ -z "$PIP_ERROR" ] || { echo "$PIP_ERROR"; exit 1; } ;;
esac
`

func TestPrivateEnvironmentIsInstalledOnceAndWhole(t *testing.T) {
	home, bin := t.TempDir(), t.TempDir()
	log := filepath.Join(home, "log")
	usePythonFolders(t)
	for name, value := range map[string]string{"HOME": home, "XDG_CACHE_HOME": home, "PATH": bin, "LOG": log} {
		t.Setenv(name, value)
	}
	if _, err := Find(t.Context(), t.Output()); err == nil || !strings.Contains(err.Error(), "found no Python") {
		t.Errorf("with no tools: %v", err)
	}

	if err := os.WriteFile(filepath.Join(bin, "python3"), []byte(fakePython), 0o755); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PIP_ERROR", "no network")
	if _, err := Find(t.Context(), t.Output()); err == nil || !strings.Contains(err.Error(), "no network") {
		t.Errorf("with a failing pip: %v", err)
	}

	t.Setenv("PIP_ERROR", "")
	for range 2 {
		if _, err := Find(t.Context(), t.Output()); err != nil {
			t.Fatal(err)
		}
	}
	calls, _ := os.ReadFile(log)
	if n := strings.Count(string(calls), "-m pip"); n != 2 {
		t.Errorf("pip ran %d times, want once to fail and once to succeed", n)
	}
}

func TestLabLeavesAJupyterWithoutWidgetsAlone(t *testing.T) {
	home, bin := t.TempDir(), t.TempDir()
	usePythonFolders(t)
	log := filepath.Join(home, "log")
	for name, value := range map[string]string{"HOME": home, "XDG_CACHE_HOME": home, "PATH": bin, "LOG": log, "JUPYTERHUB_SERVICE_URL": ""} {
		t.Setenv(name, value)
	}
	script := strings.Replace(fakePython, "case $2", "case $* in *jupyterlab_widgets\\>=3) exit 1 ;; esac\ncase $2", 1)
	for _, name := range []string{"python3", "jupyter"} {
		if err := os.WriteFile(filepath.Join(bin, name), []byte(script), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	if env, err := Find(t.Context(), t.Output()); err != nil || strings.HasPrefix(env.Python, home) {
		t.Errorf("to run notebooks, found %s (%v)", env.Python, err)
	}
	var said strings.Builder
	if env, err := FindLab(t.Context(), &said); err != nil || !strings.HasPrefix(env.Python, home) || !strings.Contains(said.String(), "jupyterlab_widgets") {
		t.Errorf("for lab, found %s (%v), and said %q", env.Python, err, &said)
	}
}

func usePythonFolders(t *testing.T, patterns ...string) {
	usual := pythonFolders
	pythonFolders = patterns
	t.Cleanup(func() { pythonFolders = usual })
}

func TestAPythonThatIsTooOldIsPassedOver(t *testing.T) {
	bin, elsewhere := t.TempDir(), t.TempDir()
	t.Setenv("PATH", bin)
	usePythonFolders(t, elsewhere)
	install := func(dir, name, answer string) string {
		path := filepath.Join(dir, name)
		if err := os.WriteFile(path, []byte("#!/bin/sh\necho "+answer+"\n"), 0o755); err != nil {
			t.Fatal(err)
		}
		return path
	}

	install(bin, "python3", "3 9 True") // as on a stock Mac
	install(bin, "python3.11", "3 11 False")
	_, err := findPython(t.Context())
	for _, want := range []string{"Python 3.10 or later", "python3 is 3.9", "python3.11 lacks venv", "brew install python", "python3-venv"} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("missing %q in: %v", want, err)
		}
	}
	for _, dir := range []string{elsewhere, bin} {
		want := install(dir, "python3.10", "3 10 True")
		if got, err := findPython(t.Context()); got != want {
			t.Errorf("found %q (%v), want %s", got, err, want)
		}
	}
}
