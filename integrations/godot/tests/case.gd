@tool
extends Node3D
## What the tests share: an empty world, checks, and ways to build a level and to let time pass.

var runner
var checks := 0
var world := UnderfootWorld3D.new()


func _init() -> void:
	world.store_path = ""
	add_child(world)


func check(holds: bool, what: Variant = "") -> void:
	checks += 1
	if not holds:
		push_error("A check failed: %s" % [what])


func check_near(found: Variant, expected: Variant, tolerance := 0.01) -> void:
	var off: float = found.distance_to(expected) if found is Vector3 else absf(found - expected)
	check(found == expected or off <= tolerance, "%s is not %s" % [found, expected])


func check_error(text: String) -> void:
	var errors: Array[String] = runner.take_errors()
	check(errors.size() == 1 and text in errors[0], "%s is not one error with '%s'" % [errors, text])


func check_problem(node: Node, text: String) -> void:
	check(text in "".join(node.get_problems()), "%s lacks '%s'" % [node.get_problems(), text])


## Frames run as fast as they can, so the workers get a little real time in each.
func frames(count := 1) -> void:
	for frame in count:
		if is_instance_valid(world) and world.is_inside_tree() and world.is_baking():
			OS.delay_msec(4)
		await get_tree().physics_frame


func until(condition: Callable, seconds := 30.0) -> void:
	for frame in int(seconds * 60):
		if condition.call():
			break
		await frames()
	check(condition.call(), "it never came true")


## Lets the world notice changes and bake by itself.
func settle() -> void:
	await frames(3)
	await until(func(): return not world.is_baking())


func put(node: Node, at := Vector3.ZERO, parent: Node = world) -> Node:
	if node is Node3D:
		node.position = at
	parent.add_child(node)
	return node


func box_shape(size: Vector3) -> BoxShape3D:
	var shape := BoxShape3D.new()
	shape.size = size
	return shape


func with_shape(body: CollisionObject3D, shape: Shape3D) -> CollisionObject3D:
	put(CollisionShape3D.new(), Vector3.ZERO, body).shape = shape
	return body


func add_box(size: Vector3, at: Vector3, parent: Node = world) -> StaticBody3D:
	return put(with_shape(StaticBody3D.new(), box_shape(size)), at, parent)


## Its top is at the given place.
func add_floor(width := 40.0, depth := 40.0, at := Vector3.ZERO) -> StaticBody3D:
	return add_box(Vector3(width, 1, depth), at + Vector3.DOWN / 2)


## A floor with a wall along z, and a doorway 3 m wide in that.
func add_two_rooms(doorway_z := 10.0) -> void:
	add_floor()
	for side in [-1, 1]:
		add_box(Vector3(1, 3, 40), Vector3(0, 1.5, doorway_z + side * 21.5))


func add_agent(at: Vector3, body: Node3D = null) -> UnderfootAgent3D:
	var agent := UnderfootAgent3D.new()
	body = body if body else Node3D.new()
	body.add_child(agent)
	put(body, at)
	return agent


func add_link(start: Vector3, end: Vector3) -> UnderfootLink3D:
	var link := UnderfootLink3D.new()
	link.start_position = start
	link.end_position = end
	return put(link)


func place_of(agent: Node) -> Vector3:
	return agent.get_parent().global_position


func height_at(x: float, z: float) -> float:
	return world.get_ground_heights([Vector3(x, 50, z)])[0]


func length_of(path: PackedVector3Array) -> float:
	var length := 0.0
	for index in range(1, path.size()):
		length += path[index - 1].distance_to(path[index])
	return length


## Gives a list that grows by the name of each of these signals as it is emitted.
func record(node: Object, signals: Array) -> Array:
	var heard := []
	for each in signals:
		node.connect(each, func(_argument = null): heard.append(each))
	return heard
