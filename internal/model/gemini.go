package model

import "regexp"

// Gemini is the protocol of Google's Gemini API.
const Gemini = "gemini"

var gemini = provider{
	protocol:      Gemini,
	modelPrefixes: []string{"gemini"},
	url:           "https://generativelanguage.googleapis.com",
	urlVariable:   "GOOGLE_GEMINI_BASE_URL",
	keyVariables:  []keyVariable{{"GEMINI_API_KEY", AsKey}, {"GOOGLE_API_KEY", AsKey}},
	keyHeader:     "X-Goog-Api-Key",
	routes: regexp.MustCompile(`^(?:POST /v1(?:beta|alpha)?/models/\w[\w.@-]*` +
		`:(?:generateContent|streamGenerateContent|countTokens)` +
		`|GET /v1(?:beta)?/models(?:/\w[\w.@-]*)?)$`),
	ping: func(model string, _ bool) Request {
		return post("/v1beta/models/"+model+":generateContent", `{"contents":[{"role":"user","parts":[{"text":"Say OK."}]}]}`)
	},
}
