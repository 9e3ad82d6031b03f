//! The requests, and who answers each.

use serde::Deserialize;
use serde_json::{Value, json};
use underfoot::Ray;

use crate::level::{self, Reading};
use crate::scene::{Agent, AreaRule, Scene};
use crate::{Point, Reply, answers, navmesh};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
enum Request {
    Open(Reading),
    Pick { origin: Point, direction: Point, length: f32, back_faces: bool, to_stand: bool },
    Ground { position: Point, above: f32, below: f32 },
    Bvh { depth: u32 },

    SetAgent(Agent),
    SetRules { rules: Vec<AreaRule> },
    SetBox { id: u32, name: String, rows: [f32; 12], area: u8, is_volume: bool },
    SetLink { id: u32, start: Point, end: Point, one_way: bool },
    Remove { id: u32 },

    Bake { milliseconds: f64 },
    Outcome {},
    Survey {},
    Path { start: Point, end: Point },
    Explain { position: Point },

    Spawn { centre: Point, radius: f32, count: usize, speed: f32 },
    Send { target: Option<Point> },
    ClearCrowd {},
    StepCrowd { seconds: f32 },
    MoveCapsule { feet: Point, flags: u32, displacement: Point, seconds: f32 },
    RemoveCapsule {},
}

fn done<T>(_: T) -> Value {
    Value::Null
}

pub fn answer(open: &mut Option<Scene>, text: &[u8]) -> Reply {
    let request: Request = serde_json::from_slice(text)?;
    if let Request::Open(reading) = &request {
        *open = Some(Scene::new(level::open(reading)?)?);
    }
    let scene: &mut Scene = open.as_mut().ok_or("no level is open")?;
    match request {
        Request::Open(_) => Ok(level::describe(&scene.level)),
        Request::Pick { origin, direction, length, back_faces, to_stand } => {
            scene.pick(Ray { origin, direction, max_distance: length }, back_faces, to_stand).map(|hit| json!(hit))
        }
        Request::Ground { position, above, below } => scene.ground(position, above, below).map(|hit| json!(hit)),
        Request::Bvh { depth } => level::bvh_boxes(&scene.level, depth),

        Request::SetAgent(agent) => scene.set_agent(&agent).map(done),
        Request::SetRules { rules } => scene.set_rules(&rules).map(done),
        Request::SetBox { id, name, rows, area, is_volume } => {
            scene.set_box(id, name, bytemuck::cast(rows), area, is_volume).map(done)
        }
        Request::SetLink { id, start, end, one_way } => scene.set_link(id, start, end, one_way).map(done),
        Request::Remove { id } => scene.remove(id).map(done),

        Request::Bake { milliseconds } => navmesh::bake(scene, milliseconds),
        Request::Outcome {} => navmesh::outcome(scene),
        Request::Survey {} => navmesh::survey(scene),
        Request::Path { start, end } => answers::path(scene, start, end),
        Request::Explain { position } => answers::explain(scene, position),

        Request::Spawn { centre, radius, count, speed } => scene.spawn(centre, radius, count, speed).map(done),
        Request::Send { target } => scene.send(target).map(done),
        Request::ClearCrowd {} => scene.clear_crowd().map(done),
        Request::StepCrowd { seconds } => scene.step_crowd(seconds),
        Request::MoveCapsule { feet, flags, displacement, seconds } => {
            scene.move_capsule(feet, flags, displacement, seconds)
        }
        Request::RemoveCapsule {} => Ok(done(scene.crowd.remove_body(0))),
    }
}
