//! Six small programs that span what probes cost: calls, tight loops, branches and dispatch.
//! Each takes a size and returns a checksum, so that no build can skip the work.

#[cfg(not(plain))]
use probe_core::probe;
use std::hint::black_box;

/// A workload's name, its entry point and the size that it is measured at.
pub type Workload = (&'static str, fn(u64) -> u64, u64);

pub const ALL: [Workload; 6] = [
    ("calls", fibonacci, 33),
    ("sieve", count_primes, 4_000_000),
    ("sort", sort_numbers, 200_000),
    ("lexer", count_tokens, 60_000),
    ("interpreter", run_collatz, 8_000),
    ("edit_distance", compare_words, 2_500),
];

#[cfg_attr(not(any(plain, dormant)), probe)]
#[cfg_attr(dormant, probe(dormant))]
fn fibonacci(n: u64) -> u64 {
    if n < 2 {
        return n;
    }
    fibonacci(n - 1) + fibonacci(n - 2)
}

#[cfg_attr(not(any(plain, dormant)), probe)]
#[cfg_attr(dormant, probe(dormant))]
fn count_primes(limit: u64) -> u64 {
    let limit = limit as usize;
    let mut composite = vec![false; limit];
    let mut primes = 0;
    for candidate in 2..limit {
        if !composite[candidate] {
            primes += 1;
            let mut multiple = candidate * candidate;
            while multiple < limit {
                composite[multiple] = true;
                multiple += candidate;
            }
        }
    }
    primes
}

#[cfg_attr(not(any(plain, dormant)), probe)]
#[cfg_attr(dormant, probe(dormant))]
fn next_random(state: &mut u64) -> u64 {
    *state ^= *state << 13;
    *state ^= *state >> 7;
    *state ^= *state << 17;
    *state
}

#[cfg_attr(not(any(plain, dormant)), probe)]
#[cfg_attr(dormant, probe(dormant))]
fn sort_numbers(count: u64) -> u64 {
    let mut state = 7;
    let mut numbers = Vec::new();
    for _ in 0..count {
        numbers.push(next_random(&mut state));
    }
    quicksort(&mut numbers);
    numbers[numbers.len() / 2]
}

#[cfg_attr(not(any(plain, dormant)), probe)]
#[cfg_attr(dormant, probe(dormant))]
fn quicksort(numbers: &mut [u64]) {
    if numbers.len() < 2 {
        return;
    }
    let last = numbers.len() - 1;
    let mut boundary = 0;
    for index in 0..last {
        if numbers[index] < numbers[last] {
            numbers.swap(index, boundary);
            boundary += 1;
        }
    }
    numbers.swap(boundary, last);
    let (low, high) = numbers.split_at_mut(boundary);
    quicksort(low);
    quicksort(&mut high[1..]);
}

#[cfg_attr(not(any(plain, dormant)), probe)]
#[cfg_attr(dormant, probe(dormant))]
fn count_tokens(records: u64) -> u64 {
    let record =
        r#"{"id": 40213, "name": "north \"gate\"", "open": true, "load": [0.25, 17, -3]}, "#;
    let text = record.repeat(records as usize);
    let mut position = 0;
    let mut tokens = 0;
    while let Some(end) = next_token(text.as_bytes(), position) {
        position = end;
        tokens += 1;
    }
    tokens
}

#[cfg_attr(not(any(plain, dormant)), probe)]
#[cfg_attr(dormant, probe(dormant))]
fn next_token(text: &[u8], mut position: usize) -> Option<usize> {
    while *text.get(position)? == b' ' {
        position += 1;
    }
    match text[position] {
        b'"' => {
            position += 1;
            while text[position] != b'"' {
                position += if text[position] == b'\\' { 2 } else { 1 };
            }
            Some(position + 1)
        }
        b'-' | b'0'..=b'9' => {
            position += 1;
            while text[position].is_ascii_digit() || text[position] == b'.' {
                position += 1;
            }
            Some(position)
        }
        b'a'..=b'z' => {
            while text[position].is_ascii_lowercase() {
                position += 1;
            }
            Some(position)
        }
        _ => Some(position + 1),
    }
}

#[derive(Clone, Copy)]
enum Op {
    HaltIfOne,
    JumpIfOdd(usize),
    Jump(usize),
    Divide(u64),
    Multiply(u64),
    Add(u64),
}

#[cfg_attr(not(any(plain, dormant)), probe)]
#[cfg_attr(dormant, probe(dormant))]
fn run_collatz(starts: u64) -> u64 {
    let program = black_box([
        Op::HaltIfOne,
        Op::JumpIfOdd(4),
        Op::Divide(2),
        Op::Jump(0),
        Op::Multiply(3),
        Op::Add(1),
        Op::Jump(0),
    ]);
    let mut steps = 0;
    for start in 1..=starts {
        steps += interpret(&program, start);
    }
    steps
}

#[cfg_attr(not(any(plain, dormant)), probe)]
#[cfg_attr(dormant, probe(dormant))]
fn interpret(program: &[Op], mut value: u64) -> u64 {
    let mut next = 0;
    let mut steps = 0;
    loop {
        let op = program[next];
        next += 1;
        steps += 1;
        match op {
            Op::HaltIfOne if value == 1 => return steps,
            Op::JumpIfOdd(target) if value % 2 == 1 => next = target,
            Op::HaltIfOne | Op::JumpIfOdd(_) => {}
            Op::Jump(target) => next = target,
            Op::Divide(by) => value /= by,
            Op::Multiply(by) => value *= by,
            Op::Add(amount) => value += amount,
        }
    }
}

#[cfg_attr(not(any(plain, dormant)), probe)]
#[cfg_attr(dormant, probe(dormant))]
fn compare_words(length: u64) -> u64 {
    let mut state = 11;
    let mut letters = Vec::new();
    for _ in 0..2 * length {
        letters.push((next_random(&mut state) % 4) as u8);
    }
    let (left, right) = letters.split_at(length as usize);
    edit_distance(left, right)
}

#[cfg_attr(not(any(plain, dormant)), probe)]
#[cfg_attr(dormant, probe(dormant))]
fn edit_distance(left: &[u8], right: &[u8]) -> u64 {
    let mut row: Vec<u64> = (0..=right.len() as u64).collect();
    for (i, a) in left.iter().enumerate() {
        let mut diagonal = row[0];
        row[0] = i as u64 + 1;
        for (j, b) in right.iter().enumerate() {
            let replace = diagonal + u64::from(a != b);
            diagonal = row[j + 1];
            row[j + 1] = replace.min(diagonal + 1).min(row[j] + 1);
        }
    }
    row[right.len()]
}
