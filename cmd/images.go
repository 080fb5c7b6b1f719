package cmd

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"intutic-gate/internal/imagecheck"
)

func newImagesCommand(a *app) *cobra.Command {
	return newGroup("images", "Keep the image allowlist", newImagesInitCommand(a), newImagesApproveCommand(a), newImagesCheckCommand(a))
}

// imageChecker returns the image check as it applies in this process's folder.
func (a *app) imageChecker() (*setup, *imagecheck.Checker, error) {
	s, err := a.setUp()
	if err != nil {
		return nil, nil, err
	}
	dir, err := workingDir()
	if err != nil {
		return nil, nil, fmt.Errorf("the working folder is gone (%w); change to one that exists", err)
	}
	return s, s.gate().ImageChecker(dir), nil
}

// chartFlags are the values that charts are rendered with.
type chartFlags struct{ files, values []string }

func addChartFlags(command *cobra.Command) *chartFlags {
	chart := new(chartFlags)
	command.Flags().StringArrayVarP(&chart.files, "values", "f", nil, "a values `file` for every Helm chart")
	command.Flags().StringArrayVar(&chart.values, "set", nil, "a `key=value` for every Helm chart")
	return chart
}

// inspection reads the PATH arguments. With none, it is of the folder given.
func (chart *chartFlags) inspection(args []string, dir string) (imagecheck.Inspection, error) {
	var in imagecheck.Inspection
	if len(args) == 0 {
		args = []string{dir}
	}
	for _, arg := range args {
		if arg != "-" {
			in.Paths = append(in.Paths, wholePath(arg))
		}
	}
	for _, file := range chart.files {
		in.HelmFlags = append(in.HelmFlags, "--values="+wholePath(file))
	}
	for _, value := range chart.values {
		in.HelmFlags = append(in.HelmFlags, "--set="+value)
	}
	if !slices.Contains(args, "-") {
		return in, nil
	}
	text, err := io.ReadAll(io.LimitReader(os.Stdin, imagecheck.MaxFile+1))
	switch in.Stdin = string(text); {
	case err != nil:
		return in, fmt.Errorf("stdin cannot be read: %w", err)
	case len(text) > imagecheck.MaxFile:
		return in, fmt.Errorf("stdin is over %d MiB; check it in parts", imagecheck.MaxFile>>20)
	case strings.TrimSpace(in.Stdin) == "":
		return in, errors.New("stdin is empty; see whether the program that feeds it failed")
	}
	return in, nil
}

func wholePath(file string) string {
	whole, _ := filepath.Abs(file) // it fails only without a working folder, which has been found by now
	return filepath.ToSlash(whole)
}
