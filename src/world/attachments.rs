//! Objects that move with another.
//!
//! An edit notes which of them it moves, and the rest follow at its end. So the order within a batch does not matter.

use std::collections::BTreeSet;

use glam::{DAffine3, DMat3};
use rustc_hash::{FxHashMap, FxHashSet};

use super::World;
use super::edits::{not_found, water_cannot_move};
use super::objects::Objects;
use super::poses::{check_pose, set_pose};
use crate::error::{Error, Result};
use crate::geometry::Transform;
use crate::scene::Scene;
use crate::tiles::BuildSource;
use crate::util::maths::SameBits;
use crate::util::overdraft::on_credit;

/// What a host's own product of two transforms may be off by, as a share of its largest number.
const ROUNDING: f64 = 8.0 * f32::EPSILON as f64;

#[derive(Clone, Copy)]
struct Attachment {
    parent: u64,
    /// From the object's mesh to its parent's.
    local: DAffine3,
}

#[derive(Default)]
pub(super) struct Attachments {
    by_child: FxHashMap<u64, Attachment>,
    /// Each parent with each of its children.
    pairs: BTreeSet<(u64, u64)>,
    /// The parents and children that the current edit has moved.
    moved: FxHashSet<u64>,
}

impl Attachments {
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.by_child.is_empty()
    }

    pub fn parent(&self, id: u64) -> Option<u64> {
        self.by_child.get(&id).map(|attachment| attachment.parent)
    }

    /// An object, its parent, and so on.
    fn ancestry(&self, id: u64) -> impl Iterator<Item = u64> {
        std::iter::successors(Some(id), |&id| self.parent(id))
    }

    pub fn root(&self, id: u64) -> u64 {
        self.ancestry(id).last().unwrap_or(id)
    }

    fn children(&self, parent: u64) -> impl Iterator<Item = u64> {
        self.pairs.range((parent, 0)..=(parent, u64::MAX)).map(|&(_, child)| child)
    }

    /// An object and all that moves with it, each after its parent, with the map from its mesh to the first one's.
    pub fn family(&self, id: u64) -> Vec<(u64, DAffine3)> {
        let (mut family, mut next) = (vec![(id, DAffine3::IDENTITY)], 0);
        while let Some(&(parent, pose)) = family.get(next) {
            family.extend(self.children(parent).map(|child| (child, pose * self.by_child[&child].local)));
            next += 1;
        }
        family
    }

    #[inline(never)]
    pub fn note_move(&mut self, id: u64) {
        if self.by_child.contains_key(&id) || self.children(id).next().is_some() {
            on_credit(|| self.moved.insert(id));
        }
    }

    #[inline(always)]
    pub fn has_moves(&self) -> bool {
        !self.moved.is_empty()
    }

    pub fn memory_bytes(&self) -> usize {
        self.by_child.capacity() * size_of::<(u64, Attachment)>() + self.pairs.len() * size_of::<[u64; 3]>()
    }
}

fn is_same_but_for_rounding(first: &DAffine3, second: &DAffine3, parent: &DAffine3) -> bool {
    let largest = |matrix: DMat3| matrix.to_cols_array().into_iter().fold(0.0, |most, entry| entry.abs().fmax(most));
    let reach: f64 = first.translation.abs().max(parent.translation.abs()).max_element();
    largest(first.matrix3 - second.matrix3) <= ROUNDING * largest(first.matrix3)
        && first.translation.abs_diff_eq(second.translation, ROUNDING * reach)
}

impl Objects {
    /// From today's origin.
    fn pose_of(&self, id: u64) -> DAffine3 {
        let source: &BuildSource = &self.get(id).expect("an attachment goes with either of its objects").source;
        DAffine3::from_translation(self.shift_since(source.origin)) * source.transform.to_affine()
    }

