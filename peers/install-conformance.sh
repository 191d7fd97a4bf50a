#!/usr/bin/env bash
# Installs the official MCP conformance suite into a folder, with the Node 24 that it needs.
set -euo pipefail

folder=${1:?usage: install-conformance.sh FOLDER}

if [ ! -x "$folder/bin/node" ]; then
    micromamba create --yes --quiet --prefix "$folder" --override-channels --channel conda-forge nodejs=24
fi
PATH=$folder/bin:$PATH npm install --prefix "$folder" --no-audit --no-fund --ignore-scripts \
    @modelcontextprotocol/conformance@0.2.0-alpha.12
