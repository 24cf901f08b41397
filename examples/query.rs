//! Compiles `SELECT sum(...) WHERE ...` over columns into one loop, as a database would.
//!
//! ```text
//! cargo run --release --example query
//! ```
#![allow(unsafe_code)]

use std::time::Instant;

use wyrm::builder::{Binary, Comparison, FunctionBuilder, Signature, Type, Value};
use wyrm::jit::Code;
use wyrm::{Error, Jit, ModuleBuilder};

/// A number that is worked out for each row. All columns hold `i64`.
enum Number {
    Column(usize),
    Constant(i64),
    Sum(Box<[Number; 2]>),
    Product(Box<[Number; 2]>),
}

enum Filter {
    Less(Number, Number),
    Equal(Number, Number),
    And(Box<[Filter; 2]>),
    Or(Box<[Filter; 2]>),
}

struct Query {
    sum_of: Number,
    filter: Filter,
}

/// Writes the code for one row.
struct Row<'a, 'm> {
    f: &'a mut FunctionBuilder<'m>,
    columns: &'a [Value],
    index: Value,
}

impl Row<'_, '_> {
    fn number(&mut self, number: &Number) -> Value {
        let (operation, operands) = match number {
            Number::Column(column) => {
                let address = self.f.element(self.columns[*column], self.index, 8);
                return self.f.load(Type::I64, address);
            }
            Number::Constant(value) => return self.f.int(Type::I64, *value),
            Number::Sum(operands) => (Binary::Add, operands),
            Number::Product(operands) => (Binary::Mul, operands),
        };
        let [a, b] = operands.each_ref().map(|it| self.number(it));
        self.f.binary(operation, a, b)
    }

    /// Both sides of `AND` and `OR` are computed, so the loop has no branch to mispredict.
    fn filter(&mut self, filter: &Filter) -> Value {
        match filter {
            Filter::Less(a, b) => self.compare(Comparison::Less, [a, b]),
            Filter::Equal(a, b) => self.compare(Comparison::Equal, [a, b]),
            Filter::And(filters) => self.combine(Binary::And, filters),
            Filter::Or(filters) => self.combine(Binary::Or, filters),
        }
    }

    fn compare(&mut self, comparison: Comparison, numbers: [&Number; 2]) -> Value {
        let [a, b] = numbers.map(|it| self.number(it));
        self.f.compare(comparison, a, b)
    }

    fn combine(&mut self, operation: Binary, filters: &[Filter; 2]) -> Value {
        let [a, b] = filters.each_ref().map(|it| self.filter(it));
        self.f.binary(operation, a, b)
    }
}

/// A query for tables of `N` columns. Dropping it frees its code.
struct Compiled<const N: usize>(Code);

impl<const N: usize> Compiled<N> {
    fn new(jit: &Jit, query: &Query) -> Result<Self, Error> {
        let mut module = ModuleBuilder::new("query");
        let scan = module.function("scan", Signature::new([Type::Ptr, Type::I64], Type::I64));
        let mut f = module.define(scan);
        let (table, row_count) = (f.parameter(0), f.parameter(1));
        let columns: [Value; N] = std::array::from_fn(|column| {
            let address = f.offset(table, 8 * column as i64);
            f.load(Type::Ptr, address)
        });
        let [zero, one] = [0, 1].map(|it| f.int(Type::I64, it));
        let (position, sum) = (f.variable(zero), f.variable(zero));
        let [test, body, done] = [f.block(), f.block(), f.block()];
        f.jump(test);

        f.switch_to(test);
        let (index, so_far) = (f.get(position), f.get(sum));
        let has_row = f.compare(Comparison::Below, index, row_count);
        f.branch(has_row, body, done);

        f.switch_to(body);
        let mut row = Row { f: &mut f, columns: &columns, index };
        let (is_wanted, term) = (row.filter(&query.filter), row.number(&query.sum_of));
        let term = f.select(is_wanted, term, zero);
        let (more, next) = (f.binary(Binary::Add, so_far, term), f.binary(Binary::Add, index, one));
        f.set(sum, more);
        f.set(position, next);
        f.jump(test);

        f.switch_to(done);
        f.ret(so_far);
        f.finish();
        // SAFETY: the module has no constructors.
        unsafe { jit.load(module.finish()?) }.map(Self)
    }

