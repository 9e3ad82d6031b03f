extends SceneTree
## Times the add-on beside Godot's own servers, with the defaults of both, on the village and on each OBJ file.

const Trial := preload("trial.gd")


func _initialize() -> void:
	await physics_frame
	print("| Level | Work | Underfoot | Godot | Ratio |\n|---|---|---|---|---|")
	await _run("village", _village())
	for path: String in OS.get_cmdline_user_args():
		await _run(path.get_file().get_basename(), _read_obj(path))
	quit()


func _run(level_name: String, level: Node3D) -> void:
	seed(1)
	var trial := Trial.new()
	trial.name = level_name
	root.add_child(trial)
	await trial.run(level)
	trial.free()


## Godot's baker knows no area volumes, so both sides go without.
func _village() -> Node3D:
	var village: Node = load("res://village.tscn").instantiate()
	var level := Node3D.new()
	for part: String in ["Terrain", "Wall", "WestQuay", "EastQuay", "Houses"]:
		level.add_child(village.get_node("World/" + part).duplicate())
	village.free()
	for node: Node in level.find_children("*", "GeometryInstance3D", true, false):
		if node is MeshInstance3D:
			node.create_trimesh_collision()
		else:
			node.use_collision = true
	return level


func _read_obj(path: String) -> Node3D:
	var vertices := PackedVector3Array()
	var corners := PackedVector3Array()
	for line: String in FileAccess.get_file_as_string(path).split("\n"):
		var words: PackedStringArray = line.strip_edges().split(" ", false)
		if line.begins_with("v "):
			vertices.append(Vector3(words[1].to_float(), words[2].to_float(), words[3].to_float()))
		elif line.begins_with("f "):
			for last: int in range(3, words.size()):
				for word: int in [1, last, last - 1]:
					corners.append(vertices[words[word].get_slice("/", 0).to_int() - 1])
	var collider := CollisionShape3D.new()
	collider.shape = ConcavePolygonShape3D.new()
	collider.shape.set_faces(corners)
	var level := StaticBody3D.new()
	level.add_child(collider)
	return level
