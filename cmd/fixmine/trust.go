package main

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/fixmine/fixmine/pipeline"
	"github.com/fixmine/fixmine/task"
)

func newTrust() *cobra.Command {
	var f flags
	var accept bool
	cmd := &cobra.Command{
		Use:   "trust DIR",
		Short: "Show the commands and images that came with a dataset, and accept them",
		Long: `Trust shows the commands, variables, images and addresses of a dataset that you have not
supplied on this machine. Until you accept them they get none of your credentials, and no image
is built from them.`,
		Example: `  fixmine trust bench
  fixmine trust bench --yes`,
		Args: arguments(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			foreign, err := pipeline.FindForeign(args[0])
			if err != nil {
				return err
			}
			if accept {
				if err := foreign.Accept(); err != nil {
					return err
				}
			}
			if f.json {
				return printJSON(cmd.OutOrStdout(), foreign)
			}
			return printForeign(cmd.OutOrStdout(), foreign, args[0], accept)
		},
	}
	cmd.Flags().BoolVar(&accept, "yes", false, "accept them as your own")
	f.addJSON(cmd)
	return cmd
}

func printForeign(w io.Writer, foreign pipeline.Foreign, dir string, accepted bool) error {
	var text strings.Builder
	for _, recipe := range foreign.Recipes {
		text.WriteString(describeRecipe(recipe) + "\n")
	}
	if len(foreign.Addresses) > 0 {
		text.WriteString(describeKey("addresses", foreign.Addresses...) + "\n")
	}
	if foreign.Tasks > 0 {
		fmt.Fprintf(&text, "tasks that were not built on this machine, whose code `export --build-images` runs: %d\n\n", foreign.Tasks)
	}
	switch {
	case text.Len() == 0:
		text.WriteString("The dataset has no task, command, image or address that you have not supplied.\n")
	case accepted:
		text.WriteString("These count as your own on this machine.\n")
	default:
		fmt.Fprintf(&text, "To let these have your credentials, and this machine's network in an image's build, run\n"+
			"  fixmine trust %s --yes\n", printable(word(dir)))
	}
	_, err := io.WriteString(w, text.String())
	return err
}

func describeRecipe(recipe task.Recipe) string {
	var variables, services []string
	for _, name := range slices.Sorted(maps.Keys(recipe.Env)) {
		variables = append(variables, name+"="+recipe.Env[name])
	}
	for _, service := range recipe.Services {
		services = append(services, service.Start, service.Ready)
	}
	return describeKey("install", recipe.Install...) +
		describeKey("build", recipe.Build...) +
		describeKey("test", recipe.Test) +
		describeKey("env", variables...) +
		describeKey("services", services...) +
		describeKey("image", recipe.Image) +
		describeKey("dockerfile", recipe.Dockerfile) +
		describeKey("packages", recipe.Packages...)
}

// describeKey is empty for a key without a value.
func describeKey(key string, values ...string) string {
	text := strings.Join(values, "\n")
	if text == "" {
		return ""
	}
	return key + ":\n" + indent(text)
}
