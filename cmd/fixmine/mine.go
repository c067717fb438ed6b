package main

import "github.com/fixmine/fixmine/pipeline"

func defineMine(c *command) {
	c.Use = "mine REPO... --since DATE"
	c.Short = "Find the candidates, without running any test"
	c.Example = `  fixmine mine path/to/clone --since 90d --out bench
  fixmine list bench --rejected`
	c.take(windowFlags, trackerFlags, "config json")
	c.run = func(args []string) error {
		c.locations = args
		return stage{run: pipeline.Mine, next: "validate", countsCandidates: true}.execute(c)
	}
}