    fn run(&self, table: &[Vec<i64>; N]) -> Result<i64, Error> {
        let scan = self.0.function::<fn(*const *const i64, usize) -> i64>("scan")?;
        let row_count = table.iter().map(Vec::len).min().unwrap_or(0);
        let columns = table.each_ref().map(|it| it.as_ptr());
        // SAFETY: the code reads only that many rows of the `N` columns.
        Ok(unsafe { scan.call(columns.as_ptr(), row_count) })
    }
}

/// The same by walking the tree, to compare with.
fn interpret(query: &Query, table: &[Vec<i64>]) -> i64 {
    fn number(it: &Number, table: &[Vec<i64>], row: usize) -> i64 {
        let both = |operands: &[Number; 2]| operands.each_ref().map(|it| number(it, table, row));
        match it {
            Number::Column(column) => table[*column][row],
            Number::Constant(value) => *value,
            Number::Sum(operands) => both(operands).into_iter().fold(0, i64::wrapping_add),
            Number::Product(operands) => both(operands).into_iter().fold(1, i64::wrapping_mul),
        }
    }
    fn holds(it: &Filter, table: &[Vec<i64>], row: usize) -> bool {
        match it {
            Filter::Less(a, b) => number(a, table, row) < number(b, table, row),
            Filter::Equal(a, b) => number(a, table, row) == number(b, table, row),
            Filter::And(filters) => filters.iter().all(|it| holds(it, table, row)),
            Filter::Or(filters) => filters.iter().any(|it| holds(it, table, row)),
        }
    }
    let rows = (0..table[0].len()).filter(|&row| holds(&query.filter, table, row));
    rows.map(|row| number(&query.sum_of, table, row)).fold(0, i64::wrapping_add)
}

/// `SELECT sum(price * quantity + 5) WHERE quantity < 24 AND (region = 3 OR 900 < price)`
fn revenue() -> Query {
    use Number::*;
    let (price, quantity, region) = (|| Column(0), || Column(1), || Column(2));
    let is_special = [Filter::Equal(region(), Constant(3)), Filter::Less(Constant(900), price())];
    Query {
        sum_of: Sum([Product([price(), quantity()].into()), Constant(5)].into()),
        filter: Filter::And(
            [Filter::Less(quantity(), Constant(24)), Filter::Or(is_special.into())].into(),
        ),
    }
}

fn orders(rows: u64) -> [Vec<i64>; 3] {
    let scramble = |row: u64| row.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 20;
    [1000, 49, 9].map(|limit| (0..rows).map(|row| (scramble(row) % limit) as i64).collect())
}

fn timed<T>(label: &str, work: impl FnOnce() -> T) -> T {
    let start = Instant::now();
    let result = work();
    println!("{label:>12}: {:.2?}", start.elapsed());
    result
}

fn main() -> Result<(), Error> {
    let (jit, query, table) = (Jit::new(), revenue(), orders(2_000_000));
    let compiled = timed("compiling", || Compiled::new(&jit, &query))?;
    let sum = timed("running", || compiled.run(&table))?;
    assert_eq!(sum, timed("interpreting", || interpret(&query, &table)));
    println!("{:>12}: {sum}", "sum");
    Ok(())
}

#[test]
fn compiled_and_interpreted_agree() {
    let compiled = Compiled::new(&Jit::new(), &revenue()).unwrap();
    for rows in [0, 1, 7, 1001] {
        assert_eq!(compiled.run(&orders(rows)).unwrap(), interpret(&revenue(), &orders(rows)));
    }
    assert_ne!(interpret(&revenue(), &orders(1001)), 0);
}
