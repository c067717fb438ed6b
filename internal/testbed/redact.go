package testbed

import (
	"encoding/base64"
	"regexp"
	"slices"
	"strings"

	"github.com/fixmine/fixmine/internal/language"
	"github.com/fixmine/fixmine/internal/setup/registries"
)

// minSecret is the length below which a secret is removed from URLs alone: it
// would match ordinary words.
const minSecret = 6

var (
	// userInfo matches the credentials of a URL. A proxy's may lack the scheme.
	userInfo   = regexp.MustCompile(`(?:^|://)([^/\s]+)@`)
	secretName = regexp.MustCompile(`(?i)(PASSWORD|TOKEN|SECRET)$`)
)

// redact removes secrets, the longest first, since one may hold another.
func redact(text string, secrets []string) string {
	text = language.Redact(text)
	for _, secret := range slices.SortedFunc(slices.Values(secrets), func(a, b string) int { return len(b) - len(a) }) {
		if len(secret) >= minSecret {
			text = strings.ReplaceAll(text, secret, "***")
		}
	}
	return text
}

// secrets lists each credential as it is written, decoded, and as an HTTP header
// has it.
func secrets(env []string) (found []string) {
	for _, pair := range env {
		name, value, _ := strings.Cut(pair, "=")
		if secretName.MatchString(name) {
			found = append(found, value)
		}
		for word := range strings.FieldsSeq(value) {
			for _, match := range userInfo.FindAllStringSubmatch(word, -1) {
				user, password, _ := strings.Cut(match[1], ":") // A token can stand in either place.
				plainUser := registries.Unescape(user)
				plainPassword := registries.Unescape(password)
				header := base64.StdEncoding.EncodeToString([]byte(plainUser + ":" + plainPassword))
				found = append(found, user, password, plainUser, plainPassword, header)
			}
		}
	}
	return found
}
