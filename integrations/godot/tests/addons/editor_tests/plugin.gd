@tool
extends EditorPlugin


func _ready() -> void:
	if "--editor-tests" in OS.get_cmdline_user_args():
		await EditorInterface.get_resource_filesystem().filesystem_changed
		get_tree().quit(await load("res://runner.gd").new().run(get_tree(), ["in_editor.gd"], ""))
