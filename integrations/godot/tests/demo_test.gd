extends "case.gd"


func test_villagers_arrive_and_commuters_cross_by_ferry() -> void:
	world.free()
	var village := put(load("res://village.tscn").instantiate(), Vector3.ZERO, self)
	world = village.get_node("World")
	await until(func(): return world.get_statistics().walkers == 1000)
	var walkers: Array[Node] = village.get_node("Walkers").get_children()
	var lowest := 0.0
	var crossed := {}
	for second in 90:
		await frames(60)
		for walker in walkers:
			lowest = minf(lowest, walker.position.y)
			if walker.position.x > 64:
				crossed[walker] = true
	check(lowest > -0.5, "nobody is in the river")
	check(crossed.size() >= 20, "%d crossed" % crossed.size())
	check(village.arrivals > 1000, village.arrivals)
