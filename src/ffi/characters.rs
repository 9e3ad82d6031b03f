//! Ground placement, and move and slide.

use super::options::{CBool, Growable, init_options, read_options_or};
use super::pointers::{Handle, input_slice, output_array};
use super::query::{run_query, uf_hit, uf_query_options, with_query_options};
use super::shapes::uf_capsule;
use super::status::{guard, uf_status};
use super::types::{same_layout, uf_vec3};
use super::world::uf_world;
use crate::error::{Error, Result};
use crate::geometry::Capsule;
use crate::query::{CapsuleMove, Character, CharacterResult, Ground, GroundOptions, MoveOptions, MoveResult};
use crate::world::World;

/// How to look for the ground under a character. Lengths are in world units.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct uf_ground_options {
    /// Set by uf_ground_options_init.
    pub struct_size: u32,
    /// The radius of the foot, which bridges gaps narrower than twice this. 0 gives a plain clamp, which is quicker.
    /// Default: 0.3.
    pub radius: f32,
    /// How far above the position the ground may be. Anything higher, such as a bridge, is never picked. Default: 0.5.
    pub above: f32,
    /// How far below the position the ground may be. INFINITY is allowed. Default: 2.
    pub below: f32,
    /// The steepest ground that can be stood on, from 0 to 90. Default: 45.
    pub max_slope_degrees: f32,
}

// SAFETY: numbers, with no padding.
unsafe impl Growable for uf_ground_options {
    fn defaults() -> Self {
        GroundOptions::default().into()
    }
}

impl From<GroundOptions> for uf_ground_options {
    fn from(GroundOptions { radius, above, below, max_slope_degrees }: GroundOptions) -> Self {
        Self { struct_size: size_of::<Self>() as u32, radius, above, below, max_slope_degrees }
    }
}

/// Fills in the defaults, in metres. `size` is sizeof *options.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_ground_options_init(options: *mut uf_ground_options, size: usize) -> uf_status {
    // SAFETY: the caller's promise.
    unsafe { init_options(options, size) }
}

/// The ground under a character.
#[repr(C)]
pub struct uf_ground {
    /// What it rests on, or a miss. As from a clamp, except that the hit's position may lie up to a radius aside.
    pub hit: uf_hit,
    /// The position, raised or lowered to the ground. Unchanged for a miss, and zero for an invalid one.
    pub position: uf_vec3,
    /// Whether there is ground, and it is within the slope limit.
    pub standable: bool,
    /// Always 0.
    pub reserved: [u8; 3],
}
same_layout!(uf_ground, Ground, hit, position, standable, reserved);

/// Finds the ground under each position: a clamp, with a foot that does not fall between planks.
///
/// The foot rests only on ground within the slope limit, so it does not climb walls; steeper ground is found straight
/// below. A kerb or ledge within its radius holds it as a plank does. `positions` and `grounds` hold `count` each.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_world_place_on_ground(
    world: *const uf_world,
    positions: *const uf_vec3,
    count: usize,
    ground_options: *const uf_ground_options,
    options: *const uf_query_options,
    grounds: *mut uf_ground,
) -> uf_status {
    let (positions, grounds) = ((positions.cast(), "positions"), (grounds.cast(), "grounds"));
    // SAFETY: the caller's promise, and the layouts are the same.
    unsafe {
        run_query((world, "world"), positions, grounds, count, options, |world, positions, options, grounds| {
            let uf_ground_options { radius, above, below, max_slope_degrees, .. } =
                read_options_or(ground_options, || GroundOptions::in_unit(world.metres_per_unit()).into())?;
            world.scene()?.place_on_ground(
                positions,
                &GroundOptions { radius, above, below, max_slope_degrees },
                options,
                grounds,
            )
        })
    }
}

