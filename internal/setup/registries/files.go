package registries

import (
	"bytes"
	"crypto/tls"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// maxSettings is the size past which a file is a program or a package, and no one's settings.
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
	if bytes.ContainsRune(data, 0) { // It is no text, but a store of keys or the like.
		return path, nil
	}
	text, err := r.settingsText(path, string(data), passwords)
	if err != nil {
		return "", fmt.Errorf("reading %s: %w", path, err)
	}
	if text == string(data) {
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
	if err := file.Close(); err != nil {
		return "", err
	}
	if err := os.WriteFile(file.Name(), data, 0o600); err != nil {
		return "", err
	}
	return file.Name(), os.Chmod(file.Name(), 0o644)
}

var (
	comment    = regexp.MustCompile(`(?m)^[ \t]*[#;].*$`)
	xmlComment = regexp.MustCompile(`(?s)<!--.*?-->`)
	// setting matches a line of pip's, npm's, Yarn's or git's settings.
	setting = regexp.MustCompile(`(?m)^[ \t]*([\w./:@-]*?)(?:[ \t]*=[ \t]*|:?[ \t]+)["']?([^\r\n"']*)["']?[ \t\r]*$`)
	// loginHost matches the hosts that a .netrc or an .npmrc has a login for.
	loginHost = regexp.MustCompile(`(?m)(?:\bmachine\s+|^[ \t]*"?//)([\w.-]+(?::\d+)?)`)
)

// settingsText takes the proxy out of a file, since an installer cannot reach that from the sandbox.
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
		return r.addresses(r.takeMavenProxies(xmlComment.ReplaceAllString(text, "")), passwords), nil
	}
	text = r.takeJavaProxy(text, javaProxyProperty)
	text = setting.ReplaceAllStringFunc(text, func(line string) string {
		match := setting.FindStringSubmatch(line)
		if role := keyRole(match[1]); role != "" {
			r.setProxy(role, strings.TrimSpace(match[2]))
			return ""
		}
		return line
	})
	inForce := comment.ReplaceAllString(text, "")
	for _, match := range loginHost.FindAllStringSubmatch(inForce, -1) {
		r.allowWeb(match[1])
	}
	inForce = r.addresses(inForce, passwords)
	if passwords == Given { // The file may be a bare token, which must stay as it is.
		return text, nil
	}
	return inForce, nil
}

// takeTable treats the settings of Cargo and uv as [reader.variable] does.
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

// composerHosts allows those that Composer's auth.json has a login for.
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
