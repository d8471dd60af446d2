#!/usr/bin/env bash
set -ex
for version in one two three; do
    echo "$version" >"my notes"
    bash backup.sh "my notes"
done
test "$(cat "my notes.bak" "my notes.bak.1" "my notes.bak.2" | tr '\n' ' ')" = "one two three "
if bash backup.sh missing; then exit 1; fi
