#!/bin/sh
# Asks over HTTP, blocks until somebody answers, and prints the result.
# Run it in a workspace whose server is up: `ask-user open` starts one.
set -eu

url=$(ask-user status --json | jq -r .url)
token=${ASK_USER_AGENT_TOKEN:-$(cat .boring/ask-user/agent-token)}

# The token goes in on standard input, where other users of the machine cannot see it.
printf 'Authorization: Bearer %s' "$token" |
  curl -sS --fail-with-body -H @- "$url/api/v1/tools/ask_questions?agent=curl" \
    -d '{"questions": [{"question": "Which queue?", "choices": ["Redis", "NATS"]}]}'
