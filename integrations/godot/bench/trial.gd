extends Node3D
## One level, under both a world of ours and a region of Godot's. All times are by the clock.

const ScriptedWalker := preload("scripted_walker.gd")
const AGENTS: int = 1000
const TRIPS: int = 500
const CLAMPS: int = 2000
const ROUNDS: int = 7

var _world := UnderfootWorld3D.new()
var _region := NavigationRegion3D.new()
## Places on the largest island.
var _places := PackedVector3Array()

@onready var _map: RID = get_world_3d().navigation_map


func run(level: Node3D) -> void:
	_world.store_path = ""
	_world.add_child(level)
	_region.add_child(_world)
	_region.navigation_mesh = NavigationMesh.new()
	_region.navigation_mesh.geometry_parsed_geometry_type = NavigationMesh.PARSED_GEOMETRY_STATIC_COLLIDERS
	add_child(_region)
	# Godot's map then takes a new navmesh when it is told to, so no wait for a frame counts against it.
	NavigationServer3D.map_set_use_async_iterations(_map, false)
	NavigationServer3D.region_set_use_async_iterations(_region.get_rid(), false)
	await _frames(3)
	_world.wait_for_bake()
	_bake_godots()
	_choose_places()
	# Our landmarks come after the tiles.
	OS.delay_msec(500)
	await _frames(3)
	await _time_agents()
	_time_paths()
	_time_clamps()
	await _time_door()
	await _try_export()


func _frames(count: int) -> void:
	for frame: int in count:
		await get_tree().physics_frame


func _bake_godots() -> void:
	_region.bake_navigation_mesh(false)
	NavigationServer3D.map_force_update(_map)


func _choose_places() -> void:
	var corners: PackedVector3Array = _world.export_navigation_mesh().vertices
	var best: int = 0
	var center := Vector3.ZERO
	var samples: Array = range(60).map(func(_index: int) -> Vector3: return corners[randi() % corners.size()])
	for sample: Vector3 in samples:
		var joined: int = samples.filter(_world.is_reachable.bind(sample)).size()
		if joined > best:
			best = joined
			center = sample
	for index: int in 2 * CLAMPS:
		_places.append(_world.get_random_point(center, 1000))


func _median(times: Array[float]) -> float:
	times.sort()
	return times[times.size() >> 1]


## Of each contender, in microseconds. They take turns.
func _race(contenders: Array[Callable]) -> Array[float]:
	var times: Array = contenders.map(func(_contender: Callable) -> Array[float]: return [] as Array[float])
	for turn: int in ROUNDS * contenders.size():
		var start: int = Time.get_ticks_usec()
		contenders[turn % contenders.size()].call()
		times[turn % contenders.size()].append(float(Time.get_ticks_usec() - start))
	return [_median(times[0]), _median(times[1])]


func _report(work: String, times: Array[float], count: int = 1) -> void:
	var texts: Array[String] = []
	for time: float in times:
		texts.append("%.2f ms" % (time / count / 1000) if time / count >= 1000 else "%.1f µs" % (time / count))
	print("| %s | %s | %s | %s | %.1f |" % [name, work, texts[0], texts[1], times[1] / times[0]])


## The mean of 600 whole frames, from the one in which all get their targets.
func _time_crowd(agent_class: String, is_scripted: bool) -> float:
	var crowd := Node3D.new()
	add_child(crowd)
	var agents: Array[Node] = []
	for index: int in AGENTS:
		var walker: Node3D = ScriptedWalker.new() if is_scripted else Node3D.new()
		agents.append(ClassDB.instantiate(agent_class))
		agents[-1].avoidance_enabled = true
		agents[-1].set("speed", ScriptedWalker.SPEED)
		walker.position = _places[index]
		walker.add_child(agents[-1])
		crowd.add_child(walker)
	await _frames(5)
	var start: int = Time.get_ticks_usec()
	for index: int in AGENTS:
		agents[index].target_position = _places[AGENTS + index]
	await _frames(600)
	var time: float = (Time.get_ticks_usec() - start) / 600.0
	crowd.free()
	await _frames(2)
	return time


func _time_agents() -> void:
	var godots: float = await _time_crowd("NavigationAgent3D", true)
	_report("A frame of 1,000 avoiding agents", [await _time_crowd("UnderfootAgent3D", false), godots])
	_report("The same, with Godot's script left on ours", [await _time_crowd("UnderfootAgent3D", true), godots])


func _time_paths() -> void:
	var ours := func() -> void:
		for trip: int in TRIPS:
			_world.find_path(_places[trip], _places[TRIPS + trip])
	_report("A path", _race([ours, _count_godots_arrivals]), TRIPS)


func _count_godots_arrivals() -> int:
	var arrivals: int = 0
	for trip: int in TRIPS:
		var end: Vector3 = _places[TRIPS + trip]
		var path: PackedVector3Array = NavigationServer3D.map_get_path(_map, _places[trip], end, true)
		arrivals += int(not path.is_empty() and path[-1].distance_to(end) < 0.1)
	return arrivals


func _time_clamps() -> void:
	var places: PackedVector3Array = _places.slice(0, CLAMPS)
	var clamped: PackedVector3Array = places.duplicate()
	var space: PhysicsDirectSpaceState3D = get_world_3d().direct_space_state
	var godots := func() -> void:
		var ray := PhysicsRayQueryParameters3D.new()
		for index: int in CLAMPS:
			ray.from = places[index] + Vector3.UP
			ray.to = places[index] + Vector3.DOWN * 2
			clamped[index] = space.intersect_ray(ray).get("position", places[index])
	_report("2,000 clamps", _race([_world.clamp_to_ground.bind(places, 1.0, 2.0), godots]))


## From the move until paths show it.
func _time_door() -> void:
	var door := AnimatableBody3D.new()
	door.sync_to_physics = false
	var collider := CollisionShape3D.new()
	collider.shape = BoxShape3D.new()
	collider.shape.size = Vector3(2, 3, 0.2)
	door.add_child(collider)
	_world.add_child(door)
	var ours: Array[float] = []
	var godots: Array[float] = []
	for place: Vector3 in _places.slice(0, ROUNDS):
		door.position = place + Vector3.UP
		_world.wait_for_bake()
		ours.append(_time_move(door, _world.wait_for_bake))
		godots.append(_time_move(door, _bake_godots))
	_report("A moved door", [_median(ours), _median(godots)])
	door.free()
	_world.wait_for_bake()


func _time_move(door: Node3D, bake: Callable) -> float:
	var start: int = Time.get_ticks_usec()
	door.position.x += 2
	bake.call()
	return Time.get_ticks_usec() - start


func _try_export() -> void:
	_region.navigation_mesh = _world.export_navigation_mesh()
	await _frames(5)
	print("| %s | Our paths that Godot finds on our export | %d | %d | |" % [name, TRIPS, _count_godots_arrivals()])
