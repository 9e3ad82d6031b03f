//! Bakes in slices, and hands the navmesh, its islands and its links over to be drawn.

use std::collections::HashMap;

use glam::Vec3;
use serde_json::{Value, json};
use underfoot::{DROP_LINK, JUMP_LINK, NavmeshLink, NavmeshTriangle, Ray, Tile, TileChange};
use underfoot_level::{Island, find_islands, places_on};

use crate::host::{attach, now};
use crate::scene::Scene;
use crate::{Point, Reply, Result};

const COVER_SAMPLES: usize = 200;

fn triangles_of(scene: &Scene, tile: Tile) -> Result<Vec<NavmeshTriangle>> {
    let mut triangles: Vec<NavmeshTriangle> = Vec::new();
    scene.navigator.for_each_triangle(scene.agent, Some(tile), |triangle| triangles.push(triangle))?;
    Ok(triangles)
}

fn describe_tile(scene: &Scene, tile: Tile) -> Reply {
    let triangles: Vec<NavmeshTriangle> = triangles_of(scene, tile)?;
    let corners: Vec<Point> = triangles.iter().flat_map(|triangle| triangle.corners).collect();
    let bits = |triangle: &NavmeshTriangle| (0..3).map(|side| u8::from(triangle.on_outline[side]) << side).sum::<u8>();
    Ok(json!({
        "x": tile.x,
        "y": tile.y,
        "corners": attach(corners.as_flattened()),
        "areas": attach(&triangles.iter().map(|triangle| triangle.area).collect::<Vec<u8>>()),
        "outlines": attach(&triangles.iter().map(bits).collect::<Vec<u8>>()),
    }))
}

pub fn bake(scene: &Scene, milliseconds: f64) -> Reply {
    let (navigator, end) = (&scene.navigator, now() + milliseconds);
    let before: u64 = navigator.stats()?.finished_jobs;
    navigator.update()?;
    // A tile that fails is listed in the outcome.
    while navigator.run_job().unwrap_or(true) && now() < end {}
    // A tile's new links may call for its neighbours.
    navigator.update()?;

    let (mut tiles, mut change) = (Vec::<Value>::new(), [TileChange::default()]);
    while navigator.take_changed_tiles(scene.agent, &mut change)? > 0 {
        tiles.push(describe_tile(scene, change[0].tile)?);
    }
    let stats = navigator.stats()?;
    Ok(json!({ "done": stats.finished_jobs - before, "left": stats.queued_jobs, "tiles": tiles }))
}

pub fn outcome(scene: &Scene) -> Reply {
    let failures: Vec<String> = scene.navigator.failures()?.iter().map(|failure| failure.error.to_string()).collect();
    Ok(json!({ "polygons": scene.navigator.stats()?.polygons, "failures": failures }))
}

/// What hides most of an island from above. The backs of faces can be left undrawn. Fronts take a cut, just over the heads.
fn cover_of(scene: &Scene, island: Option<&Island>) -> Reply {
    let (up, height) = (scene.level.up(), scene.size.height);
    let mut places: Vec<Vec3> = island.map_or_else(Vec::new, |island| places_on(island, up, COVER_SAMPLES));
    let top: f32 = Vec3::from(scene.level.bounds()[1]).dot(up) + height;
    let (mut under_backs, mut under_fronts) = (0, 0);
    for &place in &places {
        let rise: f32 = top - place.dot(up);
        let max_distance: f32 = (rise - height / 2.0).max(0.0);
        let ray = Ray { origin: (place + up * rise).into(), direction: (-up).into(), max_distance };
        under_backs += usize::from(scene.cast(ray, true)?.is_some_and(|hit| up.dot(hit.normal.into()) < 0.0));
        under_fronts += usize::from(scene.cast(ray, false)?.is_some());
    }
    places.sort_by(|first, second| first.dot(up).total_cmp(&second.dot(up)));
    let high: Option<&Vec3> = places.get(places.len() * 9 / 10).filter(|_| 2 * under_fronts > places.len());
    Ok(
        json!({ "isOneSided": 2 * under_backs > places.len(), "height": high.map(|place| place.dot(up) + 0.9 * height) }),
    )
}

fn describe_island(island: &Island) -> Value {
    let corners = island.triangles.iter().flat_map(|triangle| triangle.corners).map(Vec3::from);
    let bounds: [Vec3; 2] = corners.fold([Vec3::MAX, Vec3::MIN], |[low, high], at| [low.min(at), high.max(at)]);
    json!({
        "position": island.position,
        "bounds": bounds.map(Point::from),
        "surface": island.area,
        "isReached": island.from_main == Some(true),
    })
}

/// Each triangle's rank, in the order in which its tile was handed over.
fn ranks_by_tile(scene: &Scene, islands: &[Island]) -> Reply {
    let key = |triangle: &NavmeshTriangle| bytemuck::cast::<[Point; 3], [u32; 9]>(triangle.corners);
    let mut tiles: HashMap<Tile, HashMap<[u32; 9], u32>> = HashMap::new();
    for (island, rank) in islands.iter().zip(0..) {
        for triangle in &island.triangles {
            tiles.entry(triangle.tile).or_default().insert(key(triangle), rank);
        }
    }
    let describe = |(tile, ranks): (Tile, HashMap<[u32; 9], u32>)| {
        let rank_of = |triangle: &NavmeshTriangle| ranks.get(&key(triangle)).copied().unwrap_or(0);
        let ranks: Vec<u32> = triangles_of(scene, tile)?.iter().map(rank_of).collect();
        Ok(json!({ "x": tile.x, "y": tile.y, "ranks": attach(&ranks) }))
    };
    tiles.into_iter().map(describe).collect()
}

/// A wide link is drawn in its middle.
fn describe_link(scene: &Scene, link: &NavmeshLink) -> Reply {
    let [start, end] = [link.start, link.end].map(|[left, right]| Vec3::from(left).midpoint(right.into()).into());
    let kind: &str = match link.id {
        DROP_LINK => "drop",
        JUMP_LINK => "jump",
        _ => "own",
    };
    let points: Vec<Point> = scene.navigator.link_curve(scene.agent, link.id, start, end)?.collect();
    Ok(json!({ "kind": kind, "joined": link.joined, "oneWay": link.one_way, "points": points }))
}

pub fn survey(scene: &Scene) -> Reply {
    let islands: Vec<Island> = find_islands(&scene.level, &scene.navigator, scene.agent, &scene.size, None)?;
    let links: Vec<NavmeshLink> = scene.navigator.list_links(scene.agent)?;
    Ok(json!({
        "islands": {
            "list": islands.iter().map(describe_island).collect::<Value>(),
            "tiles": ranks_by_tile(scene, &islands)?,
            "cover": cover_of(scene, islands.first())?,
        },
        "links": links.iter().map(|link| describe_link(scene, link)).collect::<Reply>()?,
    }))
}
