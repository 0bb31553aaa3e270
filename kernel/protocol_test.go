package kernel_test

import (
	"strings"
	"testing"

	"github.com/prefbook/prefbook/kernel/jupyter"
)

func TestJupyterKernelTest(t *testing.T) {
	if testing.Short() {
		t.Skip("needs Jupyter")
	}
	path, err := binary()
	must(t, err)
	env, err := jupyter.Find(t.Context(), t.Output(), "jupyter_kernel_test")
	must(t, err)
	data := t.TempDir()
	_, err = jupyter.Register(data, path, nil)
	must(t, err)
	cmd := env.Command(t.Context(), "testdata/protocol.py")
	cmd.Env = append(cmd.Env, "JUPYTER_PATH="+data, "JUPYTER_RUNTIME_DIR="+data)
	out, err := cmd.CombinedOutput()
	if t.Log(string(out)); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"kernel_info", "execute_stdout", "execute_stderr", "execute_result", "error", "completion", "inspect", "is_complete", "display_data"} {
		if !strings.Contains(string(out), ".test_"+name+") ... ok") && !strings.Contains(string(out), "test_"+name+" (__main__.PrefbookTests) ... ok") {
			t.Errorf("test_%s did not run", name)
		}
	}
}
