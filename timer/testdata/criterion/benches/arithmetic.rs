// Benchmarks whose costs follow from arithmetic: work!(n) is n instructions.
use criterion::{criterion_group, criterion_main, BatchSize, BenchmarkId, Criterion};
use std::{collections::HashMap, time::Duration, time::Instant};

macro_rules! work { ($n:literal) => { unsafe { std::arch::asm!(concat!(".rept ", $n, "\ncmc\n.endr")) } } }

fn all(c: &mut Criterion) {
    c.bench_function("short", |b| { work!(5000); b.iter(|| work!(13)) });
    c.bench_function("long", |b| b.iter(|| work!(113)));
    c.bench_function("map", |b| b.iter(|| (0..100).map(|i| (i, i)).collect::<HashMap<u32, u32>>()));
    let mut group = c.benchmark_group("body");
    group.bench_with_input(BenchmarkId::new("input (a+b)", 3), &3, |b, _| b.iter(|| work!(1000)));
    group.bench_function("batched", |b| b.iter_batched(|| work!(9000), |_| work!(1000), BatchSize::SmallInput));
    group.bench_function("each", |b| b.iter_batched_ref(|| work!(9000), |_| work!(1000), BatchSize::PerIteration));
    group.bench_function("custom", |b| b.iter_custom(|n| {
        work!(9000);
        let start = Instant::now();
        (0..n).for_each(|_| work!(1000));
        start.elapsed()
    }));
    group.bench_function("clock", |b| b.iter(|| { work!(1000); Instant::now() }));
    group.finish();
    c.bench_function("twice", |b| (0..2).for_each(|_| b.iter(|| work!(1))));
    c.bench_function("untimed", |b| b.iter_custom(Duration::from_nanos));
}
criterion_group!(benches, all);
criterion_main!(benches);
