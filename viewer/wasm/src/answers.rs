//! Paths, and why there is none.

use glam::Vec3;
use serde_json::{Value, json};
use underfoot::{Explanation, PathCorner, PathStatus, Reason};
use underfoot_level::describe;

use crate::host::now;
use crate::scene::Scene;
use crate::{Point, Reply, Result};

/// A browser's clock is coarse, so a search is repeated for a millisecond. The best of so many rounds counts.
const TIMED_ROUNDS: usize = 5;
/// A path is drawn with a point on the ground every so many metres.
const STRIDE: f32 = 0.5;

fn triangle_of(scene: &Scene, object: u64, triangle: u32) -> Option<[Point; 3]> {
    let (transform, mesh) = scene.level.world.object(object).ok()?;
    let place = |corner: u32| {
        let position = Vec3::from(mesh.positions()[corner as usize]).extend(1.0);
        transform.rows.map(|row| position.dot(row.into()))
    };
    Some(mesh.triangles().get(triangle as usize)?.map(place))
}

fn finding(scene: &Scene, explanation: &Explanation) -> Value {
    let &Explanation { reason, position, sides, object, triangle, .. } = explanation;
    json!({
        "isWalkable": reason == Reason::None,
        "text": describe(explanation, |object| scene.name_of(object)),
        "points": [sides[0], position, sides[1]],
        "triangle": object.zip(triangle).and_then(|(object, triangle)| triangle_of(scene, object, triangle)),
    })
}

pub fn explain(scene: &Scene, position: Point) -> Reply {
    Ok(finding(scene, &scene.navigator.explain_point(scene.agent, position, &scene.rules)?))
}

/// A straight line between corners would cut through a hill.
fn lay_on_ground(scene: &Scene, corners: &[PathCorner]) -> Result<Vec<Point>> {
    let mut points: Vec<Point> = corners.iter().take(1).map(|first| first.position).collect();
    for leg in corners.windows(2) {
        let (from, to) = (leg[0].position, leg[1].position);
        if let Some(link) = leg[0].link {
            points.extend(scene.navigator.link_curve(scene.agent, link, from, to)?);
            continue;
        }
        let run: Vec3 = (Vec3::from(to) - Vec3::from(from)).reject_from_normalized(scene.level.up());
        let strides: f32 = (run.length() * scene.level.scale() / STRIDE).ceil();
        let mut place: Point = from;
        for _ in 1..strides as u32 {
            let next: Point = (Vec3::from(place) + run / strides).into();
            place = scene.navigator.nearest_point(scene.agent, next, &scene.rules).map_or(next, |(found, _)| found);
            points.push(place);
        }
        points.push(to);
    }
    Ok(points)
}

pub fn path(scene: &Scene, start: Point, end: Point) -> Reply {
    let Scene { navigator, agent, rules, .. } = scene;
    let mut corners: Vec<PathCorner> = Vec::new();
    let status: PathStatus = navigator.find_path(*agent, start, end, rules, |corner| corners.push(corner))?.status;

    let mut microseconds: f64 = f64::INFINITY;
    for _ in 0..TIMED_ROUNDS {
        let (began, mut searches) = (now(), 0.0);
        while searches == 0.0 || now() < began + 1.0 {
            navigator.find_path(*agent, start, end, rules, drop)?;
            searches += 1.0;
        }
        microseconds = microseconds.min(1000.0 * (now() - began) / searches);
    }

    let (status, why): (&str, Option<Explanation>) = match status {
        PathStatus::Complete => ("complete", None),
        PathStatus::Partial => ("partial", Some(navigator.explain_gap(*agent, start, end, rules)?)),
        PathStatus::StartOffNavmesh => ("startOffNavmesh", Some(navigator.explain_point(*agent, start, rules)?)),
        PathStatus::EndOffNavmesh => ("endOffNavmesh", Some(navigator.explain_point(*agent, end, rules)?)),
        _ => ("outOfNodes", None),
    };
    let points: Vec<Point> = lay_on_ground(scene, &corners)?;
    Ok(json!({
        "status": status,
        "corners": corners.iter().map(|corner| corner.position).collect::<Vec<Point>>(),
        "length": points.windows(2).map(|leg| Vec3::from(leg[0]).distance(leg[1].into())).sum::<f32>(),
        "points": points,
        "links": corners.iter().filter(|corner| corner.link.is_some()).count(),
        "microseconds": microseconds,
        "finding": why.map(|why| finding(scene, &why)),
    }))
}
