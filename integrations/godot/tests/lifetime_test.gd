extends "case.gd"
## Nodes come and go in any order, and scenes are loaded again.

const EAST := Vector3(10, 0, 0)


func add_everything() -> void:
	add_two_rooms()
	put(CSGBox3D.new(), Vector3(5, 0, 5))
	put(UnderfootObstacle3D.new(), Vector3(-5, 0, 5))
	put(UnderfootArea3D.new()).shape = box_shape(Vector3.ONE * 6)
	add_box(Vector3.ONE, Vector3.UP, put(with_shape(AnimatableBody3D.new(), box_shape(Vector3(4, 1, 4))), EAST * 3))
	add_link(Vector3(-2, 0, 0), Vector3(2, 0, 0))
	for index in 4:
		add_agent(Vector3(-3, 0, 2 * index)).target_position = EAST


func new_world() -> void:
	world = put(UnderfootWorld3D.new(), Vector3.ZERO, self)
	world.store_path = ""
	world.debug_enabled = true


func resident_megabytes() -> float:
	var pages := FileAccess.open("/proc/self/statm", FileAccess.READ).get_line().split(" ")[1]
	return pages.to_int() * 4096 / 1e6


func test_nodes_go_in_any_order() -> void:
	for turn in 40:
		world.free()
		new_world()
		add_everything()
		await frames(randi() % 30)
		var nodes := world.find_children("*", "", true, false)
		nodes.shuffle()
		for node in nodes:
			if is_instance_valid(node):
				match randi() % 4:
					0:
						node.queue_free()
					1:
						var parent: Node = node.get_parent()
						parent.remove_child(node)
						world.get_statistics()
						parent.add_child(node)
						node.queue_free()
					_:
						node.free()
			await frames(randi() % 2)
		await settle()
		var left := world.get_statistics()
		check(left.objects + left.walkers + left.obstacles + left.links + left.polygons == 0, left)


func test_reloading_leaks_nothing() -> void:
	var before := []
	for turn in 120:
		world.free()
		await frames(2)
		if turn in [20, 119]:
			before.append(
				[
					Performance.get_monitor(Performance.OBJECT_COUNT),
					resident_megabytes() if OS.has_feature("linux") else 0.0
				]
			)
		new_world()
		add_everything()
		world.wait_for_bake()
		await frames(3)
	check(before[1][0] == before[0][0] and before[1][1] < before[0][1] + 4, before)


func test_handlers_may_free_anything() -> void:
	for victim in ["agent", "parent", "world"]:
		add_floor()
		var agents := [add_agent(Vector3.ZERO), add_agent(EAST)]
		for index in 2:
			agents[index].target_position = Vector3(5, 0, 10 * index)
		var doomed: Node = {"agent": agents[1], "parent": agents[1].get_parent(), "world": world}[victim]
		var id := doomed.get_instance_id()
		agents[0].path_changed.connect(doomed.queue_free if victim == "world" else doomed.free, CONNECT_ONE_SHOT)
		await until(func(): return not is_instance_id_valid(id))
		await frames(5)
		if is_instance_valid(world):
			world.free()
		new_world()


func test_agent_outlives_its_world_and_joins_the_next() -> void:
	add_floor()
	var agent := add_agent(-EAST)
	agent.get_parent().reparent(self)
	agent.target_position = EAST
	await until(func(): return place_of(agent).x > -5)
	world.free()
	await frames(5)
	check_problem(agent, "no UnderfootWorld3D")
	new_world()
	add_floor()
	await until(agent.is_target_reached)


func test_new_settings_lose_no_order() -> void:
	add_floor()
	var agent := add_agent(-EAST)
	agent.target_position = EAST
	await until(func(): return place_of(agent).x > -5)
	world.agent_max_climb = 0.4
	await frames(5)
	remove_child(world)
	await frames(5)
	add_child(world)
	await until(agent.is_target_reached)


func test_second_run_takes_its_tiles_from_the_store() -> void:
	var store := "user://tiles_%d" % Time.get_unix_time_from_system()
	var runs := []
	for run in 2:
		world.free()
		new_world()
		world.store_path = store
		add_two_rooms()
		await settle()
		runs.append(world.get_statistics())
	check(runs[0].bakes > 0 and runs[1].bakes == 0 and runs[1].polygons == runs[0].polygons, runs)
	check(DirAccess.dir_exists_absolute(store))


func test_saved_scene_keeps_properties_and_gains_nothing() -> void:
	add_everything()
	world.agent_max_drop = 2
	await settle()
	var nodes := world.find_children("*", "", true, false)
	for node in nodes:
		node.owner = world
	var scene := PackedScene.new()
	scene.pack(world)
	check(ResourceSaver.save(scene, "user://saved.tscn") == OK)
	check(not "_underfoot" in FileAccess.get_file_as_string("user://saved.tscn"))
	world.free()
	world = put(load("user://saved.tscn").instantiate(), Vector3.ZERO, self)
	var agents := world.find_children("*", "UnderfootAgent3D", true, false)
	check(world.agent_max_drop == 2 and world.find_children("*", "", true, false).size() == nodes.size())
	await until(func(): return agents.size() == 4 and agents.all(func(agent): return agent.is_target_reached()))


func test_wrong_set_ups_have_problems() -> void:
	await frames(2)
	check_problem(world, "no geometry")
	add_floor(0.3, 0.3)
	await settle()
	check_problem(world, "no navmesh")
	add_floor()
	var link := add_link(Vector3.ZERO, EAST * 9)
	var stranded := add_agent(EAST * 9)
	await settle()
	check(world.get_problems().is_empty(), world.get_problems())
	check_problem(link, "link's end")
	check_problem(stranded, "no navmesh")
	check_problem(put(UnderfootAgent3D.new()), "parent")
	check_problem(put(UnderfootArea3D.new()), "needs a shape")
	check_problem(put(UnderfootArea3D.new(), Vector3.ZERO, self), "under an UnderfootWorld3D")
	world.agent_max_slope = 200
	await frames(10)
	check_error("slope")
	check_problem(world, "slope")


func test_drawing_in_a_debug_run() -> void:
	add_two_rooms()
	await settle()
	check(world.get_debug_meshes().is_empty())
	world.debug_enabled = true
	var agent := add_agent(-EAST)
	agent.debug_enabled = true
	agent.target_position = EAST
	await frames(10)
	check_near(world.get_debug_meshes()[0].get_aabb().size.x, 39.0, 1.1)
	check_near(world.get_debug_meshes()[1].get_aabb().size, Vector3(20, 0, 9), 0.5)


func test_world_leaves_while_the_pool_is_full_of_its_queries() -> void:
	add_two_rooms()
	await settle()
	var is_over := [false]
	var ask := func(_index):
		while not is_over[0]:
			world.is_baking()
	var tasks := WorkerThreadPool.add_group_task(ask, 64, -1, true)
	add_box(Vector3.ONE, EAST)
	await frames(3)
	check(world.is_baking(), "the bake waits behind the tasks")
	remove_child(world)
	is_over[0] = true
	WorkerThreadPool.wait_for_group_task_completion(tasks)
	add_child(world)
	await settle()
