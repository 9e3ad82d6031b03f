//! An agent's walker in the library's crowd, and what it is told before each update.

use std::sync::Arc;

use godot::classes::{CollisionObject3D, Shape3D};
use godot::prelude::*;
use underfoot::{PathOptions, Walker, WalkerOptions, WalkerState};

use super::state::Agent;
use super::{Movement, is_physics_body};
use crate::convert::{in_tree, level, options};
use crate::errors::Result;
use crate::geometry::shapes_of;
use crate::members::Frame;
use crate::navigation::{Manners, Navigation, Size, found};
use crate::slots::Slot;

/// A script's speed wavers with the slope of its way. A smaller fall than this share is not worth new options.
const SPEED_TOLERANCE: f32 = 0.01;
/// A new target that is this near to the last is likely to end the same way, in metres.
const SAME_ERRAND: f32 = 0.5;
/// How far a parent is moved to get on to the navmesh, in metres.
const LONGEST_SNAP: f32 = 8.0;

/// The properties that make a walker's options, but for its speed.
#[derive(Clone, Copy, PartialEq)]
struct Traits {
    acceleration: f32,
    priority: f32,
    manual_links: bool,
    stop_distance: f32,
    navigation_layers: u32,
    area_revision: u64,
    manners: Manners,
    turn_rate_degrees: f32,
    is_moved_by_script: bool,
}

struct Applied {
    traits: Traits,
    speed: f32,
    _layer: Slot,
}

pub(super) struct Walk {
    pub navigation: Arc<Navigation>,
    pub node: InstanceId,
    pub id: u64,
    pub parent: Gd<Node3D>,
    /// As the last update left it. `None` while it is not in the crowd.
    pub walker: Option<Walker>,
    /// The parent's own transform as it was last seen or set, and its global scale then.
    pub seen: Option<(Transform3D, Vector3)>,
    /// The one that the agent last gave it.
    pub placed: Option<Transform3D>,
    /// The global position that it was to get by that. A body that is synced to physics gets there a frame later.
    pub requested: Option<Vector3>,
    /// How far over its feet the parent's origin is.
    pub lift: Vector3,
    pub is_moved_by_script: bool,
    /// Whether the navmesh is baked, and has no place for it.
    pub is_stranded: bool,
    /// Whether it is bound for the nearest place to its target, which has no navmesh near it.
    pub is_target_aside: bool,
    is_physics_body: bool,
    /// How far under the parent's origin its shapes reach.
    shapes_depth: f32,
    /// With the radius and the height that were asked for.
    size: Option<([f32; 2], Arc<Size>)>,
    applied: Option<Applied>,
    /// The velocity that it keeps to, in place of a target.
    drift: Vector3,
}

fn depth_of_shapes(body: &Gd<Node3D>) -> Option<f32> {
    let shapes = shapes_of(&*body.clone().try_cast::<CollisionObject3D>().ok()?);
    let bottoms = shapes.into_iter().filter_map(|part| {
        let bounds: Aabb = Gd::clone(&part.resource).try_cast::<Shape3D>().ok()?.get_debug_mesh()?.get_aabb();
        Some((body.get_global_transform() * part.local * bounds).position.y)
    });
    Some(body.get_global_position().y - bottoms.reduce(f32::min)?)
}

impl Walk {
    pub fn new(navigation: &Arc<Navigation>, agent: InstanceId, parent: Gd<Node3D>) -> Self {
        let is_physics_body: bool = is_physics_body(&parent);
        Self {
            navigation: Arc::clone(navigation),
            node: agent,
            id: agent.to_i64() as u64,
            shapes_depth: is_physics_body.then(|| depth_of_shapes(&parent)).flatten().unwrap_or(0.0),
            parent,
            walker: None,
            seen: None,
            placed: None,
            requested: None,
            lift: Vector3::ZERO,
            is_moved_by_script: false,
            is_stranded: false,
            is_target_aside: false,
            is_physics_body,
            size: None,
            applied: None,
            drift: Vector3::ZERO,
        }
    }

    pub fn feet(&self) -> Vector3 {
        self.parent.get_global_position() - self.lift
    }

    fn agent(&self) -> u32 {
        self.size.as_ref().map_or(&self.navigation.size, |(_, size)| size).agent
    }

