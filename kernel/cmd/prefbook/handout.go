package main

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/prefbook/prefbook/kernel/assignment"
	"github.com/prefbook/prefbook/kernel/grade"
	"github.com/prefbook/prefbook/notebooks"
)

func handoutCommand() *cobra.Command {
	var course courseFlags
	cmd := &cobra.Command{
		Use:   "handout DIR",
		Short: "Write the students' versions of the exercises",
		Long: `Write the exercises to DIR without their solutions and outputs.
A notebook that has been edited there is never overwritten.`,
		Example: "  prefbook handout week3 --only 03",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			files, _, err := course.read()
			if err != nil {
				return err
			}
			for name, solution := range files {
				if files[name], err = assignment.Handout(solution); err != nil {
					return fmt.Errorf("%s: %w", name, err)
				}
			}
			written, outdated, err := notebooks.Copy(args[0], files)
			for _, path := range written {
				fmt.Fprintln(cmd.OutOrStdout(), "Wrote", path)
			}
			if len(outdated) > 0 {
				return fmt.Errorf("kept %s, which may hold answers: choose another folder", strings.Join(outdated, ", "))
			}
			return err
		},
	}
	course.register(cmd)
	return cmd
}

// courseFlags choose the exercises to hand out or to grade.
type courseFlags struct {
	source string
	only   []string
}

func (c *courseFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&c.source, "source", "", "take the exercises from your own folder `DIR`")
	cmd.Flags().StringSliceVar(&c.only, "only", nil, "take only the exercises whose names start with these `PREFIXES`, such as 01,02")
}

func (c *courseFlags) read() (files map[string][]byte, exercises []*grade.Exercise, err error) {
	if c.source == "" {
		files, err = notebooks.Exercises()
	} else if files, err = notebooks.Read(os.DirFS(c.source)); err == nil && len(files) == 0 {
		err = fmt.Errorf("there is no notebook in %s", c.source)
	}
	if err != nil {
		return nil, nil, err
	}
	names := slices.Sorted(maps.Keys(files))
	for _, prefix := range c.only {
		if !slices.ContainsFunc(names, func(name string) bool { return strings.HasPrefix(name, prefix) }) {
			return nil, nil, fmt.Errorf("no exercise starts with %q: there are %s", prefix, strings.Join(names, ", "))
		}
	}
	maps.DeleteFunc(files, func(name string, _ []byte) bool {
		return len(c.only) > 0 && !slices.ContainsFunc(c.only, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
	})
	exercises, err = grade.ReadExercises(files)
	return files, exercises, err
}
