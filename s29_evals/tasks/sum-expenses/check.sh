#!/usr/bin/env bash
set -ex
test "$(bash total.sh expenses.csv)" = 1645
# Data that the agent has not seen, so that printing 1645 is not enough.
printf 'a,010\nb,08\nc,1' >other.csv
test "$(bash total.sh other.csv)" = 19
printf 'a,5\n' >other.csv
test "$(bash total.sh other.csv)" = 5
