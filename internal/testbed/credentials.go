package testbed

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/fixmine/fixmine/internal/language"
	"github.com/fixmine/fixmine/internal/sandbox"
	"github.com/fixmine/fixmine/internal/usage"
	"github.com/fixmine/fixmine/task"
)

// secretValue finds the values in a settings file that are likely to be secret.
var secretValue = regexp.MustCompile(`(?i)(?:password|token|secret|auth)\w*["']?\s*[=:> ]\s*["']?([^\s"'<]+)`)

// readCredentials returns what installs get of the user's, and the texts that no log may have.
func readCredentials(named task.Credentials) (access language.Access, hidden []string, err error) {
	for _, name := range named.Env {
		value, ok := os.LookupEnv(name)
		if !ok {
			return access, nil, usage.Errorf("`install_env` names %s, which is not set; set it, or take it out of the config", name)
		}
		access.Env = append(access.Env, name+"="+value)
		hidden = append(hidden, value)
	}
	for _, path := range named.Files {
		text, err := os.ReadFile(path)
		if err != nil {
			return access, nil, usage.Errorf("`install_files`: %w; name a file that exists", err)
		}
		target := path
		if inside, ok := strings.CutPrefix(path, language.Home()+"/"); ok {
			target = filepath.Join(sandbox.Home, inside)
		}
		access.Show(path, target)
		hidden = append(hidden, secrets([]string{"FILE=" + string(text)})...)
		for _, match := range secretValue.FindAllStringSubmatch(string(text), -1) {
			hidden = append(hidden, match[1])
		}
	}
	return access, hidden, nil
}