    /// A target in the air, such as a player who jumps, means the ground under it and not the floor above.
    fn grounded(&self, target: Vector3, options: &PathOptions) -> Result<Vector3> {
        let (reach, mut height) = (self.navigation.size.options.height, [0.0_f32]);
        self.navigation.world.clamp_heights(
            &[target.to_array()],
            reach / 2.0,
            4.0 * reach,
            &Default::default(),
            &mut height,
        )?;
        let ground = Vector3 { y: height[0], ..target };
        let is_in_air: bool = ground.y.is_finite() && target.y - ground.y > reach / 2.0;
        let nearest = || found(self.navigation.navigator.nearest_point(self.agent(), ground.to_array(), options));
        Ok(if is_in_air && nearest()?.is_some() { ground } else { target })
    }

    pub fn is_on_link(&self) -> bool {
        self.walker.is_some_and(|walker| walker.state == WalkerState::OnLink)
    }

    pub fn find_path(&self, target: Vector3, navigation_layers: u32) -> Result<Vec<Vector3>> {
        let options: PathOptions = self.navigation.path_options(navigation_layers);
        self.navigation.find_path(self.agent(), [self.feet(), self.grounded(target, &options)?], &options)
    }

    pub fn can_reach(&self, target: Vector3, navigation_layers: u32) -> Result<bool> {
        let options: PathOptions = self.navigation.path_options(navigation_layers);
        self.navigation.is_reachable(self.agent(), [self.feet(), self.grounded(target, &options)?], &options)
    }

    pub fn finish_link(&mut self) -> Result<()> {
        self.navigation.crowd.finish_link(self.id)?;
        self.walker = Some(self.navigation.crowd.walker(self.id)?);
        // An animation has moved the parent meanwhile, which is no teleport.
        (self.seen, self.placed) = (self.seen.map(|(_, scale)| (self.parent.get_transform(), scale)), None);
        Ok(())
    }

    /// Whether there is navmesh straight under or over a position.
    fn is_over_navmesh(&self, position: Vector3, options: &PathOptions) -> Result<bool> {
        let nearest = found(self.navigation.navigator.nearest_point(self.agent(), position.to_array(), options))?;
        Ok(nearest.is_some_and(|(point, _)| level(Vector3::from_array(point) - position).length() < 0.01))
    }

    fn leave_crowd(&mut self) {
        if self.walker.take().is_some() {
            self.navigation.crowd.remove(self.id).ok();
        }
    }

    pub fn set_size(&mut self, wanted: [f32; 2]) -> Result<()> {
        if self.size.as_ref().is_none_or(|(asked, _)| *asked != wanted) {
            let size: Arc<Size> = self.navigation.size_for(wanted[0], wanted[1])?;
            if size.agent != self.agent() {
                self.leave_crowd();
            }
            self.size = Some((wanted, size));
        }
        Ok(())
    }

    fn options(&self, traits: Traits, speed: f32) -> Result<(WalkerOptions, Applied)> {
        let layer: Slot = self.navigation.avoidance_layer_for(traits.manners)?;
        let PathOptions { excluded_areas, area_costs, .. } = self.navigation.path_options(traits.navigation_layers);
        let options = options(|options: &mut WalkerOptions| {
            (options.speed, options.acceleration) = (speed, traits.acceleration);
            (options.excluded_areas, options.area_costs) = (excluded_areas, area_costs);
            (options.priority, options.avoidance_layer) = ((traits.priority * 255.0) as u8, *layer);
            (options.manual_links, options.moved_by_host) = (traits.manual_links, traits.is_moved_by_script);
            (options.stop_distance, options.turn_rate_degrees) = (traits.stop_distance, traits.turn_rate_degrees);
        });
        Ok((options, Applied { traits, speed, _layer: layer }))
    }

    /// Where the parent can start. While tiles are missing, the nearest navmesh may be on the wrong side of a wall.
    fn starting_place(&mut self, navigation_layers: u32, frame: &Frame) -> Result<Option<Vector3>> {
        let (feet, options) = (self.feet(), self.navigation.path_options(navigation_layers));
        let place: Option<Vector3> = if self.is_over_navmesh(feet, &options)? {
            Some(feet)
        } else if frame.is_settled {
            let reach: f32 = if self.is_moved_by_script { 0.0 } else { LONGEST_SNAP };
            self.navigation.closest_within(self.agent(), feet, &options, reach)?
        } else {
            return Ok(None);
        };
        self.is_stranded = place.is_none();
        Ok(place)
    }

