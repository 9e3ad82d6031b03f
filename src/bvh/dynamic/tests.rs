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