/// How a character moves. Lengths are in world units.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct uf_move_options {
    /// Set by uf_move_options_init.
    pub struct_size: u32,
    /// The highest step that it walks up. With 0, its round end still rolls over very low ones. Default: 0.4.
    pub step_height: f32,
    /// How far it is pulled down to stay on slopes and stairs. With 0 it hops down them. Default: 0.4.
    pub snap_distance: f32,
    /// The steepest ground that it can stand on and walk up, from 0 to 90. Default: 45.
    pub max_slope_degrees: f32,
    /// The gap that it keeps to every surface, which hides rounding. Use about a thirtieth of the radius, and not 0. An
    /// opening must be two skins larger than the capsule. Default: 0.01.
    pub skin_width: f32,
    /// The least depth of a ledge that it can step or land on. A face with narrower ledges is a wall. More than the
    /// capsule's radius counts as the radius. Default: 0, which means a sixth of the radius.
    pub least_tread: f32,
}

// SAFETY: numbers, with no padding.
unsafe impl Growable for uf_move_options {
    fn defaults() -> Self {
        MoveOptions::default().into()
    }
}

impl From<MoveOptions> for uf_move_options {
    fn from(
        MoveOptions { step_height, snap_distance, max_slope_degrees, skin_width, least_tread }: MoveOptions,
    ) -> Self {
        Self {
            struct_size: size_of::<Self>() as u32,
            step_height,
            snap_distance,
            max_slope_degrees,
            skin_width,
            least_tread,
        }
    }
}

unsafe fn read_move_options(options: *const uf_move_options, world: &World) -> Result<MoveOptions> {
    // SAFETY: the caller's promise.
    let uf_move_options { step_height, snap_distance, max_slope_degrees, skin_width, least_tread, .. } =
        unsafe { read_options_or(options, || MoveOptions::in_unit(world.metres_per_unit()).into()) }?;
    Ok(MoveOptions { step_height, snap_distance, max_slope_degrees, skin_width, least_tread })
}

/// Fills in the defaults, in metres. `size` is sizeof *options.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_move_options_init(options: *mut uf_move_options, size: usize) -> uf_status {
    // SAFETY: the caller's promise.
    unsafe { init_options(options, size) }
}

/// One character's wish for one frame.
#[repr(C)]
pub struct uf_capsule_move {
    /// Where it is.
    pub capsule: uf_capsule,
    /// How far it wants to go, gravity included. May be zero. Any upward part is a jump, and leaves the ground.
    pub displacement: uf_vec3,
    /// The flags of its last move, or 0. They keep it on ground that has sunk away since, such as a lift.
    pub previous_flags: u32,
}
same_layout!(uf_capsule_move, CapsuleMove, capsule, displacement, previous_flags);

/// It ends on ground that it can stand on.
pub const UF_MOVE_GROUNDED: u32 = 1;
/// A wall or a slope that is too steep stopped or turned it.
pub const UF_MOVE_HIT_WALL: u32 = 2;
/// A surface that faces down, within 45 degrees, stopped or turned it.
pub const UF_MOVE_HIT_CEILING: u32 = 4;
/// It climbed a step, or part of one.
pub const UF_MOVE_STEPPED_UP: u32 = 8;
/// It started inside something, and was pushed.
pub const UF_MOVE_PUSHED_OUT: u32 = 16;
/// It started inside something, and there was no room to get out: it is being crushed.
pub const UF_MOVE_STUCK: u32 = 32;
const _: () = assert!(
    UF_MOVE_GROUNDED == MoveResult::GROUNDED
        && UF_MOVE_HIT_WALL == MoveResult::HIT_WALL
        && UF_MOVE_HIT_CEILING == MoveResult::HIT_CEILING
        && UF_MOVE_STEPPED_UP == MoveResult::STEPPED_UP
        && UF_MOVE_PUSHED_OUT == MoveResult::PUSHED_OUT
        && UF_MOVE_STUCK == MoveResult::STUCK
);

/// What came of a move. An invalid move gets two misses, no displacement and no flags.
#[repr(C)]
pub struct uf_move_result {
    /// What it stands on, or a miss. The normal is on the upper side, and the distance is 0.
    pub ground: uf_hit,
    /// The last wall or ceiling that pushed, stopped or turned it, or a miss. The normal points to the capsule, and
    /// the distance is 0.
    pub obstacle: uf_hit,
    /// How far it went. Add this to the character's position.
    pub displacement: uf_vec3,
    /// UF_MOVE_ bits. Later versions may set others.
    pub flags: u32,
}
same_layout!(uf_move_result, MoveResult, ground, obstacle, displacement, flags);