    /// A script moves the parent over a link too. It may fall off.
    fn follow_over_link(&mut self, walker: Walker, agent: &Agent, frame: &Frame) -> Result<()> {
        let (feet, [start, end]) = (self.feet(), [walker.position, walker.next_corner].map(Vector3::from_array));
        let (left, step) = (level(end - feet).length(), 1.5 * agent.properties.max_speed * frame.seconds);
        let near: f32 = agent.properties.path_desired_distance.min(level(end - start).length() / 2.0);
        let options: PathOptions = self.navigation.path_options(agent.properties.navigation_layers);
        if (end.y - feet.y).abs() < agent.properties.height / 2.0
            && (left < step || (left < near && self.is_over_navmesh(feet, &options)?))
        {
            return self.finish_link();
        }
        let bounds: Aabb = Aabb::new(start, Vector3::ZERO).expand(end).grow(2.0 * agent.properties.height);
        if !bounds.contains_point(feet) {
            self.leave_crowd();
        }
        Ok(())
    }

    /// Gives whether the library has taken it. A target that is far from the navmesh gives way to the nearest place.
    fn set_target(&mut self, target: Vector3, navigation_layers: u32, frame: &Frame) -> Result<bool> {
        let (crowd, options) = (&self.navigation.crowd, self.navigation.path_options(navigation_layers));
        let target: Vector3 = self.grounded(target, &options)?;
        (self.drift, self.is_target_aside) =
            (Vector3::ZERO, found(crowd.set_target(self.id, target.to_array()))?.is_none());
        if self.is_target_aside {
            let nearest: Option<Vector3> = self.navigation.closest_point(self.agent(), target, &options)?;
            crowd.set_target(self.id, nearest.unwrap_or_else(|| self.feet()).to_array()).ok();
        }
        Ok(!self.is_target_aside || frame.is_settled)
    }
}

impl Drop for Walk {
    fn drop(&mut self) {
        self.leave_crowd();
    }
}

impl Agent {
    pub(super) fn aim_for(&mut self, target: Vector3) {
        self.progress.start_again(self.has_target && target.distance_to(self.target_position) < SAME_ERRAND);
        (self.target_position, self.has_target, self.has_new_order) = (target, true, true);
    }

    pub(super) fn followed_node(&self, own_node: InstanceId) -> Option<Gd<Node3D>> {
        let path: &NodePath = self.target_node.as_ref()?;
        let node: Gd<Node> = in_tree(own_node)?.get_node_or_null(path)?;
        node.try_cast::<Node3D>().ok().filter(|node| node.is_inside_tree())
    }

    /// A script that has been given nowhere to go sets a velocity of zero, which does not mean that it wants to stay.
    pub(super) fn wanted_speed(&self) -> f32 {
        let asked: f32 = level(self.velocity).length();
        let means_it: bool = asked > 0.0 || (self.is_navigating() && self.progress.had_next_position);
        if self.has_set_velocity && means_it { asked } else { self.properties.speed }.min(self.properties.max_speed)
    }

    fn traits(&self, is_moved_by_script: bool, frame: &Frame) -> Traits {
        let [layers, mask] = if self.properties.avoidance_enabled {
            [self.properties.avoidance_layers, self.properties.avoidance_mask]
        } else {
            [0, 0]
        };
        Traits {
            acceleration: self.properties.acceleration,
            priority: self.properties.avoidance_priority,
            manual_links: self.properties.manual_links,
            stop_distance: self.properties.target_desired_distance,
            navigation_layers: self.properties.navigation_layers,
            area_revision: frame.area_revision,
            manners: Manners { layers, mask },
            turn_rate_degrees: self.properties.turn_rate_degrees,
            is_moved_by_script,
        }
    }

    pub(super) fn instruct(&mut self, walk: &mut Walk, frame: &Frame) -> Result<()> {
        walk.set_size([self.properties.radius, self.properties.height])?;
        walk.lift.y = if self.properties.path_height_offset == 0.0 {
            walk.shapes_depth
        } else {
            -self.properties.path_height_offset
        };
        walk.is_moved_by_script = match self.properties.movement {
            Movement::Automatic => walk.is_physics_body || self.has_set_velocity || self.has_asked_the_way,
            movement => movement == Movement::GiveVelocity,
        };
        if let Some(target) = self.followed_node(walk.node).map(|node| node.get_global_position())
            && (target != self.target_position || !self.has_target)
        {
            self.aim_for(super::finite(target)?);
        }
        if frame.is_editor {
            return walk.starting_place(self.properties.navigation_layers, frame).map(drop);
        }
        if self.is_disabled {
            walk.leave_crowd();
            self.progress.lose_way();
            return Ok(());
        }
        let was_paused: bool = self.progress.is_paused;
        self.progress.is_paused = !self.can_process;
        // A teleport to its own place stops it with no braking.
        if self.progress.is_paused
            && !was_paused
            && let Some(walker) = walk.walker.filter(|_| !walk.is_on_link())
        {
            walk.navigation.crowd.teleport(walk.id, walker.position).ok();
        }
        let speed: f32 = if self.progress.is_paused { 0.0 } else { self.wanted_speed() };
        self.tell_options(walk, self.traits(walk.is_moved_by_script, frame), speed, frame)?;
        if walk.walker.is_some() {
            self.tell_position(walk, frame)?;
        }
        if walk.walker.is_some() { self.tell_order(walk, frame) } else { Ok(()) }
    }

