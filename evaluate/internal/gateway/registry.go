package gateway

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"html"
	"io"
	"net/http"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/fixmine/fixmine/internal/model"
	"github.com/fixmine/fixmine/internal/usage"
)

const (
	registryPath = "/registry/"
	maxPackage   = 256 << 20
)

type registry struct {
	address, accept string
	// route matches what may be asked for, and captures the package's name.
	route *regexp.Regexp
	// link matches the address of a file in a listing, between two other groups.
	link *regexp.Regexp
	env  func(address string) []string
}

var registries = map[string]registry{
	"go": {
		address: "https://proxy.golang.org",
		accept:  "*/*",
		route:   regexp.MustCompile(`^/((?:[\w!~-][\w.!~-]*/)+)@(?:latest|v/[\w!][\w.+!-]*)$`),
		env:     func(at string) []string { return []string{"GOPROXY=" + at} },
	},
	"npm": {
		address: "https://registry.npmjs.org",
		accept:  "application/vnd.npm.install-v1+json",
		route:   regexp.MustCompile(`^/((?:@[\w.-]+/)?\w[\w.-]*)$`),
		link:    regexp.MustCompile(`("tarball"\s*:\s*")([^"]+)(")`),
		env: func(at string) []string {
			return []string{"npm_config_registry=" + at + "/", "npm_config_offline=false", "YARN_NPM_REGISTRY_SERVER=" + at}
		},
	},
	"pypi": {
		address: "https://pypi.org/simple",
		accept:  "text/html",
		route:   regexp.MustCompile(`^/(\w[\w.-]*)/$`),
		link:    regexp.MustCompile(`(href=["'])([^"'#]+)([#"'])`),
		env:     func(at string) []string { return []string{"PIP_INDEX_URL=" + at + "/", "UV_DEFAULT_INDEX=" + at + "/"} },
	},
}

// Registries reads choices of the form NAME or NAME=ADDRESS.
func Registries(choices []string) (map[string]string, error) {
	chosen := map[string]string{}
	for _, choice := range choices {
		name, address, _ := strings.Cut(choice, "=")
		known, ok := registries[name]
		if !ok {
			return nil, usage.Errorf("that is no registry that can be allowed; write go, npm or pypi, with =URL after it for a mirror")
		}
		chosen[name] = strings.TrimRight(cmp.Or(address, known.address), "/")
		if err := model.CheckURL(chosen[name]); err != nil {
			return nil, usage.Errorf("the mirror for %s %w", name, err)
		}
	}
	return chosen, nil
}

// serveRegistry serves a listing, with its files' addresses replaced, or one of those files.
func (x *exchange) serveRegistry() {
	name, rest, _ := strings.Cut(strings.TrimPrefix(x.r.URL.Path, registryPath), "/")
	if x.opts.Registries[name] == "" || x.r.Method != http.MethodGet && x.r.Method != http.MethodHead {
		x.refuse(RefusedOther, "this run allows no such request to a registry")
		return
	}
	r := registries[name]
	address := x.opts.Registries[name] + "/" + rest
	match := r.route.FindStringSubmatch("/" + rest)
	file, listed := x.files.Load(path.Dir(rest))
	switch {
	case listed && strings.HasSuffix(rest, ".metadata"):
		address = file.(string) + ".metadata"
	case listed:
		address = file.(string)
	case match == nil:
		x.refuse(RefusedOther, "that is no package's listing or file")
		return
	case x.project.Is(strings.ReplaceAll(strings.TrimSuffix(match[1], "/"), "!", "")):
		x.refuse(RefusedProject, "that package is the project itself")
		return
	}
	reply, body, err := x.download(address, r.accept)
	if err != nil {
		x.fail(http.StatusBadGateway, "reaching the registry: "+model.WithoutURL(err).Error())
		return
	}
	if reply.StatusCode != http.StatusOK {
		x.fail(reply.StatusCode, "the registry does not give that")
		return
	}
	hasFix, err := packageHolds(body, x.project.Fix)
	if err != nil {
		x.refuse(RefusedOther, "the package cannot be checked: "+err.Error())
		return
	}
	if hasFix {
		x.refuse(RefusedProject, "that package holds a later version of the project")
		return
	}
	if r.link != nil && !listed {
		body = r.link.ReplaceAllFunc(body, func(found []byte) []byte {
			parts := r.link.FindSubmatch(found)
			link := x.localLink(name, reply.Request.URL, html.UnescapeString(string(parts[2])))
			return slices.Concat(parts[1], []byte(link), parts[3])
		})
	}
	x.writeHeader(reply.StatusCode, reply.Header)
	_, _ = x.w.Write(body) // The agent may be gone.
}

// localLink replaces a link in a listing by one through the gateway, which fetches only files that were listed.
func (x *exchange) localLink(registry string, listing *url.URL, link string) string {
	file, err := listing.Parse(link)
	if err != nil {
		return ""
	}
	if file.Host == listing.Host {
		file.User = listing.User
	}
	token := "-/" + rand.Text()
	x.files.Store(token, file.String())
	return "http://" + x.r.Host + registryPath + registry + "/" + token + "/" + url.PathEscape(path.Base(file.Path))
}

func (x *exchange) download(address, accept string) (*http.Response, []byte, error) {
	request, err := http.NewRequestWithContext(x.r.Context(), http.MethodGet, address, nil)
	if err != nil {
		return nil, nil, err
	}
	request.Header.Set("Accept", accept+", */*;q=0.1")
	reply, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, nil, err
	}
	defer reply.Body.Close()
	body, err := io.ReadAll(io.LimitReader(reply.Body, maxPackage+1))
	if len(body) > maxPackage {
		err = fmt.Errorf("the file is larger than %d MiB", maxPackage>>20)
	}
	return reply, body, err
}
