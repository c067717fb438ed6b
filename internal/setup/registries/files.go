package registries

import (
	"bytes"
	"crypto/tls"
	"encoding/json"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/tdewolff/parse/v2"
	xmllex "github.com/tdewolff/parse/v2/xml"
)

// maxSettings is the size above which a file is taken for a program or a package, and not for settings.
const maxSettings = 1 << 20

// file returns what the sandbox is shown in place of a path: the path itself, a changed copy, or "" for nothing.
func (r *reader) file(path string, passwords Passwords) (string, error) {
	info, err := os.Stat(path)
	if err != nil {
		return "", err
	}
	if !info.Mode().IsRegular() || info.Size() > maxSettings {
		return path, nil
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	isKey := bytes.Contains(data, []byte("PRIVATE KEY-----"))
	if passwords == Withheld && isKey {
		r.withheld = true
		return "", nil
	}
	if isKey || bytes.Contains(data, []byte("-----BEGIN CERTIFICATE")) {
		r.takeCertificates(data)
		return path, nil
	}
	if bytes.ContainsRune(data, 0) { // A binary file, such as a key store.
		return path, nil
	}
	given := strings.TrimPrefix(string(data), "\ufeff") // A byte order mark would hide the first setting.
	text, err := r.settingsText(path, given, passwords)
	if err != nil {
		return "", fmt.Errorf("reading %s: %w", path, err)
	}
	if text == given {
		return path, nil
	}
	return r.write([]byte(text))
}

func (r *reader) takeCertificates(data []byte) {
	if identity, err := tls.X509KeyPair(data, data); err == nil {
		r.identities = append(r.identities, identity)
	} else if !bytes.Contains(data, []byte("PRIVATE KEY-----")) && !bytes.Contains(r.authorities, data) {
		r.authorities = append(append(r.authorities, data...), '\n')
	}
}

// write makes a file that the sandbox's user can read. The cache directory around it is private.
func (r *reader) write(data []byte) (string, error) {
	file, err := os.CreateTemp(r.dir, "")
	if err != nil {
		return "", err
	}
	_, err = file.Write(data)
	return file.Name(), errors.Join(err, file.Chmod(0o644), file.Close())
}

// settingsText records the hosts and the proxy that a settings file names, and returns the text for
// the sandbox. That text lacks the user's proxy, which an installer cannot reach from there.
func (r *reader) settingsText(path, text string, passwords Passwords) (string, error) {
	var table map[string]any
	if filepath.Ext(path) == ".toml" && toml.Unmarshal([]byte(text), &table) == nil {
		r.takeTable(table, passwords)
		written, err := toml.Marshal(table)
		return string(written), err
	}
	if passwords == Withheld && secretName.MatchString(text) {
		r.withheld = true
		return "", nil
	}
	r.composerHosts(text)
	if strings.Contains(text, "<settings") {
		return r.addresses(r.takeMavenProxies(withoutXMLComments(text)), passwords), nil
	}
	return r.takeLines(text, passwords), nil
}

// takeLines reads the formats that have a setting on each line: those of pip, npm, Yarn, git and Gradle, and netrc.
// The user may name a file of any kind, even a bare token, so lines are removed but never reformatted.
func (r *reader) takeLines(text string, passwords Passwords) string {
	lines := strings.Split(text, "\n")
	r.takeGradleProxy(lines)
	inForce := make([]string, len(lines))
	for i, line := range lines {
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, "#") || strings.HasPrefix(line, ";") {
			continue
		}
		if key, value, ok := cutSetting(line); ok && keyRole(key) != "" {
			r.setProxy(keyRole(key), value)
			lines[i] = ""
		}
		if login, ok := strings.CutPrefix(strings.TrimPrefix(line, `"`), "//"); ok { // npm's //HOST/:_authToken=…
			r.allowWeb(leadingHost.FindString(login))
		}
		inForce[i] = lines[i]
	}
	text = strings.Join(inForce, "\n")
	words := strings.Fields(text)
	for i := 1; i < len(words); i++ {
		if words[i-1] == "machine" { // netrc's machine HOST
			r.allowWeb(leadingHost.FindString(words[i]))
		}
	}
	text = r.addresses(text, passwords)
	if passwords == Given { // A bare token may look like a comment, and must stay as it is.
		return strings.Join(lines, "\n")
	}
	return text
}

// leadingHost matches no wildcard, which would allow more than the one host.
var leadingHost = regexp.MustCompile(`^[\w.-]+(:\d+)?`)

