extends "case.gd"

const Mover := preload("mover.gd")
const WEST := Vector3(-10, 0, 0)
const EAST := Vector3(10, 0, 0)
const SIGNALS := ["path_changed", "waypoint_reached", "link_reached", "target_reached", "navigation_finished"]


func go(agent: UnderfootAgent3D, target: Vector3, lift := 0.0) -> void:
	agent.target_position = target
	check(not agent.is_navigation_finished())
	await until(agent.is_navigation_finished)
	check(agent.is_target_reached())
	check_near(place_of(agent), target + Vector3.UP * lift, agent.target_desired_distance + 0.3)


## The least distance between two nodes until the agent has finished.
func closest_pass(agent: UnderfootAgent3D, other: Node3D) -> float:
	var closest := [INF]
	var is_done := func():
		closest[0] = minf(closest[0], place_of(agent).distance_to(other.global_position))
		return agent.is_navigation_finished()
	await until(is_done)
	return closest[0]


func add_islands() -> UnderfootLink3D:
	add_floor(16, 16, WEST)
	add_floor(16, 16, EAST)
	return add_link(Vector3(-3, 0, 4), Vector3(3, 0, 4))


func test_target_that_is_set_before_the_first_bake() -> void:
	add_two_rooms()
	var agent := add_agent(WEST)
	var heard := record(agent, SIGNALS)
	await go(agent, EAST)
	await frames(30)
	check(heard[0] == "path_changed" and heard.count("waypoint_reached") >= 3, heard)
	check(heard.find("target_reached") == heard.size() - 2 and heard[-1] == "navigation_finished", heard)
	check(-agent.get_parent().basis.z.dot(Vector3(1, 0, -1).normalized()) > 0.95, "it faces its way")


func test_it_keeps_to_its_speed_and_to_the_ground() -> void:
	add_floor().rotation.z = 0.3
	var agent := add_agent(WEST + Vector3.DOWN * 3)
	agent.speed = 2
	await settle()
	agent.target_position = EAST + Vector3.UP * 3
	await frames(60)
	var start := place_of(agent)
	await frames(120)
	check_near(Vector2(place_of(agent).x - start.x, place_of(agent).z - start.z).length(), 4.0, 0.25)
	check_near(place_of(agent).y, height_at(place_of(agent).x, place_of(agent).z))


func test_script_for_godots_agent_with_avoidance() -> void:
	add_two_rooms()
	var agent := add_agent(WEST + Vector3.UP, Mover.new())
	await go(agent, EAST, 1)
	await go(agent, WEST, 1)
	await frames(30)
	check_near(agent.get_parent().velocity, Vector3.ZERO)


func test_script_for_godots_agent_without_avoidance() -> void:
	add_two_rooms()
	var agent := add_agent(WEST + Vector3.UP, Mover.new())
	agent.avoidance_enabled = false
	await go(agent, EAST, 1)


func test_script_that_flies_to_the_next_position_keeps_to_a_hill() -> void:
	for side in [-1, 1]:
		add_floor(16, 6, Vector3(side * 7.5, 0, 0)).rotation.z = -side * 0.2
	var agent := add_agent(Vector3(-10, height_at(-10, 0), 0))
	agent.avoidance_enabled = false
	agent.target_position = Vector3(10, height_at(10, 0), 0)
	var worst := [0.0]
	var fly := func():
		var body: Node3D = agent.get_parent()
		body.position = body.position.move_toward(agent.get_next_path_position(), 3.0 / 60)
		worst[0] = maxf(worst[0], absf(body.position.y - height_at(body.position.x, body.position.z)))
		return agent.is_target_reached()
	await until(fly)
	check(worst[0] < 0.15, worst)


func test_character_bodies_pass_in_a_doorway() -> void:
	add_two_rooms(0)
	var agents := []
	for index in 12:
		var place := Vector3(10 if index % 2 else -10, 1, 1.5 * index - 8)
		agents.append(add_agent(place, Mover.new()))
		agents[-1].target_position = Vector3(-place.x * 1.4, 0, place.z)
	await until(func(): return agents.all(func(agent): return agent.is_target_reached()), 60)


func test_avoidance_masks() -> void:
	add_floor()
	var agents := [add_agent(WEST), add_agent(EAST)]
	for mask in [1, 2]:
		for index in 2:
			agents[index].avoidance_mask = mask
			agents[index].target_position = Vector3(-signf(place_of(agents[index]).x) * 10, 0, 0)
		var closest := await closest_pass(agents[0], agents[1].get_parent())
		check(closest > 0.95 if mask == 1 else closest < 0.5, closest)
		await until(agents[1].is_navigation_finished)


func test_obstacles_are_avoided() -> void:
	add_floor()
	var agent := add_agent(WEST)
	var obstacle: UnderfootObstacle3D = put(UnderfootObstacle3D.new())
	obstacle.radius = 2
	agent.target_position = EAST
	check_near(await closest_pass(agent, obstacle), 2.7, 0.25)
	obstacle.vertices = [Vector3(-1, 0, -4), Vector3(1, 0, -4), Vector3(1, 0, 4), Vector3(-1, 0, 4)]
	agent.target_position = WEST
	check(await closest_pass(agent, obstacle) > 1.45 and agent.is_target_reached())
	obstacle.avoidance_enabled = false
	agent.get_parent().position = WEST
	agent.target_position = EAST
	check(await closest_pass(agent, obstacle) < 0.1)


