package main

import (
	"archive/zip"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestFetchFillsAFolderAndGoesOnAfterAFailure(t *testing.T) {
	// Made-up votes with the published counts: 435 rows, 392 cells missing.
	votes := strings.Repeat("democrat,?"+strings.Repeat(",y", 15)+"\n", 392) + strings.Repeat("republican"+strings.Repeat(",n", 16)+"\n", 43)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/congressional+voting+records.zip" {
			http.NotFound(w, r)
			return
		}
		archive := zip.NewWriter(w)
		file, _ := archive.Create("house-votes-84.data")
		_, _ = io.WriteString(file, votes)
		archive.Close()
	}))
	defer server.Close()
	t.Setenv("PREFBOOK_MIRROR", server.URL)
	t.Setenv("PREFBOOK_OFFLINE", "")

	var out strings.Builder
	dir, cmd := t.TempDir(), fetchCommand()
	cmd.SetArgs([]string{"--dir", dir, "--all"})
	cmd.SetOut(&out)
	cmd.SetErr(&out)
	err := cmd.ExecuteContext(t.Context())
	if err == nil || !strings.Contains(err.Error(), "MovieLens 100K is not available (the server answered 404") || strings.Contains(out.String(), "EachMovie") {
		t.Errorf("got %v", err)
	}
	text, _ := os.ReadFile(filepath.Join(dir, "house-votes-84", "house-votes-84.data"))
	if string(text) != votes || !strings.Contains(out.String(), "cite:  Schlimmer") || !strings.Contains(out.String(), "KiB") {
		t.Errorf("the file has %d bytes, and the command said:\n%s", len(text), out.String())
	}
}
