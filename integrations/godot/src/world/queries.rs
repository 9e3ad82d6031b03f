//! What scripts may ask of a world. Any thread may ask, except for an explanation.

use std::sync::Arc;

use godot::classes::NavigationMesh;
use godot::prelude::*;
use underfoot::{Explanation, Hit, PathOptions, QueryOptions, Ray};

use super::UnderfootWorld3D;
use crate::convert::{in_tree, options, to_points, to_vectors};
use crate::distance_field::UnderfootDistanceField;
use crate::errors::{Result, checked};
use crate::export::to_navigation_mesh;
use crate::navigation::Navigation;

const ALL_LAYERS: u32 = u32::MAX;

fn in_layers(collision_mask: u32) -> QueryOptions<'static> {
    options(|options: &mut QueryOptions<'_>| options.layer_mask = collision_mask)
}

fn pairs<'a>(
    from: &'a PackedVector3Array,
    to: &'a PackedVector3Array,
) -> Result<impl Iterator<Item = [Vector3; 2]> + 'a> {
    if from.len() != to.len() {
        return Err(format!("from has {} positions, but to has {}", from.len(), to.len()).into());
    }
    Ok(from.as_slice().iter().zip(to.as_slice()).map(|(&from, &to)| [from, to]))
}

fn to_ray([from, to]: [Vector3; 2]) -> Ray {
    let direction: Vector3 = if from == to { Vector3::DOWN } else { to - from };
    Ray { origin: from.to_array(), direction: direction.to_array(), max_distance: from.distance_to(to) }
}

fn heights(navigation: &Navigation, points: &[[f32; 3]], [above, below]: [f32; 2], mask: u32) -> Result<Vec<f32>> {
    let mut heights: Vec<f32> = vec![0.0; points.len()];
    navigation.world.clamp_heights(points, above, below, &in_layers(mask), &mut heights)?;
    Ok(heights)
}

impl UnderfootWorld3D {
    fn ask<T: Default>(mut this: Gd<Self>, call: &str, query: impl FnOnce(&Navigation) -> Result<T>) -> T {
        checked(call, || query(&*Self::navigation(&mut this)?))
    }

    fn ask_navmesh<T: Default>(
        this: Gd<Self>,
        call: &str,
        navigation_layers: u32,
        query: impl FnOnce(&Navigation, u32, &PathOptions) -> Result<T>,
    ) -> T {
        Self::ask(this, call, |navigation| {
            query(navigation, navigation.size.agent, &navigation.path_options(navigation_layers))
        })
    }

    /// The library's sentence, with the node that is to blame.
    fn explain(
        &mut self,
        call: &str,
        navigation_layers: u32,
        query: impl FnOnce(&Navigation, &PathOptions) -> underfoot::Result<Explanation>,
    ) -> GString {
        checked(call, || {
            let running = self.on_main_thread()?;
            let explanation: Explanation =
                query(&running.navigation, &running.navigation.path_options(navigation_layers))?;
            let blamed = explanation
                .object
                .and_then(|object| Some((object, in_tree(*running.navigation.owners().get(&object)?)?)));
            let node: Option<String> = blamed.map(|(object, node)| format!(" Object {object} is {}.", node.get_path()));
            Ok(GString::from(&format!("{explanation}.{}", node.unwrap_or_default())))
        })
    }
}

#[godot_api(secondary)]
impl UnderfootWorld3D {
    /// The corners of the path between two positions, like [method NavigationServer3D.map_get_path]. One that cannot arrive
    /// ends as near as it can. It has corners only where it turns in plan, so clamp a character to the ground between them.
    #[func(gd_self)]
    fn find_path(
        this: Gd<Self>,
        from: Vector3,
        to: Vector3,
        #[opt(default = 1)] navigation_layers: u32,
    ) -> PackedVector3Array {
        Self::ask_navmesh(this, "find_path", navigation_layers, |navigation, agent, options| {
            Ok(navigation.find_path(agent, [from, to], options)?.into())
        })
    }

