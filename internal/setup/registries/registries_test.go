package registries_test

import (
	"cmp"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/fixmine/fixmine/internal/language"
	"github.com/fixmine/fixmine/internal/sandbox"
	"github.com/fixmine/fixmine/internal/setup/registries"
	"github.com/fixmine/fixmine/internal/testutil"
	"github.com/fixmine/fixmine/internal/testutil/sandboxtest"
)

// server is one of the test's own, on the loopback. It answers with the password that it was sent.
type server struct {
	*httptest.Server
	host     string
	mu       sync.Mutex
	requests []string
}

func serve(t *testing.T, start func(http.Handler) *httptest.Server) *server {
	s := new(server)
	s.Server = start(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.requests = append(s.requests, strings.TrimSpace(r.Method+" "+r.Host+" "+r.Header.Get("Proxy-Authorization")))
		if to := r.URL.Query().Get("to"); to != "" {
			http.Redirect(w, r, to, http.StatusFound)
			return
		}
		_, password, _ := r.BasicAuth()
		fmt.Fprintln(w, cmp.Or(password, "served"))
	}))
	t.Cleanup(s.Close)
	s.host = s.Listener.Addr().String()
	return s
}

func (s *server) asked() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// run returns what a script prints in a real sandbox, and what its proxy has noted.
func run(t *testing.T, settings registries.Settings, script string) (output, problems string) {
	t.Helper()
	testutil.NeedProgram(t, "curl")
	install, err := registries.Open(settings, t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer install.Close()
	var out strings.Builder
	spec := sandbox.Spec{
		Argv: []string{"sh", "-c", `get() { curl -fs -m 20 "$@" || echo refused; }; ` + script},
		Env:  install.Access.Env, Mounts: install.Access.Mounts, Stdout: &out, Stderr: &out,
	}
	install.Connect(&spec)
	if _, err := sandboxtest.Open(t).Run(t.Context(), spec); err != nil {
		t.Fatal(err)
	}
	return strings.Join(strings.Fields(out.String()), " "), strings.Join(install.Problems(), "\n")
}

func shown(t *testing.T, name, text string) sandbox.Mount {
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return sandbox.Mount{Source: path, Target: "/settings/" + name}
}

func TestAServiceOnTheHostIsOutOfReach(t *testing.T) {
	service := serve(t, httptest.NewServer)
	registry := serve(t, httptest.NewServer)
	_, port, _ := net.SplitHostPort(service.host)
	settings := registries.Settings{Found: language.Access{Env: []string{"INDEX=" + registry.URL, "PORT=" + port}}}
	// An empty --noproxy asks the proxy for the loopback too, and -p asks it for a tunnel.
	got, problems := run(t, settings, `get $INDEX; get --noproxy '' $INDEX; get --noproxy '' -p $INDEX
		for host in 127.0.0.1 localhost '[::ffff:127.0.0.1]'; do
			get http://$host:$PORT; get --noproxy '' http://$host:$PORT; get --noproxy '' -p http://$host:$PORT
		done
		get --noproxy '' -L "$INDEX/?to=http://127.0.0.1:$PORT"`)
	if want := "served served served" + strings.Repeat(" refused", 10); got != want || len(service.asked()) > 0 {
		t.Errorf("got %q, and the service was asked %q", got, service.asked())
	}
	if !strings.Contains(problems, service.host) || !strings.Contains(problems, "`install_hosts`") {
		t.Errorf("the problems are %q", problems)
	}
	settings.Hosts = []string{"localhost:" + port}
	if got, _ := run(t, settings, `get http://localhost:$PORT; get --noproxy '' http://127.0.0.1:$PORT`); got != "served served" {
		t.Errorf("with the host added, got %q", got)
	}
}

func TestEachKindOfSettingNamesARegistry(t *testing.T) {
	registry := serve(t, httptest.NewServer)
	file := func(name, text string) registries.Settings {
		mount := shown(t, name, strings.ReplaceAll(text, "HOST", registry.host))
		return registries.Settings{Named: language.Access{Mounts: []sandbox.Mount{mount}}, Passwords: registries.OnHost}
	}
	variable := func(pair string) registries.Settings {
		return registries.Settings{Found: language.Access{Env: []string{pair}}}
	}
	for i, c := range []struct {
		settings registries.Settings
		want     string
	}{
		{variable("GOPROXY=https://a.example|" + registry.host + ",direct"), "served"},
		{variable("UV_INDEX=own=" + registry.URL + "/simple"), "served"},
		{variable("JAVA_TOOL_OPTIONS=-Xmx1g -Dmaven.repo.remote=" + registry.URL), "served"},
		{variable("JAVA_TOOL_OPTIONS=-Dotel.exporter.otlp.endpoint=" + registry.URL + " -Dmirror=x"), "refused"},
		{file("config.toml", "[env]\nAPI_URL = 'http://HOST/'"), "refused"},
		{variable("NO_PROXY=" + registry.host), "refused"},
		{variable("HTTPS_PROXY=" + registry.URL), "refused"},
		{file("config.toml", "[source.own]\nregistry = 'sparse+http://HOST/'"), "served"},
		{file("config.toml", "[source.proxy]\nregistry = 'sparse+http://HOST/'"), "served"},
		{file(".npmrc", "//HOST/:_authToken=abc"), "served"},
		{file(".npmrc", "; registry=http://HOST/"), "refused"},
		{file("settings.xml", "<settings><mirrors><mirror><url>http://HOST/m2</url></mirror></mirrors></settings>"), "served"},
		{file("settings.xml", "<settings><!-- <url>http://HOST/m2</url> --></settings>"), "refused"},
		{file("auth.json", `{"bearer": {"HOST": "abc"}}`), "served"},
		{registries.Settings{Env: map[string]string{"PIP_INDEX_URL": registry.URL}}, "served"},
		{registries.Settings{Env: map[string]string{"API_URL": registry.URL}}, "refused"},
	} {
		if got, _ := run(t, c.settings, "get "+registry.URL); got != c.want {
			t.Errorf("case %d: got %q, want %q", i, got, c.want)
		}
	}
}

func TestTheProxyAddsAPasswordToItsRegistrysDownloadsAlone(t *testing.T) {
	for scheme, start := range map[string]func(http.Handler) *httptest.Server{"http": httptest.NewServer, "https": httptest.NewTLSServer} {
		registry := serve(t, start)
		other := serve(t, httptest.NewServer)
		found := language.Access{Env: []string{"INDEX=" + scheme + "://me:s3cret%21@" + registry.host, "OTHER=" + other.URL}}
		if registry.TLS != nil {
			authority := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: registry.Certificate().Raw})
			found.Mounts = append(found.Mounts, shown(t, "ca.pem", string(authority)))
		}
		got, _ := run(t, registries.Settings{Found: found, Passwords: registries.OnHost}, `
			env | grep -c s3cret; get $INDEX; get --noproxy '' $INDEX; get -d upload $INDEX
			get --noproxy '' -u fixmine:kept-outside-1 $OTHER`)
		if want := "0 s3cret! s3cret! kept-outside-1 kept-outside-1"; got != want {
			t.Errorf("%s: got %q, want %q", scheme, got, want)
		}
	}
}