    /// Adds the walker first, once there is navmesh for it.
    fn tell_options(&mut self, walk: &mut Walk, traits: Traits, speed: f32, frame: &Frame) -> Result<()> {
        let is_current = |applied: &Applied| {
            applied.traits == traits && (0.0..=SPEED_TOLERANCE * speed).contains(&(applied.speed - speed))
        };
        if walk.walker.is_none() {
            self.progress.lose_way();
            self.forget_reached_target();
            let Some(place) = walk.starting_place(self.properties.navigation_layers, frame)? else { return Ok(()) };
            let (options, applied) = walk.options(traits, speed)?;
            if found(walk.navigation.crowd.add(walk.id, walk.agent(), place.to_array(), &options))?.is_some() {
                (walk.applied, walk.walker) = (Some(applied), Some(walk.navigation.crowd.walker(walk.id)?));
                (walk.seen, walk.placed, walk.drift, self.has_new_order) = (None, None, Vector3::ZERO, true);
            }
        } else if !walk.applied.as_ref().is_some_and(is_current) {
            let (options, applied) = walk.options(traits, speed)?;
            walk.navigation.crowd.set_walker_options(walk.id, &options)?;
            walk.applied = Some(applied);
        }
        Ok(())
    }

    fn tell_position(&mut self, walk: &mut Walk, frame: &Frame) -> Result<()> {
        let link: Option<Walker> = walk.walker.filter(|_| walk.is_on_link());
        match link {
            Some(_) if self.properties.manual_links => return Ok(()),
            Some(walker) if walk.is_moved_by_script => return walk.follow_over_link(walker, self, frame),
            None if walk.is_moved_by_script => {
                walk.navigation.crowd.set_positions(&[walk.id], &[walk.feet().to_array()])?
            }
            _ => {}
        }
        if walk.is_moved_by_script && walk.seen.is_some() {
            return Ok(());
        }
        // The parent's own transform tells a script's edit from the move of a ferry that it is a child of.
        let (local, before) = (walk.parent.get_transform(), walk.seen.map(|(local, _)| local));
        if before == Some(local) {
            return Ok(());
        }
        let (basis, crowd) = (walk.parent.get_global_basis(), &walk.navigation.crowd);
        // Godot gives a mirrored node three negative scales, which would stand it on its head.
        let scale: Vector3 = basis.get_scale();
        walk.seen = Some((local, Vector3::new(scale.x, scale.y.abs(), scale.z.abs())));
        let is_late = |requested: Vector3| requested.distance_to(walk.parent.get_global_position()) < 0.001;
        if before.is_some_and(|before| before.origin != local.origin) && walk.requested.is_some_and(is_late) {
            return Ok(());
        }
        let front: Vector3 = level(basis.col_c()) * if self.properties.use_model_front { 1.0 } else { -1.0 };
        if before.is_none_or(|before| before.basis != local.basis && self.properties.turn_parent)
            && front != Vector3::ZERO
        {
            crowd.set_heading(walk.id, front.to_array())?;
        }
        if before.is_some_and(|before| before.origin != local.origin) {
            self.forget_reached_target();
            if crowd.teleport(walk.id, walk.feet().to_array()).is_err() {
                walk.leave_crowd();
            }
        }
        Ok(())
    }

    fn tell_order(&mut self, walk: &mut Walk, frame: &Frame) -> Result<()> {
        // A script that smooths its velocity is still slowing down when it has arrived.
        let keeps_target: bool = self.is_navigating() || (self.has_target && self.is_slowing);
        let drift: Vector3 = if keeps_target { Vector3::ZERO } else { level(self.velocity) };
        if drift != Vector3::ZERO {
            self.has_target = false;
        }
        let is_new: bool = std::mem::take(&mut self.has_new_order);
        if self.has_target && (is_new || (walk.is_target_aside && frame.has_navmesh_changed)) {
            self.has_new_order = !walk.set_target(self.target_position, self.properties.navigation_layers, frame)?;
        } else if !self.has_target && (is_new || drift != walk.drift) {
            walk.navigation.crowd.set_velocity(walk.id, drift.to_array())?;
            walk.drift = drift;
        }
        Ok(())
    }
}
