package golang

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/fixmine/fixmine/internal/language"
)

// testFlags turn off the result cache, vet, and Go's own time limit, which
// would make a slow machine look like a failing test.
var testFlags = []string{"-json", "-count=1", "-vet=off", "-timeout=0"}

const defaultTest = "go test"

//go:embed scripts/tool.sh
var toolScript string

// maxPattern keeps a -run pattern below the kernel's limit for one argument.
const maxPattern = 100_000

func (p *plan) testCommand() string {
	return cmp.Or(strings.TrimSpace(p.recipe.Test), defaultTest)
}

// toolFlags run Go's build tools through toolScript, which the command must take as the input tool.sh.
func (p *plan) toolFlags() []string {
	if strings.Contains(p.testCommand()+p.recipe.Env["GOFLAGS"], "toolexec") {
		return nil
	}
	return []string{"-toolexec=sh " + language.ExchangeDir + "/tool.sh"}
}

func (p *plan) Test(ctx context.Context, shell language.Shell, selection language.Selection) (*language.Report, error) {
	report := language.NewReport()
	if len(selection.Tests) > 0 {
		return report, p.runTests(ctx, shell, selection.Tests, report)
	}
	for _, m := range p.fix.modules {
		packages := slices.DeleteFunc(slices.Clone(selection.Units), func(unit string) bool {
			owner, _ := p.fix.moduleOfPackage(unit)
			return owner.dir != m.dir
		})
		if len(selection.Units) == 0 {
			packages = m.patterns(p.paths)
		} else if len(packages) == 0 {
			continue
		}
		if err := p.runPackages(ctx, shell, m, report, packages); err != nil {
			return nil, err
		}
	}
	return report, nil
}

// patterns choose the packages of the module that lie in paths.
func (m module) patterns(paths language.Paths) (patterns []string) {
	if paths.Hold(m.dir) {
		return []string{"./..."}
	}
	for _, dir := range slices.DeleteFunc(slices.Clone(paths), func(dir string) bool { return !(language.Paths{m.dir}).Hold(dir) }) {
		patterns = append(patterns, "./"+strings.TrimPrefix(dir, m.dir+"/")+"/...")
	}
	return patterns
}

// runPackages gives a package that the go command passed over a run of its own:
// before Go 1.24, one package that cannot be loaded stops them all.
func (p *plan) runPackages(ctx context.Context, shell language.Shell, m module, report *language.Report, packages []string) error {
	parser, err := p.runAndBlame(ctx, shell, m, report, packages)
	if err != nil {
		return err
	}
	for _, unit := range packages {
		if len(packages) > 1 && !strings.HasSuffix(unit, "/...") && parser.packages[unit] == nil {
			delete(report.Broken, unit)
			if err := p.runPackages(ctx, shell, m, report, []string{unit}); err != nil {
				return err
			}
		}
	}
	return p.listUnreached(ctx, shell, m, report, parser.crashed)
}

// runTests runs each package apart, since one pattern would also choose the
// tests of the same name in the others.
func (p *plan) runTests(ctx context.Context, shell language.Shell, ids []string, report *language.Report) error {
	names := map[string][]string{}
	for _, id := range ids {
		unit, name, _ := strings.Cut(id, "::")
		names[unit] = append(names[unit], language.WithoutTwinMark(name))
	}
	for _, unit := range slices.Sorted(maps.Keys(names)) {
		m, ok := p.fix.moduleOfPackage(unit)
		if !ok {
			continue
		}
		for _, pattern := range runPatterns(names[unit]) {
			if _, err := p.runAndBlame(ctx, shell, m, report, []string{unit}, "-run", pattern); err != nil {
				return err
			}
		}
	}
	return nil
}

// runPatterns gives -run patterns that choose exactly the named tests.
func runPatterns(names []string) []string {
	chosen := map[string]bool{}
	for _, name := range names {
		chosen[name] = true
	}
	var patterns []string
	for _, name := range slices.Sorted(maps.Keys(chosen)) {
		if top, _, isSubtest := strings.Cut(name, "/"); isSubtest && chosen[top] {
			continue
		}
		pattern := "^" + strings.ReplaceAll(regexp.QuoteMeta(name), "/", "$/^") + "$"
		if last := len(patterns) - 1; last >= 0 && len(patterns[last])+len(pattern) < maxPattern {
			patterns[last] += "|" + pattern
		} else {
			patterns = append(patterns, pattern)
		}
	}
	return patterns
}

// runAndBlame runs tests, and then each suspect of a crash alone.
func (p *plan) runAndBlame(ctx context.Context, shell language.Shell, m module, report *language.Report, packages []string, flags ...string) (*eventParser, error) {
	parser, err := p.goTest(ctx, shell, m, report, packages, flags...)
	for _, id := range parser.suspects {
		if unit, name, _ := strings.Cut(id, "::"); err == nil {
			_, err = p.goTest(ctx, shell, m, report, []string{unit}, "-run", runPatterns([]string{name})[0])
		}
	}
	return parser, err
}

// listUnreached asks the packages that crashed which tests they have.
func (p *plan) listUnreached(ctx context.Context, shell language.Shell, m module, report *language.Report, crashed []string) error {
	if len(crashed) == 0 {
		return nil
	}
	parser, err := p.goTest(ctx, shell, m, language.NewReport(), crashed, "-list", "^(Test|Example|Fuzz)")
	if err != nil {
		return err
	}
	for _, id := range parser.listed {
		if _, ran := report.Results[id]; !ran {
			report.Unreached = append(report.Unreached, id)
		}
	}
	return nil
}

func (p *plan) goTest(ctx context.Context, shell language.Shell, m module, report *language.Report, packages []string, flags ...string) (*eventParser, error) {
	parser := newEventParser(report, shell.Log())
	parser.label = m.label
	parser.twins = p.twins
	args := slices.Concat(testFlags, p.toolFlags(), flags)
	for _, unit := range packages {
		args = append(args, strings.TrimPrefix(unit, m.label))
	}
	command := m.at(language.Script(p.testCommand(), args...))
	command.Inputs = map[string]string{"tool.sh": toolScript}
	command.Title = language.Summary(strings.Join(slices.Concat([]string{p.testCommand()}, packages, flags), " "))
	command.Stdout = parser
	err := shell.Run(ctx, command)
	parser.finish()
	exit := new(language.ExitError)
	if !errors.As(err, &exit) {
		if err != nil && len(parser.unfinished) > 0 {
			err = fmt.Errorf("%w\nstill running: %s", err, language.Summary(strings.Join(parser.unfinished, ", ")))
		}
		return parser, err
	}
	if len(parser.packages) == 0 { // The go command stopped before it reached a package.
		if strings.HasSuffix(packages[0], "/...") {
			packages = []string{m.label + m.path(), m.label + m.path() + "/"}
		}
		for _, unit := range packages {
			report.Broken[unit] = exit.Tail
		}
	}
	return parser, nil
}
