use std::collections::BTreeMap;

use fastrand::Rng;
use glam::{Vec3, Vec3A};

use super::{DynamicTree, LEAF, MIN_CHILDREN, Place, TOP};
use crate::geometry::Aabb;
use crate::testing::{between, offset};

impl DynamicTree {
    /// Checks links, boxes, fill and balance below one lane, and gathers the items.
    fn validate(&self, place: Place, level: Option<u32>, items: &mut BTreeMap<u32, Aabb>) {
        let parent = &self.nodes[place.node() as usize];
        let (child, bounds) = (parent.children[place.lane()], parent.child_bounds(place.lane()));
        assert_eq!(child & LEAF != 0, level == Some(0));
        if child & LEAF != 0 {
            assert_eq!(self.places[(child & !LEAF) as usize], place);
            return assert!(items.insert(child & !LEAF, bounds).is_none());
        }
        let node = &self.nodes[child as usize];
        assert_eq!(node.place(), place);
        assert!(bounds.contains(&node.bounds()));
        assert!(level.is_none_or(|level| level == node.level() + 1 && node.count() >= MIN_CHILDREN));
        (0..node.count()).for_each(|lane| self.validate(Place::new(child, lane), Some(node.level()), items));
        assert!((node.count()..8).all(|lane| node.child_bounds(lane).is_empty()));
    }
}

#[test]
fn holds_exactly_what_a_map_holds() {
    for (seed, spread, sizes) in [(1, 100.0, 1.0), (2, 100.0, 30.0), (3, 0.0, 0.0)] {
        let mut rng = Rng::with_seed(seed);
        let random_box = |rng: &mut Rng| {
            let (centre, half) = (offset(rng, spread), Vec3::splat(2.0_f32.powf(between(rng, -sizes, sizes))));
            Aabb { min: (centre - half).into(), max: (centre + half).into() }
        };
        let (mut tree, mut model) = (DynamicTree::default(), BTreeMap::new());
        for step in 0..30_000 {
            let (item, mut bounds) = (rng.u32(..1500), random_box(&mut rng));
            if let Some(&Aabb { min, max }) = model.get(&item).filter(|_| rng.bool()) {
                let sway = (max - min) * Vec3A::from(offset(&mut rng, 0.5));
                bounds = Aabb { min: min + sway, max: max + sway };
            }
            let emptying = step >= 15_000;
            if !emptying && rng.u8(..4) > 0 {
                match model.insert(item, bounds) {
                    Some(_) if step % 2 == 0 => tree.follow(item, &bounds),
                    Some(_) => tree.update(item, &bounds),
                    None => tree.insert(item, &bounds),
                }
            } else if model.remove(&item).is_some() {
                tree.remove(item);
            }
            if step % 250 == 0 {
                let mut held = BTreeMap::new();
                let used = (0..8).filter(|&class| tree.classes[class].items > 0);
                used.for_each(|class| tree.validate(Place::new(TOP, class), None, &mut held));
                assert_eq!(held, model);

                let mut found = Vec::new();
                tree.for_each_overlap(&bounds, |item| found.push(item));
                found.sort_unstable();
                let touches = |other: &Aabb| (other.min.cmple(bounds.max) & bounds.min.cmple(other.max)).all();
                assert!(model.iter().filter(|(_, other)| touches(other)).map(|(&item, _)| item).eq(found));
            }
        }
        model.keys().for_each(|&item| tree.remove(item));
        assert_eq!(tree.free_nodes.len(), tree.nodes.len() - 2);
        assert!(tree.bounds().is_empty());
    }
}

#[test]
fn a_box_that_creeps_away_is_always_found_and_drags_no_other_along() {
    for count in [1, 5, 30, 400] {
        let at = |x: f32, z: f32| Aabb { min: Vec3A::new(x, 0.0, z), max: Vec3A::new(x + 1.0, 1.0, z + 1.0) };
        let mut tree = DynamicTree::default();
        (0..count).for_each(|item| tree.insert(item, &at((item % 20 * 3) as f32, (item / 20 * 3) as f32)));
        for step in 0..500 {
            let bounds = at(step as f32 * 0.1, step as f32 * -0.001);
            tree.update(0, &bounds);
            let mut is_found = false;
            let corner = bounds.max.with_z(bounds.min.z);
            tree.for_each_overlap(&Aabb { min: corner, max: corner }, |item| is_found |= item == 0);
            assert!(is_found, "{count} {step}");
        }
        let leaf = tree.nodes[tree.places[0].node() as usize].bounds();
        assert!(count < 30 || leaf.min.x > 20.0, "{leaf:?}");
    }
}

#[test]
fn groups_that_run_through_each_other_keep_a_tree_nearly_as_good_as_a_new_one() {
    let mut rng = Rng::with_seed(4);
    let runs: Vec<[Vec3; 2]> = (0..60).map(|_| [(); 2].map(|()| offset(&mut rng, 20.0).with_y(0.0))).collect();
    let parts: Vec<Vec3> = (0..8).map(|_| offset(&mut rng, 0.5)).collect();
    let at = |item: u32, share: f32| {
        let [from, to] = runs[item as usize / 8];
        let min = Vec3A::from(from.lerp(to, share) + parts[item as usize % 8]);
        Aabb { min, max: min + 0.3 }
    };
    let [mut followed, new] = [0.0, 1.0].map(|share| {
        let mut tree = DynamicTree::default();
        (0..480).for_each(|item| tree.insert(item, &at(item, share)));
        tree
    });
    for share in (1..=300).map(|frame| frame as f32 / 300.0) {
        (0..480).for_each(|item| followed.follow(item, &at(item, share)));
    }
    let [followed, new] = [followed, new].map(|tree| {
        let mut held = BTreeMap::new();
        tree.validate(Place::new(TOP, 0), None, &mut held);
        assert!(held.into_iter().eq((0..480).map(|item| (item, at(item, 1.0)))));
        let in_use = (2..tree.nodes.len() as u32).filter(|node| !tree.free_nodes.contains(node));
        in_use.map(|node| tree.nodes[node as usize].bounds().half_area()).sum::<f32>()
    });
    assert!(followed < 1.6 * new, "{followed} beside {new}");
}
