extends "case.gd"
## What games do with agents, other than sending them somewhere.

const Mover := preload("mover.gd")
const WEST := Vector3(-10, 0, 0)
const EAST := Vector3(10, 0, 0)


func test_chaser_that_aims_in_each_frame_sees_its_arrival() -> void:
	add_floor()
	var agent := add_agent(WEST)
	var arrivals := 0
	for frame in 500:
		agent.target_position = Vector3(0, 0, 0.05 * sin(frame / 20.0))
		arrivals += int(agent.is_navigation_finished() and agent.is_target_reached())
		await frames()
	check(arrivals > 250, arrivals)
	agent.target_position = EAST
	check(not agent.is_navigation_finished())


func test_copy_has_a_target_only_if_its_original_has() -> void:
	add_floor()
	var agent := add_agent(WEST)
	var idle := put(agent.get_parent().duplicate(), Vector3(-10, 0, 10))
	agent.target_position = Vector3.ZERO
	var busy := put(agent.get_parent().duplicate(), EAST)
	await until(busy.get_child(0).is_target_reached)
	check_near(idle.position, Vector3(-10, 0, 10))


func test_animatable_and_mirrored_parents_walk_upright() -> void:
	add_floor()
	var agents := [add_agent(WEST, with_shape(AnimatableBody3D.new(), box_shape(Vector3.ONE))), add_agent(EAST)]
	agents[1].get_parent().scale.x = -1
	for agent in agents:
		agent.target_position = Vector3(place_of(agent).x, 0, 15)
	await until(func(): return agents.all(func(agent): return agent.is_target_reached()), 7)
	check(world.get_statistics().objects == 1)
	check_near(agents[1].get_parent().basis.y, Vector3.UP)
	check(agents[1].get_parent().basis.determinant() < 0)


func test_time_stands_still_on_a_link() -> void:
	world.agent_max_drop = 3
	add_floor()
	add_box(Vector3(8, 2, 8), WEST + Vector3.UP)
	var agent := add_agent(WEST + Vector3.UP * 3, Mover.new())
	agent.target_position = EAST
	await until(agent.is_on_link)
	Engine.time_scale = 0
	await frames(5)
	check(agent.get_safe_velocity().is_finite())
	Engine.time_scale = 1
	await until(agent.is_target_reached)


func test_smoothed_velocity_reaches_its_speed_and_keeps_its_target() -> void:
	add_floor()
	var agent := add_agent(WEST)
	var body: Node3D = agent.get_parent()
	agent.target_position = EAST
	var velocity := Vector3.ZERO
	var fastest := 0.0
	await settle()
	for frame in 480:
		var wanted := body.position.direction_to(agent.get_next_path_position()) * 4
		velocity = (velocity if agent.is_navigation_finished() else agent.get_safe_velocity()).lerp(wanted, 0.1)
		agent.velocity = velocity
		body.position += agent.get_safe_velocity() / 60
		fastest = maxf(fastest, agent.get_safe_velocity().length())
		await frames()
	check_near(fastest, 4.0, 0.1)
	check(agent.is_target_reached())


func test_velocity_of_zero_leaves_the_agent_in_charge() -> void:
	add_floor()
	var agent := add_agent(WEST)
	agent.velocity = Vector3.ZERO
	agent.target_position = EAST
	await until(agent.is_target_reached)


func test_arrived_agent_stays_where_it_is_put() -> void:
	add_floor()
	var agent := add_agent(WEST)
	var body: Node3D = agent.get_parent()
	for is_pooled in [true, false]:
		agent.target_position = Vector3.ZERO
		await until(agent.is_target_reached)
		if is_pooled:
			world.remove_child(body)
			world.add_child(body)
		body.position = EAST
		await frames(60)
		check_near(body.position, EAST)


func test_disabled_nodes_block_nothing() -> void:
	add_two_rooms(0)
	var giant := add_agent(Vector3.ZERO)
	giant.radius = 1.4
	var obstacle := put(UnderfootObstacle3D.new())
	obstacle.radius = 2
	var door := add_box(Vector3(0.2, 3, 3), Vector3(1, 1.5, 0))
	await settle()
	for node in [giant.get_parent(), obstacle, door]:
		node.process_mode = PROCESS_MODE_DISABLED
	var agent := add_agent(WEST)
	agent.target_position = EAST
	await until(agent.is_target_reached)


func test_pause_stops_only_the_agents_that_pause() -> void:
	get_tree().paused = true
	add_floor()
	var heard := record(world, ["bake_finished"])
	var agents := [add_agent(WEST), add_agent(EAST)]
	agents[1].get_parent().process_mode = PROCESS_MODE_ALWAYS
	for agent in agents:
		agent.target_position = place_of(agent) + Vector3.BACK * 10
	await until(agents[1].is_target_reached)
	check(heard.size() == 1, heard)
	check_near(place_of(agents[0]), WEST)
	get_tree().paused = false
	await until(agents[0].is_target_reached)


func test_target_in_the_air_means_the_floor_under_it() -> void:
	add_floor()
	add_box(Vector3(10, 0.2, 10), Vector3(10, 3.5, 0))
	var agent := add_agent(WEST)
	agent.target_position = EAST + Vector3.UP * 2.3
	await until(agent.is_target_reached)
	check_near(place_of(agent), EAST, 1.3)


func test_new_agent_answers_at_once() -> void:
	add_two_rooms()
	world.wait_for_bake()
	var agent := add_agent(WEST)
	agent.target_position = EAST
	check(agent.is_target_reachable())
	check_near(agent.get_final_position(), EAST)
