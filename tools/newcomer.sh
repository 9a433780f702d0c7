#!/usr/bin/env bash
# Install as a newcomer would, with every dependency resolved afresh, and run two experiments from
# another folder, with site-packages read-only and no network. Needs uv, and root for `unshare`.
#
#   tools/newcomer.sh python3.13 wheel
#   tools/newcomer.sh python3.11 git --resolution lowest-direct
set -euo pipefail
python=$1 source=$2
shift 2
checkout=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

uv venv --quiet --python "$python" environment
if [ "$source" = wheel ]; then
  uv build --quiet --wheel --out-dir . "$checkout"
  package=$(ls ./*.whl)
else
  package="git+file://$checkout"
fi
uv pip install --quiet --python environment "$@" "$package"

XDG_CACHE_HOME=$scratch/cache unshare --net --mount bash -ec '
  mount --bind -o ro environment environment
  for experiment in fonts colour; do environment/bin/stylecontent compare experiment=$experiment; done
  test -s outputs/mlflow.db'
