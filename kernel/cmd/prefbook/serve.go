package main

import (
	"fmt"
	"log/slog"
	"net"
	"os"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/prefbook/prefbook/recsys"
	server "github.com/prefbook/prefbook/recsys/serve"
)

func serveCommand() *cobra.Command {
	var (
		options      server.Options
		host, titles string
		port         int
	)
	cmd := &cobra.Command{
		Use:   "serve MODEL",
		Short: "Answer HTTP requests from a saved model",
		Long: `Answer GET /recommend?user=ID&n=10 from a model that recsys.Save wrote, and take up
the file whenever it is replaced. /openapi.json describes every path and parameter.

With PREFBOOK_TOKEN set, requests need the header "Authorization: Bearer TOKEN".
Without it, the server listens only on loopback.`,
		Example: "  prefbook serve shop.model --port 8080 --titles products.csv",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			options.Token = os.Getenv("PREFBOOK_TOKEN")
			options.Log = slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil))
			if titles != "" {
				if options.Titles, err = recsys.ReadTitles(titles); err != nil {
					return err
				}
			}
			handler, err := server.Open(cmd.Context(), args[0], options)
			if err != nil {
				return err
			}
			listener, err := handler.Listen(net.JoinHostPort(host, strconv.Itoa(port)))
			if err != nil {
				return err
			}
			fmt.Fprintf(cmd.OutOrStdout(), "Listening on http://%s\n", listener.Addr())
			return handler.Serve(cmd.Context(), listener)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&host, "host", "127.0.0.1", "listen on this `ADDRESS`; any but loopback needs PREFBOOK_TOKEN")
	flags.IntVar(&port, "port", 8080, "listen on this port; 0 takes a free one")
	flags.StringVar(&titles, "titles", "", "give each item its title, from a `FILE` of ids and titles")
	flags.DurationVar(&options.Timeout, "timeout", 0, "give up on an answer after this long (default 5s)")
	return cmd
}