func TestAPasswordIsNotSentToARegistryThatCannotProveItself(t *testing.T) {
	registry := serve(t, httptest.NewTLSServer)
	settings := registries.Settings{Passwords: registries.OnHost}
	settings.Found.Env = []string{"INDEX=https://me:s3cret@" + registry.host}
	if got, problems := run(t, settings, `get $INDEX`); got != "refused" || !strings.Contains(problems, "certificate") {
		t.Errorf("got %q, with %q", got, problems)
	}
	settings.Found.Env = append(settings.Found.Env, "PIP_TRUSTED_HOST="+registry.host)
	if got, _ := run(t, settings, `get $INDEX`); got != "s3cret" {
		t.Errorf("from a trusted host, got %q", got)
	}
}

func TestAStrangersCommandGetsNoCredential(t *testing.T) {
	registry := serve(t, httptest.NewServer)
	settings := registries.Settings{
		Found: language.Access{
			Env: []string{
				"INDEX=http://me:s3cret@" + registry.host, "GOPROXY=https://a.example,https://s3cret@b.example",
				"JAVA_TOOL_OPTIONS=-Djavax.net.ssl.keyStorePassword=s3cret", "UV_INDEX_OWN_PASSWORD=s3cret",
			},
			Mounts: []sandbox.Mount{
				shown(t, "config.toml", "# s3cret\n[registries.own]\ntoken = 's3cret'\nindex = 'https://me:s3cret@c.example'"),
				shown(t, "client.pem", "-----BEGIN PRIVATE KEY-----\ns3cret"),
			},
		},
		Named: language.Access{Env: []string{"OWN=s3cret"}, Mounts: []sandbox.Mount{shown(t, "own", "s3cret")}},
	}
	const script = `{ env; cat /settings/*; } | grep -c s3cret; grep -c c.example /settings/config.toml; get $INDEX`
	if got, _ := run(t, settings, script); got != "0 1 served" {
		t.Errorf("got %q", got)
	}
	settings.Passwords = registries.Given
	if got, _ := run(t, settings, script); got != "9 1 s3cret" {
		t.Errorf("the user's own command got %q", got)
	}
}

