package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/spf13/cobra"

	"github.com/fixmine/fixmine/internal/config"
	"github.com/fixmine/fixmine/internal/dataset"
	"github.com/fixmine/fixmine/internal/git"
	"github.com/fixmine/fixmine/pipeline"
)

func newInit() *cobra.Command {
	var f flags
	var out string
	cmd := &cobra.Command{
		Use:   "init REPO",
		Short: "Print a commented config with what was detected",
		Example: `  fixmine init path/to/clone
  fixmine init path/to/clone --out fixmine.yaml`,
		Args: arguments(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			f.Repo = args[0]
			text, err := starterConfig(cmd, f.Options)
			if err != nil {
				return err
			}
			if out != "" {
				return writeNew(out, text)
			}
			_, err = fmt.Fprint(cmd.OutOrStdout(), text)
			return err
		},
	}
	cmd.Flags().StringVar(&out, "out", "", "write to a new `FILE` in place of standard output")
	f.addRef(cmd)
	f.addPath(cmd)
	f.addSandbox(cmd)
	return cmd
}

func starterConfig(cmd *cobra.Command, opts pipeline.Options) (string, error) {
	validator, err := openValidator(cmd.Context(), opts)
	if err != nil {
		return "", err
	}
	defer validator.Close()
	var detected config.Detected
	if detected.Recipe, detected.Toolchain, err = validator.Detect(cmd.Context()); err != nil {
		return "", err
	}
	if detected.Name, err = git.Name(cmd.Context(), opts.Repo); err != nil {
		return "", err
	}
	return config.Starter(detected)
}

func writeNew(path, text string) error {
	if err := dataset.CheckOutput(path); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s exists already; remove it, or give --out another name", path)
	}
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	return errors.Join(err, file.Close())
}
