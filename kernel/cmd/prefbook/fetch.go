package main

import (
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/prefbook/prefbook/recsys"
	"github.com/prefbook/prefbook/recsys/datasets"
)

func fetchCommand() *cobra.Command {
	var (
		dir string
		all bool
	)
	cmd := &cobra.Command{
		Use:   "fetch [NAME...]",
		Short: "Download named data sets, or list them",
		Example: `  prefbook fetch ml-100k
  prefbook fetch --all --dir /srv/data   # for a class, who then set PREFBOOK_DATA=/srv/data`,
		RunE: func(cmd *cobra.Command, names []string) error {
			catalogue := datasets.Catalogue()
			for row := range catalogue.Nrow() {
				if all && catalogue.Col("downloadable").Elem(row).String() == "true" {
					names = append(names, catalogue.Col("name").Elem(row).String())
				}
			}
			if len(names) == 0 {
				fmt.Fprintln(cmd.OutOrStdout(), recsys.Show(catalogue.Select([]string{"name", "title", "size", "downloadable"})))
				return nil
			}
			var failures []error
			for _, name := range names {
				failures = append(failures, fetch(cmd, name, dir))
			}
			return errors.Join(failures...)
		},
	}
	cmd.Flags().StringVar(&dir, "dir", "", "fill `DIR`, a folder for PREFBOOK_DATA, not the user's cache")
	cmd.Flags().BoolVar(&all, "all", false, "fetch every set that can be downloaded")
	return cmd
}

func fetch(cmd *cobra.Command, name, dir string) error {
	origin, err := datasets.Describe(name)
	if err != nil {
		return err
	}
	fmt.Fprintf(cmd.OutOrStdout(), "%s\n  terms: %s\n  cite:  %s\n", origin.Name, origin.Terms, origin.Citation)
	folder, err := datasets.Fetch(recsys.WithProgress(cmd.Context(), downloadProgress(cmd.ErrOrStderr())), name, dir)
	if err != nil {
		return err
	}
	fmt.Fprintf(cmd.OutOrStdout(), "  in:    %s\n", folder)
	return nil
}

// downloadProgress rewrites one line.
func downloadProgress(w io.Writer) func(recsys.Progress) {
	return func(p recsys.Progress) {
		switch {
		case p.Finished && p.Note != "":
			fmt.Fprintln(w)
		case p.Finished:
		case p.Total > 0:
			fmt.Fprintf(w, "\r  %d of %d %s", p.Done, p.Total, p.Note)
		default:
			fmt.Fprintf(w, "\r  %d %s", p.Done, p.Note)
		}
	}
}
