//! The isolated world of each frame. A world's id is an execution context id, which is valid for one document.

#[derive(Default)]
pub(crate) struct IsolatedWorlds {
    pub main_frame_world_id: Option<i64>,
    /// The worlds of the child frames, in order of creation.
    child_worlds: Vec<ChildFrameWorld>,
}

#[derive(Clone)]
pub(crate) struct ChildFrameWorld {
    pub id: i64,
    pub frame_id: String,
    /// Whether the parent document cannot access the frame. `None` until the frame is classified.
    is_cross_origin: Option<bool>,
}

impl IsolatedWorlds {
    /// Also removes the worlds of the previous document's child frames.
    pub fn set_main_frame_world(&mut self, world_id: i64) {
        self.main_frame_world_id = Some(world_id);
        self.child_worlds.clear();
    }

    pub fn add_child_world(&mut self, world_id: i64, frame_id: String) {
        self.child_worlds.push(ChildFrameWorld { id: world_id, frame_id, is_cross_origin: None });
    }

    pub fn remove_child_world(&mut self, world_id: i64) {
        self.child_worlds.retain(|world| world.id != world_id);
    }

    pub fn has_child_frames(&self) -> bool {
        !self.child_worlds.is_empty()
    }

    pub fn list_child_world_ids(&self) -> Vec<i64> {
        self.child_worlds.iter().map(|world| world.id).collect()
    }

    /// The first world for which [`Self::set_cross_origin`] has not been called.
    pub fn find_unclassified_world(&self) -> Option<ChildFrameWorld> {
        self.child_worlds.iter().find(|world| world.is_cross_origin.is_none()).cloned()
    }

    pub fn set_cross_origin(&mut self, world_id: i64, is_cross_origin: bool) {
        for world in self.child_worlds.iter_mut().filter(|world| world.id == world_id) {
            world.is_cross_origin = Some(is_cross_origin);
        }
    }

    /// The worlds at the root of each same-origin frame subtree: those of the cross-origin frames, newest first, and
    /// then the main frame's.
    pub fn list_origin_root_ids(&self) -> Vec<i64> {
        let cross_origin_worlds = self.child_worlds.iter().rev().filter(|world| world.is_cross_origin == Some(true));
        cross_origin_worlds.map(|world| world.id).chain(self.main_frame_world_id).collect()
    }
}
