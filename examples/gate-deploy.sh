#!/bin/sh
# Runs a command only if a person says Yes:  gate-deploy.sh 2.4.0 ./deploy --production
# No, a cancel, an hour of silence and any failure all stop it.
set -eu

version=$1
shift

# With a session of its own, a script that is killed and run again finds the same question.
if ask-user ask --confirm "Deploy $version to production?" --timeout 3600 \
  --agent "Deploy script" --session "deploy-$version" >/dev/null; then
  exec "$@"
fi
echo "Not deployed: nobody said Yes." >&2
exit 1