// cutSetting splits `key = value`, `key: value` or `key value`. The value may be in quotes, but has none inside.
func cutSetting(line string) (key, value string, ok bool) {
	end := strings.IndexAny(line, "= \t")
	if end < 0 {
		return "", "", false
	}
	value = strings.TrimPrefix(strings.TrimSpace(line[end:]), "=")
	value = strings.Trim(value, "\"' \t")
	return strings.TrimSuffix(line[:end], ":"), value, !strings.ContainsAny(value, `"'`)
}

// takeGradleProxy records and blanks the lines of gradle.properties that set a JVM's proxy options.
func (r *reader) takeGradleProxy(lines []string) {
	var options []string
	for i, line := range lines {
		property, ok := strings.CutPrefix(strings.TrimSpace(line), "systemProp.")
		end := strings.IndexAny(property, "=:")
		if !ok || end < 0 {
			continue
		}
		option := "-D" + strings.TrimSpace(property[:end]) + "=" + strings.TrimSpace(property[end+1:])
		if match := javaProxyOption.FindStringIndex(option); match != nil && match[0] == 0 {
			options = append(options, option)
			lines[i] = ""
		}
	}
	r.takeJavaProxy(strings.Join(options, " "))
}

// withoutXMLComments uses a lexer, which unlike encoding/xml accepts any encoding and any malformed document.
// It also drops a DOCTYPE, which can hold comments and the address of a DTD.
func withoutXMLComments(text string) string {
	input := parse.NewInputString(text)
	lexer := xmllex.NewLexer(input)
	var kept strings.Builder
	for {
		start := input.Offset()
		token, _ := lexer.Next()
		if token == xmllex.ErrorToken {
			return kept.String() + text[start:]
		}
		if token != xmllex.CommentToken && token != xmllex.DOCTYPEToken {
			kept.WriteString(text[start:input.Offset()])
		}
	}
}

// takeTable does for the TOML settings of Cargo and uv what [reader.variable] does for a variable.
func (r *reader) takeTable(table map[string]any, passwords Passwords) {
	for key, value := range table {
		_, isTable := value.(map[string]any)
		switch role := keyRole(key); {
		case role != "" && !isTable: // A mirror may be called [source.proxy].
			r.setProxy(role, strings.Join(wordsOf(value), ","))
			delete(table, key)
		case passwords == Withheld && (secretName.MatchString(key) || key == "credential-provider"):
			r.withheld = true
			delete(table, key)
		case key == "env": // Cargo's variables for the programs that it runs may name any server.
			allowed := r.hosts
			table[key] = r.takeValue(value, passwords)
			r.hosts = allowed
		case key == "allow-insecure-host":
			r.unverified = append(r.unverified, wordsOf(value)...)
		default:
			table[key] = r.takeValue(value, passwords)
		}
	}
}

func (r *reader) takeValue(value any, passwords Passwords) any {
	switch value := value.(type) {
	case string:
		return r.addresses(value, passwords)
	case map[string]any:
		r.takeTable(value, passwords)
	case []any:
		for i := range value {
			value[i] = r.takeValue(value[i], passwords)
		}
	}
	return value
}

func wordsOf(value any) []string {
	list, isList := value.([]any)
	if !isList {
		list = []any{value}
	}
	var words []string
	for _, item := range list {
		words = append(words, fmt.Sprint(item))
	}
	return words
}

// takeMavenProxies returns Maven's settings without their proxies, of which Maven takes the first that is active.
func (r *reader) takeMavenProxies(text string) string {
	decoder := xml.NewDecoder(strings.NewReader(text))
	decoder.CharsetReader = func(_ string, input io.Reader) (io.Reader, error) { return input, nil }
	for {
		offset := decoder.InputOffset()
		token, err := decoder.Token()
		if err != nil {
			return text // Maven says what is wrong with it, if anything.
		}
		start, ok := token.(xml.StartElement)
		if !ok || start.Name.Local != "proxies" {
			continue
		}
		var proxies struct {
			All []javaProxy `xml:"proxy"`
		}
		if decoder.DecodeElement(&proxies, &start) != nil {
			return text
		}
		for _, proxy := range slices.Backward(proxies.All) {
			if proxy.Active != "false" {
				r.setJavaProxy(forTool, proxy)
			}
		}
		return text[:offset] + text[decoder.InputOffset():]
	}
}

// composerHosts allows the hosts that Composer's auth.json has a login for.
func (r *reader) composerHosts(text string) {
	var kinds map[string]json.RawMessage
	_ = json.Unmarshal([]byte(text), &kinds) // Other files have no such hosts.
	for _, kind := range []string{"http-basic", "bearer", "github-oauth", "gitlab-oauth", "gitlab-token"} {
		var logins map[string]json.RawMessage
		_ = json.Unmarshal(kinds[kind], &logins)
		for host := range logins {
			r.allowWeb(host)
		}
	}
}
