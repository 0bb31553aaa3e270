package datasets

import (
	"archive/zip"
	"bufio"
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/prefbook/prefbook/internal/atomicfile"
	"github.com/prefbook/prefbook/recsys/internal/numerics/loop"
)

// The largest archive in the catalogue has 239 MB, and unpacks to about 1 GB.
const (
	largestArchive  = 320 << 20
	largestUnpacked = 1280 << 20
	attempts        = 3
)

// timeouts are a variable so that tests can shorten them.
var timeouts = struct{ stall, retry, longestRetry, whole time.Duration }{15 * time.Second, time.Second, 30 * time.Second, 2 * time.Hour}

// sources lists the addresses of the archive, in the order in which they are tried.
func (e entry) sources() []string {
	if mirror := os.Getenv("PREFBOOK_MIRROR"); mirror != "" {
		return []string{strings.TrimSuffix(mirror, "/") + "/" + path.Base(e.url)}
	}
	if e.mirror != "" {
		return []string{e.url, e.mirror}
	}
	return []string{e.url}
}

// download fills dir from the first source that has the right archive.
func (e entry) download(ctx context.Context, dir string) error {
	progress := loop.Progress{Task: "Downloading " + e.title}
	defer func() {
		progress.Finished = true
		loop.Report(ctx, progress)
	}()
	report := func(done, total int64) {
		progress.Done = int(done >> 10)
		progress.Total = int(total >> 10)
		progress.Note = "KiB"
		loop.Report(ctx, progress)
	}
	var failure error
	for _, address := range e.sources() {
		err := e.downloadFrom(ctx, address, dir, report)
		if err == nil || ctx.Err() != nil {
			return err
		}
		if failure != nil {
			err = fmt.Errorf("%w; and at %s, %w", failure, address, err)
		}
		failure = err
	}
	return failure
}

// downloadFrom moves files to dir whole, and only once all have been checked, so neither a failure nor
// another download at the same time can leave a bad one.
func (e entry) downloadFrom(ctx context.Context, address, dir string, report func(done, total int64)) error {
	if err := os.MkdirAll(filepath.Dir(dir), 0o755); err != nil {
		return err
	}
	staging, err := os.MkdirTemp(filepath.Dir(dir), ".download-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(staging)
	archive := filepath.Join(staging, ".archive")
	if err := getWithRetries(ctx, address, archive, report); err != nil {
		return err
	}
	if err := e.checkDownload(archive); err != nil {
		return err
	}
	if e.isZipped() {
		err = e.unpack(archive, staging)
	} else {
		err = os.Rename(archive, filepath.Join(staging, e.files[0]))
	}
	if err != nil {
		return err
	}
	return e.install(staging, dir)
}

func (e entry) isZipped() bool { return path.Ext(e.url) == ".zip" }

func (e entry) checkDownload(saved string) error {
	file, err := os.Open(saved)
	if err != nil {
		return err
	}
	defer file.Close()
	content := bufio.NewReader(file)
	head, _ := content.Peek(512) // all that DetectContentType reads; a shorter file gives what it has
	if e.isZipped() && !bytes.HasPrefix(head, []byte("PK")) {
		return fmt.Errorf("the server sent %s, not a zip archive", http.DetectContentType(head))
	}
	return copyChecked(io.Discard, content, "the download", e.sum)
}

// copyChecked fails if what it copies does not have the wanted SHA-256, unless none is wanted.
func copyChecked(to io.Writer, from io.Reader, what, want string) error {
	sum := sha256.New()
	if _, err := io.Copy(io.MultiWriter(to, sum), from); err != nil {
		return err
	}
	got := fmt.Sprintf("%x", sum.Sum(nil))
	if want != "" && got != want {
		return fmt.Errorf("%s has the checksum %.12s…, not %.12s…: it is damaged, or its owners have changed it", what, got, want)
	}
	return nil
}

// transient marks a failure that another attempt may not meet.
type transient struct {
	error
	wait time.Duration
}

func getWithRetries(ctx context.Context, address, file string, report func(done, total int64)) error {
	ctx, cancel := context.WithTimeout(ctx, timeouts.whole)
	defer cancel()
	for attempt := 1; ; attempt++ {
		err := get(ctx, address, file, report)
		var t transient
		if !errors.As(err, &t) || attempt == attempts || t.wait > timeouts.longestRetry {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(max(t.wait, timeouts.retry*time.Duration(attempt))):
		}
	}
}

// get does not count a failure to connect as transient, so that a machine with no network learns it at once.
func get(ctx context.Context, address, file string, report func(done, total int64)) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stall := timeouts.stall
	watchdog := time.AfterFunc(stall, func() { cancel(fmt.Errorf("the server sent nothing for %v", stall)) })
	defer watchdog.Stop()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request) // it honours HTTPS_PROXY
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if code := response.StatusCode; code != http.StatusOK {
		err := fmt.Errorf("the server answered %d %s", code, http.StatusText(code))
		if code == http.StatusTooManyRequests || code >= 500 {
			seconds, _ := strconv.ParseInt(response.Header.Get("Retry-After"), 10, 32) // absent means 0
			return transient{err, time.Duration(seconds) * time.Second}
		}
		return err
	}
	saved, err := os.Create(file)
	if err != nil {
		return err
	}
	defer saved.Close()
	chunk := make([]byte, 256<<10)
	for done := int64(0); ; {
		n, err := response.Body.Read(chunk)
		if _, err := saved.Write(chunk[:n]); err != nil {
			return err
		}
		done += int64(n)
		watchdog.Reset(stall)
		report(done, max(response.ContentLength, 0))
		switch {
		case max(done, response.ContentLength) > largestArchive:
			return fmt.Errorf("the download is larger than the limit of %d MiB", largestArchive>>20)
		case errors.Is(err, io.EOF):
			return saved.Close()
		case err != nil && ctx.Err() != nil:
			return context.Cause(ctx)
		case err != nil:
			return transient{error: fmt.Errorf("the connection was cut after %d bytes: %w", done, err)}
		}
	}
}

