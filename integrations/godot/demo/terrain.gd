@tool
extends StaticBody3D
## Gentle hills and a river's bed, as a height map and a mesh.

const WIDTH: int = 181
const DEPTH: int = 111
const RIVER_X: float = 40.0
const RIVER_HALF_WIDTH: float = 22.0


func _ready() -> void:
	var shape := HeightMapShape3D.new()
	shape.map_width = WIDTH
	shape.map_depth = DEPTH
	var heights := PackedFloat32Array()
	var surface := SurfaceTool.new()
	surface.begin(Mesh.PRIMITIVE_TRIANGLES)
	for row: int in DEPTH:
		for column: int in WIDTH:
			var place := Vector2(column, row) - Vector2(WIDTH - 1, DEPTH - 1) / 2
			heights.append(_height(place))
			surface.add_vertex(Vector3(place.x, heights[-1], place.y))
			if row > 0 and column > 0:
				for back: int in [WIDTH + 1, WIDTH, 1, WIDTH, 0, 1]:
					surface.add_index(heights.size() - 1 - back)
	shape.map_data = heights
	shape_owner_add_shape(create_shape_owner(self), shape)
	surface.generate_normals()
	var grass := StandardMaterial3D.new()
	grass.albedo_color = Color(0.42, 0.52, 0.3)
	var view := MeshInstance3D.new()
	view.mesh = surface.commit()
	view.material_override = grass
	add_child(view)


func _height(place: Vector2) -> float:
	var from_bank: float = absf(place.x - RIVER_X) - RIVER_HALF_WIDTH
	var hills: float = 0.6 * (1.0 + sin(place.x / 11.0) * cos(place.y / 9.0))
	return hills * smoothstep(4.0, 20.0, from_bank) - 3.0 * smoothstep(0.0, 2.0, -from_bank)
