//! Measures how much CPU time the machine can currently give to a page.

use std::{
    thread,
    time::{Duration, Instant},
};

use rustix::time::{ClockId, clock_gettime};

const SPIN_DURATION: Duration = Duration::from_millis(80);
/// Chrome needs one core for the renderer and one for its other processes.
const MAX_THREAD_COUNT: usize = 2;

/// Returns the lowest fraction of a core, from 0 to 1, that any of the concurrently spinning threads receives.
pub fn measure_cpu_availability() -> f64 {
    let thread_count = thread::available_parallelism().map_or(1, |core_count| core_count.get().min(MAX_THREAD_COUNT));
    thread::scope(|scope| {
        let threads = Vec::from_fn(thread_count, |_| scope.spawn(measure_thread_cpu_fraction));
        threads.into_iter().filter_map(|thread| thread.join().ok()).fold(1.0, f64::min)
    })
}

fn measure_thread_cpu_fraction() -> f64 {
    let read_cpu_time = || Duration::try_from(clock_gettime(ClockId::ThreadCPUTime)).unwrap_or_default();
    let started_at = Instant::now();
    let initial_cpu_time = read_cpu_time();
    while started_at.elapsed() < SPIN_DURATION {
        std::hint::spin_loop();
    }
    (read_cpu_time() - initial_cpu_time).div_duration_f64(started_at.elapsed())
}
