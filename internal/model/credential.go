package model

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"

	"github.com/fixmine/fixmine/task"
)

const (
	keyCommandTime = time.Minute
	// minSecret is the length below which a secret is not removed from replies: it would match ordinary words.
	minSecret = 8
)

// keyring holds an endpoint's current key. It is safe for concurrent use.
type keyring struct {
	mu  sync.Mutex
	key string
	// secrets are the keys so far, and the values of the endpoint's headers.
	secrets []string
}

// get reads the key anew if it is the one that was refused, or is about to expire.
func (k *keyring) get(ctx context.Context, e task.Endpoint, refused string) (string, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.key != "" && k.key != refused && !expiresSoon(k.key) {
		return k.key, nil
	}
	key, err := readKey(ctx, e)
	if err != nil {
		return "", err
	}
	if strings.ContainsFunc(key, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return "", errors.New("the credential has a space or a line break in it; give the key alone")
	}
	if key != k.key {
		k.secrets = append(k.secrets, key)
	}
	k.key = key
	return key, nil
}

func readKey(ctx context.Context, e task.Endpoint) (string, error) {
	if e.KeyCommand == "" {
		return strings.TrimSpace(os.Getenv(e.KeyEnv)), nil
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), keyCommandTime)
	defer cancel()
	cmd := exec.CommandContext(ctx, "sh", "-c", e.KeyCommand)
	cmd.WaitDelay = time.Second
	out, err := cmd.Output() // Its error output may hold a key, so it is not shown.
	key := strings.TrimSpace(string(out))
	if key == "" {
		err = errors.Join(err, errors.New("it printed nothing"))
	}
	if err != nil {
		return "", fmt.Errorf("the key command gave no key: %w; run it yourself to see why", err)
	}
	return key, nil
}

// expiresSoon reports whether the key is a JSON Web Token with at most 30 seconds left.
func expiresSoon(key string) bool {
	parts := strings.Split(key, ".")
	if len(parts) != 3 {
		return false
	}
	var claims struct{ Exp int64 }
	text, err := base64.RawURLEncoding.DecodeString(parts[1])
	if err != nil || json.Unmarshal(text, &claims) != nil {
		return false
	}
	return claims.Exp > 0 && time.Until(time.Unix(claims.Exp, 0)) <= 30*time.Second
}

// redact removes the secrets from what an endpoint says, in case it repeats one.
func (k *keyring) redact(text []byte) []byte {
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, secret := range k.secrets {
		if len(secret) >= minSecret && bytes.Contains(text, []byte(secret)) {
			text = bytes.ReplaceAll(text, []byte(secret), []byte("***"))
		}
	}
	return text
}
