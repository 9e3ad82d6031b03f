//! Searches that are too long for one update.

use glam::Vec3;
use underfoot::*;

use crate::scene::*;

/// Walls and patches of costly ground, 160 across.
pub fn town(seed: u64) -> Scene {
    let (mut scene, mut random) = (Scene::new(Setting { rate: 20.0, ..PLAIN }), fastrand::Rng::with_seed(seed));
    scene.floor(at(-80.0, -80.0), at(80.0, 80.0));
    for index in 0..160 {
        let middle = at(random.f32() * 140.0 - 70.0, random.f32() * 140.0 - 70.0);
        let half = if index % 4 == 0 { glam::vec3(5.0, 0.02, 5.0) } else { glam::vec3(7.0, 3.0, 0.3) };
        let options =
            changed(|options: &mut ObjectOptions| options.area = if index % 4 == 0 { 5 } else { options.area });
        scene.add_box(middle - half, middle + half, random.f32() * 3.0, &options);
    }
    scene.bake();
    scene
}

#[test]
fn a_long_search_is_spread_over_updates_and_finds_a_good_path() {
    const BUDGET: u32 = 100;
    let mut scene = town(1);
    let options = changed(|options: &mut CrowdOptions| options.planning_budget = Some(BUDGET));
    let (mut ratios, mut longest) = (Vec::new(), 0);
    for trip in 0..16 {
        scene.crowd = Crowd::new(scene.navigator.clone(), &options).unwrap();
        scene.members.clear();
        let (sine, cosine) = (trip as f32).sin_cos();
        let start = at(sine, cosine) * 78.0 / sine.abs().max(cosine.abs());
        let cost = if trip % 2 == 0 { 1.0 } else { 4.0 };
        scene.send_with(PERSON, [start, -start], &changed(|options: &mut WalkerOptions| options.area_costs[5] = cost));
        let mut updates = 0;
        while scene.crowd.walker(0).unwrap().is_planning {
            let before = scene.crowd.stats().unwrap().planning_steps;
            scene.crowd.update(0.0).unwrap();
            assert!(scene.crowd.stats().unwrap().planning_steps - before < 3 * u64::from(BUDGET));
            updates += 1;
        }
        longest = longest.max(updates);
        let rules = changed(|options: &mut PathOptions| options.area_costs[5] = cost);
        let mut best = 0.0;
        scene
            .navigator
            .find_paths(PERSON, &[PathRequest::new(start.into(), &[], (-start).into())], &rules, |path| {
                best = path.length()
            })
            .unwrap();
        ratios.push(scene.crowd.walker(0).unwrap().distance_left / best);
        if trip < 2 {
            scene.finish(90.0);
        }
    }
    println!("{longest} {ratios:.3?}");
    assert!(longest > 5 && ratios.iter().all(|&ratio| ratio < 1.06) && ratios.iter().sum::<f32>() / 16.0 < 1.015);
}

#[test]
fn a_long_search_ends_though_tiles_change_in_every_update() {
    let mut scene = town(2);
    let options = changed(|options: &mut CrowdOptions| options.planning_budget = Some(100));
    scene.crowd = Crowd::new(scene.navigator.clone(), &options).unwrap();
    let cart = scene.block(at(-61.0, -61.0), at(-60.0, -60.0), 2.0);
    scene.send(at(-78.0, -78.0), at(78.0, 78.0));
    scene.run(5.0, |scene| {
        scene.world.update_object(cart, &scene.pose(Vec3::new(-60.0 + scene.seconds, 1.0, -60.0), 0.0)).unwrap();
        scene.bake();
    });
    assert!(scene.members[0].position.distance(at(-78.0, -78.0)) > 2.0, "{}", scene.describe(0));
}

#[test]
fn a_long_search_finds_a_teleporter_that_lies_behind_the_walker() {
    let mut scene = town(1);
    let [start, end] = [at(-78.0, -78.0), at(78.0, 78.0)];
    let free = changed(|options: &mut LinkOptions| options.cost = Some(0.1));
    scene.navigator.add_link(1, start.into(), end.into(), &free).unwrap();
    let options = changed(|options: &mut CrowdOptions| options.planning_budget = Some(1));
    scene.crowd = Crowd::new(scene.navigator.clone(), &options).unwrap();
    scene.send(at(-78.0, -20.0), at(78.0, 30.0));
    (0..2000).for_each(|_| scene.crowd.update(0.0).unwrap());
    let mut corners = Vec::new();
    scene.crowd.path(0, |corner| corners.push(Vec3::from(corner))).unwrap();
    assert!(corners.iter().any(|corner| corner.distance(start) < 0.1), "{corners:?}");
}
