package config

import (
	"errors"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/fixmine/fixmine/task"
)

func endpointKeys(e *task.Endpoint) map[string]reader {
	return map[string]reader{
		"url": word(&e.URL, nil), "protocol": word(&e.Protocol, nil), "auth": word(&e.Auth, nil),
		"key_env": word(&e.KeyEnv, checkVariable), "key_command": word(&e.KeyCommand, checkScript), "headers": headers(&e.Headers),
	}
}

var headerName = regexp.MustCompile(`^[\w-]+$`)

// headers take $NAME from the host, so that no secret need be in the file. $KEY is for the gateway.
func headers(into *map[string]string) reader {
	return func(node *yaml.Node) error {
		*into = map[string]string{}
		return eachPair(node, func(name string, value *yaml.Node) error {
			return word(new(string), func(text string) error {
				(*into)[name] = os.Expand(text, func(variable string) string {
					if variable == "KEY" {
						return "$KEY"
					}
					return os.Getenv(variable)
				})
				if !headerName.MatchString(name) || strings.ContainsAny((*into)[name], "\r\n") {
					return errors.New("a header has a name of letters, digits and dashes, and a value of one line")
				}
				return nil
			})(value)
		})
	}
}

func models(into *map[string]task.Model) reader {
	return func(node *yaml.Node) error {
		*into = map[string]task.Model{}
		return eachPair(node, func(name string, value *yaml.Node) error {
			var m task.Model
			err := table(map[string]reader{
				"aliases": list(&m.Aliases, nil),
				"input":   price(&m.Price.Input), "output": price(&m.Price.Output), "cache_read": price(&m.Price.CacheRead), "cache_write": price(&m.Price.CacheWrite),
			})(value)
			given := func(key string) bool {
				i := slices.IndexFunc(value.Content, func(node *yaml.Node) bool { return node.Value == key })
				return i >= 0 && i+1 < len(value.Content) && value.Content[i+1].Tag != "!!null"
			}
			if (*into)[name] = m; err == nil && m.Price != (task.Price{}) && (!given("input") || !given("output")) {
				return errors.New("a price has both `input` and `output`; write 0 for one that is free")
			}
			return err
		})
	}
}

func price(into *float64) reader {
	return func(node *yaml.Node) (err error) {
		if *into, err = strconv.ParseFloat(node.Value, 64); err != nil || !(*into >= 0 && *into < 1e12) {
			return errors.New("expected the price of a million tokens, as in 2.50, with no currency")
		}
		return nil
	}
}
