package testbed

import (
	"encoding/base64"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/fixmine/fixmine/internal/toolchain"
)

// minSecret is the length below which a secret is removed from URLs alone: it
// would match ordinary words.
const minSecret = 6

var (
	// userInfo matches the credentials of a URL. A proxy's may lack the scheme.
	userInfo   = regexp.MustCompile(`(?:^|://)([^/\s]+)@`)
	secretName = regexp.MustCompile(`(?i)(PASSWORD|TOKEN|SECRET)$`)
)

// redact removes the credentials that the user's registry settings hold.
func redact(text string, env []string) string {
	text = toolchain.Redact(text)
	for _, secret := range secrets(env) {
		text = strings.ReplaceAll(text, secret, "***")
	}
	return text
}

// secrets lists each credential as it is written, decoded, and as an HTTP header
// has it. The longest come first, since one may hold another.
func secrets(env []string) (found []string) {
	for _, pair := range env {
		name, value, _ := strings.Cut(pair, "=")
		if secretName.MatchString(name) {
			found = append(found, value)
		}
		for word := range strings.FieldsSeq(value) {
			for _, match := range userInfo.FindAllStringSubmatch(word, -1) {
				user, password, _ := strings.Cut(match[1], ":") // A token can stand in either place.
				header := base64.StdEncoding.EncodeToString([]byte(unescape(user) + ":" + unescape(password)))
				found = append(found, user, password, unescape(user), unescape(password), header)
			}
		}
	}
	found = slices.DeleteFunc(found, func(secret string) bool { return len(secret) < minSecret })
	slices.SortStableFunc(found, func(a, b string) int { return len(b) - len(a) })
	return found
}

func unescape(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}
