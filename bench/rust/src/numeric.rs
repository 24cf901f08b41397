//! Workloads of loops over numbers, written as Rust programmers write them.

use std::hint::black_box;
use std::ops::{Add, Mul, Sub};

use crate::Random;

pub fn iterators(random: &mut Random) -> u64 {
    let a: Vec<u32> = (0..4096).map(|_| random.next() as u32 >> 12).collect();
    let bytes: Vec<u8> = a.iter().flat_map(|n| n.to_le_bytes()).collect();
    let (mut b, mut sum) = (a.clone(), 0u64);
    for round in 0..6000u32 {
        let (a, bytes) = black_box((&a, &bytes));
        b.iter_mut().zip(a).for_each(|(b, a)| *b = (*b ^ round).wrapping_add(*a) >> 1);
        sum += a.iter().zip(&b).map(|(&a, &b)| u64::from(a.abs_diff(b))).sum::<u64>();
        sum += b.windows(2).filter(|pair| pair[0] < pair[1]).count() as u64;
        sum += u64::from(b.iter().copied().max().unwrap_or(0));
        let words = bytes.chunks_exact(4).map(|it| u32::from_be_bytes(it.try_into().unwrap()));
        sum += u64::from(words.fold(0, |hash: u32, word| hash.rotate_left(5) ^ word));
        let doubled: Vec<u32> = a.iter().skip(7).map(|n| n * 2 + round).collect();
        sum += doubled.iter().rev().position(|&n| n % 1024 == 0).unwrap_or(0) as u64;
        sum += (1..=u64::from(round)).step_by(3).chain(0..9).map(|n| n ^ 5).sum::<u64>();
    }
    sum
}

pub fn grids(random: &mut Random) -> u64 {
    let n = black_box(160);
    let mut matrix = || -> Vec<Vec<f32>> {
        (0..n).map(|_| (0..n).map(|_| random.below(16) as f32).collect()).collect()
    };
    let (a, b, mut c) = (matrix(), matrix(), matrix());
    for _ in 0..12 {
        for i in 0..n {
            for k in 0..n {
                for j in 0..n {
                    c[i][j] += a[i][k] * b[k][j];
                }
            }
        }
    }
    let [from, to] = [0; 2].map(|_| random.prose(700).into_bytes());
    let mut row: Vec<usize> = (0..=to.len()).collect();
    for (i, x) in from.iter().enumerate() {
        let mut corner = std::mem::replace(&mut row[0], i + 1);
        for j in 0..to.len() {
            let best = (corner + usize::from(*x != to[j])).min(row[j] + 1).min(row[j + 1] + 1);
            corner = std::mem::replace(&mut row[j + 1], best);
        }
    }
    let mut cells: Vec<u8> = (0..n * n).map(|_| random.below(2) as u8).collect();
    for _ in 0..300 {
        let mut next = vec![0; n * n];
        for y in 1..n - 1 {
            for x in 1..n - 1 {
                let near: u8 =
                    (y - 1..=y + 1).map(|y| cells[y * n + x - 1..][..3].iter().sum::<u8>()).sum();
                next[y * n + x] = u8::from(near == 3 || near == 4 && cells[y * n + x] == 1);
            }
        }
        cells = next;
    }
    c[7][9] as u64 + row[to.len()] as u64 + cells.iter().map(|&it| u64::from(it)).sum::<u64>()
}

#[derive(Clone, Copy)]
struct Vector([f64; 3]);

impl Add for Vector {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self(std::array::from_fn(|axis| self.0[axis] + other.0[axis]))
    }
}

impl Sub for Vector {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        self + other * -1.0
    }
}

impl Mul<f64> for Vector {
    type Output = Self;
    fn mul(self, factor: f64) -> Self {
        Self(self.0.map(|it| it * factor))
    }
}

impl Vector {
    fn dot(self, other: Self) -> f64 {
        self.0.iter().zip(other.0).map(|(a, b)| a * b).sum()
    }

    fn unit(self) -> Self {
        self * self.dot(self).sqrt().recip()
    }
}

pub fn rays(random: &mut Random) -> u64 {
    let mut coordinate = || random.below(2000) as f64 / 100.0 - 10.0;
    let spheres: Vec<_> =
        (0..40).map(|_| (Vector([coordinate(), coordinate(), coordinate() + 25.0]), 2.0)).collect();
    let hit = |origin: Vector, direction: Vector, &(centre, radius): &(Vector, f64)| {
        let offset = centre - origin;
        let along = offset.dot(direction);
        let square = along * along - offset.dot(offset) + radius * radius;
        (square > 0.0).then(|| (along - square.sqrt(), centre)).filter(|hit| hit.0 > 1e-6)
    };
    let mut light = 0.0;
    for (x, y) in (-400..400).flat_map(|x| (-400..400).map(move |y| (x, y))) {
        let (mut origin, mut direction) =
            (Vector([0.0; 3]), Vector([x.into(), y.into(), 900.0]).unit());
        for bounce in 1..5 {
            let hits = spheres.iter().filter_map(|sphere| hit(origin, direction, sphere));
            let Some((distance, centre)) = hits.min_by(|a, b| a.0.total_cmp(&b.0)) else { break };
            origin = origin + direction * distance;
            let normal = (origin - centre).unit();
            direction = direction - normal * (2.0 * direction.dot(normal));
            light += normal.0[1].max(0.0) / f64::from(bounce);
        }
    }
    light as u64
}
