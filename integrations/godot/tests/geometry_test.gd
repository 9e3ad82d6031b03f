extends "case.gd"
## The world has the geometry that Godot's physics has, and follows it.


## Godot's own rays are the reference. Round shapes are a few centimetres off, and may be missed at their rims.
func check_against_physics(tolerance := 0.002, rim_misses := 0) -> void:
	await frames(3)
	var space := get_world_3d().direct_space_state
	var hits := 0
	var wrong := []
	for ray in 600:
		var from := Vector3(randf_range(-5, 5), 30, randf_range(-5, 5))
		var hit := space.intersect_ray(PhysicsRayQueryParameters3D.create(from, from + Vector3.DOWN * 60))
		var ours := height_at(from.x, from.z)
		hits += int(not hit.is_empty())
		if ours != -INF if hit.is_empty() else absf(ours - hit.position.y) > tolerance:
			wrong.append([from, ours, hit.get("position")])
	check(hits > 20, "only %d rays hit" % hits)
	check(wrong.size() <= rim_misses, "%d differ, such as %s" % [wrong.size(), wrong.slice(0, 3)])


func check_shape(shape: Shape3D, tolerance := 0.002, rim_misses := 0) -> void:
	var body := put(with_shape(StaticBody3D.new(), shape), Vector3(0.3, 1, -0.4))
	body.rotation = Vector3(0.2, 0.7, -0.1)
	body.get_child(0).position = Vector3(0.5, -0.2, 0.1)
	await check_against_physics(tolerance, rim_misses)


func height_map() -> HeightMapShape3D:
	var shape := HeightMapShape3D.new()
	shape.map_width = 9
	shape.map_depth = 6
	shape.map_data = PackedFloat32Array(range(54).map(func(_index): return randf()))
	return shape


func grid_map() -> GridMap:
	var grid := GridMap.new()
	grid.mesh_library = MeshLibrary.new()
	grid.mesh_library.create_item(0)
	var offset := Transform3D(Basis(), Vector3(0, 0.3, 0.25))
	grid.mesh_library.set_item_shapes(0, [box_shape(Vector3(2, 0.5, 1.5)), offset])
	for cell in 16:
		var turn := grid.get_orthogonal_index_from_basis(Basis(Vector3.UP, cell * PI / 2))
		grid.set_cell_item(Vector3i(cell % 4 - 2, cell % 3, (cell >> 2) - 2), 0, turn)
	return grid


func test_box() -> void:
	await check_shape(box_shape(Vector3(5, 2, 3)))


func test_sphere() -> void:
	var shape := SphereShape3D.new()
	shape.radius = 3
	await check_shape(shape, 0.1, 20)


func test_capsule() -> void:
	var shape := CapsuleShape3D.new()
	shape.radius = 2
	shape.height = 7
	await check_shape(shape, 0.1, 15)


func test_cylinder() -> void:
	var shape := CylinderShape3D.new()
	shape.radius = 3
	await check_shape(shape, 0.1, 20)


func test_convex_shape() -> void:
	var mesh := PrismMesh.new()
	mesh.size = Vector3(6, 2, 5)
	await check_shape(mesh.create_convex_shape())


func test_concave_shape() -> void:
	var mesh := TorusMesh.new()
	mesh.outer_radius = 4
	await check_shape(mesh.create_trimesh_shape())


func test_height_map_and_its_edits() -> void:
	var shape := height_map()
	await check_shape(shape)
	shape.map_data = height_map().map_data
	await check_against_physics()


func test_height_map_with_a_hole() -> void:
	var shape := HeightMapShape3D.new()
	shape.map_width = 7
	shape.map_depth = 7
	var heights := shape.map_data
	heights[24] = NAN
	shape.map_data = heights
	put(with_shape(StaticBody3D.new(), shape))
	check_near(height_at(0.3, 0.4), -INF)
	check_near(height_at(1.3, 0.4), 0.0)


func test_world_boundary() -> void:
	await check_shape(WorldBoundaryShape3D.new())


func test_grid_map_and_its_edits() -> void:
	var grid: GridMap = put(grid_map(), Vector3(0.2, 0, 0.1))
	await check_against_physics()
	grid.set_cell_item(Vector3i(-2, 0, -2), GridMap.INVALID_CELL_ITEM)
	grid.set_cell_item(Vector3i(0, 5, 0), 0)
	await check_against_physics()


func test_csg_and_its_edits() -> void:
	var block := CSGBox3D.new()
	block.size = Vector3(8, 2, 8)
	block.use_collision = true
	var pit: CSGSphere3D = put(CSGSphere3D.new(), Vector3(1, 2, 0), block)
	pit.radius = 2.5
	pit.operation = CSGShape3D.OPERATION_SUBTRACTION
	put(block)
	check_near(height_at(1.01, 0.01), -0.5, 0.02)
	await check_against_physics()
	pit.position.x = -2
	await check_against_physics()


