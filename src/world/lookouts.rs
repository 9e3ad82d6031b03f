//! What navigators need of a world for their decks: news of wide movable objects, and a say in how the tiles show them.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, PoisonError};

use glam::{DAffine3, Vec3A};
use rustc_hash::FxHashMap;

use super::World;
use super::dirty::Kind;
use super::objects::{Objects, Presence};
use crate::error::Result;
use crate::geometry::{Aabb, UpAxis};
use crate::tiles::{BuildSource, Role, Tile};
use crate::util::mutex::{Mutex, MutexGuard};
use crate::util::overdraft::on_credit;

/// Nobody stands on an object that is narrower than this many cells.
const LEAST_CELLS: f32 = 4.0;

/// What has happened since a navigator last asked.
#[derive(Default)]
pub(crate) struct News {
    /// Objects that have no parent, and whether they or their children have changed in more than their common pose.
    pub objects: FxHashMap<u64, bool>,
    pub was_cleared: bool,
}

/// One navigator's share. It is dead once the world holds the only reference to its news.
struct Post {
    news: Arc<Mutex<News>>,
    /// For the objects that the tiles are not to follow. Each holds for its children too.
    wishes: FxHashMap<u64, Presence>,
}

#[derive(Default)]
pub(super) struct Posts {
    posts: Vec<Post>,
    /// The least size of a box that is worth a look. It is 0 along the up axis.
    least_size: Vec3A,
    /// While the host reads tiles itself, they hold every deck. Each such call keeps a reference, and sets the flag.
    host_call: Option<Arc<AtomicBool>>,
}

fn locked(news: &Mutex<News>) -> MutexGuard<'_, News> {
    news.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Posts {
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.posts.is_empty()
    }

    fn is_wide(&self, source: &BuildSource) -> bool {
        source.movable && (source.bounds.max - source.bounds.min).cmpge(self.least_size).all()
    }

    fn tell(&self, id: u64, has_new_parts: bool) {
        for post in self.posts.iter().filter(|post| Arc::strong_count(&post.news) > 1) {
            on_credit(|| *locked(&post.news).objects.entry(id).or_default() |= has_new_parts);
        }
    }

    /// They outlast a clear of the world.
    pub fn note_clearing(&mut self) {
        for post in &mut self.posts {
            post.wishes.clear();
            *locked(&post.news) = News { was_cleared: true, ..News::default() };
        }
    }
}

impl Objects {
    /// Tells the navigators of an edit of an object that is in the table.
    #[inline(never)]
    pub(super) fn note_for_decks(&self, source: &BuildSource, kind: Kind) {
        match self.attachments.parent(source.id) {
            Some(_) if kind == Kind::Moved => {}
            Some(parent) => self.note_new_parts(self.attachments.root(parent)),
            None if self.posts.is_wide(source) => self.posts.tell(source.id, kind != Kind::Moved),
            None => {}
        }
    }

    pub(super) fn note_new_parts(&self, root: u64) {
        if self.get(root).is_some_and(|object| self.posts.is_wide(&object.source)) {
            self.posts.tell(root, true);
        }
    }

    /// Its id may be used again.
    pub(super) fn forget_voyage(&mut self, id: u64) {
        self.posts.posts.iter_mut().for_each(|post| _ = post.wishes.remove(&id));
    }

    /// Shows an object and its children in the tiles as fully as anyone who reads those needs.
    pub(super) fn review_presence(&mut self, id: u64) {
        let (root, posts) = (self.attachments.root(id), &self.posts.posts);
        let least: Option<Presence> = posts.iter().map(|post| post.wishes.get(&root).copied()).min().flatten();
        let presence: Presence = least.filter(|_| self.posts.host_call.is_none()).unwrap_or(Presence::Followed);
        self.attachments.family(id).into_iter().for_each(|(member, _)| self.set_presence(member, presence));
    }

    fn edit_posts(&mut self, change: impl FnOnce(&mut Vec<Post>)) {
        let wanted = self.posts.posts.iter().flat_map(|post| post.wishes.keys().copied());
        let wanted: Vec<u64> = wanted.collect();
        self.posts.posts.retain(|post| Arc::strong_count(&post.news) > 1);
        change(&mut self.posts.posts);
        wanted.into_iter().for_each(|id| self.review_presence(id));
    }
}

/// One navigator's watch on a world's movable objects, for as long as it lives.
pub(crate) struct Lookout {
    pub world: Arc<World>,
    news: Arc<Mutex<News>>,
}

impl Lookout {
    /// Its first news is of every wide movable object.
    pub fn new(world: Arc<World>) -> Result<Self> {
        let (news, grid) = (Arc::<Mutex<News>>::default(), world.grid);
        let level: Vec3A =
            if grid.up_axis == UpAxis::Y { Vec3A::new(1.0, 0.0, 1.0) } else { Vec3A::new(1.0, 1.0, 0.0) };
        world.while_editing(0, |_, objects| {
            objects.posts.least_size = level * (LEAST_CELLS * grid.cell_size / grid.scale);
            let post = Post { news: Arc::clone(&news), wishes: FxHashMap::default() };
            on_credit(|| objects.edit_posts(|posts| posts.push(post)));
            Ok(())
        })?;
        let state = world.state.read()?;
        let wide = state.objects.sources_in_tiles().filter(|source| state.objects.posts.is_wide(source));
        on_credit(|| locked(&news).objects.extend(wide.map(|source| (source.id, true))));
        drop(state);
        Ok(Self { world, news })
    }

