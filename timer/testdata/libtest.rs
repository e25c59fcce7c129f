// Benchmarks whose costs follow from arithmetic: work!(n) is n instructions.
#![feature(test)]
extern crate test;
use std::{collections::HashMap, time::Instant};
use test::Bencher;

macro_rules! work { ($n:literal) => { unsafe { std::arch::asm!(concat!(".rept ", $n, "\ncmc\n.endr")) } } }

#[bench] fn short(b: &mut Bencher) { work!(5000); test::black_box(Instant::now()); b.iter(|| work!(13)) }
#[bench] fn long(b: &mut Bencher) { b.iter(|| work!(113)) }
#[bench] fn map(b: &mut Bencher) { b.iter(|| (0..100).map(|i| (i, i)).collect::<HashMap<u32, u32>>()) }
#[bench] fn clock(b: &mut Bencher) { b.iter(Instant::now) }
#[bench] #[ignore] fn ignored(b: &mut Bencher) { b.iter(|| work!(1)) }
#[bench] fn panics(b: &mut Bencher) { b.iter(|| panic!("out of order")) }
#[test] fn no_benchmark() {}
