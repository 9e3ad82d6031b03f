@tool
extends Logger
## A test fails if Godot logs any error or warning that the test has not asked for.

var _logged: Array[String] = []
var _mutex := Mutex.new()


func _log_error(_function, _file, _line, code, rationale, _editor_notify, _error_type, _backtraces) -> void:
	_mutex.lock()
	_logged.append(code + rationale)
	_mutex.unlock()


func take_errors() -> Array[String]:
	_mutex.lock()
	var taken := _logged
	_logged = []
	_mutex.unlock()
	return taken


## Gives the exit code.
func run(tree: SceneTree, files: Array, filter: String) -> int:
	OS.add_logger(self)
	await tree.physics_frame
	var passed := 0
	var failed := 0
	for file in files:
		var script: GDScript = load("res://" + file)
		failed += take_errors().size()
		for method in script.get_script_method_list():
			if method.name.begins_with("test_") and (filter.is_empty() or filter in file + method.name):
				var has_passed := await _run_test(tree, script, method.name)
				print("%s %s: %s" % ["ok    " if has_passed else "FAILED", file, method.name])
				passed += int(has_passed)
				failed += int(not has_passed)
	OS.remove_logger(self)
	print("%d passed, %d failed" % [passed, failed])
	return int(failed > 0 or passed == 0)


func _run_test(tree: SceneTree, script: GDScript, method: String) -> bool:
	seed(1)
	var test: Node = script.new()
	test.runner = self
	tree.root.add_child(test)
	await test.call(method)
	var checks: int = test.checks
	test.queue_free()
	await tree.physics_frame
	await tree.physics_frame
	return take_errors().is_empty() and checks > 0
