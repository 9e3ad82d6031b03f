extends SceneTree
## Runs each test_ method of each _test.gd file, or those with the argument in their names.

const Runner := preload("runner.gd")


func _initialize() -> void:
	var files := Array(DirAccess.get_files_at("res://")).filter(func(file): return file.ends_with("_test.gd"))
	quit(await Runner.new().run(self, files, "".join(OS.get_cmdline_user_args())))
