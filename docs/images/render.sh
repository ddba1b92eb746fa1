#!/bin/sh
# Draws every picture of the manual.
set -e
cd "$(dirname "$0")"
samples=../../samples/rayscope_samples
rayscope render $samples/soldier.toml -o hitpoints.png
rayscope render $samples/monster.toml -o head.png
rayscope render $samples/coverage.toml -o coverage.png --theme dark
rayscope render $samples/soldier.toml -o pong.png --tab pong
rayscope render $samples/lag.toml -o rally.png --theme dark
rayscope render $samples/faulty_game.csv -o log.png
rayscope render $samples/faulty_game.csv -o phantom.png --view pictures --finding 2
rayscope render $samples/ranger.toml -o hitpoints.gif --view viewport --fps 20
rayscope render $samples/faulty_log.toml -o pong.gif --view pictures --finding 2

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
rayscope fit $samples/ranger.glb --hide Pack -o "$scratch/ranger.toml"
rayscope render "$scratch/ranger.toml" -o fitted.png --clip walk --frame 4
cp "$scratch/ranger.toml" "$scratch/fitted"
printf '\n[view]\nmatch = "body"\n' >>"$scratch/ranger.toml"
rayscope render "$scratch/ranger.toml" -o match.png --clip walk --frame 4 --theme dark
cat "$scratch/fitted" - >"$scratch/ranger.toml" <<'END'

[balance]
weapons = [{ name = "pistol", damage = 20 }, { name = "assault rifle", damage = 34 }, { name = "light rifle", damage = 26 }]
targets = [{ type = "torso", shots = 3, weapons = "*rifle" }, { type = "head", shots = 1, weapons = "*rifle" }]

[view]
page = "balance"
END
rayscope render "$scratch/ranger.toml" -o balance.png
