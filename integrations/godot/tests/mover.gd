extends CharacterBody3D
## A character as scripts for NavigationAgent3D are commonly written.

var agent: Node
var speed := 4.0


func _init() -> void:
	var collider := CollisionShape3D.new()
	collider.shape = CapsuleShape3D.new()
	collider.shape.radius = 0.4
	add_child(collider)


func _ready() -> void:
	agent = get_child(1)
	agent.velocity_computed.connect(_move)


func _physics_process(_delta: float) -> void:
	if agent.is_navigation_finished():
		return
	var wanted := global_position.direction_to(agent.get_next_path_position()) * speed
	if agent.avoidance_enabled:
		agent.velocity = wanted
	else:
		_move(wanted)


func _move(safe_velocity: Vector3) -> void:
	var fall := 0.0 if is_on_floor() else velocity.y - 9.8 * get_physics_process_delta_time()
	velocity = Vector3(safe_velocity.x, fall, safe_velocity.z)
	move_and_slide()
