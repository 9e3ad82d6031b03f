extends Node3D
## Moves itself by its agent, which may be Godot's or ours.

const SPEED: float = 2.0

@onready var _agent: Node = get_child(0)


func _ready() -> void:
	_agent.velocity_computed.connect(_move)


func _physics_process(_delta: float) -> void:
	if not _agent.is_navigation_finished():
		_agent.velocity = global_position.direction_to(_agent.get_next_path_position()) * SPEED


func _move(safe_velocity: Vector3) -> void:
	global_position += safe_velocity * get_physics_process_delta_time()
