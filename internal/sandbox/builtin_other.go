//go:build !linux

package sandbox

import (
	"context"
	"fmt"
	"runtime"
)

func openBuiltin(context.Context) (Sandbox, error) {
	return nil, fmt.Errorf("cannot start the sandbox: it needs Linux namespaces, which %s lacks; "+
		"run fixmine on Linux", runtime.GOOS)
}
