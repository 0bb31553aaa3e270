// Prefbook opens, runs and grades Go notebooks for learning from preferences.
//
// In a clone, start with:
//
//	go tool prefbook lab
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/spf13/cobra"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := rootCommand().ExecuteContext(ctx)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "prefbook:", err)
		os.Exit(1)
	}
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "prefbook",
		Short:         "Go notebooks for learning from preferences",
		SilenceErrors: true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error {
			// Usage helps with a mistyped command line, and only hides the cause of a later failure.
			cmd.SilenceUsage = true
			return anchorDataFolder()
		},
	}
	root.AddCommand(
		labCommand(),
		installCommand(),
		runCommand(),
		serveCommand(),
		handoutCommand(),
		gradeCommand(),
		fetchCommand(),
	)
	return root
}

// anchorDataFolder makes PREFBOOK_DATA absolute, since kernels run in their notebooks' folders.
func anchorDataFolder() error {
	const name = "PREFBOOK_DATA"
	if os.Getenv(name) == "" {
		return nil
	}
	dir, err := filepath.Abs(os.Getenv(name))
	if err != nil {
		return err
	}
	return os.Setenv(name, dir)
}
