use probe_core::__private::Storage;

extern "C" fn constructor() {}

static STORAGE: Storage<1> = Storage::new("", &[], constructor);

#[probe_core::probe]
fn own_unit() {
    __probe_frame.hit_slot(1 << 40);
}

fn any_unit() {
    let unit = STORAGE.unit();
    unit.frame().hit_slot(1 << 40);
    for _ in unit.iterate([()], unit.on_any_thread(), 1 << 40) {}
}

fn main() {}
