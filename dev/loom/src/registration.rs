//! Units that register on several threads, one of them twice.

use crate::counting::registered;
use loom::thread::spawn;

#[test]
fn each_unit_is_listed_once_with_its_name_and_slots_of_its_own() {
    std::check(3, || {
        let (shared, own) = (crate::unit!(2), crate::unit!(3));
        let other = spawn(move || {
            let first_slot = shared.first_slot();
            assert!(registered().all(|unit| unit.type_name() == "name"));
            first_slot
        });
        let (own_slot, shared_slot) = (own.first_slot(), shared.first_slot());
        assert_eq!((shared.type_name(), other.join().unwrap()), ("name", shared_slot));
        assert!(own_slot + 3 <= shared_slot || shared_slot + 2 <= own_slot);
        let listed: Vec<_> = registered().take(3).collect();
        assert!(listed == [shared, own] || listed == [own, shared]);
    });
}