// unpack writes the files that the catalogue names, under those names: the archive's own paths are never used.
func (e entry) unpack(archive, dir string) error {
	files, err := zip.OpenReader(archive)
	if err != nil {
		return fmt.Errorf("the archive is damaged: %w", err)
	}
	defer files.Close()
	room := uint64(largestUnpacked)
	for _, file := range files.File {
		if !filepath.IsLocal(file.Name) {
			return fmt.Errorf("the archive holds the unsafe name %.80q", file.Name)
		}
		if file.UncompressedSize64 > room { // package zip holds a file to the size that it declares
			return fmt.Errorf("the archive unpacks to more than the limit of %d MiB", largestUnpacked>>20)
		}
		room -= file.UncompressedSize64
		if name := path.Base(file.Name); slices.Contains(e.files, name) || slices.Contains(e.extras, name) {
			if err := extract(file, filepath.Join(dir, name), e.fileSums[name]); err != nil {
				return err
			}
		}
	}
	if !e.holds(dir) {
		return fmt.Errorf("the archive does not hold %s", strings.Join(e.files, " and "))
	}
	return nil
}

func extract(file *zip.File, to, sum string) error {
	from, err := file.Open()
	if err != nil {
		return fmt.Errorf("the archive is damaged: %w", err)
	}
	defer from.Close()
	return atomicfile.Write(to, func(w io.Writer) error { return copyChecked(w, from, "it", sum) })
}

// install moves the needed files last, as the set counts as present once they are. It replaces no file.
func (e entry) install(staging, dir string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	for _, name := range slices.Concat(e.extras, e.files) {
		from := filepath.Join(staging, name)
		to := filepath.Join(dir, name)
		if !exists(from) || exists(to) {
			continue
		}
		if err := os.Rename(from, to); err != nil {
			return err
		}
	}
	return nil
}
