//! Collects the nodes and resources that signals have told of. A world looks at them later, when they are whole.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use godot::prelude::*;

#[derive(Clone, Default)]
pub struct Inbox(Arc<Mutex<Vec<InstanceId>>>);

impl Inbox {
    fn ids(&self) -> MutexGuard<'_, Vec<InstanceId>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn post(&self, id: InstanceId) {
        self.ids().push(id);
    }

    pub fn is_empty(&self) -> bool {
        self.ids().is_empty()
    }

    pub fn take(&self) -> Vec<InstanceId> {
        std::mem::take(&mut self.ids())
    }

    /// Posts the object that the signal passes, or else the one that emits it.
    pub fn listen(&self, emitter: Gd<Object>, signal: &'static str) -> Connection {
        let (inbox, own_id) = (self.clone(), emitter.instance_id());
        let callable = Callable::from_sync_fn("Underfoot's inbox", move |arguments| {
            inbox.post(arguments.first().and_then(|object| object.object_id()).unwrap_or(own_id));
        });
        Connection::new(emitter, signal, callable)
    }
}

/// It ends when it is dropped.
pub struct Connection {
    emitter: Gd<Object>,
    signal: &'static str,
    callable: Callable,
}

impl Connection {
    pub fn new(mut emitter: Gd<Object>, signal: &'static str, callable: Callable) -> Self {
        // The bindings' own `connect` keeps a list for hot reloads, which it reads in full each time and warns of at exit.
        emitter.call("connect", vslice![signal, callable]);
        Self { emitter, signal, callable }
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        if self.emitter.is_instance_valid() {
            self.emitter.disconnect(self.signal, &self.callable);
        }
    }
}
