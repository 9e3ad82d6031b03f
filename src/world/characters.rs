//! Moves characters one after another, and their bodies with them, so that each sees where the earlier ones went.

use glam::{DVec3, Vec3};

use super::World;
use super::edits::not_found;
use super::objects::{Address, Objects};
use super::poses::{check_pose, set_pose};
use crate::error::{Error, Result};
use crate::geometry::{Hit, SolidCapsule, Transform};
use crate::query::{Character, CharacterResult, MoveOptions, MoveResult, MoveRules, QueryOptions};
use crate::scene::Scene;
use crate::util::output::Output;

/// How many characters move under one hold of the lock. Queries on other threads get their turn in between.
const GROUP: usize = 16;

/// The characters of a call, in the caller's own type, and how to read one.
pub(crate) type Characters<'a, C> = (&'a [C], fn(&C) -> Result<Character>);

impl World {
    /// As [`move_capsule`](Self::move_capsule), for characters that ride platforms or have bodies in the world.
    ///
    /// They move in their order, and each one's body is put where it ends, so that they never walk into each other.
    /// `contacts` has an equal part for each character, and may be empty. It gets what the character touches, and misses
    /// after that.
    pub fn move_characters(
        &self,
        characters: &[Character],
        move_options: &MoveOptions,
        options: &QueryOptions<'_>,
        results: &mut [CharacterResult],
        contacts: &mut [Hit],
    ) -> Result<()> {
        self.move_characters_into(
            (characters, |&same| Ok(same)),
            move_options,
            options,
            results.into(),
            contacts.into(),
        )
    }

    pub(crate) fn move_characters_into<C>(
        &self,
        (characters, read): Characters<'_, C>,
        move_options: &MoveOptions,
        options: &QueryOptions<'_>,
        mut results: Output<'_, CharacterResult>,
        mut contacts: Output<'_, Hit>,
    ) -> Result<()> {
        let (count, each) = (characters.len(), contacts.len() / characters.len().max(1));
        if results.len() != count || contacts.len() != each * count {
            return Err(Error::invalid("results must have one element for each character, and contacts equally many"));
        }
        let (results, contacts) = (results.fill(CharacterResult::NONE), contacts.fill(Hit::MISS));
        options.check_count(count)?;
        let rules = MoveRules::new(move_options, self.grid.up_axis)?;
        let read = |index: usize| read(&characters[index]).and_then(|character| character.check().map(|()| character));
        self.carry_bodies(count, &read, &rules, options)?;

        let mut status: Result<()> = Ok(());
        let mut keep = |index: usize, result: Result<CharacterResult>| match result {
            Ok(result) => results[index] = result,
            Err(error) if status.is_ok() => status = Err(error.at("character", index)),
            Err(_) => {}
        };
        let mut run = |scene: &Scene, objects: &Objects, index: usize, character: &Character| -> CharacterResult {
            let options: QueryOptions<'_> = options.of_element(index);
            let carried: Option<MoveResult> =
                (character.ground_motion != [0.0; 3]).then(|| carry(scene, objects, character, &rules, &options));
            scene.move_character(character, carried, &rules, &options, &mut contacts[index * each..][..each])
        };
        for group in groups(count) {
            if group.clone().all(|index| !read(index).is_ok_and(|character| character.body.is_some())) {
                let state = self.state.read()?;
                group.for_each(|index| {
                    keep(index, read(index).map(|character| run(&state.scene, &state.objects, index, &character)))
                });
                continue;
            }
            self.while_editing(0, |scene, objects| {
                for index in group {
                    let result = read(index).and_then(|character| {
                        let body: Option<Body> = Body::of(&character, objects)?;
                        let result: CharacterResult = run(scene, objects, index, &character);
                        body.map_or(Ok(()), |body| body.put(result.movement.displacement, scene, objects))?;
                        Ok(result)
                    });
                    keep(index, result);
                }
                Ok(())
            })?;
        }
        status
    }

    /// Takes the bodies of riders along with their ground before anyone moves. Otherwise a rider would be carried into the
    /// body of the next, which was still where it had been. Faults are left for the moves themselves to report.
    fn carry_bodies(
        &self,
        count: usize,
        read: &dyn Fn(usize) -> Result<Character>,
        rules: &MoveRules,
        options: &QueryOptions<'_>,
    ) -> Result<()> {
        let rider = |index: usize| {
            read(index).ok().filter(|character| character.body.is_some() && character.ground_motion != [0.0; 3])
        };
        if (0..count).filter_map(rider).nth(1).is_none() {
            return Ok(());
        }
        // The second pass holds back those who are stopped on the way.
        for (is_swept, group) in
            [false, true].into_iter().flat_map(|pass| groups(count).map(move |group| (pass, group)))
        {
            self.while_editing(0, |scene, objects| {
                for (index, character) in group.filter_map(|index| Some((index, rider(index)?))) {
                    let carried: [f32; 3] = if is_swept {
                        carry(scene, objects, &character, rules, &options.of_element(index)).displacement
                    } else {
                        character.ground_motion
                    };
                    if let Ok(Some(body)) = Body::of(&character, objects) {
                        _ = body.put(carried, scene, objects);
                    }
                }
                Ok(())
            })?;
        }
        Ok(())
    }
}

/// Takes a character along with its ground. What has moved much as the ground has, such as a wall on a deck, is not in the
/// way, even if it is now ahead.
fn carry(
    scene: &Scene,
    objects: &Objects,
    character: &Character,
    rules: &MoveRules,
    options: &QueryOptions<'_>,
) -> MoveResult {
    let motion: DVec3 = Vec3::from(character.ground_motion).as_dvec3();
    scene.carry(character, rules, options, &|id, point| {
        let own: Option<DVec3> = objects.motion_beside(character.ground_object, id, point);
        own.is_some_and(|own| own.distance(motion) < motion.length() / 2.0)
    })
}

fn groups(count: usize) -> impl Iterator<Item = std::ops::Range<usize>> {
    (0..count).step_by(GROUP).map(move |first| first..count.min(first + GROUP))
}

/// A character's own object, and the centre of its capsule before the move.
struct Body {
    id: u64,
    transform: Transform,
    center: Vec3,
}

impl Body {
    fn of(character: &Character, objects: &Objects) -> Result<Option<Self>> {
        let Some(id) = character.body else { return Ok(None) };
        let transform: Transform = objects.get(id).ok_or_else(|| not_found(id))?.source.transform;
        Ok(Some(Self { id, transform, center: SolidCapsule::from(&character.movement.capsule).center().as_vec3() }))
    }

    /// It is put in place and not shifted, so it cannot drift from the capsule, and follows one that was teleported.
    fn put(mut self, displacement: [f32; 3], scene: &mut Scene, objects: &mut Objects) -> Result<()> {
        for (axis, row) in self.transform.rows.iter_mut().enumerate() {
            row[3] = self.center[axis] + displacement[axis];
        }
        let address: Address = check_pose(self.id, &self.transform, objects)?;
        set_pose(address, &self.transform, scene, objects);
        address.scene_slot().into_iter().for_each(|slot| scene.mark_body(slot));
        Ok(())
    }
}
