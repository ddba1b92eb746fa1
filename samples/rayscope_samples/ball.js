// The ball's position by ray casting. Test it with: rayscope verify -- node ball.js

function shownPosition({ field, radius, position, direction, speed, time }) {
  const travelled = (speed * time) / Math.hypot(...direction);
  const x = position[0] + direction[0] * travelled;
  const y = position[1] + direction[1] * travelled;

  // The centre turns one radius from each wall.
  const span = field[1] - 2 * radius;
  const tile = Math.floor((y - radius) / span);
  // Not (y - radius) % span, which is negative for a negative y.
  const within = y - radius - tile * span;
  return { x, y: radius + (tile % 2 === 0 ? within : span - within) };
}

require("node:readline")
  .createInterface({ input: process.stdin })
  .on("line", (line) => console.log(JSON.stringify(shownPosition(JSON.parse(line)))));
