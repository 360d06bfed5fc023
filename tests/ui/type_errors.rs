use probe_core::probe;

#[probe]
fn mismatched(n: u8) -> u8 {
    let text: &str = n;
    if n > 1 && text {
        return "two";
    }
    match n {
        0 if n => 0,
        _ => text,
    }
}

#[probe]
fn stray_semicolon(n: u8) -> u8 {
    n.pow(2);
}

#[probe]
fn missing_else(n: u8) -> u8 {
    if n > 1 {
        return 1;
    }
}

fn main() {}
