package config

import (
	"errors"
	"math"
	"os"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/fixmine/fixmine/task"
)

func endpointKeys(e *task.Endpoint) map[string]reader {
	return map[string]reader{
		"url": word(&e.URL, nil), "protocol": word(&e.Protocol, nil), "auth": word(&e.Auth, nil),
		"key_env": word(&e.KeyEnv, checkVariable), "key_command": word(&e.KeyCommand, checkScript),
		"headers": mapping(&e.Headers, header),
	}
}

var headerName = regexp.MustCompile(`^[\w-]+$`)

// header expands $NAME from the host's environment, so that the file need hold no secret.
// It leaves $KEY for the gateway to fill in.
func header(name string, node *yaml.Node) (string, error) {
	text, err := scalar(node)
	if err != nil {
		return "", err
	}
	text = os.Expand(text, func(variable string) string {
		if variable == "KEY" {
			return "$KEY"
		}
		return os.Getenv(variable)
	})
	if !headerName.MatchString(name) || strings.ContainsAny(text, "\r\n") {
		return "", errors.New("a header has a name of letters, digits and dashes, and a value of one line")
	}
	return text, nil
}

func model(_ string, node *yaml.Node) (task.Model, error) {
	var m task.Model
	given := map[*float64]bool{}
	price := func(into *float64) reader {
		return func(node *yaml.Node) error {
			value, err := strconv.ParseFloat(node.Value, 64)
			if err != nil || math.IsNaN(value) || value < 0 || value >= 1e12 {
				return errors.New("expected the price of a million tokens, as in 2.50, with no currency")
			}
			*into = value
			given[into] = true
			return nil
		}
	}
	err := table(map[string]reader{
		"aliases": list(&m.Aliases, nil),
		"input":   price(&m.Price.Input), "output": price(&m.Price.Output),
		"cache_read": price(&m.Price.CacheRead), "cache_write": price(&m.Price.CacheWrite),
	})(node)
	complete := given[&m.Price.Input] && given[&m.Price.Output]
	if err == nil && m.Price != (task.Price{}) && !complete {
		return m, errors.New("a price has both `input` and `output`; write 0 for one that is free")
	}
	return m, err
}
