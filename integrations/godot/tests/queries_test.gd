extends "case.gd"

const WEST := Vector3(-10, 0, 0)
const EAST := Vector3(10, 0, 0)


func add_area(size: Vector3) -> UnderfootArea3D:
	var area := UnderfootArea3D.new()
	area.shape = box_shape(size)
	return put(area)


func test_path_goes_through_the_doorway() -> void:
	add_two_rooms()
	world.wait_for_bake()
	var path := world.find_path(WEST, EAST)
	check_near(path[0], WEST)
	check_near(path[-1], EAST)
	# Round the doorpost's corners at (±0.5, 8.5), half a metre off.
	check_near(length_of(path), 2 * (Vector2(9.5, 8.5).length() + 0.37) + 1, 0.3)
	check(
		(
			world.find_paths([WEST, EAST], [EAST, EAST + Vector3.BACK])
			== [path, world.find_path(EAST, EAST + Vector3.BACK)]
		)
	)


func test_ends_off_the_navmesh_are_moved_to_it() -> void:
	check(world.find_path(WEST, EAST).is_empty())
	add_floor()
	world.wait_for_bake()
	var path := world.find_path(Vector3(0, 30, 0), Vector3(90, 0, 0))
	check_near(path[0], Vector3.ZERO)
	check_near(path[-1], Vector3(19.5, 0, 0), 0.6)


func test_random_points_can_be_reached() -> void:
	add_floor(10, 10)
	add_floor(10, 10, Vector3(14, 0, 0))
	world.wait_for_bake()
	var points := {}
	for each in 50:
		var point := world.get_random_point(Vector3.ZERO, 30)
		points[point] = true
		check(absf(point.x) < 5, point)
	check(points.size() == 50)


func test_distance_field_agrees_with_paths() -> void:
	add_two_rooms()
	world.wait_for_bake()
	var field := world.create_distance_field([EAST])
	var path := world.find_path(WEST, EAST)
	var costs := field.get_costs([WEST, Vector3(500, 0, 0)])
	check_near(costs[0], length_of(path), 0.3)
	check(costs[1] == INF)
	check_near(field.get_next_positions([WEST])[0], path[1], 0.6)
	world.free()
	check(field.get_costs([WEST])[0] == costs[0])


func test_clamps_and_rays() -> void:
	add_floor()
	var block := add_box(Vector3(2, 2, 2), Vector3(0, 1, 0))
	var clamped := world.clamp_to_ground([Vector3(0, 1.5, 0), Vector3(5, 9, 0), Vector3(50, 7, 0)])
	check(clamped == PackedVector3Array([Vector3(0, 2, 0), Vector3(5, 0, 0), Vector3(50, 7, 0)]), clamped)
	var from := PackedVector3Array([Vector3(-5, 1, 0), Vector3(-5, 3, 0), Vector3.ONE * 9])
	var to := PackedVector3Array([Vector3(5, 1, 0), Vector3(5, 3, 0), Vector3.ONE * 9])
	var hits := world.intersect_rays(from, to)
	check_near(hits.position[0], Vector3(-1, 1, 0))
	check(hits.position[1] == to[1])
	check(hits.normal == PackedVector3Array([Vector3.LEFT, Vector3.ZERO, Vector3.ZERO]), hits)
	check(hits.collider_id == PackedInt64Array([block.get_instance_id(), 0, 0]))
	check(world.are_lines_blocked(from, to) == PackedByteArray([1, 0, 0]))


func test_area_costs_and_layers() -> void:
	add_floor()
	var area := add_area(Vector3(8, 2, 8))
	var is_crossed := func(layers): return length_of(world.find_path(WEST, EAST, layers)) < 20.01
	await settle()
	check(is_crossed.call(1))
	area.travel_cost = 10
	await settle()
	check(not is_crossed.call(1))
	area.travel_cost = 1
	area.navigation_layers = 2
	await settle()
	check(not is_crossed.call(1) and is_crossed.call(3))
	area.navigation_layers = 0
	await settle()
	check(not is_crossed.call(3))
	area.position.z = 10
	await settle()
	check(is_crossed.call(1))


