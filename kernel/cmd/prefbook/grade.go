package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/prefbook/prefbook/kernel/grade"
	"github.com/prefbook/prefbook/kernel/install"
)

const (
	defaultNotebookTime = 90 * time.Second
	defaultMebibytes    = 1024
)

func gradeCommand() *cobra.Command {
	var (
		grader    grade.Grader
		course    courseFlags
		output    string
		mebibytes int32
	)
	cmd := &cobra.Command{
		Use:   "grade DIR",
		Short: "Mark a folder of submissions",
		Long: `Run each student's notebooks against the teacher's checks, on fresh inputs, and write
a grade sheet and a feedback page for each student. DIR holds a folder, a notebook or a zip archive for each student.

This runs the students' code with your rights. docs/reference/teaching.md shows how to do it in a container.`,
		Example: "  prefbook grade submissions --only 03",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if grader.CellTime <= 0 || grader.NotebookTime <= 0 || grader.Jobs < 1 || mebibytes < 256 {
				return errors.New("the time limits and --jobs must be positive, and --memory at least 256")
			}
			grader.Memory = int64(mebibytes) << 20
			return gradeFolder(cmd, grader, course, args[0], output)
		},
	}
	course.register(cmd)
	flags := cmd.Flags()
	flags.StringVarP(&output, "output", "o", "", "write to the new or empty folder `DIR` (default: grades, then grades-2, and so on)")
	flags.DurationVar(&grader.CellTime, "cell-time", 10*time.Second, "the time limit of a cell")
	flags.DurationVar(&grader.NotebookTime, "notebook-time", defaultNotebookTime, "the time limit of a notebook")
	flags.Int32Var(&mebibytes, "memory", defaultMebibytes, "the memory limit of a notebook, in `MiB`")
	flags.IntVarP(&grader.Jobs, "jobs", "j", runtime.GOMAXPROCS(0), "how many notebooks run at a time")
	return cmd
}

func gradeFolder(cmd *cobra.Command, grader grade.Grader, flags courseFlags, dir, output string) error {
	course, err := flags.read(cmd.ErrOrStderr())
	if err != nil {
		return err
	}
	class, err := grade.Collect(dir, course)
	if err != nil {
		return err
	}
	if grader.Kernel, err = install.Kernel(cmd.Context(), cmd.ErrOrStderr()); err != nil {
		return err
	}
	if output, err = freshFolder(output); err != nil {
		return err
	}
	var printing sync.Mutex
	grader.Done = func(s *grade.Submission) {
		printing.Lock()
		defer printing.Unlock()
		fmt.Fprintf(cmd.OutOrStdout(), "%4g of %g  %q\n", s.Points(), s.Exercise.OutOf(), s.File)
	}
	if err := grader.Grade(cmd.Context(), class); err != nil {
		return err
	}
	if err := class.Write(output); err != nil {
		return err
	}
	for _, file := range class.Skipped {
		fmt.Fprintf(cmd.OutOrStdout(), "note: %q is not a notebook or an archive, and counts as no student\n", file)
	}
	for _, s := range class.Students {
		for _, note := range s.Notes {
			fmt.Fprintf(cmd.OutOrStdout(), "note: %q\n", note)
		}
	}
	fmt.Fprintf(cmd.OutOrStdout(), "Wrote %s and a feedback page for each student.\n", filepath.Join(output, grade.SheetFile))
	return nil
}

// freshFolder makes a folder that holds nothing yet, since a teacher may have edited an earlier sheet.
func freshFolder(name string) (string, error) {
	dir := cmp.Or(name, "grades")
	for next := 2; ; next++ {
		entries, err := os.ReadDir(dir)
		switch {
		case errors.Is(err, fs.ErrNotExist), err == nil && len(entries) == 0:
			return dir, os.MkdirAll(dir, 0o700)
		case err != nil:
			return "", err
		case name != "":
			return "", fmt.Errorf("%s is not empty, and grades are never overwritten: name a new folder", name)
		}
		dir = fmt.Sprint("grades-", next)
	}
}
