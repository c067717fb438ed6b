package testbed

import (
	"encoding/base64"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/fixmine/fixmine/internal/git"
	"github.com/fixmine/fixmine/internal/language"
	"github.com/fixmine/fixmine/internal/sandbox"
	"github.com/fixmine/fixmine/internal/setup/registries"
	"github.com/fixmine/fixmine/internal/usage"
	"github.com/fixmine/fixmine/task"
)

// credentials are the user's, for private registries. Only installs get them, and no log may show them.
type credentials struct {
	task.Credentials
	// access holds the variables and files that the config names, and secrets the secret texts in those.
	access  language.Access
	secrets []string
}

func readCredentials(named task.Credentials) (credentials, error) {
	c := credentials{Credentials: named}
	for _, name := range named.Env {
		value, ok := os.LookupEnv(name)
		if !ok {
			return c, usage.Errorf("`install_env` names %s, which is not set; set it, or take it out of the config", name)
		}
		c.access.Env = append(c.access.Env, name+"="+value)
		c.secrets = append(c.secrets, value)
	}
	for _, path := range named.Files {
		text, err := os.ReadFile(path)
		if err != nil {
			return c, usage.Errorf("`install_files`: %w; name a file that exists", err)
		}
		target := path
		if inside, ok := strings.CutPrefix(path, language.Home()+"/"); ok {
			target = filepath.Join(sandbox.Home, inside)
		}
		c.access.Show(path, target)
		c.secrets = append(c.secrets, secrets([]string{"FILE=" + string(text)})...)
		for _, match := range secretValue.FindAllStringSubmatch(string(text), -1) {
			c.secrets = append(c.secrets, match[1])
		}
	}
	return c, nil
}

// secretsWith adds the secrets in the registry settings that a language has found.
func (c credentials) secretsWith(found language.Access) []string {
	return append(secrets(found.Env), c.secrets...)
}

// minSecret is the length below which a secret is removed from URLs alone: it
// would match ordinary words.
const minSecret = 6

var (
	// userInfo matches the credentials of a URL. A proxy's may lack the scheme.
	userInfo   = regexp.MustCompile(`(?:^|://)([^/\s]+)@`)
	secretName = regexp.MustCompile(`(?i)(PASSWORD|TOKEN|SECRET)$`)
	// secretValue finds the values in a settings file that are likely to be secret.
	secretValue = regexp.MustCompile(`(?i)(?:password|token|secret|auth)\w*["']?\s*[=:> ]\s*["']?([^\s"'<]+)`)
)

// redact removes secrets, the longest first, since one may hold another.
func redact(text string, secrets []string) string {
	text = git.WithoutCredentials(text)
	longerFirst := func(a, b string) int { return len(b) - len(a) }
	for _, secret := range slices.SortedFunc(slices.Values(secrets), longerFirst) {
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
