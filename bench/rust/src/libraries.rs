//! Workloads whose time goes to other crates.

use std::collections::BTreeMap;

use regex::Regex;
use serde::{Deserialize, Serialize};

use crate::Random;

pub fn regex(random: &mut Random) -> u64 {
    let text = random.prose(120_000);
    let patterns = [
        r"\b\w+ing\b",
        r"(?i)(kalo|quor|these|méan)",
        r"(\w+)@(\w+)-(\w+)",
        r"(?m)^[A-Z]\w+ (\w+ ){2,4}\d+",
        r"[a-q][^u-z]{9}ß",
    ];
    let mut sum = 0;
    for pattern in patterns {
        let compiled: Vec<_> = (0..8).map(|_| Regex::new(pattern).unwrap()).collect();
        sum += compiled[0].find_iter(&text).count();
        sum +=
            compiled[1].captures_iter(&text).map(|it| it.iter().flatten().count()).sum::<usize>();
        sum += compiled[2].replace_all(&text, "<$0>").len();
    }
    sum as u64
}

#[derive(Serialize, Deserialize)]
struct Order {
    id: u64,
    customer: String,
    note: Option<String>,
    lines: Vec<Line>,
    tags: BTreeMap<String, bool>,
}

#[derive(Serialize, Deserialize)]
enum Line {
    Item { name: String, price: f64, count: u16 },
    Discount(i32),
    Gift,
}

pub fn json(random: &mut Random) -> u64 {
    let line = |random: &mut Random| match random.below(6) {
        0 => Line::Gift,
        1 => Line::Discount(-(random.below(500) as i32)),
        count => Line::Item {
            name: random.word(),
            price: random.below(100_000) as f64 / 64.0,
            count: count as u16,
        },
    };
    let order = |_| Order {
        id: random.next(),
        customer: random.word(),
        note: (random.below(3) == 0).then(|| random.prose(12)),
        lines: (0..random.below(9)).map(|_| line(random)).collect(),
        tags: (0..random.below(4)).map(|index| (random.word(), index == 1)).collect(),
    };
    let (mut orders, mut sum): (Vec<Order>, _) = ((0..3000).map(order).collect(), 0);
    for _ in 0..16 {
        let text = serde_json::to_string(&orders).unwrap();
        orders = serde_json::from_str(&text).unwrap();
        let value: serde_json::Value = serde_json::from_str(&text).unwrap();
        sum += serde_json::to_vec_pretty(&value).unwrap().len();
    }
    sum as u64
}

pub fn hashbrown(random: &mut Random) -> u64 {
    let words: Vec<_> = (0..50_000).map(|_| random.word()).collect();
    let mut sum = 0;
    for _ in 0..40 {
        let mut numbers = hashbrown::HashMap::new();
        for _ in 0..120_000 {
            let key = random.below(30_000) as u32;
            match key % 4 {
                0 => sum += numbers.remove(&(key + 1)).unwrap_or(0),
                1 | 2 => *numbers.entry(key).or_insert(0u64) += 1,
                _ => sum += numbers.get(&(key - 1)).copied().unwrap_or(1),
            }
        }
        numbers.retain(|key, _| key % 3 != 0);
        let distinct: hashbrown::HashSet<&str> = words.iter().map(String::as_str).collect();
        sum += numbers.values().sum::<u64>() + distinct.len() as u64;
    }
    sum
}
