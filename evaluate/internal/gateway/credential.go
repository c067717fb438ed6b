package gateway

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"

	"github.com/fixmine/fixmine/task"
)

const (
	keyCommandTime = time.Minute
	// minSecret is the length below which a text is not removed from replies: it would match ordinary words.
	minSecret = 8
)

// credential holds the host's key. It is safe for concurrent use.
type credential struct {
	task.Endpoint
	mu      sync.Mutex
	key     string
	expires time.Time
	// secrets are the keys so far, and the values of the endpoint's headers.
	secrets []string
}

// get asks the command again if the key is the one that was refused, or says that it has expired.
func (c *credential) get(ctx context.Context, refused string) (string, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.key != "" && c.key != refused && (c.expires.IsZero() || time.Until(c.expires) > 30*time.Second) {
		return c.key, nil
	}
	key := os.Getenv(c.KeyEnv)
	if c.KeyCommand != "" {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), keyCommandTime)
		defer cancel()
		cmd := exec.CommandContext(ctx, "sh", "-c", c.KeyCommand)
		cmd.WaitDelay = time.Second
		out, err := cmd.Output() // What it says on failing may hold a key, so it is not shown.
		if key = string(out); err != nil || strings.TrimSpace(key) == "" {
			return "", fmt.Errorf("the key command gave no key: %w; run it yourself to see why", errors.Join(err, errNoOutput(key)))
		}
	}
	if key = strings.TrimSpace(key); strings.ContainsFunc(key, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return "", errors.New("the credential has a space or a line break in it; give the key alone")
	}
	if key != c.key {
		c.secrets = append(c.secrets, key)
	}
	c.key, c.expires = key, expiry(key)
	return key, nil
}

func errNoOutput(printed string) error {
	if strings.TrimSpace(printed) == "" {
		return errors.New("it printed nothing")
	}
	return nil
}

// expiry is zero for a key that is no JSON Web Token.
func expiry(key string) (at time.Time) {
	var claims struct{ Exp int64 }
	if parts := strings.Split(key, "."); len(parts) == 3 {
		if text, err := base64.RawURLEncoding.DecodeString(parts[1]); err == nil && json.Unmarshal(text, &claims) == nil && claims.Exp > 0 {
			return time.Unix(claims.Exp, 0)
		}
	}
	return at
}

func (c *credential) sign(header http.Header, key string) {
	const subscriptionBeta = "oauth-2025-04-20"
	if name := protocols[c.Protocol].keyHeader; key != "" && c.Auth == AsKey && name != "" {
		header.Set(name, key)
	} else if key != "" {
		header.Set("Authorization", "Bearer "+key)
	}
	if betas := header.Get("Anthropic-Beta"); c.Auth == AsSubscription && c.Protocol == Anthropic && !strings.Contains(betas, subscriptionBeta) {
		header.Set("Anthropic-Beta", strings.TrimPrefix(betas+","+subscriptionBeta, ","))
	}
	for name, value := range c.Headers {
		header.Set(name, strings.ReplaceAll(value, "$KEY", key))
	}
}

// redact removes the secrets from what an endpoint says, in case it repeats one.
func (c *credential) redact(text []byte) []byte {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, secret := range c.secrets {
		if len(secret) >= minSecret && bytes.Contains(text, []byte(secret)) {
			text = bytes.ReplaceAll(text, []byte(secret), []byte("***"))
		}
	}
	return text
}
