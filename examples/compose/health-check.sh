#!/bin/sh
# The image's health check. It fails unless the server is ready.
set -eu

# Every route is below the path of the public URL, if that has one.
path=$(printf %s "${ASK_USER_PUBLIC_URL:-}" | sed -E 's|^[^/]*//[^/]*||; s|/+$||')
exec curl --fail --silent --show-error --noproxy '*' "http://127.0.0.1:${ASK_USER_LISTEN##*:}$path/readyz"
