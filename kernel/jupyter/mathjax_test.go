package jupyter

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// A stand-in for "python3 -I -m pip install --quiet --no-deps --target DIR PACKAGE".
const fakePip = `#!/bin/sh
[ "$PIP" = fails ] && { echo no network; exit 1; }
/bin/mkdir -p "$8/static/es5" && echo script >"$8/static/es5/$PIP"
`

func TestMathJaxIsInstalledOnceWithPip(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("XDG_CACHE_HOME", home)
	t.Setenv("PATH", home) // which has no conda
	env := Env{filepath.Join(home, "python3")}
	if err := os.WriteFile(env.Python, []byte(fakePip), 0o755); err != nil {
		t.Fatal(err)
	}
	for _, step := range [][2]string{{"fails", "no network"}, {"other.js", "has no " + mathJaxFile}, {mathJaxFile, "script"}, {"fails", "script"}} {
		t.Setenv("PIP", step[0])
		got, err := env.mathJax(t.Context(), io.Discard)
		if err != nil {
			got = []byte(err.Error())
		}
		if !strings.Contains(string(got), step[1]) || (err == nil) != (step[1] == "script") {
			t.Errorf("where pip %s: got %q, want %q", step[0], got, step[1])
		}
	}
}
