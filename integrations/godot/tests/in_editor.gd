@tool
extends "case.gd"


func test_demo_is_drawn_and_stays_as_it_was_saved() -> void:
	world.free()
	EditorInterface.open_scene_from_path("res://village.tscn")
	await frames(5)
	var scene := EditorInterface.get_edited_scene_root()
	world = scene.get_node("World")
	var walker: Node3D = put(load("res://walker.tscn").instantiate(), Vector3(-60, 1, 0))
	walker.get_node("Agent").target_position = Vector3(2, 0, 0)
	await settle()
	await frames(60)
	check(world.get_problems().is_empty(), world.get_problems())
	check(world.get_debug_meshes()[0].get_aabb().size.x > 170, "the navmesh is drawn")
	check_near(world.get_debug_meshes()[1].get_aabb().size.x, 62.0, 1)
	check(walker.position == Vector3(-60, 1, 0), "nobody walks in the editor")
	world.debug_in_editor = false
	await frames(2)
	check(world.get_debug_meshes().is_empty())


func test_properties_have_ranges() -> void:
	for type in ["World3D", "Agent3D", "Link3D", "Area3D", "Obstacle3D"]:
		for property in ClassDB.class_get_property_list("Underfoot" + type, true):
			if property.type in [TYPE_INT, TYPE_FLOAT]:
				check(property.hint != PROPERTY_HINT_NONE, property.name)
