package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/fixmine/fixmine/evaluate"
	"github.com/fixmine/fixmine/internal/cache"
	"github.com/fixmine/fixmine/internal/usage"
	"github.com/fixmine/fixmine/pipeline"
	"github.com/fixmine/fixmine/task"
	"github.com/fixmine/fixmine/validate"
)

func newDoctor() *cobra.Command {
	var f evaluationFlags
	var showLog bool
	cmd := &cobra.Command{
		Use:   "doctor [REPO]",
		Short: "Say what works on this machine, and whether a repository's tests run",
		Long: `Doctor checks git, the cache, the sandbox and the toolchains. Given a repository, it
also runs the suite once in the sandbox, and reports what passes, skips and always fails.
Given an agent, it makes one request to its model.`,
		Example: `  fixmine doctor
  fixmine doctor path/to/clone --config fixmine.yaml --log
  fixmine doctor --agent claude-code --model claude-sonnet-4-5`,
		Args: arguments(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			opts, err := f.options(cmd)
			if err != nil {
				return err
			}
			if err := checkMachine(cmd, opts.Sandbox, f.json); err != nil {
				return err
			}
			if err := checkAgent(cmd, &f, opts.Sandbox); err != nil || len(args) == 0 {
				return err
			}
			opts.Repo = args[0]
			return checkSuite(cmd, opts, f.json, showLog)
		},
	}
	cmd.Flags().BoolVar(&showLog, "log", false, "print what the install and the tests printed")
	f.addModel(cmd)
	f.addRef(cmd)
	f.addTimeout(cmd)
	f.addSandbox(cmd)
	f.addPath(cmd)
	f.addImage(cmd)
	f.addConfig(cmd)
	f.addJSON(cmd)
	return cmd
}

func checkMachine(cmd *cobra.Command, sandbox string, asJSON bool) error {
	diagnoses, err := pipeline.CheckMachine(cmd.Context(), sandbox)
	if err == nil {
		err = printDiagnoses(cmd.OutOrStdout(), asJSON, diagnoses...)
	}
	if err == nil && slices.ContainsFunc(diagnoses, func(f pipeline.Diagnosis) bool { return !f.OK && !f.Optional }) {
		return exitCode(exitNo)
	}
	return err
}

func checkAgent(cmd *cobra.Command, f *evaluationFlags, sandbox string) error {
	agent, err := f.chosenAgent(cmd)
	if err != nil || agent.Preset+agent.Model == "" {
		return err
	}
	if agent.Preset == "" {
		agent.Command = "true" // Any command reaches its model in the same way.
	}
	detail, err := evaluate.CheckAgent(cmd.Context(), agent, evaluate.CheckOptions{
		Sandbox: sandbox,
		Notify:  func(text string) { fmt.Fprintln(cmd.ErrOrStderr(), printable(text)) },
	})
	if err == nil {
		return printDiagnoses(cmd.OutOrStdout(), f.json, pipeline.Diagnosis{Name: "model", OK: true, Detail: detail})
	}
	if usage.Is(err) || cmd.Context().Err() != nil {
		return err
	}
	if err := printDiagnoses(cmd.OutOrStdout(), f.json, pipeline.Diagnosis{Name: "model", Detail: err.Error()}); err != nil {
		return err
	}
	return exitCode(exitNo)
}

func printDiagnoses(w io.Writer, asJSON bool, diagnoses ...pipeline.Diagnosis) error {
	if asJSON {
		return printJSON(w, diagnoses...)
	}
	for _, diagnosis := range diagnoses {
		state := "ok"
		if !diagnosis.OK && diagnosis.Optional {
			state = "absent"
		} else if !diagnosis.OK {
			state = "FAILED"
		}
		detail := strings.ReplaceAll(printable(diagnosis.Detail), "\n", "\n"+strings.Repeat(" ", 19))
		fmt.Fprintf(w, "%-7s %-10s %s\n", state, diagnosis.Name, detail)
	}
	return nil
}

// openValidator fetches the options' repository if it is a URL. The caller closes the validator.
func openValidator(ctx context.Context, opts pipeline.Options) (*validate.Validator, error) {
	path, _, err := cache.Repository(ctx, opts.Repo, opts.Progress)
	if err != nil {
		return nil, err
	}
	return validate.New(ctx, validate.Options{
		Repo: path, Settings: opts.Settings, Sandbox: opts.Sandbox, Credentials: opts.Credentials, Warn: opts.Warn,
	})
}

func checkSuite(cmd *cobra.Command, opts pipeline.Options, asJSON, showLog bool) error {
	screen := newDisplay(cmd.ErrOrStderr())
	opts.Progress = screen.progress
	opts.Warn = screen.warn
	validator, err := openValidator(cmd.Context(), opts)
	if err != nil {
		screen.close()
		return err
	}
	defer validator.Close()
	screen.progress(task.Progress{Stage: "install and test"})
	var log bytes.Buffer
	survey, err := validator.Survey(cmd.Context(), &log)
	screen.close()
	if showLog {
		fmt.Fprintln(cmd.ErrOrStderr(), printable(log.String()))
	}
	if cmd.Context().Err() != nil {
		return err
	}
	diagnosis := pipeline.Diagnosis{Name: "suite", OK: survey.Passed > 0, Detail: describeSurvey(survey)}
	if err != nil {
		diagnosis.Detail = err.Error()
	}
	if !diagnosis.OK {
		diagnosis.Detail += "\nSet `install`, `build` or `test` in a --config file. `fixmine init REPO` prints one; --log shows more."
	}
	if asJSON && err == nil {
		err = printJSON(cmd.OutOrStdout(), struct {
			pipeline.Diagnosis
			validate.Survey
		}{diagnosis, survey})
	} else {
		err = printDiagnoses(cmd.OutOrStdout(), asJSON, diagnosis)
	}
	if err == nil && !diagnosis.OK {
		return exitCode(exitNo)
	}
	return err
}

func describeSurvey(s validate.Survey) string {
	var text strings.Builder
	fmt.Fprintf(&text, "at %.12s with %s %s: %d pass, %d skip, %d always fail\n",
		s.Commit, s.Environment.Language, s.Environment.ToolchainVersion, s.Passed, s.Skipped.Count, len(s.AlwaysFail))
	printTally(&text, "Skipped:", s.Skipped)
	printTally(&text, "Failed:", s.Failing)
	broken := slices.Sorted(maps.Keys(s.Broken))
	text.WriteString(describeSome("Always failing", s.AlwaysFail))
	text.WriteString(describeSome("Passing on a second run", s.Flaky))
	text.WriteString(describeSome("Not built or imported", broken))
	if len(broken) > 0 {
		fmt.Fprintf(&text, "The first of those ends with:\n%s", indent(s.Broken[broken[0]]))
	}
	return strings.TrimSpace(text.String())
}

func describeSome(title string, ids []string) string {
	const most = 10
	if len(ids) > most {
		ids = append(slices.Clone(ids[:most]), fmt.Sprintf("and %d more", len(ids)-most))
	}
	return describeKey(title, ids...)
}
