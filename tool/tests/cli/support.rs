//! A folder to run the command in, and ways to make levels.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use base64::Engine;
use serde_json::{Value, json};
use underfoot::Mesh;

pub type Triangle = [[f32; 3]; 3];

pub struct Folder(pub PathBuf);

pub struct Run {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Folder {
    /// Empty, and named after the test.
    pub fn new() -> Self {
        let name: String = std::thread::current().name().unwrap().replace(':', "_");
        let path: PathBuf = Path::new(env!("CARGO_TARGET_TMPDIR")).join("tool").join(name);
        fs::remove_dir_all(&path).ok();
        fs::create_dir_all(&path).unwrap();
        Self(path)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> &Self {
        fs::create_dir_all(self.0.join(name).parent().unwrap()).unwrap();
        fs::write(self.0.join(name), bytes).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.0.join(name)).unwrap()
    }

    pub fn run(&self, line: &str) -> Run {
        let mut command = Command::new(env!("CARGO_BIN_EXE_underfoot"));
        let Output { status, stdout, stderr } =
            command.args(line.split_whitespace()).current_dir(&self.0).output().unwrap();
        let [stdout, stderr] = [stdout, stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Run { code: status.code().unwrap(), stdout, stderr }
    }

    #[track_caller]
    pub fn report(&self, line: &str, code: i32) -> Value {
        let run: Run = self.run(&format!("{line} --json"));
        assert_eq!(run.code, code, "{line}: {}", run.stderr);
        let report: Value = serde_json::from_str(&run.stdout).unwrap();
        assert_eq!(report["error"].is_null(), code == 0);
        report
    }

    #[track_caller]
    pub fn refuses(&self, line: &str, code: i32, message: &str) {
        let run: Run = self.run(line);
        assert!(run.code == code && run.stderr.contains(message), "{line} gave {}: {}", run.code, run.stderr);
    }

    /// What the command reads from a file, by way of a saved mesh.
    #[track_caller]
    pub fn triangles(&self, name: &str) -> Vec<Triangle> {
        self.report(&format!("save {name} -o read.ufmesh"), 0);
        let mesh = Mesh::load(&self.read("read.ufmesh")).unwrap();
        mesh.triangles().iter().map(|corners| corners.map(|corner| mesh.positions()[corner as usize])).collect()
    }
}

/// Level rectangles that face up, each as its least x and z, its greatest x and z, and its height.
pub fn floors(rectangles: &[[f32; 5]]) -> Vec<Triangle> {
    let halves = |&[x, z, far_x, far_z, y]: &[f32; 5]| {
        [[[x, y, z], [x, y, far_z], [far_x, y, far_z]], [[x, y, z], [far_x, y, far_z], [far_x, y, z]]]
    };
    rectangles.iter().flat_map(halves).collect()
}

/// A closed box that faces outwards.
pub fn cuboid(low: [f32; 3], high: [f32; 3]) -> Vec<Triangle> {
    let corner = |bits: usize| [0, 1, 2].map(|axis| [low, high][bits >> axis & 1][axis]);
    let faces = [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
    faces.into_iter().flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]).map(|corners| corners.map(corner)).collect()
}

pub fn obj(triangles: &[Triangle]) -> String {
    let face = |corners: &Triangle| corners.map(|[x, y, z]| format!("v {x} {y} {z}\n")).concat() + "f -3 -2 -1\n";
    triangles.iter().map(face).collect()
}

/// A glTF document with one buffer.
pub struct Gltf {
    pub json: Value,
    pub binary: Vec<u8>,
}

impl Gltf {
    /// Its one node has its one mesh, whose vertices are accessor 0.
    pub fn new(positions: &[[f32; 3]]) -> Self {
        let json = json!({
            "asset": {"version": "2.0"},
            "scenes": [{"nodes": [0]}],
            "nodes": [{"mesh": 0}],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
            "accessors": [],
            "bufferViews": [],
        });
        let mut gltf = Self { json, binary: Vec::new() };
        gltf.accessor(positions, 5126, "VEC3");
        gltf
    }

    pub fn add(&mut self, list: &str, value: Value) -> usize {
        let list: &mut Vec<Value> = self.json[list].as_array_mut().unwrap();
        list.push(value);
        list.len() - 1
    }

    pub fn view<T: bytemuck::Pod>(&mut self, data: &[T]) -> usize {
        let view = json!({"buffer": 0, "byteOffset": self.binary.len(), "byteLength": size_of_val(data)});
        self.binary.extend(bytemuck::cast_slice(data));
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
        self.json["buffers"] = json!([{"byteLength": self.binary.len()}]);
        self.add("bufferViews", view)
    }

    pub fn accessor<T: bytemuck::Pod>(&mut self, data: &[T], component: u32, shape: &str) -> usize {
        let view: usize = self.view(data);
        self.add(
            "accessors",
            json!({"bufferView": view, "componentType": component, "count": data.len(), "type": shape}),
        )
    }

    pub fn with_uri(&self, uri: &str) -> String {
        let mut json: Value = self.json.clone();
        json["buffers"][0]["uri"] = uri.into();
        json.to_string()
    }

    pub fn embedded(&self) -> String {
        let data: String = base64::engine::general_purpose::STANDARD.encode(&self.binary);
        self.with_uri(&format!("data:application/octet-stream;base64,{data}"))
    }

    pub fn glb(&self) -> Vec<u8> {
        let mut json: Vec<u8> = self.json.to_string().into();
        json.resize(json.len().next_multiple_of(4), b' ');
        let sizes = [2, 28 + json.len() + self.binary.len(), json.len(), self.binary.len()];
        let [version, size, json_size, binary_size] = sizes.map(|number| (number as u32).to_le_bytes());
        [b"glTF", &version, &size, &json_size, b"JSON", &json[..], &binary_size, b"BIN\0", &self.binary].concat()
    }
}