    /// As [method find_path], for each pair of two arrays.
    #[func(gd_self)]
    fn find_paths(
        this: Gd<Self>,
        from: PackedVector3Array,
        to: PackedVector3Array,
        #[opt(default = 1)] navigation_layers: u32,
    ) -> Array<PackedVector3Array> {
        Self::ask_navmesh(this, "find_paths", navigation_layers, |navigation, agent, options| {
            pairs(&from, &to)?
                .map(|ends| Ok(PackedVector3Array::from(navigation.find_path(agent, ends, options)?)))
                .collect()
        })
    }

    /// Whether a path would arrive. It is false if either position is far from the navmesh.
    #[func(gd_self)]
    fn is_reachable(this: Gd<Self>, from: Vector3, to: Vector3, #[opt(default = 1)] navigation_layers: u32) -> bool {
        Self::ask_navmesh(this, "is_reachable", navigation_layers, |navigation, agent, options| {
            navigation.is_reachable(agent, [from, to], options)
        })
    }

    /// The navmesh's nearest point. It is the position itself if there is none within a kilometre.
    #[func(gd_self)]
    fn get_closest_point(this: Gd<Self>, position: Vector3, #[opt(default = 1)] navigation_layers: u32) -> Vector3 {
        Self::ask_navmesh(this, "get_closest_point", navigation_layers, |navigation, agent, options| {
            Ok(navigation.closest_point(agent, position, options)?.unwrap_or(position))
        })
    }

    /// A place that can be reached from a centre without leaving a circle round it. It follows [method @GlobalScope.seed].
    #[func(gd_self)]
    fn get_random_point(
        this: Gd<Self>,
        center: Vector3,
        radius: f32,
        #[opt(default = 1)] navigation_layers: u32,
    ) -> Vector3 {
        Self::ask_navmesh(this, "get_random_point", navigation_layers, |navigation, agent, options| {
            let Some(center) = navigation.closest_point(agent, center, options)? else { return Ok(center) };
            let seed = godot::global::randi() as u64;
            Ok(Vector3::from_array(navigation.navigator.random_point(
                agent,
                center.to_array(),
                radius,
                seed,
                options,
            )?))
        })
    }

    /// Finds the cost from everywhere to the nearest of some goals, as far as `max_cost`, in one search.
    #[func(gd_self)]
    fn create_distance_field(
        this: Gd<Self>,
        goals: PackedVector3Array,
        #[opt(default = f32::INFINITY)] max_cost: f32,
        #[opt(default = 1)] navigation_layers: u32,
    ) -> Option<Gd<UnderfootDistanceField>> {
        Self::ask_navmesh(this, "create_distance_field", navigation_layers, |navigation, agent, options| {
            let field = navigation.navigator.distance_field(agent, &to_points(&goals), max_cost, options)?;
            Ok(Some(Gd::from_object(UnderfootDistanceField { field })))
        })
    }

    /// Puts each position on the highest ground from `above` over it to `below` under it. One with none stays as it is.
    /// It needs no navmesh. A mesh that is no collider is in layer 1.
    #[func(gd_self)]
    fn clamp_to_ground(
        this: Gd<Self>,
        positions: PackedVector3Array,
        #[opt(default = 1.0)] above: f32,
        #[opt(default = f32::INFINITY)] below: f32,
        #[opt(default = ALL_LAYERS)] collision_mask: u32,
    ) -> PackedVector3Array {
        Self::ask(this, "clamp_to_ground", |navigation| {
            let points: Vec<[f32; 3]> = to_points(&positions);
            let heights = heights(navigation, &points, [above, below], collision_mask)?.into_iter();
            Ok(to_vectors(
                heights.zip(points).map(|(height, [x, y, z])| [x, if height.is_finite() { height } else { y }, z]),
            ))
        })
    }

