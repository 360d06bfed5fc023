//! edition: 2021
//! Type, path, pattern and constant fragments parse as they do in the plain program.
#![deny(warnings)]

use probe_core::probe;

#[derive(Debug)]
struct Wrapper<T> { inner: T }
struct Row<T, const N: usize>([T; N]);
fn width<const N: usize>() -> usize { N }

macro_rules! paths {
    ($list:ty, $wrapper:path, $some:path, $int:ty, $text:ty) => {
        #[probe]
        fn paths(text: $text) -> ($list, $wrapper, $int, bool) {
            let mut list = <$list>::new();
            let $wrapper { inner } = Wrapper { inner: 3 };
            if let $some(n) = $some(inner) { list.push(n) }
            let texts: Vec<$text> = Vec::<$text>::from([text]);
            (list, Wrapper { inner }, 1 as $int << 3, texts.len() as $int < 2)
        }
    };
}
paths!(Vec<u8>, Wrapper<u8>, Some<u8>, u32, &str);

macro_rules! constants {
    ($n:expr) => {
        #[probe]
        fn constants() -> (Row<u8, $n>, usize, bool, bool) {
            let row: Row<u8, $n> = Row([0; $n]);
            (row, width::<$n>() * $n, 1 < $n, $n > 1)
        }
    };
}
constants!({ 1 + 2 });

macro_rules! patterns {
    ($rest:pat, $named:pat, $name:ident, $low:pat, $all:expr) => {
        #[probe]
        fn patterns(items: &[u8]) -> usize {
            match &items[$all] {
                $low if items.len() > 1 => 0,
                [0, $rest] => 1,
                [_, $named] => $name.len(),
                [] => 9,
            }
        }
    };
}
patterns!(.., rest @ .., rest, &[7, ..], ..);

fn main() {
    let (row, product, less, more) = constants();
    println!("{:?} {:?} {product} {less} {more}", paths("a"), row.0);
    println!("{:?}", [&[7, 1][..], &[0], &[1, 2, 3], &[]].map(patterns));
}
