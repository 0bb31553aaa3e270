package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/prefbook/prefbook/kernel/install"
	"github.com/prefbook/prefbook/kernel/jupyter"
	"github.com/prefbook/prefbook/notebooks"
)

func labCommand() *cobra.Command {
	lab := jupyter.Lab{Open: notebooks.Tour}
	cmd := &cobra.Command{
		Use:   "lab [DIR] [-- JUPYTER-ARGS...]",
		Short: "Set everything up and open JupyterLab on the tour",
		Long: `Build the kernel, find or install Jupyter, copy the notebooks to DIR
(by default ~/prefbook-notebooks) and serve that folder.
A notebook that you have edited is never overwritten, and a folder of exercises is served as it is.`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if dash := cmd.ArgsLenAtDash(); dash >= 0 {
				args, lab.Args = args[:dash], args[dash:]
			}
			var err error
			if lab.Dir, err = workingFolder(args); err != nil {
				return err
			}
			return serve(cmd, lab)
		},
	}
	cmd.Flags().StringVar(&lab.IP, "ip", "127.0.0.1", "the address to listen on")
	cmd.Flags().IntVar(&lab.Port, "port", 0, "the port to listen on (default: the first free one from 8888)")
	cmd.Flags().BoolVar(&lab.NoBrowser, "no-browser", false, "only print the address")
	return cmd
}

func workingFolder(args []string) (string, error) {
	switch len(args) {
	case 0:
		home, err := os.UserHomeDir()
		return filepath.Join(home, "prefbook-notebooks"), err
	case 1:
		return filepath.Abs(args[0])
	}
	return "", errors.New("lab takes one folder; put Jupyter's own arguments after --")
}

func serve(cmd *cobra.Command, lab jupyter.Lab) error {
	ctx := cmd.Context()
	log := cmd.ErrOrStderr()
	var (
		env      jupyter.Env
		kernel   string
		complete bool
	)
	setup, settingUp := errgroup.WithContext(ctx)
	setup.Go(func() (err error) {
		env, err = jupyter.FindLab(settingUp, log)
		return err
	})
	setup.Go(func() (err error) {
		kernel, complete, err = install.KernelSoon(settingUp, log)
		return err
	})
	if err := setup.Wait(); err != nil {
		return err
	}
	written, err := fillFolder(&lab, log)
	if err != nil {
		return err
	}
	fresh := slices.DeleteFunc(written, func(path string) bool { return filepath.Ext(path) != ".ipynb" }) // the manual is copied too
	if err := env.Trust(ctx, fresh); err != nil {
		return err
	}
	fmt.Fprintln(log, "Your notebooks are in", lab.Dir)
	if !complete {
		if err := installInBackground(log); err != nil {
			return err
		}
	}
	return env.Serve(lab, kernel)
}

// installInBackground starts "prefbook install", which outlives this program's turning into Jupyter.
func installInBackground(log io.Writer) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	background := exec.Command("nice", self, "install")
	background.Stderr = log
	return background.Start()
}

// fillFolder copies the shipped notebooks to the lab's folder, unless that holds a course.
func fillFolder(lab *jupyter.Lab, log io.Writer) (written []string, err error) {
	if notebooks.IsCourse(lab.Dir) {
		fmt.Fprintln(log, "This folder holds exercises, so nothing is copied into it.")
		lab.Open = ""
		return nil, nil
	}
	shipped, err := notebooks.Handouts()
	if err != nil {
		return nil, err
	}
	written, outdated, err := notebooks.Copy(lab.Dir, shipped)
	for _, path := range outdated {
		fmt.Fprintf(log, "Keeping your %s. To get the newer version, rename yours.\n", path)
	}
	return written, err
}
