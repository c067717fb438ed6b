package main

import "github.com/fixmine/fixmine/pipeline"

func defineValidate(c *command) {
	c.Use = "validate DIR"
	c.Short = "Run the tests of mined candidates before and after their fixes"
	c.Long = `Validate judges each candidate in DIR that has no lasting verdict. A setting
that is given here is stored, and the others stay as they were.`
	c.Example = `  fixmine validate bench --jobs 4
  fixmine validate bench --timeout 30m --config fixmine.yaml`
	c.takeDirs(1, 1)
	c.take(validationFlags, "config json")
	c.takeShards()
	c.run = func(args []string) error {
		c.given.Dir = args[0]
		return stage{run: pipeline.Validate, next: "export"}.execute(c)
	}
}