func test_shut_door_ends_the_trip_and_opening_it_goes_on() -> void:
	add_two_rooms(0)
	var door := add_box(Vector3(0.2, 3, 3), Vector3(0, 1.5, 0))
	var agent := add_agent(WEST)
	var heard := record(agent, ["target_reached", "navigation_finished"])
	agent.target_position = EAST
	await until(agent.is_navigation_finished)
	check(heard == ["navigation_finished"] and not agent.is_target_reachable(), heard)
	check(place_of(agent).x > -2, place_of(agent))
	door.position.y = 6
	await until(agent.is_target_reached)
	check(heard.size() == 3 and agent.is_target_reachable(), heard)


func test_each_size_has_its_navmesh() -> void:
	add_two_rooms()
	var giant := add_agent(WEST)
	giant.radius = 1.6
	giant.target_position = EAST
	await until(giant.is_navigation_finished)
	check(not giant.is_target_reached())
	giant.radius = 1.2
	await until(giant.is_target_reached)


func test_link_is_told_of_and_crossed() -> void:
	var link := add_islands()
	var agent := add_agent(WEST)
	var heard := []
	agent.link_reached.connect(heard.append)
	await go(agent, EAST)
	check(heard.size() == 1 and heard[0].owner == link, heard)
	check_near(heard[0].link_entry_position, link.start_position, agent.radius)
	check_near(heard[0].link_exit_position, link.end_position, 0.3)


func test_manual_link_waits_for_the_script() -> void:
	var link := add_islands()
	var agent := add_agent(WEST)
	agent.manual_links = true
	agent.target_position = EAST
	await until(agent.is_on_link)
	agent.get_parent().position = Vector3(0, 4, 4)
	await frames(120)
	check_near(place_of(agent), Vector3(0, 4, 4))
	agent.finish_link()
	await frames(2)
	check_near(place_of(agent), link.end_position, 0.3)
	await until(agent.is_target_reached)


func test_character_body_drops_off_a_ledge() -> void:
	world.agent_max_drop = 3
	add_floor()
	add_box(Vector3(8, 2, 8), WEST + Vector3.UP)
	var agent := add_agent(WEST + Vector3.UP * 3, Mover.new())
	var heard := record(agent, ["link_reached"])
	await go(agent, EAST, 1)
	check(heard.size() == 1, heard)


func test_following_a_node_teleporting_and_stopping() -> void:
	add_floor()
	var agent := add_agent(WEST)
	var quarry := put(Node3D.new(), EAST)
	agent.target_node = agent.get_path_to(quarry)
	await until(agent.is_target_reached)
	quarry.position.z = 15
	agent.get_parent().position = Vector3(-15, 0, 15)
	await frames(60)
	check_near(place_of(agent), Vector3(-12, 0, 15), 1)
	agent.stop()
	await frames(30)
	var rest := place_of(agent)
	await frames(30)
	check(place_of(agent) == rest and agent.is_navigation_finished())


func test_paused_agent_stands() -> void:
	add_floor()
	var agent := add_agent(WEST)
	agent.target_position = EAST
	await until(func(): return place_of(agent).x > -5)
	agent.get_parent().process_mode = PROCESS_MODE_DISABLED
	await frames(1)
	var rest := place_of(agent)
	await frames(60)
	check_near(place_of(agent), rest)
	agent.get_parent().process_mode = PROCESS_MODE_INHERIT
	await until(agent.is_target_reached)


func test_ferry_carries_passengers_and_bakes_nothing_under_way() -> void:
	add_floor(10, 10, WEST)
	add_floor(10, 10, Vector3(50, 0, 0))
	var ferry := put(with_shape(AnimatableBody3D.new(), box_shape(Vector3(10, 1, 8))), Vector3(0, -0.5, 0))
	add_box(Vector3(2, 2, 2), Vector3(0, 1.5, 0), ferry)
	var agent := add_agent(WEST)
	await go(agent, Vector3(3, 0, 2))
	var bakes := 0
	for frame in 600:
		ferry.position.x = 20 - 20 * cos(PI * (frame + 1) / 600)
		await frames()
		if frame == 200:
			bakes = world.get_statistics().bakes
			agent.target_position = Vector3(ferry.position.x - 3, 0, -2)
		if frame == 450:
			check(world.get_statistics().bakes == bakes and world.get_statistics().decks_under_way == 1)
			check_near(place_of(agent), Vector3(ferry.position.x - 3, 0, -2), 1.3)
	agent.target_position = Vector3(50, 0, 0)
	await until(agent.is_target_reached)


func test_bad_values_give_errors_and_problems() -> void:
	add_floor()
	var agent := add_agent(WEST)
	agent.target_position = Vector3(NAN, 0, 0)
	check_error("not finite")
	agent.set_navigation_layer_value(33, true)
	check_error("from 1 to 32")
	agent.finish_link()
	check_error("not on a link")
	agent.radius = -1
	await frames(10)
	check_error("radius")
	check_problem(agent, "radius")
	agent.radius = 0.5
	await go(agent, EAST)
	check(agent.get_problems().is_empty())
