package python

import (
	"context"

	"github.com/fixmine/fixmine/internal/language"
)

// Tool installs a requirement in a virtual environment at dir, for a Python that the specifier allows.
func Tool(ctx context.Context, machine *language.Machine, specifier, dir, requirement string) (language.Tool, error) {
	python, err := chooseInterpreter(ctx, machine, "", specifier)
	if err != nil {
		return language.Tool{}, err
	}
	shown := python.access(ctx, machine, "")
	installer := findInstaller(ctx, machine)
	return language.Tool{
		Runtime: python.Executable, Version: python.Version,
		Access: language.Access{Mounts: shown.Mounts, Blank: shown.Blank}, InstallAccess: installer.access(),
		Install: []language.Command{installer.create(python, dir, false), installer.pip(dir, "install", requirement)},
	}, nil
}
