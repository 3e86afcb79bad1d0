//! Simulates a pointer that has a velocity and is attracted to the nearest control. It reaches targets next to a
//! control that are not listed as controls themselves, such as a resize handle.

use rand::RngExt;
use soakd_config::{Point, Viewport};
use soakd_probes::protocol::calls::Control;

use super::rng::SeededRng;

const TICKS_PER_MOVEMENT: usize = 12;
/// The acceleration, in pixels per tick squared, is this constant divided by the distance in pixels.
const ATTRACTION_CONSTANT: f64 = 2400.0;
const MAX_ACCELERATION: f64 = 14.0;
/// The velocity is multiplied by this at each tick.
const DAMPING_FACTOR: f64 = 0.7;
const MAX_JITTER: f64 = 3.0;
/// An occasional random velocity prevents the pointer from orbiting one control indefinitely.
const RANDOM_VELOCITY_PROBABILITY: f64 = 0.3;

/// `[x, y]` in pixels.
type Vector = [f64; 2];

#[derive(Default)]
pub struct PointerModel {
    position: Vector,
    velocity: Vector,
}

impl PointerModel {
    pub fn set_position(&mut self, position: Point) {
        self.position = position.map(f64::from);
    }

    /// Advances the simulation, and returns the new position, which is inside `viewport`.
    pub fn simulate_movement(&mut self, controls: &[Control], viewport: Viewport, rng: &mut SeededRng) -> Point {
        let size = [viewport.width, viewport.height].map(f64::from);
        if rng.random_bool(RANDOM_VELOCITY_PROBABILITY) {
            self.velocity = size.map(|length| length * rng.random_range(-0.4..0.4));
        }
        for _ in 0..TICKS_PER_MOVEMENT {
            let nearest_offset = controls
                .iter()
                .filter(|control| !control.is_withheld)
                .map(|control| self.compute_offset_to(control))
                .min_by(|left, right| compute_length(*left).total_cmp(&compute_length(*right)))
                .unwrap_or_default();
            let distance = compute_length(nearest_offset).max(1.0);
            let attraction = (ATTRACTION_CONSTANT / distance).min(MAX_ACCELERATION);
            for axis in 0..2 {
                let acceleration =
                    attraction * nearest_offset[axis] / distance + rng.random_range(-MAX_JITTER..MAX_JITTER);
                self.velocity[axis] = self.velocity[axis] * DAMPING_FACTOR + acceleration;
                self.position[axis] += self.velocity[axis];
                if !(0.0..size[axis]).contains(&self.position[axis]) {
                    self.position[axis] = self.position[axis].clamp(0.0, size[axis] - 1.0);
                    self.velocity[axis] *= -1.0;
                }
            }
        }
        self.position.map(|coordinate| coordinate as i32)
    }

    /// Returns the vector from the pointer to the nearest point within the bounds of `control`.
    fn compute_offset_to(&self, control: &Control) -> Vector {
        let [left, top, width, height] = control.bounds.map(f64::from);
        let [x, y] = self.position;
        [x.clamp(left, left + width.max(0.0)) - x, y.clamp(top, top + height.max(0.0)) - y]
    }
}

fn compute_length([x, y]: Vector) -> f64 {
    (x * x + y * y).sqrt()
}
