//! Routes to screens, open-close loops, and farthest-point sampling.

use proptest::{collection::vec, prelude::*};
use soakd_config::{Action, Viewport};
use soakd_probes::protocol::calls::{Control, Observation};
use soakd_search::{StepHistory, select_most_distant};

use crate::support::{create_click, create_proptest_config};

fn create_screen(hash: u32, labels: &[&str]) -> Observation {
    let controls = labels.iter().map(|label| Control { label: label.to_string(), ..Control::default() }).collect();
    Observation { screen_hash: hash, structure_hash: hash, controls, ..Observation::default() }
}

#[test]
fn a_walk_yields_a_route_to_each_screen_and_its_open_close_loops() {
    let mut history = StepHistory::new(&[Viewport::new(800, 600)], &create_screen(1, &["Menu", "Idle"]));
    for (label, observation) in [
        ("Idle", create_screen(1, &["Menu", "Idle"])),
        ("Menu", create_screen(10, &["Menu", "Idle", "About"])),
        ("About", create_screen(100, &["Menu", "Idle", "About", "Done"])),
        ("Done", create_screen(10, &["Menu", "Idle", "About"])),
    ] {
        history.record_step(&create_click(label), Some(label), &observation);
    }
    let routes: Vec<_> =
        history.route_table.list_screen_routes().iter().map(|route| Action::format_sequence(route)).collect();
    assert_eq!(routes, ["Click Menu", "Click Menu, click About", "Click Menu, click About, click Done"]);
    let [open_close_loop] = history.route_table.list_open_close_loops().try_into().unwrap();
    assert_eq!(open_close_loop.prefix, [create_click("Menu")]);
    assert_eq!(open_close_loop.steps, [create_click("About"), create_click("Done")]);
}

proptest! {
    #![proptest_config(create_proptest_config(256))]

    #[test]
    fn an_item_is_selected_exactly_if_no_other_selected_item_is_within_min_distance(positions in vec(0..200u64, 1..20)) {
        let get_distance = |left: usize, right: usize| positions[left].abs_diff(positions[right]);
        let selected: Vec<_> = [0].into_iter().chain(select_most_distant(1, positions.len(), 20, get_distance)).collect();
        for item in 0..positions.len() {
            let has_close_neighbor = selected.iter().any(|other| *other != item && get_distance(*other, item) < 20);
            prop_assert_eq!(has_close_neighbor, !selected.contains(&item));
        }
    }
}
