//! Functions of the type `fn(data: *mut i64, rounds: i64) -> i64`, in a form that suits every compiler.

use std::fmt::{self, Write};

/// How many numbers `data` points to.
pub const DATA: i64 = 256;

#[derive(Clone, Copy)]
pub enum Operand {
    Value(usize),
    Constant(i64),
}

#[derive(Clone, Copy, Debug)]
pub enum Operator {
    Add,
    Sub,
    Mul,
    And,
    Or,
    Xor,
    Shl,
    LShr,
}

/// A block, and the values of its parameters.
pub struct Edge(pub usize, pub Vec<Operand>);

pub enum Inst {
    Binary(Operator, Operand, Operand),
    /// The address of `data[index]`.
    Element(Operand),
    Load(Operand),
    Store(Operand, Operand),
    Below(Operand, Operand),
    Jump(Edge),
    Branch(Operand, [Edge; 2]),
    Return(Operand),
}

#[derive(Default)]
pub struct Block {
    pub parameters: Vec<usize>,
    pub insts: Vec<(usize, Inst)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    /// One block of arithmetic, loads and stores.
    Straight,
    /// Loops and branches between such code.
    Mixed,
}

/// Values 0 and 1 are the function's parameters. Each parameter of a block counts as an instruction.
pub struct Sample {
    pub blocks: Vec<Block>,
    pub value_count: usize,
    random: fastrand::Rng,
}

const ROUNDS: Operand = Operand::Value(1);

impl Sample {
    pub fn new(shape: Shape, size: usize) -> Self {
        let random = fastrand::Rng::with_seed(size as u64);
        let mut sample = Self { blocks: vec![Block::default()], value_count: 2, random };
        let left = |sample: &Self| size + 1 - sample.value_count;
        let mut result = ROUNDS;
        for piece in 0.. {
            result = match (shape, piece % 4) {
                _ if left(&sample) < 19 => break,
                (Shape::Mixed, 0) => sample.repeat(result),
                (Shape::Mixed, 1 | 3) => sample.choose(result),
                _ => sample.update(result),
            };
        }
        while left(&sample) > 0 {
            result = sample.step(result, ROUNDS);
        }
        sample.push(Inst::Return(result));
        sample
    }

    fn update(&mut self, value: Operand) -> Operand {
        let index = Operand::Constant(self.random.i64(0..DATA));
        let address = self.push(Inst::Element(index));
        let loaded = self.push(Inst::Load(address));
        let result = self.mix(value, loaded, 2);
        self.push(Inst::Store(address, result));
        result
    }

    fn choose(&mut self, value: Operand) -> Operand {
        let (then, limit) = (self.blocks.len(), Operand::Constant(self.random.i64(..)));
        let condition = self.push(Inst::Below(value, limit));
        self.push(Inst::Branch(condition, [Edge(then, vec![]), Edge(then + 1, vec![value])]));
        self.start_block::<0>();
        let updated = self.update(value);
        self.push(Inst::Jump(Edge(then + 1, vec![updated])));
        let [result] = self.start_block();
        result
    }

    fn repeat(&mut self, value: Operand) -> Operand {
        let head = self.blocks.len();
        self.push(Inst::Jump(Edge(head, vec![Operand::Constant(0), value])));
        let [count, sum] = self.start_block();
        let index = self.push(Inst::Binary(Operator::And, count, Operand::Constant(DATA - 1)));
        let address = self.push(Inst::Element(index));
        let loaded = self.push(Inst::Load(address));
        let term = self.mix(loaded, value, 2);
        let sum = self.push(Inst::Binary(Operator::Add, sum, term));
        let next = self.push(Inst::Binary(Operator::Add, count, Operand::Constant(1)));
        let goes_on = self.push(Inst::Below(next, ROUNDS));
        self.push(Inst::Branch(goes_on, [Edge(head, vec![next, sum]), Edge(head + 1, vec![])]));
        self.start_block::<0>();
        sum
    }

    /// Three instructions a round, which keep `value` unpredictable.
    fn mix(&mut self, mut value: Operand, other: Operand, rounds: usize) -> Operand {
        use Operator::*;
        for _ in 0..rounds {
            let operator = [Mul, And, Or, Shl, LShr][self.random.usize(..5)];
            let constant = Operand::Constant(self.random.i64(3..32));
            let changed = self.push(Inst::Binary(operator, value, constant));
            let changed = self.step(changed, other);
            value = self.step(value, changed);
        }
        value
    }

    fn step(&mut self, a: Operand, b: Operand) -> Operand {
        let operator = [Operator::Add, Operator::Sub, Operator::Xor][self.random.usize(..3)];
        self.push(Inst::Binary(operator, a, b))
    }

    fn start_block<const N: usize>(&mut self) -> [Operand; N] {
        let parameters = std::array::from_fn(|index| self.value_count + index);
        self.value_count += N;
        self.blocks.push(Block { parameters: parameters.into(), insts: Vec::new() });
        parameters.map(Operand::Value)
    }

    fn push(&mut self, inst: Inst) -> Operand {
        self.blocks.last_mut().unwrap().insts.push((self.value_count, inst));
        self.value_count += 1;
        Operand::Value(self.value_count - 1)
    }

    /// The operands of a phi.
    fn incoming(&self, block: usize, parameter: usize) -> String {
        let mut entries = Vec::new();
        for (from, source) in self.blocks.iter().enumerate() {
            let edges = match &source.insts.last().unwrap().1 {
                Inst::Jump(edge) => std::slice::from_ref(edge),
                Inst::Branch(_, edges) => edges,
                _ => &[],
            };
            let entering = edges.iter().filter(|edge| edge.0 == block);
            entries.extend(entering.map(|edge| format!("[{}, %b{from}]", edge.1[parameter])));
        }
        entries.join(", ")
    }
}

impl fmt::Display for Operand {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Value(number) => write!(f, "%v{number}"),
            Self::Constant(value) => value.fmt(f),
        }
    }
}

/// As LLVM text.
impl fmt::Display for Sample {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "define i64 @f(ptr %v0, i64 %v1) {{")?;
        for (number, block) in self.blocks.iter().enumerate() {
            writeln!(f, "b{number}:")?;
            for (index, parameter) in block.parameters.iter().enumerate() {
                writeln!(f, "%v{parameter} = phi i64 {}", self.incoming(number, index))?;
            }
            for (value, inst) in &block.insts {
                match inst {
                    Inst::Binary(operator, a, b) => {
                        let name = format!("{operator:?}").to_lowercase();
                        writeln!(f, "%v{value} = {name} i64 {a}, {b}")
                    }
                    Inst::Element(at) => {
                        writeln!(f, "%v{value} = getelementptr i64, ptr %v0, i64 {at}")
                    }
                    Inst::Load(address) => {
                        writeln!(f, "%v{value} = load i64, ptr {address}, align 8")
                    }
                    Inst::Store(address, it) => {
                        writeln!(f, "store i64 {it}, ptr {address}, align 8")
                    }
                    Inst::Below(a, b) => writeln!(f, "%v{value} = icmp ult i64 {a}, {b}"),
                    Inst::Jump(edge) => writeln!(f, "br label %b{}", edge.0),
                    Inst::Branch(test, [yes, no]) => {
                        writeln!(f, "br i1 {test}, label %b{}, label %b{}", yes.0, no.0)
                    }
                    Inst::Return(result) => writeln!(f, "ret i64 {result}"),
                }?;
            }
        }
        f.write_char('}')
    }
}
