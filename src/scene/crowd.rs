//! Clamps through the tree of objects, in stages.
//!
//! A clamp meets few objects, usually the terrain and a prop or two, and then waits for memory twice in each. So it
//! first finds them all, and a batch those of all its members, and each stage prefetches what the next one reads.

use arrayvec::ArrayVec;

use super::{Instance, Scene};
use crate::bvh::{LEAF, Plumb};
use crate::geometry::{Hit, Line, PlumbLine};
use crate::mesh::QueryOptions;
use crate::mesh::batch::Descent;
use crate::mesh::ground::Spot;
use crate::mesh::search::Search;
use crate::util::bits::lanes_of;
use crate::util::simd::{Kernel, Lanes};

const GROUP: usize = 16;
/// With more than this for each member, as under a tower of floors, it pays to go nearest first and stop early.
const NODES_EACH: usize = 32;
const OBJECTS_EACH: usize = 6;

pub(super) struct Crowd<'a, const Z_UP: bool> {
    pub scene: &'a Scene,
    pub positions: &'a [[f32; 3]],
    pub descent: Descent,
    pub options: &'a QueryOptions<'a>,
    pub hits: &'a mut [Hit],
}

type Member<const Z_UP: bool> = Search<PlumbLine<Z_UP>, true>;

/// An object whose box a member's line enters.
struct Meeting<'a> {
    member: usize,
    /// How far down the box starts.
    drop: f32,
    instance: &'a Instance,
    /// For an upright object with a ground index.
    ground: Option<(Spot<'a>, Plumb)>,
}

type Meetings<'a> = ArrayVec<Meeting<'a>, { GROUP * OBJECTS_EACH }>;

impl<const Z_UP: bool> Kernel for Crowd<'_, Z_UP> {
    /// Whether every position was valid.
    type Output = bool;

    #[inline(always)]
    fn run<L: Lanes>(self) -> bool {
        let Self { scene, positions, descent, options, hits } = self;
        let mut all_valid = true;
        for (positions, hits) in positions.chunks(GROUP).zip(hits.chunks_mut(GROUP)) {
            let mut members = ArrayVec::<Member<Z_UP>, GROUP>::new();
            let mut answers = ArrayVec::<&mut Hit, GROUP>::new();
            for (&position, hit) in positions.iter().zip(hits) {
                if let Some(line) = descent.line::<Z_UP>(position) {
                    members.push(Search::new(line, descent.length));
                    answers.push(hit);
                } else {
                    (*hit, all_valid) = (Hit::MISS, false);
                }
            }
            let mut meetings = Meetings::new();
            if scene.gather::<L, Z_UP>(&members, options, &mut meetings).is_some() {
                for meeting in &meetings {
                    if let Some((spot, plumb)) = &meeting.ground {
                        meeting.instance.mesh.prefetch_under::<L>(*spot, plumb);
                    }
                }
                for Meeting { member, drop, instance, ground } in &meetings {
                    if *drop <= generous(members[*member].distance) {
                        search_object::<L, Z_UP>(&mut members[*member], instance, ground, options);
                    }
                }
            } else {
                members.iter_mut().for_each(|member| scene.drop_nearest_first::<L, Z_UP>(member, options));
            }
            answers.iter_mut().zip(&members).for_each(|(hit, member)| **hit = member.hit);
        }
        all_valid
    }
}

/// A box's top and a hit are each rounded on their way to a distance.
#[inline(always)]
fn generous(distance: f32) -> f32 {
    distance * (1.0 + 4.0 * f32::EPSILON)
}

#[inline(always)]
fn search_object<L: Lanes, const Z_UP: bool>(
    member: &mut Member<Z_UP>,
    instance: &Instance,
    ground: &Option<(Spot<'_>, Plumb)>,
    options: &QueryOptions<'_>,
) {
    L::out_of_line(
        #[inline(always)]
        || match ground {
            Some((spot, plumb)) => member.through_ground::<L>(instance, instance.mesh.up_axis(), *spot, plumb, options),
            None => member.through_bvh_rarely::<L>(instance, options),
        },
    );
}

impl Scene {
    /// Finds the objects under some members, a level of the tree at a time. `None` if they are too many.
    #[inline(always)]
    fn gather<'a, L: Lanes, const Z_UP: bool>(
        &'a self,
        members: &[Member<Z_UP>],
        options: &QueryOptions<'_>,
        meetings: &mut Meetings<'a>,
    ) -> Option<()> {
        let (tree, up) = (self.view(), PlumbLine::<Z_UP>::UP);
        // Each member, a child that it enters, and how far down.
        let mut queue = ArrayVec::<(u32, u32, f32), { GROUP * NODES_EACH }>::new();
        queue.extend((0..members.len() as u32).map(|member| (member, tree.root(), 0.0)));
        let mut next = 0;
        while let Some(&(member, child, drop)) = queue.get(next) {
            next += 1;
            let Search { line, distance, .. } = &members[member as usize];
            if child & LEAF == 0 {
                if queue.len() + 8 > members.len() * NODES_EACH {
                    return None;
                }
                let node = tree.node(child);
                let (drops, mask) = Plumb::new(line).enter(node, up, L::splat(generous(*distance)));
                let drops = drops.to_array();
                for lane in lanes_of(mask) {
                    tree.prefetch(node.children[lane]);
                    queue.push((member, node.children[lane], drops[lane]));
                }
                continue;
            }
            let instance = self.instance(child & !LEAF);
            if instance.is_visible_to(options) {
                if meetings.len() == members.len() * OBJECTS_EACH {
                    return None;
                }
                let ground = instance.plumb(line.origin(), up);
                if let (Some((spot, _)), Some(index)) = (ground, instance.mesh.ground()) {
                    spot.prefetch();
                    // A batch has other members to work on meanwhile.
                    if members.len() == 1 {
                        index.prefetch_guess(instance.mesh.bvh(), spot);
                    }
                }
                meetings.push(Meeting { member: member as usize, drop, instance, ground });
            }
        }
        Some(())
    }

    #[inline(always)]
    fn drop_nearest_first<L: Lanes, const Z_UP: bool>(&self, member: &mut Member<Z_UP>, options: &QueryOptions<'_>) {
        let (line, up) = (member.line, PlumbLine::<Z_UP>::UP);
        L::out_of_line(
            #[inline(always)]
            || {
                self.view().nearest_first::<L, true>(
                    generous(member.distance),
                    #[inline(always)]
                    |node, limit| Plumb::new(&line).enter(node, up, limit),
                    #[inline(always)]
                    |slot, _| {
                        let instance = self.instance(slot);
                        if instance.is_visible_to(options) {
                            search_object::<L, Z_UP>(member, instance, &instance.plumb(line.origin(), up), options);
                        }
                        generous(member.distance)
                    },
                );
            },
        );
    }
}