// The user's proxy is a server of the test's, which passes nothing on.
func TestTheUsersProxyIsUsedAndItsPasswordStaysOutside(t *testing.T) {
	for name, text := range map[string]string{
		"":            "ALL_PROXY=http://me:s3cret@HOST:PORT",
		".npmrc":      "proxy = http://me:s3cret@HOST:PORT\n",
		"config.toml": "[http]\nproxy = 'me:s3cret@HOST:PORT'\n",
		"settings.xml": "<settings><proxies><proxy><host>HOST</host><port>PORT</port>" +
			"<username>me</username><password>s3cret</password></proxy></proxies></settings>",
		"gradle.properties": gradleProxy("http") + gradleProxy("https"),
	} {
		upstream := serve(t, httptest.NewServer)
		host, port, _ := net.SplitHostPort(upstream.host)
		text = strings.NewReplacer("HOST", host, "PORT", port).Replace(text)
		settings := registries.Settings{Hosts: []string{"packages.example"}, Passwords: registries.Given}
		if name == "" {
			settings.Found.Env = []string{text}
		} else {
			settings.Named.Mounts = []sandbox.Mount{shown(t, name, text)}
		}
		got, _ := run(t, settings, `{ env; cat /settings/*; } 2>&1 | grep -c s3cret
			get http://packages.example/; get https://packages.example/; get --noproxy '' `+upstream.URL)
		want := []string{"GET packages.example Basic bWU6czNjcmV0", "CONNECT packages.example:443 Basic bWU6czNjcmV0"}
		if got != "0 served refused refused" || !slices.Equal(upstream.asked(), want) {
			t.Errorf("%s: got %q, and the proxy was asked %q", name, got, upstream.asked())
		}
	}
}

func gradleProxy(scheme string) string {
	return strings.ReplaceAll("@Host=HOST\n@Port=PORT\n@User=me\n@Password=s3cret\n", "@", "systemProp."+scheme+".proxy")
}

func TestSSHIsLedThroughTheProxy(t *testing.T) {
	testutil.NeedProgram(t, "bash")
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	go func() {
		if conn, err := listener.Accept(); err == nil {
			defer conn.Close()
			_, _ = io.CopyN(conn, conn, int64(len("hello\n")))
		}
	}()
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	got, _ := run(t, registries.Settings{Hosts: []string{listener.Addr().String()}}, `
		ssh() { echo hello | sh -c "$(echo "${2#ProxyCommand=}" | sed 's/%h/127.0.0.1/; s/%p/`+port+`/')"; }
		eval "$GIT_SSH_COMMAND"`)
	if got != "hello" {
		t.Errorf("got %q", got)
	}
}
