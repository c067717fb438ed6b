package gateway

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
)

const maxDepth = 200

var (
	// localTool matches the types of tools that the agent itself runs. Any other is the provider's.
	localTool = regexp.MustCompile(`^(?:function|custom|namespace|local_shell|shell|apply_patch|tool_search|(?:bash|text_editor|computer|memory|tool_search_tool\w*)_\d+)$`)
	toolType  = regexp.MustCompile(`(?:^|\.)tools\.type$`)
	// geminiTool is the key that says which tool an entry is.
	geminiTool = regexp.MustCompile(`^(?:generatecontentrequest\.)?tools\.(\w+)`)
	// hosted are the fields that turn the provider's reach on without a tool.
	hosted = regexp.MustCompile(`^(?:websearchoptions|mcpservers|plugins|searchparameters|enablesearch|container)(?:\.|$)`)
	// fetched are the fields whose address the provider downloads.
	fetched     = regexp.MustCompile(`(?:\.source\.url|\.imageurl|\.imageurl\.url|\.videourl\.url|\.fileurl|\.filedata|\.fileuri)$`)
	searchModel = regexp.MustCompile(`(?i)[-_]search|deep-research|:online|(?:^|/)sonar|(?:^|/)compound`)
	// ownData are the places that hold the agent's own data, of any shape.
	ownData = regexp.MustCompile(`(?:\.(?:inputschema|inputexamples|parameters|parametersjsonschema|schema|responseschema|responsejsonschema)|content\.input|functioncall\.args|functionresponse\.response)$`)
)

// inspect returns the models that a request asks for, and what in it would have the
// provider reach the web. It goes by tokens: a struct would see one of two keys of
// one name, and the provider might see the other.
func inspect(protocol, path string, body []byte) (asked []string, reach string, err error) {
	if _, rest, found := strings.Cut(path, "/models/"); found {
		model, _, _ := strings.Cut(rest, ":")
		asked = append(asked, model)
	}
	if len(body) == 0 {
		return asked, "", nil
	} else if !json.Valid(body) {
		return nil, "", errors.New("the request is not JSON")
	}
	note := func(format string, value string) {
		if reach == "" {
			reach = fmt.Sprintf(format, value)
		}
	}
	tokens := json.NewDecoder(bytes.NewReader(body))
	tokens.UseNumber()
	var walk func(at string, depth int) error
	walk = func(at string, depth int) error {
		if ownData.MatchString(at) {
			return tokens.Decode(new(json.RawMessage))
		} else if depth > maxDepth {
			return errors.New("the request is nested too deep")
		}
		token, err := tokens.Token()
		text, _ := token.(string)
		switch tool := geminiTool.FindStringSubmatch(at); {
		case err != nil, token == nil, token == false:
			return err
		case hosted.MatchString(at) && token != json.Delim('['):
			note("the field %s", at)
		case protocol == Gemini && tool != nil && tool[1] != "functiondeclarations":
			note("the tool %s", tool[1])
		case toolType.MatchString(at) && !localTool.MatchString(text):
			note("the tool %s", text)
		case at == "tools.environment.type" && text != "local":
			note("a shell in the provider's %s", text)
		case fetched.MatchString(at) && strings.Contains(text[:min(len(text), 12)], "://"):
			note("the address %s", text)
		case (at == "model" || at == "models") && text != "": // A router falls back on those of the list.
			asked = append(asked, text)
			if searchModel.MatchString(text) {
				note("the model %s", text)
			}
		}
		if _, opens := token.(json.Delim); !opens {
			return nil
		}
		for tokens.More() && err == nil {
			inner := at
			if token == json.Delim('{') {
				key, _ := tokens.Token() // The text is valid.
				name, _ := key.(string)
				inner = strings.TrimPrefix(at+"."+strings.NewReplacer("_", "", ".", "").Replace(strings.ToLower(name[:min(len(name), 64)])), ".")
			}
			err = walk(inner, depth+1)
		}
		if err == nil {
			_, err = tokens.Token()
		}
		return err
	}
	err = walk("", 0)
	return asked, reach, err
}
