package python

import (
	"context"

	"github.com/fixmine/fixmine/internal/toolchain"
)

// Tool installs a requirement in a virtual environment at dir, for a Python that the specifier allows.
func Tool(ctx context.Context, machine *toolchain.Machine, specifier, dir, requirement string) (toolchain.Tool, error) {
	python, err := chooseInterpreter(ctx, machine, "", specifier)
	if err != nil {
		return toolchain.Tool{}, err
	}
	shown, installer := python.access(ctx, machine, ""), findInstaller(ctx, machine)
	return toolchain.Tool{
		Runtime: python.Executable, Version: python.Version,
		Access: toolchain.Access{Mounts: shown.Mounts, Blank: shown.Blank}, InstallAccess: installer.access(),
		Install: []toolchain.Command{installer.create(python, dir, false), installer.pip(dir, "install", requirement)},
	}, nil
}
