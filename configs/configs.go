// Package configs embeds the commented config that `fixmine init` fills in, and
// the prompt for a writer. The other files in its directory are examples to copy.
package configs

import _ "embed"

// Starter is a [text/template] for a config.
//
//go:embed starter.yaml.tmpl
var Starter string

// WriterPrompt asks a model for a task's statement.
//
//go:embed writer.md
var WriterPrompt string
