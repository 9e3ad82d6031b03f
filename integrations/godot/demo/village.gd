extends Node3D
## Villagers stroll, and commuters go to and fro over the river. The door and the ferry are just nodes that move.

const WALKER: PackedScene = preload("walker.tscn")
const WALKERS: int = 1000
const COMMUTERS: int = 40
const SQUARE := Vector3(-30, 0, 0)
const BANKS: Array[Vector3] = [Vector3(6, 0, 0), Vector3(74, 0, 0)]

var arrivals: int = 0

@onready var _world: UnderfootWorld3D = $World


func _ready() -> void:
	await _world.bake_finished
	_swing($World/Door, "position:z", [0.0, 6.0], 1.0, 8.0)
	_swing($World/Ferry, "position:x", [53.0, 27.0], 8.0, 14.0)
	var commuters_coat := StandardMaterial3D.new()
	commuters_coat.albedo_color = Color(1.0, 0.75, 0.1)
	for index: int in WALKERS:
		var walker: Node3D = WALKER.instantiate()
		var agent: UnderfootAgent3D = walker.get_node("Agent")
		var choose: Callable = _commute if index < COMMUTERS else _stroll
		if index < COMMUTERS:
			walker.get_node("Body").material_override = commuters_coat
		walker.position = _world.get_random_point(BANKS[0], 10) if index < COMMUTERS else _somewhere(SQUARE)
		$Walkers.add_child(walker)
		agent.speed = randf_range(1.6, 2.6)
		agent.target_reached.connect(choose.bind(agent))
		agent.target_reached.connect(func() -> void: arrivals += 1)
		choose.call(agent)


func _process(_delta: float) -> void:
	$Help.text = "%d walkers, %d arrivals. N shows the navmesh." % [$Walkers.get_child_count(), arrivals]


func _unhandled_key_input(event: InputEvent) -> void:
	if event.is_pressed() and (event as InputEventKey).keycode == KEY_N:
		_world.debug_enabled = not _world.debug_enabled


func _somewhere(near: Vector3) -> Vector3:
	# Layer 1 alone leaves out the quays and the ferry.
	return _world.get_random_point(near, 70)


func _stroll(agent: UnderfootAgent3D) -> void:
	agent.target_position = _somewhere(agent.get_parent().position)


func _commute(agent: UnderfootAgent3D) -> void:
	agent.navigation_layers = 0b11
	agent.target_position = _world.get_random_point(BANKS[int(agent.get_parent().position.x < 40)], 8)


func _swing(node: Node3D, property: NodePath, stops: Array[float], seconds: float, rest: float) -> void:
	var tween: Tween = create_tween().set_loops().set_trans(Tween.TRANS_SINE)
	tween.set_process_mode(Tween.TWEEN_PROCESS_PHYSICS)
	for stop: float in stops:
		tween.tween_property(node, property, stop, seconds).set_delay(rest)
