//! The protocol of guide/protocol.md. Copy this file unchanged, and give [`serve`] a [`Port`].

// A port that offers only some operations does not use all of this.
#![allow(dead_code)]

use std::fmt::{Debug, Write as _};
use std::io::{self, Write as _};

/// An `Err` holds the reason that follows `error` in the reply.
pub type Result<T> = std::result::Result<T, String>;

/// Reads the request's fields in order, and then writes the reply's.
pub type Handler = fn(&mut Request, &mut Reply) -> Result<()>;

/// Each call gives a uniform number in [0, 1).
pub type Generator = Box<dyn FnMut() -> f64>;

pub struct Port {
    pub operations: &'static [(&'static str, Handler)],
    /// `float64` or `float32`.
    pub precision: &'static str,
    /// The greeting's word: `tape`, `both` or `own`.
    pub draws: &'static str,
    /// Makes the port's own generator from a seed. With `tape`, this is `None`.
    pub make_generator: Option<fn(u64) -> Generator>,
}

// Reading a request

pub struct Request<'a> {
    unread: &'a [f64],
    generator: &'a mut Option<Generator>,
    /// `None` unless the operation takes draws.
    used: Option<usize>,
}

impl<'a> Request<'a> {
    fn take(&mut self, length: usize) -> Result<&'a [f64]> {
        if length > self.unread.len() {
            return Err("too few numbers".into());
        }
        let (taken, rest) = self.unread.split_at(length);
        self.unread = rest;
        Ok(taken)
    }

    pub fn real(&mut self) -> Result<f64> {
        Ok(self.take(1)?[0])
    }

    pub fn whole(&mut self) -> Result<usize> {
        to_whole(self.real()?)
    }

    pub fn array<const LENGTH: usize>(&mut self) -> Result<[f64; LENGTH]> {
        let mut values = [0.0; LENGTH];
        values.copy_from_slice(self.take(LENGTH)?);
        Ok(values)
    }

    pub fn list(&mut self) -> Result<&'a [f64]> {
        let length = self.whole()?;
        self.take(length)
    }

    pub fn whole_list(&mut self) -> Result<Vec<usize>> {
        self.list()?.iter().copied().map(to_whole).collect()
    }

    /// A table. On the line it is one flat list, whose length counts numbers and not rows.
    pub fn rows<const WIDTH: usize>(&mut self) -> Result<Vec<[f64; WIDTH]>> {
        let length = self.whole()?;
        if length % WIDTH > 0 {
            return Err(format!("expected rows of {WIDTH}"));
        }
        (0..length / WIDTH).map(|_| self.array()).collect()
    }

    pub fn scores(&mut self) -> Result<Script<'a>> {
        Ok(Script {
            scores: self.list()?,
            scored: 0,
            candidates: Vec::new(),
        })
    }

    /// Reads `draws[]`. The reply will end with `used`: the handler does not write it.
    pub fn draws(&mut self) -> Result<impl FnMut() -> f64 + '_> {
        let tape: &[f64] = if self.unread.first() == Some(&-1.0) {
            self.take(1)?;
            &[] // No tape, so the draws come from the port's own generator.
        } else {
            self.list()?
        };
        if tape.is_empty() && self.generator.is_none() {
            return Err("no draws, and no generator".into());
        }
        let used = self.used.insert(0);
        let generator = &mut *self.generator;
        Ok(move || {
            let index = *used;
            *used += 1;
            match generator {
                Some(own_draw) if tape.is_empty() => own_draw(),
                _ => tape[index % tape.len()],
            }
        })
    }
}

fn to_whole(value: f64) -> Result<usize> {
    let whole = value as usize;
    if whole as f64 != value {
        return Err("expected a whole number".into());
    }
    Ok(whole)
}

/// Stands in for a scoring function, and keeps every θ that it is shown.
pub struct Script<'a> {
    scores: &'a [f64],
    scored: usize,
    pub candidates: Vec<f64>,
}

impl Script<'_> {
    pub fn score(&mut self, theta: &[f64]) -> f64 {
        self.candidates.extend_from_slice(theta);
        let score = self.scores[self.scored % self.scores.len()];
        self.scored += 1;
        score
    }
}

// Writing a reply

#[derive(Default)]
pub struct Reply {
    line: String,
}

impl Reply {
    /// Writes a real, a whole number or a flag. A float's `Debug` form keeps every bit.
    pub fn number(&mut self, value: impl Debug) {
        if !self.line.is_empty() {
            self.line.push(' ');
        }
        write!(self.line, "{value:?}").expect("writing to a String cannot fail");
    }

    pub fn array(&mut self, values: &[impl Debug]) {
        for value in values {
            self.number(value);
        }
    }

    /// A list goes with its length in front.
    pub fn list(&mut self, values: &[impl Debug]) {
        self.number(values.len());
        self.array(values);
    }
}

// The loop

fn parse_number(token: &str) -> Result<f64> {
    token.parse().map_err(|_| "expected a number".into())
}

fn greeting(port: &Port) -> String {
    let mut words = vec!["rlref", "1", port.precision, port.draws];
    words.extend(port.operations.iter().map(|(name, _)| name));
    words.join(" ")
}

fn answer_operation(handler: Handler, mut request: Request) -> Result<String> {
    let mut reply = Reply::default();
    handler(&mut request, &mut reply)?;
    if !request.unread.is_empty() {
        return Err("too many numbers".into());
    }
    if let Some(used) = request.used {
        reply.number(used);
    }
    Ok(reply.line)
}

fn answer_line(port: &Port, generator: &mut Option<Generator>, line: &str) -> Result<String> {
    let mut tokens = line.split_ascii_whitespace();
    let word = tokens.next().unwrap_or_default();
    let fields = tokens.map(parse_number).collect::<Result<Vec<f64>>>()?;
    let mut request = Request {
        unread: &fields,
        generator,
        used: None,
    };
    match (word, port.make_generator) {
        ("hello", _) => Ok(greeting(port)),
        ("seed", Some(make_generator)) => {
            let seed = request.whole()?;
            *generator = Some(make_generator(seed as u64));
            Ok("ok".into())
        }
        _ => match port.operations.iter().find(|(name, _)| *name == word) {
            Some(&(_, handler)) => answer_operation(handler, request),
            None => Err(format!("unknown operation {word}")),
        },
    }
}

/// Answers requests until the input ends.
pub fn serve(port: &Port) -> io::Result<()> {
    let mut generator = port.make_generator.map(|make_generator| make_generator(0));
    let mut output = io::stdout().lock();
    for line in io::stdin().lines() {
        match answer_line(port, &mut generator, &line?) {
            Ok(reply) => writeln!(output, "{reply}")?,
            Err(reason) => writeln!(output, "error {reason}")?,
        }
        output.flush()?; // rlref is waiting for this reply.
    }
    Ok(())
}
