#!/bin/bash
# Managed by gpufleet: changes made here are undone by its next run.
# Loads a table of gpufleet's again as soon as something removes its rules, as `flush ruleset` does.
# Arguments: the table's name, and its file.
table=$1 file=$2

# It looks after each event that names the table, and every five seconds in case it has missed one.
nft monitor | grep --line-buffered -Fw "$table" | while :; do
    nft list chain inet "$table" input 2>/dev/null | grep -q 'jump members' || nft -f "$file"
    read -rt 5 _ || (($? > 128)) || exit 1
done
