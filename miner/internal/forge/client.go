package forge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/fixmine/fixmine/internal/git"
	"github.com/fixmine/fixmine/internal/usage"
	"github.com/fixmine/fixmine/miner/internal/issues"
	"github.com/fixmine/fixmine/task"
)

// Options say which forge to ask, and how.
type Options struct {
	// Origin is the repository's remote. Tracker and TrackerURL, the flags of those names, override it.
	Origin, Tracker, TrackerURL string
	// Offline uses the cache alone.
	Offline bool
	// Anonymous asks without the user's token, and uses no answer that was given to one.
	Anonymous bool
	Progress  func(task.Progress)
	Warn      func(string)
}

// Client asks one project's forge what the cache cannot answer. When the forge fails, the client
// warns and stops asking, so its only errors are the context's and the disk's. The client of a
// repository on no known forge answers nothing.
type Client struct {
	opts  Options
	kinds []Kind
	site  Site
	// kind is zero if the repository is on no known forge.
	kind Kind
	// dir is the project's directory in the cache.
	dir string
	// api is nil if the forge is not to be asked, or has failed.
	api API
	// failed says that a failure or a refusal has been reported.
	failed bool
}

// Open returns the client of the forge that opts name, which is one of kinds. It sends no request.
func Open(ctx context.Context, kinds []Kind, opts Options) (*Client, error) {
	site := siteOf(cmp.Or(opts.TrackerURL, opts.Origin))
	kind, err := chooseKind(kinds, site.Host, opts)
	if err != nil {
		return nil, err
	}
	c := &Client{opts: opts, kinds: kinds, site: site, kind: kind}
	if !c.Known() {
		return c, nil
	}
	c.dir, err = cacheDir(ctx, site, opts.Anonymous)
	if err != nil || opts.Offline {
		return c, err
	}
	if site.canCarryToken() && !opts.Anonymous {
		c.site.Token = kind.Token(ctx, site.Host)
	}
	c.site.Transport = &transport{base: network, dir: c.dir, warn: opts.Warn}
	c.api, err = kind.Open(c.site)
	return c, err
}

// chooseKind returns the zero Kind if no forge is to be asked.
func chooseKind(kinds []Kind, host string, opts Options) (Kind, error) {
	if opts.TrackerURL != "" && (host == "" || git.WithoutCredentials(opts.TrackerURL) != opts.TrackerURL) {
		return Kind{}, usage.Errorf("--tracker-url must be the project's address without credentials, " +
			"as in https://git.example.com/team/app")
	}
	auto := opts.Tracker == "" || opts.Tracker == "auto"
	var names []string
	for _, kind := range kinds {
		if kind.Name == opts.Tracker && host == "" {
			return Kind{}, usage.Errorf("the repository's origin is not on a server; give the project's address with --tracker-url")
		}
		if kind.Name == opts.Tracker || auto && kind.Serves(host) {
			return kind, nil
		}
		names = append(names, kind.Name)
	}
	if !auto && opts.Tracker != "none" {
		return Kind{}, usage.Errorf("there is no tracker %q; choose auto, %s or none", opts.Tracker, strings.Join(names, ", "))
	}
	if auto && opts.TrackerURL != "" {
		return Kind{}, usage.Errorf("cannot tell what runs at %s; add --tracker %s", host, strings.Join(names, " or --tracker "))
	}
	return Kind{}, nil
}

// Known reports whether the repository is on a forge that can be asked.
func (c *Client) Known() bool { return c.kind.Name != "" }

// Project is the repository on its server. It is zero for one that is on none.
func (c *Client) Project() issues.Project { return c.site.Project }

// SharesNumbers reports whether the forge numbers issues and pull requests in one sequence.
func (c *Client) SharesNumbers() bool { return c.kind.SharesNumbers }

// Failed reports whether the forge has failed or refused to answer something.
func (c *Client) Failed() bool { return c.failed }

// IssueURL is empty for an issue that is neither on this forge nor on a public one.
func (c *Client) IssueURL(ref issues.Ref) string {
	if !ref.Numbered() {
		return ""
	}
	if ref.Host == c.site.Host && c.Known() {
		return c.site.Root() + "/" + ref.Repo + c.kind.IssuePath + ref.Key
	}
	for _, kind := range c.kinds {
		if ref.Host == kind.PublicHost && ref.Host != c.site.Host {
			return "https://" + ref.Host + "/" + ref.Repo + kind.IssuePath + ref.Key
		}
	}
	return ""
}

// requestPrefix is how net/http starts an error.
var requestPrefix = regexp.MustCompile(`^(?:Get|Post) "[^"]*": `)

// fail warns of err, with its remedy and without the token.
func (c *Client) fail(err error) {
	c.failed = true
	cause, _, _ := strings.Cut(requestPrefix.ReplaceAllString(err.Error(), ""), "\n")
	remedy := "check the network and your token"
	if errors.Is(err, ErrDenied) {
		remedy = "let the token read the issues and pull requests"
	}
	if c.site.Token != "" {
		cause = strings.ReplaceAll(cause, c.site.Token, "***")
	} else {
		remedy = "if it needs a token, " + c.kind.TokenHelp
	}
	c.opts.Warn(fmt.Sprintf("cannot ask %s about %s: %s. Changes that it has not answered for keep their commit messages "+
		"as statements, and the next run asks again; %s, or pass --offline", c.site.Host, c.site.Repo, cause, remedy))
}
