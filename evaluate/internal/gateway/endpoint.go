package gateway

import (
	"cmp"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/fixmine/fixmine/internal/usage"
	"github.com/fixmine/fixmine/task"
)

// The protocols.
const (
	Anthropic = "anthropic"
	OpenAI    = "openai"
	Gemini    = "gemini"
)

// The ways of sending a credential.
const (
	AsKey          = "key"
	AsBearer       = "bearer"
	AsSubscription = "subscription"
)

type protocol struct {
	url, urlVariable string
	// keyHeader takes an API key, where that is no bearer token.
	keyHeader string
	// keyVariables are the host's, each with how it is sent. The first is also the sandbox's.
	keyVariables [][2]string
	// routes are the requests that pass. The rest of an API stores files and runs jobs.
	routes *regexp.Regexp
}

var protocols = map[string]protocol{
	Anthropic: {
		"https://api.anthropic.com", "ANTHROPIC_BASE_URL", "X-Api-Key",
		[][2]string{{"ANTHROPIC_API_KEY", AsKey}, {"ANTHROPIC_AUTH_TOKEN", AsBearer}, {"CLAUDE_CODE_OAUTH_TOKEN", AsSubscription}},
		regexp.MustCompile(`^(?:POST /v1/messages(?:/count_tokens)?|GET /v1/models(?:/\w[\w.:@-]*)?)$`),
	},
	OpenAI: {
		"https://api.openai.com/v1", "OPENAI_BASE_URL", "",
		[][2]string{{"OPENAI_API_KEY", AsKey}},
		regexp.MustCompile(`^(?:POST /v1/(?:responses(?:/compact|/input_tokens)?|chat/completions)|GET /v1/models(?:/\w[\w.:@-]*)?)$`),
	},
	Gemini: {
		"https://generativelanguage.googleapis.com", "GOOGLE_GEMINI_BASE_URL", "X-Goog-Api-Key",
		[][2]string{{"GEMINI_API_KEY", AsKey}, {"GOOGLE_API_KEY", AsKey}},
		regexp.MustCompile(`^(?:POST /v1(?:beta|alpha)?/models/\w[\w.@-]*:(?:generateContent|streamGenerateContent|countTokens)|GET /v1(?:beta)?/models(?:/\w[\w.@-]*)?)$`),
	},
}

// ProtocolOf guesses from a model's name.
func ProtocolOf(model string) string {
	if name := strings.ToLower(model); strings.HasPrefix(name, "claude") || strings.HasPrefix(name, "anthropic/") {
		return Anthropic
	} else if strings.HasPrefix(name, "gemini") {
		return Gemini
	}
	return OpenAI
}

// Complete fills an endpoint's defaults in from the host's variables. It has a protocol.
func Complete(e task.Endpoint) (task.Endpoint, error) {
	p, known := protocols[e.Protocol]
	if !known {
		return e, usage.Errorf("%q is not a protocol; the protocols are anthropic, openai and gemini", e.Protocol)
	}
	e.URL = strings.TrimRight(cmp.Or(e.URL, os.Getenv(p.urlVariable), p.url), "/")
	if _, err := webURL(e.URL); err != nil {
		return e, usage.Errorf("the endpoint %w", err)
	}
	var names []string
	for _, variable := range p.keyVariables {
		if names = append(names, variable[0]); e.KeyCommand == "" && (e.KeyEnv == variable[0] || e.KeyEnv == "" && os.Getenv(variable[0]) != "") {
			e.KeyEnv, e.Auth = variable[0], cmp.Or(e.Auth, variable[1])
		}
	}
	switch e.Auth = cmp.Or(e.Auth, AsKey); {
	case !slices.Contains([]string{AsKey, AsBearer, AsSubscription}, e.Auth):
		return e, usage.Errorf("%q is no way to send a credential; `auth` is key, bearer or subscription", e.Auth)
	case e.KeyCommand == "" && e.KeyEnv != "" && os.Getenv(e.KeyEnv) == "":
		return e, usage.Errorf("`key_env` names %s, which is not set; set it", e.KeyEnv)
	case e.KeyCommand == "" && e.KeyEnv == "" && e.URL == p.url: // A server of the user's own may want none.
		return e, usage.Errorf("there is no credential for %s; set %s, or give --key-command", e.URL, strings.Join(names, " or "))
	}
	return e, nil
}

// IsProviders reports whether an endpoint is the provider's own, and no router or server of the user's.
func IsProviders(e task.Endpoint) bool {
	own, _ := url.Parse(protocols[e.Protocol].url) // It is a constant.
	given, err := url.Parse(e.URL)
	return err == nil && given.Host == own.Host
}

// webURL never quotes the address, which may hold a password.
func webURL(address string) (*url.URL, error) {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Host == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
		return nil, usage.Errorf("is not an address; write it like https://host/path")
	}
	return parsed, nil
}

// Public is an address without its credentials and query.
func Public(address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return ""
	}
	parsed.User = nil
	parsed.RawQuery = ""
	return parsed.String()
}

var versionPath = regexp.MustCompile(`/v1(?:beta|alpha)?$`)

// target follows each protocol's habit: OpenAI's base address includes the version.
func target(e task.Endpoint, asked *url.URL) string {
	to, _ := url.Parse(e.URL) // Complete has read it.
	if e.Protocol == OpenAI && to.Path != "" {
		to.Path += strings.TrimPrefix(asked.Path, "/v1")
	} else {
		to.Path = versionPath.ReplaceAllString(to.Path, "") + asked.Path
	}
	query := to.Query()
	for _, name := range []string{"alt", "beta", "client_version"} {
		if asked.Query().Has(name) {
			query.Set(name, asked.Query().Get(name))
		}
	}
	to.RawQuery = query.Encode()
	return to.String()
}