    /// As [method clamp_to_ground], but gives only the heights, with `-INF` where there is no ground.
    #[func(gd_self)]
    fn get_ground_heights(
        this: Gd<Self>,
        positions: PackedVector3Array,
        #[opt(default = 1.0)] above: f32,
        #[opt(default = f32::INFINITY)] below: f32,
        #[opt(default = ALL_LAYERS)] collision_mask: u32,
    ) -> PackedFloat32Array {
        Self::ask(this, "get_ground_heights", |navigation| {
            Ok(heights(navigation, &to_points(&positions), [above, below], collision_mask)?.into())
        })
    }

    /// Finds the first hit on each line. It gives packed arrays under `position`, `normal` and `collider_id`. A miss has
    /// the line's end, a normal of zero and an id of 0. Only the world's own geometry is hit, so no character is.
    #[func(gd_self)]
    fn intersect_rays(
        this: Gd<Self>,
        from: PackedVector3Array,
        to: PackedVector3Array,
        #[opt(default = ALL_LAYERS)] collision_mask: u32,
    ) -> VarDictionary {
        Self::ask(this, "intersect_rays", |navigation| {
            let rays: Vec<Ray> = pairs(&from, &to)?.map(to_ray).collect();
            let mut hits: Vec<Hit> = vec![Hit::MISS; rays.len()];
            navigation.world.raycast(&rays, &in_layers(collision_mask), &mut hits)?;
            let owners = navigation.owners();
            let node_of = |hit: &Hit| owners.get(&hit.object).copied().filter(|_| hit.is_hit());
            let ends = hits.iter().zip(to_points(&to)).map(|(hit, end)| if hit.is_hit() { hit.position } else { end });
            Ok(vdict! {
                "position" => &to_vectors(ends),
                "normal" => &to_vectors(hits.iter().map(|hit| if hit.is_hit() { hit.normal } else { [0.0; 3] })),
                "collider_id" => &hits.iter().map(|hit| node_of(hit).map_or(0, InstanceId::to_i64)).collect::<PackedInt64Array>(),
            })
        })
    }

    /// Gives 1 for each line that the world's geometry blocks, and 0 for each that is clear.
    #[func(gd_self)]
    fn are_lines_blocked(
        this: Gd<Self>,
        from: PackedVector3Array,
        to: PackedVector3Array,
        #[opt(default = ALL_LAYERS)] collision_mask: u32,
    ) -> PackedByteArray {
        Self::ask(this, "are_lines_blocked", |navigation| {
            let rays: Vec<Ray> = pairs(&from, &to)?.map(to_ray).collect();
            let mut blocked: Vec<bool> = vec![false; rays.len()];
            navigation.world.occluded(&rays, &in_layers(collision_mask), &mut blocked)?;
            Ok(blocked.into_iter().map(u8::from).collect())
        })
    }

    /// Says why the ground under a position has no navmesh, and names the node that is to blame.
    #[func]
    fn explain_point(&mut self, position: Vector3, #[opt(default = 1)] navigation_layers: u32) -> GString {
        self.explain("explain_point", navigation_layers, |navigation, options| {
            navigation.navigator.explain_point(navigation.size.agent, position.to_array(), options)
        })
    }

    /// Says why no path joins two positions, and names the node that is to blame. It can take as long as a bake.
    #[func]
    fn explain_gap(&mut self, from: Vector3, to: Vector3, #[opt(default = 1)] navigation_layers: u32) -> GString {
        self.explain("explain_gap", navigation_layers, |navigation, options| {
            navigation.navigator.explain_gap(navigation.size.agent, from.to_array(), to.to_array(), options)
        })
    }

    /// The navmesh as it is now, welded for a [NavigationRegion3D] at the global origin. Links and costs are not in it.
    #[func(gd_self)]
    fn export_navigation_mesh(mut this: Gd<Self>) -> Option<Gd<NavigationMesh>> {
        checked("export_navigation_mesh", || {
            let navigation: Arc<Navigation> = Self::navigation(&mut this)?;
            let map: Rid = this.get_world_3d().ok_or("the world is in no viewport")?.get_navigation_map();
            Ok(Some(to_navigation_mesh(navigation.navigator.welded_mesh(navigation.size.agent)?, map)))
        })
    }
}
