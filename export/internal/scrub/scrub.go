// Package scrub takes what is private out of a dataset's metadata: local paths, the addresses
// of registries that are not public, tokens and e-mail addresses. It leaves statements,
// patches and snapshots alone, since those are the task.
package scrub

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/fixmine/fixmine/task"
)

// Scrubber remembers the private hosts that it has met, and removes their bare names too.
type Scrubber struct {
	paths          []*regexp.Regexp
	hosts, removed map[string]bool
}

// New takes directories of this machine that are known to be private.
func New(paths []string) *Scrubber {
	s := &Scrubber{hosts: map[string]bool{}, removed: map[string]bool{}}
	for _, path := range paths {
		if len(path) > 1 {
			s.paths = append(s.paths, regexp.MustCompile(`(^|[^\w./-])`+regexp.QuoteMeta(path)+`\b[^\s'"`+"`"+`:;,)]*`))
		}
	}
	return s
}

// Removed names what a recipe has lost.
func (s *Scrubber) Removed() []string { return slices.Sorted(maps.Keys(s.removed)) }

// Settings also loses the addresses of the repository and its tracker.
func (s *Scrubber) Settings(settings task.Settings) task.Settings {
	settings.URL, settings.TrackerURL, settings.Recipe = "", "", s.recipe(settings.Recipe)
	settings.Repositories = each(settings.Repositories, s.Settings)
	return settings
}

// Dropped cleans a change that gave no task.
func (s *Scrubber) Dropped(d task.Dropped) task.Dropped {
	d.Subject, d.Detail = s.text(d.Subject), s.text(d.Detail)
	return d
}

// Task cleans the environment, and the trailers among the evidence. An environment that does not decode is left out.
func (s *Scrubber) Task(t task.Task) task.Task {
	var env task.Environment
	_ = json.Unmarshal([]byte(t.Environment), &env)
	env.Overrides, env.Image, env.Test = s.recipe(env.Overrides), s.image(env.Image), s.command(env.Test)
	env.Install, env.Dependencies = each(env.Install, s.command), each(env.Dependencies, s.text)
	for name, lock := range env.Locks {
		env.Locks[name] = s.text(lock)
	}
	text, _ := json.Marshal(env) // Strings alone always encode.
	if t.Environment = string(text); t.Has(task.FlagAICoauthored) {
		t.SetEvidence(each(t.ReadEvidence(), func(e task.Evidence) task.Evidence {
			if e.Flag == task.FlagAICoauthored {
				e.Text = s.text(e.Text)
			}
			return e
		}))
	}
	return t
}

var (
	registryVariable = regexp.MustCompile(`(?i)proxy|registry|index|mirror|find_links|trusted_host|^GO(?:PRIVATE|NOSUMDB|SUMDB|INSECURE)$`)
	secretVariable   = regexp.MustCompile(`(?i)token|secret|passw|credential|(?:^|_)(?:auth|pass|pwd|(?:api)?key)$`)
	fromLine         = regexp.MustCompile(`(?im)^\s*FROM\s.*$`)
	imageHost        = regexp.MustCompile(`(?:^|\s)([\w-]+(?:(?:\.[\w-]+)+(?::\d+)?|:\d+))/`)
)

func (s *Scrubber) recipe(r task.Recipe) task.Recipe {
	r.Env = maps.Clone(r.Env)
	for _, name := range slices.Sorted(maps.Keys(r.Env)) {
		switch value, clean := r.Env[name], withoutHosts(s.text(r.Env[name])); {
		case secretVariable.MatchString(name) && value != "":
			r.Env[name] = withheld
			s.removed[name] = true
		case registryVariable.MatchString(name) && (clean != value || loopbackURL.MatchString(value) || strings.HasPrefix(name, "GO") && strings.Contains(value, ".")):
			delete(r.Env, name) // Without it, the public registry is used.
			s.removed[name] = true
		case clean != value:
			r.Env[name] = clean
			s.removed[name] = true
		}
	}
	r.Install, r.Build, r.Test, r.Image = each(r.Install, s.command), each(r.Build, s.command), s.command(r.Test), s.image(r.Image)
	r.Dockerfile = s.command(fromLine.ReplaceAllStringFunc(r.Dockerfile, s.image))
	r.Services = each(r.Services, func(service task.Service) task.Service {
		service.Start, service.Ready = s.command(service.Start), s.command(service.Ready)
		return service
	})
	return r
}

func (s *Scrubber) image(name string) string {
	if match := imageHost.FindStringSubmatch(name); match != nil && !isPublic(match[1]) {
		s.removed["an image's registry"] = true
		return strings.Replace(name, match[1], privateHost, 1)
	}
	return name
}

func (s *Scrubber) command(text string) string {
	clean := givenSecret.ReplaceAllString(withoutHosts(s.text(text)), "${1}"+withheld)
	if clean != text {
		s.removed["an address, a path or a token in a command"] = true
	}
	return clean
}

// each keeps nil apart from an empty list, as JSON does.
func each[T any](all []T, clean func(T) T) []T {
	all = slices.Clone(all)
	for i := range all {
		all[i] = clean(all[i])
	}
	return all
}
