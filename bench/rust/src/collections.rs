//! Workloads on the standard library's collections and strings.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap, HashMap, VecDeque};
use std::fmt::Write;

use crate::Random;

pub fn sort(random: &mut Random) -> u64 {
    let mut sum = 0u64;
    for _ in 0..6 {
        let mut numbers: Vec<_> = (0..300_000).map(|_| random.next() as u32).collect();
        let mut pairs: Vec<_> =
            numbers.iter().take(100_000).map(|&n| (n % 1000, f64::from(n))).collect();
        let mut words: Vec<_> = (0..30_000).map(|_| random.word()).collect();
        numbers.sort_unstable();
        pairs.sort_by(|a, b| a.0.cmp(&b.0).then(b.1.total_cmp(&a.1)));
        words.sort();
        words.dedup();
        sum += pairs.iter().filter(|it| numbers.binary_search(&(it.1 as u32 ^ 1)).is_ok()).count()
            as u64;
        sum += words.len() as u64 + u64::from(numbers[777]);
    }
    sum
}

pub fn btree(random: &mut Random) -> u64 {
    let (mut map, mut sum) = (BTreeMap::new(), 0u64);
    for step in 0..1_200_000u64 {
        let key = random.below(40_000) as u64;
        match step % 4 {
            0 | 1 => *map.entry(key).or_insert(0) += step,
            2 => sum ^= map.remove(&key).unwrap_or(3),
            _ => sum += map.range(key..).take(6).map(|(key, value)| key ^ value).sum::<u64>(),
        }
    }
    let [a, b] = [2, 3].map(|step| map.keys().step_by(step).copied().collect::<BTreeSet<_>>());
    sum + a.intersection(&b).sum::<u64>()
}

pub fn text(random: &mut Random) -> u64 {
    let (text, mut sum) = (random.prose(100_000), 0);
    for _ in 0..8 {
        let mut counts = HashMap::<String, usize>::new();
        for word in text.split(|it: char| !it.is_alphanumeric()).filter(|it| !it.is_empty()) {
            *counts.entry(word.to_lowercase()).or_default() += 1;
        }
        let mut report = String::new();
        for (number, line) in text.lines().enumerate() {
            let longest = line.split_whitespace().max_by_key(|word| word.chars().count());
            let backwards: String = line.trim_end_matches('.').chars().rev().collect();
            writeln!(report, "{number:>6} {longest:?} {}", backwards.replace("91", "_")).unwrap();
        }
        let numbers = text.split([' ', '-', '@']).filter_map(|word| word.parse::<usize>().ok());
        sum += counts.len() + report.len() + numbers.sum::<usize>();
    }
    sum as u64
}

pub fn paths(random: &mut Random) -> u64 {
    const NODES: usize = 20_000;
    let edges = |_| {
        (0..2 + random.below(6)).map(|_| (random.below(NODES), random.below(100) as u32)).collect()
    };
    let graph: Vec<Vec<(usize, u32)>> = (0..NODES).map(edges).collect();
    let mut sum = 0;
    for start in 0..50 {
        let (mut best, mut heap) = (vec![None; NODES], BinaryHeap::from([Reverse((0u32, start))]));
        while let Some(Reverse((cost, node))) = heap.pop() {
            if best[node].is_none() {
                best[node] = Some(cost);
                let open = graph[node].iter().filter(|(to, _)| best[*to].is_none());
                heap.extend(open.map(|&(to, length)| Reverse((cost + length, to))));
            }
        }
        let (mut seen, mut queue) = (vec![false; NODES], VecDeque::from([(start, 0u64)]));
        while let Some((node, depth)) = queue.pop_front() {
            sum += depth;
            for &(to, _) in &graph[node] {
                if !std::mem::replace(&mut seen[to], true) {
                    queue.push_back((to, depth + 1));
                }
            }
        }
        sum += best.into_iter().flatten().map(u64::from).sum::<u64>();
    }
    sum
}
