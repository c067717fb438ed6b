package model

import (
	"cmp"

	"github.com/fixmine/fixmine/task"
)

// usageCounts are Anthropic's or OpenAI's. A router may mix the two.
type usageCounts struct {
	Input      int64 `json:"input_tokens"`
	Output     int64 `json:"output_tokens"`
	Prompt     int64 `json:"prompt_tokens"`
	Completion int64 `json:"completion_tokens"`
	Total      int64 `json:"total_tokens"`
	CacheRead  int64 `json:"cache_read_input_tokens"`
	CacheWrite int64 `json:"cache_creation_input_tokens"`
	// CacheHits are DeepSeek's reads, and Cached are Moonshot's.
	CacheHits int64        `json:"prompt_cache_hit_tokens"`
	Cached    int64        `json:"cached_tokens"`
	OfInput   *cacheCounts `json:"input_tokens_details"`
	OfPrompt  *cacheCounts `json:"prompt_tokens_details"`
	// Iterations are the parts of one of Anthropic's replies, each with a Type and maybe a Model.
	Iterations  []usageCounts
	Type, Model string
}

type cacheCounts struct {
	Read  int64 `json:"cached_tokens"`
	Write int64 `json:"cache_write_tokens"`
}

func (u usageCounts) tokens() task.Tokens {
	cache := cmp.Or(u.OfInput, u.OfPrompt, &cacheCounts{})
	t := task.Tokens{
		Input:      max(u.Input, u.Prompt),
		Output:     max(u.Output, u.Completion),
		CacheRead:  max(u.CacheRead, cache.Read, u.CacheHits, u.Cached),
		CacheWrite: max(u.CacheWrite, cache.Write),
	}
	// OpenAI counts what is read from the cache or written to it as input too, and Anthropic does not.
	if u.Prompt > 0 || u.OfInput != nil {
		t.Output = max(t.Output, u.Total-t.Input) // Some servers count reasoning in the total alone.
		t.Input = max(0, t.Input-t.CacheRead-t.CacheWrite)
	}
	for _, iteration := range u.Iterations {
		if iteration.Type == "compaction" { // It is paid for, and is not in the reply's own counts.
			t = t.Plus(iteration.tokens())
		}
	}
	return t
}

type geminiCounts struct {
	PromptTokenCount, ToolUsePromptTokenCount, CachedContentTokenCount int64
	CandidatesTokenCount, ThoughtsTokenCount                           int64
}

func (u geminiCounts) tokens() task.Tokens {
	return task.Tokens{
		Input:     max(0, u.PromptTokenCount+u.ToolUsePromptTokenCount-u.CachedContentTokenCount),
		Output:    u.CandidatesTokenCount + u.ThoughtsTokenCount,
		CacheRead: u.CachedContentTokenCount,
	}
}
