use probe_core::probe;

#[probe(fast)]
pub fn case_0() {}

#[probe(functions)]
pub fn case_1() {}

#[probe(only)]
pub fn case_2() {}

#[probe(only())]
pub fn case_3() {}

#[probe(only(lines))]
pub fn case_4() {}

#[probe(only(functions), only(branches))]
pub fn case_5() {}

#[probe(label)]
pub fn case_6() {}

#[probe(label = 3)]
pub fn case_7() {}

#[probe(label = "")]
pub fn case_8() {}

#[probe(crate = 3)]
pub fn case_9() {}

#[probe(skip, label = "a")]
pub fn case_10() {}

#[probe("text")]
pub fn case_11() {}

#[probe(label = "a" only(functions))]
pub fn case_12() {}

fn main() {}
