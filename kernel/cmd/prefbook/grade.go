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
a grade sheet and a feedback page for each student. DIR holds a folder, or a notebook, for each student.

This runs the students' code with your rights. docs/teaching.md shows how to do it in a container.`,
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
	flags.DurationVar(&grader.NotebookTime, "notebook-time", 90*time.Second, "the time limit of a notebook")
	flags.Int32Var(&mebibytes, "memory", 1024, "the memory limit of a notebook, in `MiB`")
	flags.IntVarP(&grader.Jobs, "jobs", "j", runtime.GOMAXPROCS(0), "how many notebooks run at a time")
	return cmd
}

func gradeFolder(cmd *cobra.Command, grader grade.Grader, course courseFlags, dir, output string) error {
	_, exercises, err := course.read()
	if err != nil {
		return err
	}
	students, err := grade.Collect(dir, exercises)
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
	grader.Done = func(p *grade.Paper) {
		printing.Lock()
		defer printing.Unlock()
		fmt.Fprintf(cmd.OutOrStdout(), "%4g of %g  %q\n", p.Points(), p.Exercise.OutOf(), p.File)
	}
	if err := grader.Grade(cmd.Context(), students); err != nil {
		return err
	}
	if err := grade.Write(output, exercises, students); err != nil {
		return err
	}
	for _, s := range students {
		for _, note := range s.Notes {
			fmt.Fprintf(cmd.OutOrStdout(), "note: %q\n", note)
		}
	}
	fmt.Fprintf(cmd.OutOrStdout(), "Wrote %s and a feedback page for each student.\n", filepath.Join(output, grade.SheetFile))
	return nil
}

// freshFolder makes a folder that holds nothing yet, since a teacher may have edited an earlier sheet.
func freshFolder(name string) (string, error) {
	for k, dir := 1, cmp.Or(name, "grades"); ; k, dir = k+1, fmt.Sprint("grades-", k+1) {
		entries, err := os.ReadDir(dir)
		switch {
		case errors.Is(err, fs.ErrNotExist), err == nil && len(entries) == 0:
			return dir, os.MkdirAll(dir, 0o700)
		case err != nil:
			return "", err
		case name != "":
			return "", fmt.Errorf("%s is not empty, and grades are never overwritten: name a new folder", name)
		}
	}
}
