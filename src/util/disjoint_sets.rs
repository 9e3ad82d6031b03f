//! Union-find over the numbers from 0.

/// Each number points to a lower one of its set, or to itself.
#[derive(Default)]
pub(crate) struct DisjointSets(pub Vec<u32>);

impl DisjointSets {
    /// The lowest number of a set.
    #[inline]
    pub fn root(&mut self, mut member: u32) -> u32 {
        while self.0[member as usize] != member {
            self.0[member as usize] = self.0[self.0[member as usize] as usize];
            member = self.0[member as usize];
        }
        member
    }

    #[inline]
    pub fn join(&mut self, a: u32, b: u32) {
        let (a, b) = (self.root(a), self.root(b));
        self.0[a.max(b) as usize] = a.min(b);
    }
}
