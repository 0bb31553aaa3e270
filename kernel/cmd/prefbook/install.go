package main

import (
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/prefbook/prefbook/kernel/cachedir"
	"github.com/prefbook/prefbook/kernel/install"
	"github.com/prefbook/prefbook/kernel/jupyter"
)

func installCommand() *cobra.Command {
	var (
		prefix string
		with   []string
		reset  bool
	)
	cmd := &cobra.Command{
		Use:   "install",
		Short: "Register the kernel with an existing Jupyter or VS Code",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			dataDir, err := jupyter.UserDataDir()
			if prefix != "" {
				dataDir, err = filepath.Join(prefix, "share", "jupyter"), nil
			}
			if err != nil {
				return err
			}
			// Kernels wait on this lock for their kit. A release installs even where there is no cache to hold it.
			if _, unlock, err := cachedir.Lock(cmd.Context(), cachedir.Installing); err == nil {
				defer unlock()
			}
			var modules []string
			if !reset {
				if modules, err = jupyter.LinkedModules(dataDir); err != nil {
					return err
				}
			}
			if modules, err = install.AddModules(modules, with); err != nil {
				return err
			}
			binary, err := install.KernelWith(cmd.Context(), modules, cmd.ErrOrStderr())
			if err != nil {
				return err
			}
			dir, err := jupyter.Register(dataDir, binary, modules)
			if err != nil {
				return err
			}
			fmt.Fprintf(cmd.OutOrStdout(), "Installed the kernel %q in %s\n", jupyter.KernelName, dir)
			for _, module := range modules {
				fmt.Fprintln(cmd.OutOrStdout(), "  with", module)
			}
			return nil
		},
	}
	cmd.Flags().StringVar(&prefix, "prefix", "", "install under `DIR`/share/jupyter/kernels, not for the current user")
	cmd.Flags().StringArrayVar(&with, "with", nil, "link in `MODULE@VERSION` or a local module's folder (repeatable; needs Go)")
	cmd.Flags().BoolVar(&reset, "reset", false, "drop the modules that earlier uses of --with linked in")
	return cmd
}
