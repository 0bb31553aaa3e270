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
		// Usage helps with a mistyped command line, and only hides the cause of a later failure.
		PersistentPreRun: func(cmd *cobra.Command, _ []string) { cmd.SilenceUsage = true },
	}
	root.AddCommand(
		installCommand(),
		runCommand(),
	)
	return root
}
