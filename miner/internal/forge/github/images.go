package github

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"regexp"
	"strings"

	"golang.org/x/net/html"

	"github.com/fixmine/fixmine/miner/internal/issues"
)

var (
	attachment = regexp.MustCompile(`^/(?:user-attachments/assets|storage/user|user/\d+/files|[^/]+/[^/]+/assets)/`)
	// publicStorage holds what is attached on github.com, which redirects to it.
	publicStorage = regexp.MustCompile(
		`^(?:(?:private-)?user-images\.githubusercontent\.com|github-production-user-asset-6210df\.s3\.amazonaws\.com)$`)
)

// Image fetches an attachment. Those of a private repository refuse fine-grained tokens and
// app tokens, so it falls back on the issue's rendered HTML, which links them by signed URLs.
func (c *client) Image(ctx context.Context, shownIn issues.Ref, address string) ([]byte, error) {
	data, err := c.site.Image(ctx, address, c.ownsImage)
	if data != nil || err != nil || c.site.Token == "" || shownIn.Host != c.site.Host || !shownIn.Numbered() {
		return data, err
	}
	parsed, err := url.Parse(address)
	if err != nil || !c.ownsImage(parsed) {
		return nil, nil //nolint:nilerr // An issue may show any text as an address.
	}
	rendered, err := c.rendered(ctx, shownIn)
	signed := signedAddress(rendered, path.Base(parsed.Path))
	if err != nil || signed == "" {
		return nil, err
	}
	anonymous := c.site
	anonymous.Token = ""
	return anonymous.Image(ctx, signed, c.ownsImage)
}

func (c *client) ownsImage(u *url.URL) bool {
	host := strings.ToLower(u.Host)
	onSite := (host == c.site.Host || host == "media."+c.site.Host) && attachment.MatchString(u.Path)
	return u.Scheme == c.site.Scheme && (onSite || c.site.Host == public && publicStorage.MatchString(host))
}

// rendered returns the body of an issue or a pull request as HTML. It is empty for one that cannot be had.
func (c *client) rendered(ctx context.Context, ref issues.Ref) (string, error) {
	request, err := c.api.NewRequest(http.MethodGet, fmt.Sprintf("repos/%s/issues/%s", ref.Repo, ref.Key), nil)
	if err != nil {
		return "", err
	}
	request.Header.Set("Accept", "application/vnd.github.full+json")
	request.Header.Set("Cache-Control", "no-store")
	var answer struct {
		BodyHTML string `json:"body_html"`
	}
	_, err = c.api.Do(ctx, request, &answer)
	if isRefusal(err) || status(err) == http.StatusNotFound || status(err) == http.StatusGone {
		return "", nil
	}
	return answer.BodyHTML, explain(err)
}

// signedAddress finds the image whose file is named after an attachment's id.
func signedAddress(rendered, id string) string {
	tokens := html.NewTokenizer(strings.NewReader(rendered))
	for tokens.Next() != html.ErrorToken {
		token := tokens.Token()
		for _, attribute := range token.Attr {
			if token.Data != "img" || attribute.Key != "src" {
				continue
			}
			source, err := url.Parse(attribute.Val)
			if err != nil || source.RawQuery == "" {
				continue
			}
			// The file is ID, or NUMBER-ID.png.
			name := "-" + path.Base(source.Path)
			if strings.HasSuffix(name, "-"+id) || strings.HasSuffix(strings.TrimSuffix(name, path.Ext(name)), "-"+id) {
				return attribute.Val
			}
		}
	}
	return ""
}
