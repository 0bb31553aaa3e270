package session

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	goruntime "runtime"
	"strings"
)

const help = `At the top of a cell:
%cd DIR    change the working folder
%time      print how long the cell takes
%who       list what the notebook has declared
$COMMAND   run a shell command
`

func timing(line string) bool { return line == "%time" || line == "%%time" }

// runCommands runs a cell's lines that start with % or $.
func (s *Session) runCommands(ctx context.Context, commands []string) *Failure {
	for _, line := range commands {
		var err error
		switch {
		case strings.HasPrefix(line, "$"):
			err = shell(ctx, line[1:])
		case timing(line): // Run sees to it
		case line == "%who":
			fmt.Print(s.scope.Summary())
		case line == "%help":
			_, err = os.Stdout.WriteString(help)
		default:
			err = s.magic(line)
		}
		if ctx.Err() != nil {
			return interrupted()
		} else if err != nil {
			return &Failure{Name: "error", Message: err.Error()}
		}
	}
	return nil
}

func (s *Session) magic(line string) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			first, _, _ := strings.Cut(fmt.Sprint(cause), "\n") // the rest is gophernotes' own help
			err = fmt.Errorf("%s (see %%help)", first)
		}
	}()
	s.host.Magic(s.machine.Interp, line)
	return nil
}

// shell takes the place of gophernotes' own, which cannot be interrupted and may lose the last output.
func shell(ctx context.Context, command string) error {
	cmd := exec.CommandContext(ctx, "sh", "-c", command)
	if goruntime.GOOS == "windows" {
		cmd = exec.CommandContext(ctx, "cmd", "/C", command)
	}
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("$%s: %w", command, err)
	}
	return nil
}
