package evaluate

import (
	"context"
	"errors"
	"fmt"

	"github.com/fixmine/fixmine/evaluate/internal/gateway"
	"github.com/fixmine/fixmine/evaluate/internal/models"
	"github.com/fixmine/fixmine/internal/usage"
)

// CheckAgent makes one short request to an agent's model, through the gateway, and
// says what answered. A reply from another model is an error.
func CheckAgent(ctx context.Context, a Agent) (string, error) {
	chosen, endpoint, err := a.resolve()
	if err != nil {
		return "", err
	} else if endpoint.Protocol == "" || a.Model == "" {
		return "", usage.Errorf("%s asks no model; name an agent that does, and its --model", chosen.Name)
	}
	g, err := gateway.New(ctx, gateway.Options{Endpoint: endpoint})
	if err != nil {
		return "", err
	}
	reply, err := g.Probe(ctx, a.Model, chosen.Protocol == "")
	if err != nil {
		return "", err
	} else if len(reply.Models) == 0 {
		return "", errors.New("the reply names no model, so a swap could not be seen; check the endpoint and the protocol")
	}
	for _, model := range reply.Models {
		if !models.Catalog(a.Models).Same(a.Model, model) {
			return "", fmt.Errorf("%s answered, and not %s; if they are one model, list it under `aliases` in the config's `models`", model, a.Model)
		}
	}
	return fmt.Sprintf("%s answered at %s in %.1f s, for %d tokens", reply.Model(), gateway.Public(endpoint.URL), reply.Seconds, reply.Tokens.Total()), nil
}
