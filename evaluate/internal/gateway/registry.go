package gateway

import (
	"bytes"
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

	"github.com/fixmine/fixmine/internal/usage"
)

const (
	registryPath = "/registry/"
	maxPackage   = 256 << 20
)

type registry struct {
	name, address, accept string
	// route matches what may be asked for, and captures the package's name.
	route *regexp.Regexp
	// link matches the address of a file in a listing, between two other groups.
	link *regexp.Regexp
	env  func(address string) []string
}

var registries = []registry{
	{
		"go", "https://proxy.golang.org", "*/*", regexp.MustCompile(`^/((?:[\w!~-][\w.!~-]*/)+)@(?:latest|v/[\w!][\w.+!-]*)$`), nil,
		func(address string) []string { return []string{"GOPROXY=" + address} },
	},
	{
		"npm", "https://registry.npmjs.org", "application/vnd.npm.install-v1+json", regexp.MustCompile(`^/((?:@[\w.-]+/)?\w[\w.-]*)$`), regexp.MustCompile(`("tarball"\s*:\s*")([^"]+)(")`),
		func(address string) []string {
			return []string{"npm_config_registry=" + address + "/", "npm_config_offline=false", "YARN_NPM_REGISTRY_SERVER=" + address}
		},
	},
	{
		"pypi", "https://pypi.org/simple", "text/html", regexp.MustCompile(`^/(\w[\w.-]*)/$`), regexp.MustCompile(`(href=["'])([^"'#]+)([#"'])`),
		func(address string) []string {
			return []string{"PIP_INDEX_URL=" + address + "/", "UV_DEFAULT_INDEX=" + address + "/"}
		},
	},
}

// Registries reads choices of the form NAME or NAME=ADDRESS.
func Registries(choices []string) (map[string]string, error) {
	chosen := map[string]string{}
	for _, choice := range choices {
		name, address, _ := strings.Cut(choice, "=")
		i := slices.IndexFunc(registries, func(r registry) bool { return r.name == name })
		if i < 0 {
			return nil, usage.Errorf("that is no registry that can be allowed; write go, npm or pypi, with =URL after it for a mirror")
		}
		chosen[name] = strings.TrimRight(cmp.Or(address, registries[i].address), "/")
		if _, err := webURL(chosen[name]); err != nil {
			return nil, usage.Errorf("the mirror for %s %w", name, err)
		}
	}
	return chosen, nil
}

// registry serves a listing, with its files' addresses replaced, or one of those files.
func (x *exchange) registry() {
	name, rest, _ := strings.Cut(strings.TrimPrefix(x.r.URL.Path, registryPath), "/")
	i := slices.IndexFunc(registries, func(r registry) bool { return r.name == name })
	if i < 0 || x.opts.Registries[name] == "" || x.r.Method != http.MethodGet && x.r.Method != http.MethodHead {
		x.refuse(RefusedOther, "this run allows no such request to a registry")
		return
	}
	r := registries[i]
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
		x.fail(http.StatusBadGateway, "reaching the registry: "+withoutURL(err).Error())
		return
	} else if reply.StatusCode != http.StatusOK {
		x.fail(reply.StatusCode, "the registry does not give that")
		return
	}
	if holder, err := findFix(body, x.project.Fix); err != nil {
		x.refuse(RefusedOther, "the package cannot be checked: "+err.Error())
		return
	} else if holder != "" {
		x.refuse(RefusedProject, "that package holds a later version of the project")
		return
	}
	if r.link != nil && !listed {
		body = r.link.ReplaceAllFunc(body, func(found []byte) []byte {
			parts := r.link.FindSubmatch(found)
			return slices.Concat(parts[1], []byte(x.tokenFor(name, reply.Request.URL, html.UnescapeString(string(parts[2])))), parts[3])
		})
	}
	x.begin(reply)
	_, _ = x.w.Write(body) // The agent may be gone.
}

func (x *exchange) tokenFor(registry string, listing *url.URL, link string) string {
	file, err := listing.Parse(link)
	if err != nil {
		return ""
	} else if file.Host == listing.Host {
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
	var body bytes.Buffer
	if _, err = body.ReadFrom(io.LimitReader(reply.Body, maxPackage+1)); body.Len() > maxPackage {
		err = fmt.Errorf("the file is larger than %d MiB", maxPackage>>20)
	}
	return reply, body.Bytes(), err
}
