//! The second baseline: checks JSON Lines histories with the crate porcupine-rs, set up like the one in Go.
//!
//!     baseline register|queue SECONDS FILE...   prints {"verdict", "checkMs"} for each file
use porcupine_rs::{check_operations_timeout, CheckResult, Model, Operation};
use serde_json::Value;
use std::collections::{HashMap, VecDeque};
use std::io::{BufRead, BufReader};
use std::time::{Duration, Instant};

#[derive(Clone, Debug)]
struct Access {
    key: i64,
    needs: Option<i64>,
    writes: Option<i64>,
    unknown: bool,
}

#[derive(Clone)]
struct Register;

impl Model for Register {
    type State = i64;
    type Op = Access;
    type Metadata = ();

    fn partition_operations(history: &[Operation<Self>]) -> Vec<Vec<Operation<Self>>> {
        let mut by_key: HashMap<i64, Vec<Operation<Self>>> = HashMap::new();
        for operation in history {
            by_key.entry(operation.op.key).or_default().push(operation.clone());
        }
        by_key.into_values().collect()
    }

    fn init() -> i64 {
        -1
    }

    fn step(value: &i64, access: &Access) -> (bool, i64) {
        match access.needs {
            Some(needed) if needed != *value => (access.unknown, *value),
            _ => (true, access.writes.unwrap_or(*value)),
        }
    }
}

/// Failed operations and reads without an answer are left out.
fn access_of(event: &Value) -> Option<Access> {
    let number = |value: &Value| Some(value.as_i64().unwrap_or(-1));
    let (value, unknown) = (&event["value"], event["type"] == "info");
    let (needs, writes) = match event["f"].as_str()? {
        _ if event["type"] == "fail" => return None,
        "read" if unknown => return None,
        "read" => (number(value), None),
        "cas" => (number(&value[0]), number(&value[1])),
        _ => (None, number(value)),
    };
    Some(Access { key: event["key"].as_i64().unwrap_or(0), needs, writes, unknown })
}

#[derive(Clone)]
struct Queue;

impl Model for Queue {
    type State = VecDeque<i64>;
    /// Whether it is an enqueue, and its value.
    type Op = (bool, Option<i64>);
    type Metadata = ();

    fn init() -> VecDeque<i64> {
        VecDeque::new()
    }

    fn step(items: &VecDeque<i64>, &(enqueue, value): &Self::Op) -> (bool, VecDeque<i64>) {
        if !enqueue && items.front() != value.as_ref() {
            return (false, VecDeque::new());
        }
        let mut next = items.clone();
        if enqueue {
            next.extend(value);
        } else {
            next.pop_front();
        }
        (true, next)
    }
}

fn judge<M: Model + 'static>(path: &str, limit: Duration, op_of: fn(&Value) -> Option<M::Op>) {
    let mut history: Vec<Operation<M>> = Vec::new();
    let mut called_at = HashMap::new();
    for (now, line) in (0..).zip(BufReader::new(std::fs::File::open(path).unwrap()).lines()) {
        let event: Value = serde_json::from_str(&line.unwrap()).unwrap();
        let process = event["process"].as_i64().unwrap();
        if event["type"] == "invoke" {
            called_at.insert(process, now);
        } else if let Some(op) = op_of(&event) {
            let return_time = if event["type"] == "info" { i64::MAX } else { now };
            history.push(Operation { client_id: None, call_time: called_at[&process], return_time, op, metadata: None });
        }
    }
    let started = Instant::now();
    let verdict = match check_operations_timeout(&history, limit) {
        CheckResult::Ok => "pass",
        CheckResult::Illegal => "violation",
        CheckResult::Unknown => "inconclusive",
    };
    println!(r#"{{"verdict":"{verdict}","checkMs":{:.3}}}"#, started.elapsed().as_secs_f64() * 1000.0);
}

fn main() {
    let args: Vec<String> = std::env::args().collect();
    let limit = Duration::from_secs(args[2].parse().unwrap());
    for path in &args[3..] {
        if args[1] == "queue" {
            judge::<Queue>(path, limit, |event| Some((event["f"] == "enqueue", event["value"].as_i64())));
        } else {
            judge::<Register>(path, limit, access_of);
        }
    }
}
