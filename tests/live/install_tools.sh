#!/usr/bin/env bash
# Sets up what the sensor tests need beyond the `test` extra, on Debian with micromamba:
# Windows Python under Wine, an RTSP server, and pykinect-azure. Run it in the project's environment.
# The tools go into RUNGWATCH_TEST_TOOLS, or else ~/.cache/rungwatch-test-tools.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
tools=${RUNGWATCH_TEST_TOOLS:-$HOME/.cache/rungwatch-test-tools}
mkdir -p "$tools"

# Its own OpenCV build would overwrite the headless one.
python -m pip install -q --no-deps pykinect-azure==0.0.4

[ -d "$tools/rtsp" ] || micromamba create -y -q -p "$tools/rtsp" -c conda-forge mediamtx

if ! command -v wine >/dev/null || ! command -v x86_64-w64-mingw32-gcc >/dev/null; then
  apt-get update -qq
  apt-get install -y -qq --no-install-recommends wine wine64 gcc-mingw-w64-x86-64-win32
fi
[ -d "$tools/python" ] || micromamba create -y -q -p "$tools/python" --platform win-64 -c conda-forge python=3.12

# pip reads platform markers as Linux, so they are dropped, and colorama is named here.
python - "$here/../../pyproject.toml" >"$tools/requirements.txt" <<'PYTHON'
import sys, tomllib
with open(sys.argv[1], "rb") as file:
    project = tomllib.load(file)["project"]
for requirement in project["dependencies"] + project["optional-dependencies"]["kinect"]:
    print(requirement.partition(";")[0])
PYTHON
python -m pip install -q --upgrade --no-compile --no-warn-conflicts --target "$tools/python/Lib/site-packages" \
  --platform win_amd64 --python-version 3.12 --only-binary=:all: \
  -r "$tools/requirements.txt" colorama

x86_64-w64-mingw32-gcc -shared -o "$tools/python/bcryptprimitives.dll" "$here/windows/bcryptprimitives.c"
WINEPREFIX="$tools/wine" WINEDEBUG=-all WINEDLLOVERRIDES="mscoree,mshtml=;winemenubuilder.exe=" winecfg -v win10
