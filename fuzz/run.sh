#!/usr/bin/env bash
# Fuzzes one target: fuzz/run.sh indi|phd2|image_bytes [seconds]. It needs `cargo install --locked cargo-fuzz`.
set -euo pipefail
cd "$(dirname "$0")"

# The product's own versions of the parsers' libraries.
cp ../Cargo.lock .
mkdir -p "corpus/$1"
# Sanitizers need a nightly compiler. Overflow checks and debug assertions are on all the same.
cargo fuzz run --sanitizer none --codegen-units 16 "$1" "corpus/$1" "seeds/$1" -- \
    -max_total_time="${2:-600}" -max_len=8192 -timeout=10 -print_final_stats=1
