#!/usr/bin/env bash
# Prints the sum of a file's second column, which holds whole cents.
total=0
while IFS=, read -r _ cents; do
    total=$((total + cents))
done <"$1"
echo "$total"
