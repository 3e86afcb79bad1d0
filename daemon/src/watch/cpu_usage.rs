//! Measures the CPU time of this process and, on Linux, of process groups.

use std::{collections::HashMap, fs, mem, time::Duration};

use procfs_core::{FromRead, process::Stat};
use rustix::time::{ClockId, clock_gettime};

/// `USER_HZ`, the unit of the CPU times in `/proc`, which is fixed by the Linux ABI.
const TICKS_PER_SECOND: f64 = 100.0;

pub fn read_own_cpu_seconds() -> f64 {
    Duration::try_from(clock_gettime(ClockId::ProcessCPUTime)).unwrap_or_default().as_secs_f64()
}

#[derive(Default)]
pub struct ProcessGroupUsage {
    /// The map has every process on the machine, so that the `stat` file of an unrelated process is read only once.
    group_id_by_process_id: HashMap<u32, u32>,
    /// The highest total seen for each group. A total decreases when a process is reaped from outside the group.
    max_ticks_by_group_id: HashMap<u32, u64>,
}

impl ProcessGroupUsage {
    /// The CPU time that the groups `group_ids` have used since the previous call.
    pub fn sample_cpu_seconds(&mut self, group_ids: &[u32]) -> f64 {
        let mut ticks_by_group_id = self.read_group_ticks(group_ids);
        let mut used_ticks = 0;
        for (group_id, ticks) in &mut ticks_by_group_id {
            let previous_ticks = self.max_ticks_by_group_id.get(group_id).copied().unwrap_or_default();
            *ticks = previous_ticks.max(*ticks);
            used_ticks += *ticks - previous_ticks;
        }
        self.max_ticks_by_group_id = ticks_by_group_id;
        used_ticks as f64 / TICKS_PER_SECOND
    }

    fn read_group_ticks(&mut self, group_ids: &[u32]) -> HashMap<u32, u64> {
        let cached_group_ids = mem::take(&mut self.group_id_by_process_id);
        let mut ticks_by_group_id = HashMap::new();
        if group_ids.is_empty() {
            return ticks_by_group_id;
        }
        for process_id in list_process_ids() {
            if let Some(group_id) = cached_group_ids.get(&process_id)
                && !group_ids.contains(group_id)
            {
                self.group_id_by_process_id.insert(process_id, *group_id);
                continue;
            }
            // The process may have exited since it was listed.
            let Ok(stat) = Stat::from_file(format!("/proc/{process_id}/stat")) else { continue };
            let group_id = stat.pgrp.cast_unsigned();
            self.group_id_by_process_id.insert(process_id, group_id);
            if group_ids.contains(&group_id) {
                *ticks_by_group_id.entry(group_id).or_default() += sum_cpu_ticks(&stat);
            }
        }
        ticks_by_group_id
    }
}

fn list_process_ids() -> impl Iterator<Item = u32> {
    let entries = fs::read_dir("/proc").into_iter().flatten();
    entries.filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok())
}

/// The sum includes reaped children, such as the renderers of closed pages.
fn sum_cpu_ticks(stat: &Stat) -> u64 {
    (stat.utime + stat.stime).saturating_add_signed(stat.cutime + stat.cstime)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cpu_ticks_include_reaped_children() {
        let line =
            "41 (a) b (c) S 7 39 39 0 -1 4194560 900 0 0 0 100 20 3 4 30 10 9 0 5000 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0";
        let stat = Stat::from_read(line.as_bytes()).unwrap();
        assert_eq!((stat.pgrp, sum_cpu_ticks(&stat)), (39, 127));
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn only_the_requested_process_groups_are_measured() {
        let own_group_id = rustix::process::getpgrp().as_raw_pid().cast_unsigned();
        let ticks_by_group_id = ProcessGroupUsage::default().read_group_ticks(&[own_group_id]);
        assert_eq!(ticks_by_group_id.into_keys().collect::<Vec<_>>(), [own_group_id]);
    }
}
