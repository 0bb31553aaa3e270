package session

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	goruntime "runtime"
	"strings"
)

// runCommands runs the lines at the top of a cell that start with % or $, and blanks them.
func (s *Session) runCommands(ctx context.Context, text string) (string, *Failure) {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		var err error
		switch line = strings.TrimSpace(line); {
		case strings.HasPrefix(line, "%"):
			err = s.magic(line)
		case strings.HasPrefix(line, "$"):
			err = shell(ctx, line[1:])
		case line == "" || strings.HasPrefix(line, "//"):
			continue
		default:
			return strings.Join(lines, "\n"), nil
		}
		if ctx.Err() != nil {
			return "", interrupted()
		} else if err != nil {
			return "", &Failure{Name: "error", Message: err.Error()}
		}
		lines[i] = ""
	}
	return strings.Join(lines, "\n"), nil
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
