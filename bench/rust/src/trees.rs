//! A parser and a tree-walking evaluator: enums, boxes, trait objects, `Rc` and `?`.

use std::iter::Peekable;
use std::rc::Rc;
use std::str::Chars;

use crate::Random;

#[derive(Clone)]
enum Value {
    Number(i64),
    List(Rc<Vec<Value>>),
}

enum Expression {
    Literal(Value),
    Variable(usize),
    Apply(Box<dyn Fn(i64, i64) -> Option<i64>>, Box<[Expression; 2]>),
    List(Vec<Expression>),
}

fn write(random: &mut Random, depth: u32) -> String {
    match random.below(if depth == 0 { 2 } else { 9 }) {
        0 => random.below(1000).to_string(),
        1 => ["x", "y", "z"][random.below(3)].to_owned(),
        2 => {
            format!("[{}]", (0..3).map(|_| write(random, depth - 1)).collect::<Vec<_>>().join(" "))
        }
        _ => {
            let sign = ['+', '-', '^', '%'][random.below(4)];
            format!("{sign} {} {}", write(random, depth - 1), write(random, depth - 1))
        }
    }
}

fn parse(text: &mut Peekable<Chars>) -> Result<Expression, String> {
    let operation: Box<dyn Fn(i64, i64) -> Option<i64>> = match text
        .find(|it| *it != ' ')
        .ok_or("cut short")?
    {
        name @ 'x'..='z' => return Ok(Expression::Variable(name as usize - 'x' as usize)),
        first @ '0'..='9' => {
            let digits = std::iter::successors(Some(first), |_| text.next_if(char::is_ascii_digit));
            let number = digits.collect::<String>().parse().map_err(|error| format!("{error}"))?;
            return Ok(Expression::Literal(Value::Number(number)));
        }
        '[' => {
            let items = std::iter::from_fn(|| text.next_if_eq(&']').is_none().then(|| parse(text)));
            return items.collect::<Result<_, _>>().map(Expression::List);
        }
        '+' => Box::new(i64::checked_add),
        '-' => Box::new(i64::checked_sub),
        '^' => Box::new(|a, b| Some(a ^ b)),
        '%' => Box::new(|a, b| a.checked_rem(b | 1)),
        other => return Err(format!("unexpected {other}")),
    };
    Ok(Expression::Apply(operation, Box::new([parse(text)?, parse(text)?])))
}

fn total(value: &Value) -> i64 {
    match value {
        Value::Number(number) => *number,
        Value::List(items) => items.iter().map(total).sum(),
    }
}

fn evaluate(expression: &Expression, variables: &[Value]) -> Result<Value, String> {
    Ok(match expression {
        Expression::Literal(value) => value.clone(),
        Expression::Variable(index) => variables[*index].clone(),
        Expression::Apply(operation, operands) => {
            let (a, b) = (evaluate(&operands[0], variables)?, evaluate(&operands[1], variables)?);
            Value::Number(operation(total(&a), total(&b)).ok_or("overflow")?)
        }
        Expression::List(items) => {
            let values = items.iter().map(|item| evaluate(item, variables));
            Value::List(Rc::new(values.collect::<Result<_, _>>()?))
        }
    })
}

pub fn interpreter(random: &mut Random) -> u64 {
    let mut sum = 0;
    for _ in 0..2500 {
        let expression = parse(&mut write(random, 8).chars().peekable()).unwrap();
        for x in 0..30 {
            let variables = [
                Value::Number(x),
                Value::Number(7),
                Value::List(vec![Value::Number(x * x); 2].into()),
            ];
            sum += evaluate(&expression, &variables).map_or(0, |value| total(&value));
        }
    }
    sum as u64
}
