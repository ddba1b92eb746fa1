extends SceneTree
## Shoots at scenes in the real engine: godot --headless --path PROJECT -s probe.gd -- JOBS.json OUT.json
## A job has a scene, a clip with a time, and rays. Each ray's result is how far it flies, and the multiplier it hits.


func _initialize() -> void:
	var paths := OS.get_cmdline_user_args()
	var results := []
	for job in JSON.parse_string(FileAccess.get_file_as_string(paths[0])):
		results.append(await shoot(job))
	FileAccess.open(paths[1], FileAccess.WRITE).store_string(JSON.stringify(results))
	quit()


func shoot(job: Dictionary) -> Variant:
	var packed: PackedScene = load(job.scene)
	if not packed:
		return null
	var scene := packed.instantiate()
	for mixer in scene.find_children("*", "AnimationMixer", true, false):
		mixer.active = false
	root.add_child(scene)
	for player in scene.find_children("*", "AnimationPlayer", true, false):
		if player.has_animation(job.clip):
			player.active = true
			player.play(job.clip, 0, 0)
			player.seek(job.time, true)
	for shape in scene.find_children("*", "CollisionShape3D", true, false):
		shape.disabled = shape.disabled or not is_on_a_bone(shape)
	for _frame in 4:
		await physics_frame
	var hits := []
	for ray in job.rays:
		var start := Vector3(ray[0], ray[1], ray[2])
		var query := PhysicsRayQueryParameters3D.create(start, Vector3(ray[3], ray[4], ray[5]))
		query.collide_with_areas = true
		var hit := root.world_3d.direct_space_state.intersect_ray(query)
		hits.append([start.distance_to(hit.position), hit.collider.get_meta("multiplier", 1.0)] if hit else null)
	scene.free()
	return hits


func is_on_a_bone(node: Node) -> bool:
	while node and not (node is BoneAttachment3D or node is PhysicalBone3D):
		node = node.get_parent()
	return node != null
