package python

import (
	"context"
	"slices"
	"strings"

	"github.com/fixmine/fixmine/internal/language"
)

// repeat brings the environment to the versions that a task records. Nothing is
// resolved again: the record holds both sides' packages, which need not agree
// with each other, and lacks the project, which some of them may ask for.
func (p *plan) repeat(ctx context.Context, site language.Site, urls []string) error {
	shell := site.Sides[len(site.Sides)-1]
	if len(p.frozen) == 0 {
		return nil
	}
	if len(p.recipe.Install) == 0 {
		if err := p.install(ctx, shell, p.venvDir(), needs{requirements: urls}, "--no-deps"); err != nil {
			return err
		}
	}
	have := distributions(site.Root.FS(), p.python.sitePackages(p.place.InSite(venvName)))
	var missing []string
	for _, pin := range p.frozen {
		if name, version, _ := strings.Cut(pin, "=="); have[name] != version {
			missing = append(missing, oneLine(pin))
		}
	}
	return p.install(ctx, shell, p.venvDir(), needs{requirements: missing}, "--no-deps")
}

// mergeURLs adds those of lines that name a URL. Each replaces an earlier one
// for the same package.
func mergeURLs(urls, lines []string) []string {
	for _, line := range lines {
		name, _ := parseRequirement(line)
		urls = slices.DeleteFunc(urls, func(earlier string) bool {
			other, _ := parseRequirement(earlier)
			return earlier == line || name != "" && name == other && byURL(line) && !slices.Contains(lines, earlier)
		})
		if byURL(line) {
			urls = append(urls, line)
		}
	}
	return urls
}