func test_link_properties() -> void:
	add_floor(16, 16, WEST)
	add_floor(16, 16, EAST)
	var link := add_link(Vector3(-3, 0, 0), Vector3(3, 0, 0))
	await settle()
	check(world.is_reachable(WEST, EAST) and world.is_reachable(EAST, WEST))
	link.bidirectional = false
	await settle()
	check(world.is_reachable(WEST, EAST) and not world.is_reachable(EAST, WEST))
	link.navigation_layers = 2
	await settle()
	check(world.is_reachable(WEST, EAST, 3) and not world.is_reachable(WEST, EAST))
	link.enabled = false
	await settle()
	check(not world.is_reachable(WEST, EAST, 3))
	link.free()
	await settle()
	check(world.get_statistics().links == 0)


func test_explanations_name_the_node() -> void:
	add_floor()
	add_box(Vector3(10, 0.52, 10), EAST + Vector3.UP * 0.26).name = "Stage"
	add_box(Vector3(4, 0.2, 4), WEST + Vector3.UP).name = "Table"
	world.wait_for_bake()
	var gap := world.explain_gap(Vector3.ZERO, EAST + Vector3.UP * 0.52)
	check("0.52" in gap and "Stage" in gap, gap)
	check("Table" in world.explain_point(WEST), world.explain_point(WEST))


func test_godots_server_finds_our_paths_on_the_export() -> void:
	var hills := HeightMapShape3D.new()
	hills.map_width = 121
	hills.map_depth = 121
	var heights := PackedFloat32Array()
	for index in 121 * 121:
		heights.append(3 * sin(index % 121 / 4.0) * cos(index / 500.0) + randf() * 0.2)
	hills.map_data = heights
	put(with_shape(StaticBody3D.new(), hills))
	for house in 60:
		var at := Vector3(randf_range(-60, 60), 1, randf_range(-60, 60))
		add_box(Vector3(randf_range(1, 9), 12, randf_range(1, 5)), at).rotation.y = randf() * TAU
	world.wait_for_bake()
	check(world.get_statistics().tiles > 8)
	var map := get_world_3d().navigation_map
	put(NavigationRegion3D.new(), Vector3.ZERO, self).navigation_mesh = world.export_navigation_mesh()
	await until(has_regions.bind(map))
	var lost := 0
	var start := world.get_closest_point(Vector3(0, -1, 0))
	for trip in 500:
		var ends := [world.get_random_point(start, 100), world.get_random_point(start, 100)]
		var path := NavigationServer3D.map_get_path(map, ends[0], ends[1], true)
		lost += int(path.is_empty() or path[-1].distance_to(ends[1]) > 0.1)
	check(lost == 0, "%d paths were lost" % lost)


func has_regions(map: RID) -> bool:
	OS.delay_msec(2)
	return (
		NavigationServer3D.map_get_iteration_id(map) > 0
		and NavigationServer3D.map_get_closest_point_owner(map, WEST).is_valid()
	)


func test_other_threads_ask_while_the_scene_changes() -> void:
	add_two_rooms()
	var crate := add_box(Vector3.ONE, Vector3(5, 0.5, -10))
	await settle()
	var arrived := []
	arrived.resize(4000)
	var ask := func(index):
		var hits := world.intersect_rays([WEST + Vector3.UP], [EAST + Vector3.UP])
		arrived[index] = hits.collider_id[0] != 0 and world.find_path(WEST, EAST)[-1].distance_to(EAST) < 0.01
	for each in 5:
		var tasks := WorkerThreadPool.add_group_task(ask, arrived.size())
		while not WorkerThreadPool.is_group_task_completed(tasks):
			crate.position.x = randf_range(3, 15)
			await frames()
		WorkerThreadPool.wait_for_group_task_completion(tasks)
		check(arrived.count(true) == arrived.size())


func test_bad_calls_give_errors() -> void:
	add_floor()
	world.wait_for_bake()
	check(world.find_path(WEST, Vector3(NAN, 0, 0)).is_empty())
	check_error("find_path")
	check(world.find_paths([WEST], []).is_empty())
	check_error("from has 1 positions, but to has 0")
	check(world.intersect_rays([WEST], [Vector3.INF]).is_empty())
	check_error("intersect_rays")
	check(world.clamp_to_ground([WEST], NAN).is_empty())
	check_error("above")
	check(world.create_distance_field([WEST], -1) == null)
	check_error("max_cost")
	world.get_random_point(WEST, -1)
	check_error("radius")
	world.set_focuses([Vector3.INF])
	check_error("set_focuses")
	world.refresh(null)
	check_error("null")
	var outside := UnderfootWorld3D.new()
	check(outside.find_path(WEST, EAST).is_empty())
	check_error("not in the scene tree")
	outside.free()
	check(world.is_reachable(WEST, EAST))
