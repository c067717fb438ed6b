package javascript

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"strings"

	"github.com/fixmine/fixmine/internal/language"
)

// Tool finds a Node.js of at least that major version, for a program that needs no install.
func Tool(ctx context.Context, machine *language.Machine, major int) (language.Tool, error) {
	n, err := chooseNode(ctx, machine, fmt.Sprint(">=", major), "")
	if err != nil {
		return language.Tool{}, err
	}
	tool := language.Tool{Runtime: n.path, Version: n.version}
	libraries, _ := filepath.Glob(path.Join(n.prefix(), "lib", "*.so*"))
	for _, file := range append(libraries, n.path) {
		machine.Show(&tool.Access, file)
	}
	return tool, nil
}

// Registry is the user's npm registry.
func Registry() string {
	address := "https://registry.npmjs.org"
	for _, pair := range installAccess(node{}).Env {
		if value, ok := strings.CutPrefix(pair, "npm_config_registry="); ok {
			address = value
		}
	}
	return strings.TrimRight(address, "/")
}
