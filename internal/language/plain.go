package language

import (
	"context"
	"io/fs"
	"os"
)

// Plain gives a plan the steps that have nothing to do, and its facts.
type Plain struct{ Known Facts }

func (p Plain) Facts() Facts                            { return p.Known }
func (Plain) Copies(fs.FS) []string                     { return nil }
func (Plain) Align(*os.Root) error                      { return nil }
func (Plain) Build(context.Context, Shell, fs.FS) error { return nil }
