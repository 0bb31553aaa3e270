package jupyter

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
)

// Lab holds the settings of a JupyterLab server.
type Lab struct {
	Dir       string // the folder that it serves
	Open      string // the notebook in Dir that it shows first
	IP        string
	Port      int // zero: the first free one from 8888
	NoBrowser bool
	Args      []string // further arguments for Jupyter
}

// FindLab is [Find] for a Jupyter that can draw widgets. Under JupyterHub, it is for one that the hub can use.
func FindLab(ctx context.Context, log io.Writer) (Env, error) {
	if underHub() {
		return Find(ctx, log)
	}
	const widgets = "jupyterlab_widgets>=3"
	env, err := Find(ctx, log, widgets)
	if own := pythonsOnPath(); err == nil && len(own) > 0 && !slices.Contains(own, env.Python) {
		fmt.Fprintf(log, "Using a private JupyterLab, since yours lacks one of %s.\n", strings.Join(append(essentials, widgets), ", "))
	}
	return env, err
}

func underHub() bool { return os.Getenv("JUPYTERHUB_SERVICE_URL") != "" }

// Trust signs notebooks as the user's own. Jupyter hides the saved figures of any other.
func (e Env) Trust(ctx context.Context, paths []string) error {
	if len(paths) == 0 {
		return nil
	}
	const script = "from nbformat.sign import TrustNotebookApp; TrustNotebookApp.launch_instance()"
	if out, err := e.Command(ctx, append([]string{"-c", script}, paths...)...).CombinedOutput(); err != nil {
		return fmt.Errorf("signing the notebooks: %w\n%s", err, out)
	}
	return nil
}

// Serve replaces this process with JupyterLab, whose "prefbook" kernel is the given binary.
// Started by JupyterHub, it becomes the user's server, with the hub's address and authentication.
func (e Env) Serve(lab Lab, kernel string) error {
	if err := e.offer(kernel); err != nil {
		return err
	}
	dir, err := filepath.Abs(lab.Dir)
	if err != nil {
		return err
	}
	page := "/lab/tree/" + lab.Open
	module, args := "jupyterlab.labapp", []string{"--ServerApp.root_dir=" + dir, "--LabApp.default_url=" + page}
	if underHub() {
		module = "jupyterhub.singleuser"
		if err := os.Setenv("JUPYTERHUB_DEFAULT_URL", page); err != nil {
			return err
		}
	} else {
		args = append(args, lab.networkArgs()...)
	}
	// Not "python -m", under which a file in the working folder can stand in for one of Python's modules.
	script := "import sys; sys.path = [p for p in sys.path if p]; from " + module + " import main; main()"
	argv := append(append([]string{e.Python, "-c", script}, args...), lab.Args...)
	return syscall.Exec(e.Python, argv, os.Environ())
}

func (lab Lab) networkArgs() []string {
	args := []string{"--ip=" + lab.IP}
	if lab.Port != 0 {
		args = append(args, "--port="+strconv.Itoa(lab.Port), "--ServerApp.port_retries=0")
	}
	if lab.NoBrowser {
		args = append(args, "--no-browser")
	}
	if os.Geteuid() == 0 {
		args = append(args, "--allow-root")
	}
	return args
}

// offer makes the binary the first "prefbook" kernel that a server started from this process finds.
func (e Env) offer(kernel string) error {
	dataDir := filepath.Join(e.Python, "..", "..", "share", "jupyter")
	if !sameFile(kernel, kernelBinary(dataDir)) { // as it is in the image
		var err error
		if dataDir, err = UserDataDir(); err != nil {
			return err
		}
		with, err := LinkedModules(dataDir)
		if err != nil {
			return err
		}
		if _, err := Register(dataDir, kernel, with); err != nil {
			return err
		}
	}
	if others := os.Getenv("JUPYTER_PATH"); others != "" {
		dataDir += string(os.PathListSeparator) + others
	}
	return os.Setenv("JUPYTER_PATH", dataDir)
}
