package session

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	goruntime "runtime"
	"strings"
)

// runCommands runs a cell's lines that start with % or $.
func (s *Session) runCommands(ctx context.Context, commands []string) *Failure {
	for _, line := range commands {
		var err error
		if command, ok := strings.CutPrefix(line, "$"); ok {
			err = shell(ctx, command)
		} else {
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
			err = fmt.Errorf("%v", cause)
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
