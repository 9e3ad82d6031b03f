//! Entry points, against a plain flood over the links that the test has made.

use fastrand::Rng;
use glam::{Vec3, vec3};
use underfoot::*;

use crate::level::{Level, at, with};

fn is_there(level: &Level, agent: u32, point: Vec3) -> bool {
    level.navigator.nearest_point(agent, point.into(), &PathOptions::default()).is_ok()
}

fn drawn_height(level: &Level) -> f32 {
    let mut highest = f32::NEG_INFINITY;
    level.navigator.for_each_triangle(0, None, |triangle| highest = highest.max(triangle.corners[0][1])).unwrap();
    highest
}

#[test]
fn a_roof_is_left_out_until_a_way_leads_up_to_it() {
    let level = Level::new();
    level.floor([-30.0, 30.0], [-10.0, 10.0]);
    level.wall([-5.0, 5.0], [-5.0, 5.0], 3.0);
    level.navigator.set_entry_points(&[[-20.0, 0.5, 0.0]]).unwrap();
    level.bake();
    let (roof, options) = (vec3(4.0, 3.0, 0.0), PathOptions::default());
    let height_near_roof = || level.navigator.nearest_point(0, roof.into(), &options).unwrap().0[1];
    assert_eq!((height_near_roof(), drawn_height(&level)), (0.0, 0.0));
    assert_eq!(level.navigator.random_point(0, roof.into(), 9.0, 1, &options).unwrap()[1], 0.0);

    level.link(1, roof, at(7.0, 0.0), &with(|link: &mut LinkOptions| link.one_way = true));
    assert_eq!(height_near_roof(), 0.0);
    let field = level.navigator.distance_field(0, &[[9.0, 0.0, 0.0]], f32::INFINITY, &options).unwrap();
    field.for_each_triangle(|triangle| assert_eq!(triangle.corners[0][1], 0.0)).unwrap();

    let ramp = level.slope([-12.0, -5.0], [-2.0, 2.0], [0.0, 3.0], 63);
    assert!(drawn_height(level.bake()) >= 3.0 && height_near_roof() == 3.0);
    level.world.remove_object(ramp).unwrap();
    assert_eq!(drawn_height(level.bake()), 0.0);

    let small = level.navigator.add_agent(&with(|agent: &mut AgentOptions| agent.radius = 0.3)).unwrap();
    assert!(is_there(level.bake(), small, at(20.0, 0.0)) && !is_there(&level, small, vec3(0.0, 3.0, 0.0)));

    let loaded = Navigator::load(&level.navigator.save().unwrap(), None).unwrap();
    assert_eq!(loaded.nearest_point(0, roof.into(), &options).unwrap().0[1], 0.0);

    let refusal = level.navigator.set_entry_points(&[roof.into(), [f32::NAN; 3]]).unwrap_err();
    assert!(refusal.to_string().starts_with("point 1") && height_near_roof() == 0.0, "{refusal}");
    level.navigator.set_entry_points(&[]).unwrap();
    assert_eq!(height_near_roof(), 3.0);
}

#[test]
fn what_is_there_is_what_the_links_of_each_agent_lead_to() {
    const COUNT: usize = 12;
    // Far apart, so that links join them at every level of the islands' squares.
    let middle = |index: usize| at(9.0 + 1.9_f32.powi(index as i32) * 20.0, 9.0 + 19.2 * (index % 3) as f32);
    let add = |level: &Level, index: usize| {
        let Vec3 { x, z, .. } = middle(index);
        level.floor([x - 4.0, x + 4.0 + 12.0 * (index % 2) as f32], [z - 4.0, z + 4.0])
    };
    for seed in 0..4 {
        let (level, mut rng) = (Level::new(), Rng::with_seed(seed));
        (0..2).for_each(|_| _ = level.navigator.add_agent(&AgentOptions::default()).unwrap());
        let mut floors: Vec<Option<u64>> = (0..COUNT).map(|index| Some(add(&level, index))).collect();
        let (mut links, entries) = ([None; 14], [rng.usize(..COUNT), rng.usize(..COUNT)]);
        level.navigator.set_entry_points(&entries.map(|index| middle(index).into())).unwrap();
        for _ in 0..150 {
            let (id, index) = (rng.usize(..links.len()), rng.usize(..COUNT));
            if rng.u8(..8) == 0 {
                floors[index] = match floors[index] {
                    Some(floor) => level.world.remove_object(floor).map(|()| None).unwrap(),
                    None => Some(add(&level, index)),
                };
            } else {
                links[id].take().into_iter().for_each(|_| level.navigator.remove_link(id as u32).unwrap());
                let (to, one_way, banned) = (rng.usize(..COUNT), rng.u8(..4) != 0, rng.u32(..8) & rng.u32(..8));
                let options = with(|link: &mut LinkOptions| (link.one_way, link.excluded_agents) = (one_way, banned));
                level.link(id as u32, middle(index), middle(to) + Vec3::X, &options);
                links[id] = Some((index, to, one_way, banned));
            }
            level.bake();
            for agent in 0..3 {
                let mut reached: Vec<bool> =
                    (0..COUNT).map(|at| floors[at].is_some() && entries.contains(&at)).collect();
                for &(from, to, one_way, banned) in (0..COUNT).flat_map(|_| links.iter().flatten()) {
                    if banned >> agent & 1 == 0 && floors[from].and(floors[to]).is_some() {
                        reached[to] |= reached[from];
                        reached[from] |= reached[to] && !one_way;
                    }
                }
                let there: Vec<bool> = (0..COUNT).map(|index| is_there(&level, agent, middle(index))).collect();
                assert_eq!(there, reached, "seed {seed}, agent {agent}");
            }
        }
    }
}
