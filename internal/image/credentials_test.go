package image

import "testing"

func TestCredentialsAreToldFromOtherSettings(t *testing.T) {
	for text, want := range map[string]bool{
		"PIP_INDEX_URL=https://me:dummy@pypi.example/simple":    true,
		"GOPROXY=https://a.example,https://dummy@b.example":     true,
		"HTTPS_PROXY=me:dummy@proxy.example:3128":               true,
		"UV_INDEX_OWN_PASSWORD=dummy":                           true,
		"JAVA_TOOL_OPTIONS=-Dhttps.proxyPassword=dummy":         true,
		"[registries.own]\ntoken = 'dummy'":                     true,
		"UV_INDEX_OWN_PASSWORD=":                                false,
		"PIP_INDEX_URL=http://localhost:3141/simple":            false,
		"@acme:registry=https://npm.example:8443/@acme/":        false,
		"[registries.own]\nindex = 'ssh://git@git.example/own'": false,
		"global-credential-providers = ['cargo:token']":         false,
	} {
		if got := credential.MatchString(text); got != want {
			t.Errorf("%q: got %v", text, got)
		}
	}
}

func TestAPasswordInAProxyIsFound(t *testing.T) {
	t.Setenv("HTTPS_PROXY", "http://me:dummy@proxy.example")
	if !HasCredentials(t.Context()) {
		t.Error("no credentials were found")
	}
}