func test_mesh_is_walkable_while_it_is_shown() -> void:
	var ground: MeshInstance3D = put(MeshInstance3D.new(), Vector3(0, 2, 0))
	ground.mesh = PlaneMesh.new()
	ground.scale = Vector3(10, 1, 10)
	await settle()
	check(world.is_reachable(Vector3(-8, 2, -8), Vector3(8, 2, 8)))
	ground.mesh.size = Vector2(4, 4)
	await settle()
	check(world.is_reachable(Vector3(-18, 2, -18), Vector3(18, 2, 18)))
	ground.hide()
	await settle()
	check(world.get_statistics().polygons == 0)


func test_mirrored_floor_is_walkable() -> void:
	var ground: MeshInstance3D = put(MeshInstance3D.new())
	ground.mesh = PlaneMesh.new()
	ground.scale = Vector3(-10, 1, 10)
	world.wait_for_bake()
	check(world.is_reachable(Vector3(-8, 0, -8), Vector3(8, 0, 8)))


func test_collider_stands_for_its_mesh() -> void:
	put(MeshInstance3D.new(), Vector3(0, 3, 0), add_floor()).mesh = BoxMesh.new()
	check_near(height_at(0, 0), 0.0)
	world.geometry_parsed_geometry_type = NavigationMesh.PARSED_GEOMETRY_MESH_INSTANCES
	check_near(height_at(0, 0), 3.0)
	check_near(height_at(5, 0), -INF)


func test_characters_and_ignored_nodes_are_left_out() -> void:
	add_floor()
	var ignored := Node3D.new()
	ignored.add_to_group("underfoot_ignore")
	var parents := [put(CharacterBody3D.new()), put(RigidBody3D.new()), put(Area3D.new()), put(ignored), self]
	for parent in parents + [add_agent(Vector3.ZERO).get_parent()]:
		put(MeshInstance3D.new(), Vector3.UP, parent).mesh = BoxMesh.new()
	await settle()
	check(world.get_statistics().objects == 1)


func test_collision_mask() -> void:
	add_floor().collision_layer = 2
	add_box(Vector3.ONE, Vector3.UP).collision_layer = 4
	check_near(world.get_ground_heights([Vector3.UP * 9], 1, 20, 2)[0], 0.0)
	check_near(height_at(0, 0), 1.5)
	world.geometry_collision_mask = 2
	check_near(height_at(0, 0), 0.0)


func test_door_comes_moves_is_disabled_and_goes() -> void:
	add_two_rooms()
	var is_open := func(): return world.is_reachable(Vector3(-10, 0, 0), Vector3(10, 0, 0))
	var hinge := put(Node3D.new(), Vector3(0, 0, 8.5))
	await settle()
	check(is_open.call())
	var heard := record(world, ["bake_finished", "navigation_mesh_changed"])
	var door := add_box(Vector3(0.2, 3, 3), Vector3(0, 1.5, 1.5), hinge)
	await settle()
	check(not is_open.call())
	check(heard.count("bake_finished") == 1 and heard.has("navigation_mesh_changed"), heard)
	for turn in [PI / 2, 0.0]:
		hinge.rotation.y = turn
		await settle()
		check(is_open.call() == (turn > 0), turn)
	for disabled in [true, false]:
		door.get_child(0).disabled = disabled
		await settle()
		check(is_open.call() == disabled, disabled)
	for size in [0.0, 1.0]:
		hinge.scale = Vector3.ONE * maxf(size, 1e-5)
		await settle()
		check(is_open.call() == (size == 0), size)
	door.queue_free()
	await settle()
	check(is_open.call())


func test_moving_the_world_moves_its_navmesh() -> void:
	add_floor()
	await settle()
	world.position = Vector3(100, 5, 0)
	await settle()
	check_near(world.get_closest_point(Vector3(110, 6, 3)), Vector3(110, 5, 3))


func test_still_scene_bakes_nothing() -> void:
	add_two_rooms()
	put(grid_map())
	put(CSGBox3D.new())
	await settle()
	var heard := record(world, ["bake_finished", "navigation_mesh_changed"])
	var bakes: int = world.get_statistics().bakes
	await frames(60)
	check(bakes > 0 and world.get_statistics().bakes == bakes and heard.is_empty(), heard)


func test_wall_under_a_trigger_counts() -> void:
	add_box(Vector3.ONE, Vector3.ZERO, put(Area3D.new()))
	check_near(height_at(0, 0), 0.5)


func test_bake_finishes_though_something_keeps_moving() -> void:
	add_floor()
	var cart := add_box(Vector3(2, 2, 2), Vector3.UP)
	var heard := record(world, ["bake_finished"])
	var drive := func():
		cart.position = Vector3(8, 1, 0).rotated(Vector3.UP, Engine.get_physics_frames() / 80.0)
		return not heard.is_empty()
	await until(drive, 10)
	check(world.is_reachable(Vector3(-15, 0, -15), Vector3(15, 0, 15)))
