package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/prefbook/prefbook/kernel/install"
	"github.com/prefbook/prefbook/kernel/jupyter"
)

func runCommand() *cobra.Command {
	var (
		batch       jupyter.Batch
		assignments []string
	)
	cmd := &cobra.Command{
		Use:   "run NOTEBOOK...",
		Short: "Execute notebooks without a browser",
		Long: `Execute each notebook in a fresh kernel, in the notebook's own folder.
The first failing cell stops its notebook, and is named.`,
		Example: "  prefbook run --html reports -p quick=true notebooks/02-plpa.ipynb",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, paths []string) error {
			ctx, log := cmd.Context(), cmd.ErrOrStderr()
			batch.Parameters = map[string]string{}
			for _, assignment := range assignments {
				name, value, ok := strings.Cut(assignment, "=")
				if !ok {
					return fmt.Errorf("parameter %q is not of the form NAME=VALUE", assignment)
				}
				batch.Parameters[name] = value
			}
			if err := batch.Load(paths); err != nil {
				return err
			}
			kernel, env, err := install.Setup(ctx, log)
			if err != nil {
				return err
			}
			return batch.Run(ctx, env, kernel, cmd.OutOrStdout())
		},
	}
	flags := cmd.Flags()
	flags.StringArrayVarP(&assignments, "parameter", "p", nil, "set `NAME=VALUE` in the cell tagged \"parameters\" (repeatable)")
	flags.StringVar(&batch.HTMLDir, "html", "", "write each executed notebook to `DIR`, as a web page that needs no network")
	flags.StringVarP(&batch.OutputDir, "output", "o", "", "write each executed notebook to `DIR`")
	flags.BoolVar(&batch.InPlace, "inplace", false, "save the outputs in the notebook itself, if every cell succeeds")
	flags.DurationVar(&batch.CellTimeout, "timeout", 0, "fail a cell that runs longer than this, such as 90s")
	return cmd
}