    /// Swaps the news for some that is empty.
    pub fn take_news(&self, news: &mut News) {
        std::mem::swap(news, &mut locked(&self.news));
    }

    /// A movable object that has no parent, and then what is attached to it, as far as tiles see them. Each comes with
    /// the map from its mesh to the first one's. For any other object there are none.
    pub fn parts(&self, id: u64) -> Result<Vec<(BuildSource, DAffine3)>> {
        let objects: &Objects = &self.world.state.read()?.objects;
        let part = |id: u64| objects.get(id).filter(|object| object.in_tiles).map(|object| &object.source);
        let is_hull = |source: &BuildSource| source.movable && source.role != Role::AreaVolume;
        if !part(id).is_some_and(is_hull) || objects.attachments.parent(id).is_some() {
            return Ok(Vec::new());
        }
        Ok(objects
            .attachments
            .family(id)
            .into_iter()
            .filter_map(|(id, pose)| Some((part(id)?.clone(), pose)))
            .collect())
    }

    /// Asks for the tiles to show an object and its children in this way.
    pub fn ask_for(&self, id: u64, presence: Presence) -> Result<()> {
        self.world.while_editing(0, |_, objects| {
            let is_wish: bool = presence != Presence::Followed && objects.get(id).is_some();
            if let Some(post) = objects.posts.posts.iter_mut().find(|post| Arc::ptr_eq(&post.news, &self.news)) {
                _ = if is_wish { post.wishes.insert(id, presence) } else { post.wishes.remove(&id) };
            }
            objects.edit_posts(|_| {});
            objects.review_presence(id);
            Ok(())
        })
    }

    /// Lets decks leave the tiles again if the host has not read any since the last call.
    pub fn forget_idle_host(&self) -> Result<()> {
        if self.world.state.read()?.objects.posts.host_call.is_none() {
            return Ok(());
        }
        self.world.while_editing(0, |_, objects| {
            objects.posts.host_call.take_if(|call| Arc::strong_count(call) == 1 && !call.swap(false, Relaxed));
            objects.edit_posts(|_| {});
            Ok(())
        })
    }

    /// What the tiles last saw over and under a box, water included. The box and the sources count from `origin`.
    pub fn sources_round(
        &self,
        bounds: &Aabb,
        origin: Tile,
        is_wanted: impl Fn(&BuildSource, &Aabb) -> bool,
    ) -> Result<Vec<BuildSource>> {
        let (grid, mut sources) = (self.world.grid, Vec::new());
        self.world.lock_tiles()?.for_each_source_in(grid.tiles_reached(bounds, origin), |source| {
            let bounds: Aabb = source.bounds_in(grid, origin);
            if is_wanted(source, &bounds) {
                sources.push(BuildSource {
                    bounds,
                    transform: source.transform_in(grid, origin),
                    origin,
                    ..source.clone()
                });
            }
        });
        Ok(sources)
    }
}

impl Drop for Lookout {
    fn drop(&mut self) {
        // Inside a query's filter this is refused, and the next change of any post clears up.
        _ = self.world.while_editing(0, |_, objects| {
            on_credit(|| objects.edit_posts(|posts| posts.retain(|post| !Arc::ptr_eq(&post.news, &self.news))));
            Ok(())
        });
    }
}

impl World {
    /// For a host that reads tiles itself: they hold every deck while it keeps the result, and for a while after.
    pub(super) fn show_decks_to_host(&self) -> Result<Option<Arc<AtomicBool>>> {
        let known: Option<Arc<AtomicBool>> = match &self.state.read()?.objects.posts {
            posts if posts.is_empty() => return Ok(None),
            posts => posts.host_call.clone(),
        };
        let begin = |_: &mut _, objects: &mut Objects| {
            on_credit(|| {
                let call: Arc<AtomicBool> = Arc::clone(objects.posts.host_call.get_or_insert_default());
                objects.edit_posts(|_| {});
                Ok(call)
            })
        };
        let call: Arc<AtomicBool> = known.map_or_else(|| self.while_editing(0, begin), Ok)?;
        call.store(true, Relaxed);
        Ok(Some(call))
    }

    /// How the tiles show an object, which may be more fully than a navigator has asked.
    pub(crate) fn presence_of(&self, id: u64) -> Result<Presence> {
        Ok(self.state.read()?.objects.get(id).map_or(Presence::Followed, |object| object.presence))
    }

    /// From the first origin. `None` if there is no such object.
    pub(crate) fn pose_of(&self, id: u64) -> Result<Option<DAffine3>> {
        Ok(self.state.read()?.objects.get(id).map(|object| object.source.pose_in(self.grid, Tile::FIRST_ORIGIN)))
    }
}
