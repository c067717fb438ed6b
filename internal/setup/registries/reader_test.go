package registries

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/fixmine/fixmine/internal/language"
	"github.com/fixmine/fixmine/internal/sandbox"
	"github.com/fixmine/fixmine/internal/sandbox/egress"
	"github.com/fixmine/fixmine/internal/testutil"
)

// No test in this file makes a connection.

// readOne reads a file, or a variable if name ends in "=". It returns what the sandbox gets of it.
func readOne(t *testing.T, name, text string, passwords Passwords) (*reader, string) {
	t.Helper()
	r := &reader{dir: t.TempDir(), proxies: map[string]string{}}
	found := language.Access{Env: []string{name + text}}
	if !strings.HasSuffix(name, "=") {
		path := filepath.Join(r.dir, name)
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		found = language.Access{Mounts: []sandbox.Mount{{Source: path, Target: "/settings"}}}
	}
	if err := r.take(found, passwords); err != nil {
		t.Fatal(err)
	}
	given := strings.TrimPrefix(strings.Join(r.access.Env, ""), name)
	for _, mount := range r.access.Mounts {
		data, err := os.ReadFile(mount.Source)
		if err != nil {
			t.Fatal(err)
		}
		given += string(data)
	}
	return r, given
}

func TestWhichHostsASettingAllows(t *testing.T) {
	for _, c := range []struct{ name, text, want string }{
		{"GOPROXY=", "https://a.example|b.example:81,direct", "b.example:81 a.example:443"},
		{"GOPRIVATE=", "*", ""},
		{"GOSUMDB=", "a.example+key", "a.example:443 a.example:80"},
		{"PIP_TRUSTED_HOST=", "* localhost a.example:81", "a.example:81"},
		{"COMPOSER_AUTH=", `{"bearer": {"a.example:81": "x"}}`, "a.example:81"},
		{"MAVEN_OPTS=", "-Dmirror=http://a.example -Dreport=http://b.example", "a.example:80"},
		{"HTTPS_PROXY=", "http://a.example", ""},
		{"config.toml", "[env]\nA = 'http://b.example'\n[source.proxy]\nurls = ['ssh://git@a.example']", "a.example:22"},
		{".netrc", "# machine b.example\nmachine\n  a.example:81 login me\nmachine * login me", "a.example:81"},
		{".npmrc", "; registry=http://b.example\r\n//a.example:81/:_authToken=x\r\n//*/:_authToken=x", "a.example:81"},
		{".yarnrc.yml", "npmRegistries:\n  \"//a.example:81\":\n    npmAlwaysAuth: true", "a.example:81"},
		{".netrc", "\ufeffmachine a.example:81 login me", "a.example:81"},
		{".npmrc", "\ufeff; registry=http://b.example\nregistry=http://a.example", "a.example:80"},
		{"settings.xml", "<!DOCTYPE settings [ <!-- http://b.example --> ]><settings>http://a.example</settings>", "a.example:80"},
		{"settings.xml", "<settings>\xe9<!-- http://b.example --><a>&nbsp;http://a.example</b>", "a.example:80"},
	} {
		var want []egress.Host
		for text := range strings.FieldsSeq(c.want) {
			host, _ := egress.ParseHost(text)
			want = append(want, host)
		}
		if r, _ := readOne(t, c.name, c.text, Given); !slices.Equal(r.hosts, want) {
			t.Errorf("%s %q: got %v, want %s", c.name, c.text, r.hosts, c.want)
		}
	}
}

func TestTheUsersProxyIsTakenOutOfEachFormat(t *testing.T) {
	const proxy = "http://me:s3cret@p.example:81"
	const gradle = "@Host=p.example\n @Port : 81\n@User=me\r\n@Password=s3cret\n"
	for _, c := range []struct{ name, text, want string }{
		{"ALL_PROXY=", proxy, ""},
		{"pip.conf", "[global]\nproxy = " + proxy + "\r\n# proxy = old", "[global]\n\n# proxy = old"},
		{".npmrc", "https-proxy=" + proxy + "\nproxy=null\na=b", "\n\na=b"},
		{".yarnrc", `https-proxy "` + proxy + `"`, ""},
		{".yarnrc.yml", "httpsProxy: '" + proxy + "'", ""},
		{"config.toml", "[http]\nproxy = '" + proxy + "'", "[http]\n"},
		{"gradle.properties", strings.ReplaceAll(gradle, "@", "systemProp.https.proxy") + "systemProp.a=b", "\n\n\n\nsystemProp.a=b"},
		{"settings.xml", "<settings><proxies><proxy><active>false</active><host>off.example</host></proxy><proxy>" +
			"<host>p.example</host><port>81</port><username>me</username><password>s3cret</password>" +
			"</proxy></proxies></settings>", "<settings></settings>"},
	} {
		r, got := readOne(t, c.name, c.text, Given)
		if upstream := r.policy().Upstream.HTTPSProxy; upstream != proxy || got != c.want {
			t.Errorf("%s: the proxy is %q, and the sandbox gets %q", c.name, upstream, got)
		}
	}
}

