//! Moves every object when the origin is shifted.
//!
//! An instance keeps its pose as it was given, and adds the offset in f64. So objects that met exactly still do, and a
//! shift back gives the same bits.

use glam::DVec3;

use super::Scene;
use super::instance::Instance;

impl Scene {
    /// `origin` is in the world space of the first one.
    pub fn shift(&mut self, origin: DVec3) {
        let before: DVec3 = std::mem::replace(&mut self.origin, origin);
        let must_relist: bool = self.columns.shift(origin, self.up_axis);
        self.posed_origins.resize(self.slots.end() as usize, before);
        for ((slot, instance), posed_origin) in self.slots.iter_mut().zip(&mut self.posed_origins) {
            let Some(instance) = instance else { continue };
            if !instance.is_shifted {
                *posed_origin = before;
            }
            instance.shift(*posed_origin - origin, self.up_axis);
            if !instance.bounds.is_empty() {
                self.tree.carry(slot, &instance.bounds);
                if must_relist {
                    instance.listing = self.columns.insert(slot, &instance.bounds, self.up_axis);
                }
            }
        }
        self.tree.refit_all();
    }

    /// Says that the placement which an object has just been given counts from an earlier origin.
    pub fn set_posed_origin(&mut self, slot: u32, posed_origin: DVec3) {
        if posed_origin != self.origin {
            let instance: &mut Instance = &mut self.slots[slot];
            self.posed_origins[slot as usize] = posed_origin;
            instance.shift(posed_origin - self.origin, self.up_axis);
            if !instance.bounds.is_empty() {
                self.columns.update(slot, &mut instance.listing, &instance.bounds, self.up_axis);
                self.tree.update(slot, &instance.bounds);
            }
        }
    }

    /// An empty scene with the same origin.
    pub fn emptied(&self) -> Self {
        let mut empty = Self::new(self.up_axis);
        empty.shift(self.origin);
        empty
    }
}
