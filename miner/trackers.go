package miner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"

	"github.com/fixmine/fixmine/internal/cache"
	"github.com/fixmine/fixmine/internal/git"
	"github.com/fixmine/fixmine/internal/usage"
	"github.com/fixmine/fixmine/miner/internal/link"
	"github.com/fixmine/fixmine/miner/internal/tracker"
	"github.com/fixmine/fixmine/miner/internal/tracker/github"
	"github.com/fixmine/fixmine/miner/internal/tracker/gitlab"
	"github.com/fixmine/fixmine/miner/internal/tracker/issuefile"
	"github.com/fixmine/fixmine/miner/internal/tracker/web"
)

// forgeKind is one kind of forge.
type forgeKind struct {
	serves    func(host string) bool
	token     func(ctx context.Context, host string) string
	open      func(web.Site) (tracker.Tracker, error)
	tokenHelp string
	// issuePath lies between a project's address and an issue's number.
	issuePath string
	// sharesNumbers says that no issue has the number of a pull request.
	sharesNumbers bool
}

var forgeKinds = map[string]forgeKind{
	"github": {github.Serves, github.Token, github.New, github.TokenHelp, "/issues/", true},
	"gitlab": {gitlab.Serves, gitlab.Token, gitlab.New, gitlab.TokenHelp, "/-/issues/", false},
}

func kindOf(host string) (forgeKind, bool) {
	for _, name := range []string{"github", "gitlab"} {
		if forgeKinds[name].serves(host) {
			return forgeKinds[name], true
		}
	}
	return forgeKind{}, false
}

// trackers are all that can be asked about one repository.
type trackers struct {
	site web.Site
	// kind is zero where the repository is on no known forge.
	kind forgeKind
	// all holds the user's files first, and then the forge.
	all []tracker.Tracker
	// failed says that the forge was to be asked and could not be.
	failed bool
}

func openTrackers(ctx context.Context, repo *git.Repo, opts Options) (*trackers, error) {
	settings := opts.Settings
	t := &trackers{site: siteOf(cmp.Or(settings.TrackerURL, repo.Origin))}
	kind, known := kindOf(t.site.Host)
	switch named, ok := forgeKinds[settings.Tracker]; {
	case settings.TrackerURL != "" && (t.site.Host == "" || git.WithoutCredentials(settings.TrackerURL) != settings.TrackerURL):
		return nil, usage.Errorf("--tracker-url must be the project's address without credentials, as in https://git.example.com/team/app")
	case ok && t.site.Host == "":
		return nil, usage.Errorf("the repository's origin is not on a server; give the project's address with --tracker-url")
	case ok:
		kind = named
		known = true
	case settings.Tracker == "none":
		kind = forgeKind{}
		known = false
	case settings.Tracker != "" && settings.Tracker != "auto":
		return nil, usage.Errorf("there is no tracker %q; choose auto, github, gitlab or none", settings.Tracker)
	case settings.TrackerURL != "" && !known:
		return nil, usage.Errorf("cannot tell what runs at %s; add --tracker github or --tracker gitlab", t.site.Host)
	}
	files, err := issuefile.Open(opts.IssueFiles, t.site.Project, known)
	if err != nil {
		return nil, err
	}
	if t.kind, t.all = kind, []tracker.Tracker{files}; !known {
		return t, nil
	}
	forge, err := t.openForge(ctx, opts)
	t.all = append(t.all, forge)
	return t, err
}

func (t *trackers) openForge(ctx context.Context, opts Options) (*tracker.Cached, error) {
	dir, err := cache.Open()
	if err != nil {
		return nil, err
	}
	key := cache.Key(t.site.Root(), strings.ToLower(t.site.Repo))
	if opts.Anonymous {
		key = cache.Key(key, "anonymous")
	}
	cached := &tracker.Cached{Dir: dir.Path("trackers", key), Progress: opts.Progress}
	if use, err := dir.Use(ctx, cached.Dir, t.site.Repo); err == nil {
		_ = use.Close() // Answers may be removed at any time: they are only asked again.
	}
	if opts.Offline {
		return cached, nil
	}
	if t.site.CanCarryToken() && !opts.Anonymous {
		t.site.Token = t.kind.token(ctx, t.site.Host)
	}
	t.site.Transport = &web.Transport{Dir: cached.Dir, Waiting: opts.Warn}
	cached.Token = t.site.Token != ""
	cached.Failed = func(err error) {
		t.failed = true
		cause := describeFailure(err)
		remedy := "check the network and your token"
		if errors.Is(err, tracker.ErrDenied) {
			remedy = "let the token read the issues and pull requests"
		}
		if cached.Token {
			cause = strings.ReplaceAll(cause, t.site.Token, "***")
		} else {
			remedy = "if it needs a token, " + t.kind.tokenHelp
		}
		opts.Warn(fmt.Sprintf("cannot ask %s about %s: %s. Changes that it has not answered for keep their commit messages as statements, "+
			"and the next run asks again; %s, or pass --offline", t.site.Host, t.site.Repo, cause, remedy))
	}
	cached.Forge, err = t.kind.open(t.site)
	return cached, err
}

// requestPrefix is how net/http starts an error.
var requestPrefix = regexp.MustCompile(`^(?:Get|Post) "[^"]*": `)

func describeFailure(err error) string {
	cause, _, _ := strings.Cut(requestPrefix.ReplaceAllString(err.Error(), ""), "\n")
	return cause
}

var projectPath = regexp.MustCompile(`^[\w.-]+(?:/[\w.-]+)+$`)

// siteOf is zero for a remote that is not a project on a server.
func siteOf(remote string) web.Site {
	parsed, err := url.Parse(git.AsURL(remote))
	if err != nil {
		return web.Site{}
	}
	site := web.Site{Scheme: parsed.Scheme, Project: link.Project{Host: parsed.Host, Repo: strings.TrimSuffix(strings.TrimSuffix(strings.Trim(parsed.Path, "/"), ".git"), "/")}}
	if site.Scheme != "http" && site.Scheme != "https" { // Its port is not the web's.
		site.Scheme = "https"
		site.Host = strings.TrimPrefix(strings.TrimPrefix(parsed.Hostname(), "ssh."), "altssh.")
	}
	if site.Host = strings.TrimPrefix(strings.ToLower(site.Host), "www."); site.Host == "" || !projectPath.MatchString(site.Repo) {
		return web.Site{}
	}
	if alias, _, _ := strings.Cut(site.Host, "-"); parsed.Scheme == "ssh" && (alias == "github.com" || alias == "gitlab.com") {
		site.Host = alias // As in git@github.com-work:team/app.
	}
	return site
}

// address is empty for an issue that is not on a known forge.
func (t *trackers) address(ref link.Ref) string {
	kind := t.kind
	root := t.site.Root()
	if ref.Host != t.site.Host {
		kind = map[string]forgeKind{"github.com": forgeKinds["github"], "gitlab.com": forgeKinds["gitlab"]}[ref.Host]
		root = "https://" + ref.Host
	}
	if kind.issuePath == "" || !ref.Numbered() {
		return ""
	}
	return root + "/" + ref.Repo + kind.issuePath + ref.Key
}
