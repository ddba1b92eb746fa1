## Sends a Godot 4 game's log to `rayscope --listen 8765`. Add it as an autoload named Rayscope.
##   Rayscope.send({"t": Time.get_ticks_msec(), "x": position.x, "y": position.y})  # once a tick
extends Node

var url := "ws://127.0.0.1:8765"
var _socket := WebSocketPeer.new()
var _retry_at := 0


func _process(_delta: float) -> void:
	_socket.poll()
	if _socket.get_ready_state() == WebSocketPeer.STATE_CLOSED and Time.get_ticks_msec() >= _retry_at:
		_retry_at = Time.get_ticks_msec() + 1000
		_socket.outbound_buffer_size = 1 << 20
		_socket.connect_to_url(url)


func send(message: Dictionary) -> void:
	if _socket.get_ready_state() == WebSocketPeer.STATE_OPEN:
		_socket.send_text(JSON.stringify(message))


## The `bones` of a shot, in the space of `character`, as its origin and direction must be.
func bones(character: Node3D, skeleton: Skeleton3D) -> Dictionary:
	var space := character.global_transform.affine_inverse() * skeleton.global_transform
	var found := {}
	for bone in skeleton.get_bone_count():
		var at := space * skeleton.get_bone_global_pose(bone)
		var turn := at.basis.get_rotation_quaternion()
		found[skeleton.get_bone_name(bone)] = [at.origin.x, at.origin.y, at.origin.z, turn.x, turn.y, turn.z, turn.w]
	return found
