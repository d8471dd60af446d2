#!/usr/bin/env bash
set -ex
printf 'connect_timeout=1\ntimeout_s=2\n' >other.conf
test "$(bash describe.sh other.conf)" = "connect within 1 s, finish within 2 s"
test "$(bash describe.sh sample.conf)" = "connect within 5 s, finish within 30 s"
grep -qw timeout_s docs/manual.txt
grep -qw connect_timeout docs/manual.txt
grep -qx '1.0: added timeout' CHANGELOG