func TestWhatBecomesOfAPassword(t *testing.T) {
	const index = "https://me:s3cret%21@a.example/simple"
	for _, c := range []struct {
		name, text string
		passwords  Passwords
		want       string
	}{
		{"INDEX=", index, Given, index},
		{"INDEX=", index, OnHost, "https://fixmine:kept-outside-1@a.example/simple"},
		{"INDEX=", "https://me:pw@a.example", Withheld, "https://a.example"},
		{"OWN_TOKEN=", "abc", Withheld, ""},
		{"JAVA_OPTS=", "-Xmx1g -DstorePassword='a b'", Withheld, "-Xmx1g "},
		{"pip.conf", "# " + index + "\nindex-url = " + index, OnHost, "\nindex-url = https://fixmine:kept-outside-1@a.example/simple"},
		{".npmrc", "_auth=abc", Withheld, ""},
		{"config.toml", "[registry]\ntoken = 'abc'", Withheld, "[registry]\n"},
		{"client.pem", "-----BEGIN PRIVATE KEY-----", Withheld, ""},
		{"token", "#abc", Given, "#abc"},
	} {
		r, got := readOne(t, c.name, c.text, c.passwords)
		if got != c.want || r.withheld != (c.passwords == Withheld) {
			t.Errorf("%s %q: got %q, withheld: %v", c.name, c.text, got, r.withheld)
		}
		if logins := r.policy().Logins; c.passwords == OnHost && logins[0].Registry.String() != "https://me:s3cret%21@a.example" {
			t.Errorf("%s: the proxy has %v", c.name, logins)
		}
	}
}

func TestOnlyCommentsAreTakenOutOfXML(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"<a>", "</a >", "<b c='d\n'/>", "<?xml v='1' ?>", "\xe9", "&x;", "\n", "<![CDATA[<]]>", "<!--<a>-->"})
	testutil.CheckProperty(t, 100, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(pieces).Draw(t, "pieces"), "")
		if got := withoutXMLComments(text); got != strings.ReplaceAll(text, "<!--<a>-->", "") {
			t.Fatalf("got %q", got)
		}
	})
}

func TestAnInstallIsPointedAtItsProxy(t *testing.T) {
	install, err := Open(Settings{
		Found:     language.Access{Env: []string{"INDEX=https://me:s3cret@a.example"}},
		Env:       map[string]string{"PIP_INDEX_URL": "http://localhost:81", "API_URL": "http://localhost:82"},
		Hosts:     []string{"localhost:83"},
		Passwords: OnHost,
	}, t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer install.Close()
	spec := sandbox.Spec{Env: append(install.Access.Env, "pip_proxy=old.example", "JAVA_OPTS=-Dhttp.proxyHost=old.example")}
	install.Connect(&spec)
	env := strings.Join(spec.Env, "\n")
	for text, want := range map[string]bool{
		"s3cret": false, "old.example": false,
		"\nHTTPS_PROXY=http://127.0.0.1:31287": true, "-Dhttps.proxyPort=31287": true, "SSL_CERT_FILE=" + bundlePath: true,
	} {
		if strings.Contains(env, text) != want {
			t.Errorf("has %q: %v\n%s", text, !want, env)
		}
	}
	if !slices.Equal(spec.Listener.MorePorts, []int{81, 83}) {
		t.Errorf("the ports are %v", spec.Listener.MorePorts)
	}
	if install.Hint("localhost:81 said no") != "" || !strings.Contains(install.Hint("localhost port 82"), "localhost:82") {
		t.Error("a hint must be given for closed ports, and only for them")
	}
}