    /// Ends an edit. A child that was moved itself stays there, and keeps that place on its parent from then on.
    #[inline(never)]
    pub(super) fn move_attached(&mut self, scene: &mut Scene) {
        on_credit(|| {
            let mut moved: FxHashSet<u64> = std::mem::take(&mut self.attachments.moved);
            // Only what hangs from a moved object is looked at, so that a door does not pay for all the cargo.
            let is_highest = |&id: &u64| !self.attachments.ancestry(id).skip(1).any(|above| moved.contains(&above));
            let highest: BTreeSet<u64> = moved.iter().copied().filter(is_highest).collect();
            for top in highest {
                let root: u64 = self.attachments.root(top);
                for (id, _) in self.attachments.family(top) {
                    let Some(&Attachment { parent, local }) = self.attachments.by_child.get(&id) else { continue };
                    let parent_pose: DAffine3 = self.pose_of(parent);
                    let carried: DAffine3 = parent_pose * local;
                    if moved.contains(&id) {
                        let own: DAffine3 = self.pose_of(id);
                        if !is_same_but_for_rounding(&own, &carried, &parent_pose) {
                            self.attachments
                                .by_child
                                .insert(id, Attachment { parent, local: parent_pose.inverse() * own });
                            self.note_new_parts(root);
                        }
                    } else if moved.contains(&parent) {
                        let transform = Transform::from_affine(&carried);
                        // One that would be carried past a limit stays behind.
                        if let Ok(address) = check_pose(id, &transform, self) {
                            set_pose(address, &transform, scene, self);
                        }
                        moved.insert(id);
                    }
                }
            }
            self.attachments.moved.clear();
        });
    }

    /// Gives an object another parent, or none.
    fn set_parent(&mut self, id: u64, parent: Option<u64>) {
        self.note_new_parts(self.attachments.root(id));
        if let Some(earlier) = self.attachments.by_child.remove(&id) {
            self.attachments.pairs.remove(&(earlier.parent, id));
        }
        if let Some(parent) = parent {
            let local: DAffine3 = self.pose_of(parent).inverse() * self.pose_of(id);
            self.attachments.by_child.insert(id, Attachment { parent, local });
            self.attachments.pairs.insert((parent, id));
        }
        self.note_new_parts(self.attachments.root(id));
        self.review_presence(id);
    }

    /// For an object that is about to be removed. Its children stay where they are.
    #[inline(never)]
    pub(super) fn cut_loose(&mut self, id: u64) {
        on_credit(|| {
            let children: Vec<u64> = self.attachments.children(id).collect();
            let own: Option<u64> = self.attachments.parent(id).map(|_| id);
            children.into_iter().chain(own).for_each(|child| self.set_parent(child, None));
            self.attachments.moved.remove(&id);
        });
    }

    fn check_movable(&self, id: u64) -> Result<()> {
        self.get(id).ok_or_else(|| not_found(id))?.source.mesh.as_ref().map(drop).ok_or_else(|| water_cannot_move(id))
    }
}

#[cfg(feature = "navigator")]
impl World {
    /// From an object's mesh to that of one which it hangs from, or of itself.
    pub(crate) fn pose_on(&self, mut id: u64, ancestor: u64) -> Option<DAffine3> {
        let (state, mut pose) = (self.state.read().ok()?, DAffine3::IDENTITY);
        while id != ancestor {
            let Attachment { parent, local } = *state.objects.attachments.by_child.get(&id)?;
            (id, pose) = (parent, local * pose);
        }
        Some(pose)
    }

    /// Whether an object is `movable`, or attached to another.
    pub(crate) fn may_move(&self, id: u64) -> bool {
        self.state.read().is_ok_and(|state| {
            state.objects.get(id).is_some_and(|object| object.source.movable)
                || state.objects.attachments.parent(id).is_some()
        })
    }
}

impl World {
    /// Makes an object move with `parent` from now on, from where both are. It replaces any earlier parent.
    ///
    /// The object may still be moved, in world space, and then keeps its new place on its parent. Move the parent first,
    /// or both in one call. Removing the parent leaves the object where it is.
    pub fn attach_object(&self, id: u64, parent: u64) -> Result<()> {
        self.while_editing(0, |_, objects| {
            objects.check_movable(id).and(objects.check_movable(parent))?;
            if objects.attachments.ancestry(parent).any(|ancestor| ancestor == id) {
                return Err(Error::invalid(format!(
                    "object {id} would be attached to itself, by way of object {parent}"
                )));
            }
            if objects.attachments.parent(id) != Some(parent) {
                on_credit(|| objects.set_parent(id, Some(parent)));
            }
            Ok(())
        })
    }

    /// Leaves an object where it is from now on. It need not have had a parent.
    pub fn detach_object(&self, id: u64) -> Result<()> {
        self.while_editing(0, |_, objects| {
            objects.check_movable(id)?;
            if objects.attachments.parent(id).is_some() {
                on_credit(|| objects.set_parent(id, None));
            }
            Ok(())
        })
    }
}
