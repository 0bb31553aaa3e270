package compile

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"time"

	"github.com/prefbook/prefbook/kernel/cachedir"
	"github.com/prefbook/prefbook/kernel/internal/kit"
)

const errNoKit = Unavailable("this kernel was built without a C compiler, comes from an archive, or was not installed to the end. " +
	`With Go and gcc or clang, run "prefbook install" from its source`)

// Available returns nil if cells can be compiled, and otherwise an [Unavailable].
func (c *Compiler) Available() error {
	if c.kit != nil {
		return nil
	}
	if c.folder == "" {
		return Unavailable("the grader does not compile")
	}
	k, err := kit.Open(c.folder)
	if err != nil {
		return errNoKit
	}
	if _, err := exec.LookPath(kit.Words(k.CC)[0]); err != nil {
		return Unavailable("the C compiler " + k.CC + " is not on PATH")
	}
	c.kit = k
	return nil
}

// awaitKit is Available once any running install has ended, since "prefbook lab" leaves the kit to one.
func (c *Compiler) awaitKit(ctx context.Context) error {
	if err := c.Available(); !errors.Is(err, errNoKit) {
		return err
	}
	note := time.AfterFunc(time.Second, func() {
		fmt.Fprintf(os.Stderr, "note: waiting for the packages that %%compile needs, which are built once\n")
	})
	defer note.Stop()
	if _, unlock, err := cachedir.Lock(ctx, cachedir.Installing); err == nil {
		defer unlock()
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return c.Available()
}
