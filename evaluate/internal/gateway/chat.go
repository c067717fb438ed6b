package gateway

import (
	"bytes"
	"encoding/json"
	"strings"
)

func (x *exchange) isChat() bool { return strings.HasSuffix(x.r.URL.Path, "/completions") }

// askingUsage returns a streamed chat completion's request with the option without which
// the reply has no count of tokens. It returns nil for a request that does not need that.
func askingUsage(body []byte) []byte {
	var request map[string]json.RawMessage
	if json.Unmarshal(body, &request) != nil || string(request["stream"]) != "true" || request["stream_options"] != nil {
		return nil
	}
	// The rest stays byte for byte as it was inspected.
	return bytes.Replace(body, []byte("{"), []byte(`{"stream_options":{"include_usage":true},`), 1)
}

// isUsageAlone reports whether a line is the event that [askingUsage] adds. It
// has no choice, on which an agent that has not asked for it may fail.
func isUsageAlone(line []byte) bool {
	var e event
	data, isData := bytes.CutPrefix(line, []byte("data:"))
	return isData && json.Unmarshal(data, &e) == nil && e.Usage != nil && len(e.Choices) == 0 && e.Error == nil
}
