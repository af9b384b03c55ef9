# What each model name means. A project's own entries are laid over the built-in ones.
#   id      a Claude id, bedrock:ID, vertex:ID, foundry:ID, openai:NAME, or local:REPO_OR_FILE
#           On a cloud, a model has the price and window of the Claude id within its own, unless it states them.
#   price   US dollars for a million tokens. A cache write costs 1.25 times the input price unless it is stated.
#           `search` is the price of one web search, 0.01 unless it is stated.
#           With `long`, a call that reads over that many tokens costs that many times as much.
#   window  tokens. It sizes an embedded model, guards a server that would cut a long prompt in silence, and says
#           when a long conversation is summarized.
#   endpoint  a word such as JUDGE: this model is reached by JUDGE_BASE_URL and JUDGE_API_KEY, not the usual variables.
#   vision  false for a model that cannot see, so that it is sent no figure to judge and no scan to transcribe.
#   edits   false for a model that is poor at edits, so that it revises whole files. That is the default for local:.
# Prices are as of December 2026. The cache-read prices and Haiku's long rate are not confirmed by Anthropic's pages.
fable:
  id: claude-fable-5-2
  price: {input: 8, output: 40, cache_read: 0.20}
opus:
  id: claude-opus-5-6
  price: {input: 4, output: 20, cache_read: 0.20}
sonnet:
  id: claude-sonnet-5-6
  price: {input: 2, output: 10, cache_read: 0.10}
haiku:
  id: claude-haiku-5-5
  price: {input: 0.10, output: 0.50, cache_read: 0.01, long: {over: 100000, times: 5}}

local:
  id: local:unsloth/Qwen3-4B-Instruct-2507-GGUF/Qwen3-4B-Instruct-2507-Q4_K_M.gguf
  window: 32768
tiny:
  id: local:HuggingFaceTB/SmolLM2-135M-Instruct
  window: 8192
  # It rambles until a bound stops it, so each text in a schema is held to this many characters, and each list to
  # its least length.
  longest_text: 40
  # On a build of llama.cpp without AVX, these write five times as fast as the defaults.
  server_arguments: [--flash-attn, "off", --cache-type-k, f32, --cache-type-v, f32]
