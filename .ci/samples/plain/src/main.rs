fn shipping(weight: u32) -> u32 {
    if weight > 10 {
        return weight * 2;
    }
    5
}

fn main() {
    println!("costs {}", shipping(21));
}

#[test]
fn light_parcels_cost_the_same() {
    assert_eq!([shipping(1), shipping(2), shipping(3)], [5; 3]);
}