/// Moves each capsule as far as it can: out of what it starts in, along walls, up steps, and down on to the ground.
///
/// It passes through nothing at any speed, and does not snag on seams. The capsules do not see each other, and the
/// world is not changed: for that, and for platforms, see uf_world_move_characters. `moves` and `results` hold `count`
/// each.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_world_move_capsule(
    world: *const uf_world,
    moves: *const uf_capsule_move,
    count: usize,
    move_options: *const uf_move_options,
    options: *const uf_query_options,
    results: *mut uf_move_result,
) -> uf_status {
    let (moves, results) = ((moves.cast(), "moves"), (results.cast(), "results"));
    // SAFETY: the caller's promise, and the layouts are the same.
    unsafe {
        run_query((world, "world"), moves, results, count, options, |world, moves, options, results| {
            let move_options: MoveOptions = read_move_options(move_options, world)?;
            world.scene()?.move_capsule(moves, &move_options, options, results)
        })
    }
}

/// A move, with the ground that carries it and its own object. Leave zero what it does not have.
#[repr(C)]
pub struct uf_character {
    /// Its own wish, without the ground's motion.
    pub movement: uf_capsule_move,
    /// How far the ground under its feet has moved since its last move. It is carried so far, unless something is in the
    /// way. A rise here is no jump.
    pub ground_motion: uf_vec3,
    /// The object that moved so: the `ground.object` of its last move.
    pub ground_object: u64,
    /// Its own object, if has_body is set. The move ignores it, and then puts its origin at the capsule's centre.
    pub body: u64,
    /// Whether it has an object of its own.
    pub has_body: CBool,
    /// Must be 0.
    pub reserved: [u8; 7],
}

fn read_character(character: &uf_character) -> Result<Character> {
    let &uf_character { ref movement, ground_motion, ground_object, body, has_body, reserved } = character;
    if reserved != [0; 7] {
        return Err(Error::invalid("reserved must be 0"));
    }
    let &uf_capsule_move { capsule: uf_capsule { a, b, radius }, displacement, previous_flags } = movement;
    let capsule = Capsule { a: a.into(), b: b.into(), radius };
    Ok(Character {
        movement: CapsuleMove { capsule, displacement: displacement.into(), previous_flags },
        ground_motion: ground_motion.into(),
        ground_object,
        body: bool::from(has_body).then_some(body),
    })
}

/// What came of a character's move.
#[repr(C)]
pub struct uf_character_result {
    /// Its displacement includes the ground's motion.
    pub movement: uf_move_result,
    /// With UF_MOVE_PUSHED_OUT what pushed it, with UF_MOVE_STUCK what crushes it, and otherwise a miss. The normal is the
    /// way of the push, and the distance is minus the depth.
    pub pusher: uf_hit,
}
same_layout!(uf_character_result, CharacterResult, movement, pusher);

/// As uf_world_move_capsule, for characters that ride platforms or collide with each other. Move the platforms first.
///
/// The characters move in their order, and each one's body is put where it ends, so they never walk into each other. That
/// edits the world; with no bodies, the call only reads it. A body that does not exist gives UF_ERROR_NOT_FOUND, and the
/// rest are moved. `characters` and `results` hold `count` each.
///
/// `contacts` holds `contacts_each` for each character, and may be NULL if that is 0. They are its ground, obstacle and
/// pusher, then the other surfaces that it touches where it ends, and then misses. Their distances are 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_world_move_characters(
    world: *mut uf_world,
    characters: *const uf_character,
    count: usize,
    move_options: *const uf_move_options,
    options: *const uf_query_options,
    results: *mut uf_character_result,
    contacts: *mut uf_hit,
    contacts_each: usize,
) -> uf_status {
    // SAFETY: the caller's promise, and the layouts are the same.
    guard(|| unsafe {
        let (world, characters) = (uf_world::get(world, "world")?, input_slice(characters, count, "characters")?);
        let results = output_array(results.cast(), count, "results")?;
        let contacts = output_array(contacts.cast(), count.saturating_mul(contacts_each), "contacts")?;
        let move_options: MoveOptions = read_move_options(move_options, world)?;
        with_query_options(options, count, |options| {
            world.move_characters_into((characters, read_character), &move_options, options, results, contacts)
        })
    })
}
