package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/fixmine/fixmine/pipeline"
	"github.com/fixmine/fixmine/task"
)

func defineTrust(c *command) {
	c.Use = "trust DIR"
	c.Short = "Show the commands and images that came with a dataset, and accept them"
	c.Long = `Trust shows the commands, variables, images and addresses of a dataset that you have not
supplied on this machine. Until you accept them they get none of your credentials, and no image
is built from them.`
	c.Example = `  fixmine trust bench
  fixmine trust bench --yes`
	c.Args = arguments(1, 1)
	c.take("json")
	var accept bool
	c.Flags().BoolVar(&accept, "yes", false, "accept them as your own")
	c.run = func(args []string) error {
		foreign, err := pipeline.FindForeign(args[0])
		if err != nil {
			return err
		}
		if accept {
			if err := foreign.Accept(); err != nil {
				return err
			}
		}
		return c.print(foreign, describeForeign(foreign, args[0], accept))
	}
}

func describeForeign(foreign pipeline.Foreign, dir string, accepted bool) string {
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
	return text.String()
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
