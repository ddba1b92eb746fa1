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
rayscope render $samples/faulty_log.toml -o log.png
rayscope render $samples/ranger.toml -o hitpoints.gif --view viewport --fps 20
rayscope render $samples/faulty_log.toml -o pong.gif --view pictures --finding 2
