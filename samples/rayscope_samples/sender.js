// Sends a browser game's log to `rayscope --listen 8765`. Without Rayscope, the game runs as before.
//   const send = rayscope();
//   send({ t: performance.now(), ball: { x, y } });  // once a tick
function rayscope(url = "ws://127.0.0.1:8765") {
  let socket;
  const connect = () => {
    socket = new WebSocket(url);
    socket.onclose = () => setTimeout(connect, 1000);
  };
  connect();
  return (message) => {
    if (socket.readyState === WebSocket.OPEN && socket.bufferedAmount < 1e6) socket.send(JSON.stringify(message));
  };
}
