#!/usr/bin/env bash
# Says what a file of settings asks for.
setting() { sed -n "s/^$1=//p" "$2"; }
echo "connect within $(setting connect_timeout "$1") s, finish within $(setting timeout "$1") s"
