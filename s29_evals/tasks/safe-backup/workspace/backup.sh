#!/usr/bin/env bash
cp $1 $1.bak
echo "saved"
