//! The adapter: speaks the protocol (guide/protocol.md) on behalf of algorithms.rs.
mod algorithms;
use {algorithms::*, std::cell::Cell, std::cell::RefCell, std::fmt::Debug};

// Makes the `match` and the greeting from one list of calls. `as PARTS => REPLY` reshapes a result.
macro_rules! call { ($word:expr, $($op:ident $args:tt $(as $parts:pat => $reply:expr)?,)*) => {
    match $word {
        $(stringify!($op) => { let r = $op $args; $(let $parts = r; let r = $reply;)? show(r) })*
        "hello" => return concat!("rlref 1 float64 both", $(" ", stringify!($op)),*).into(),
        _ => return "error unknown operation".into() } } }

#[rustfmt::skip]
fn answer(words: Vec<&str>, own: &mut SplitMix64) -> String {
    let fields: Vec<f64> = words[1..].iter().map(|word| word.parse().unwrap()).collect();
    if words[0] == "seed" { *own = SplitMix64(fields[0] as u64); return "ok".into(); }
    let (at, mut used, scored) = (Cell::new(0), 0, &RefCell::new(Vec::<f64>::new()));
    let num = || fields[at.replace(at.get() + 1)]; // Each call reads on, in the request's order.
    let (int, two, four) = (|| num() as usize, || [num(), num()], || [num(), num(), num(), num()]);
    let list = || Vec::from_iter((0..int()).map(|_| num()));
    let ints = || Vec::from_iter((0..int()).map(|_| int()));
    let rows = || Vec::from_iter((0..int() / 4).map(|_| four()));
    let script = || { let mut scores = list().into_iter().cycle(); // Notes each θ that it scores.
        move |t: &[f64], _: &mut Draw| { scored.borrow_mut().extend(t); scores.next().unwrap() } };
    let draw = &mut || { let tape = &fields[at.get() + 1..]; used += 1; // draws[] is what is left.
        if tape.is_empty() { own.draw() } else { tape[(used - 1) % tape.len()] } };
    // Debug keeps every bit of a float, so a reply is a value's Debug form less its punctuation.
    fn show(r: impl Debug) -> String { format!("{r:?}").replace(['(', ')', '[', ']', ','], "") }
    fn len<T>(list: Vec<T>) -> (usize, Vec<T>) { (list.len(), list) } // A list, length first.
    let reply = call! { words[0],
        corridor_step(int(), int()), exact_value(num()), optimal_policy(),
        epsilon_greedy_values(num()), softmax_prob_right(two()), score_function(two(), int()),
        discounted_returns(&list(), num()) as returns => len(returns),
        corridor_rollout(two(), int(), draw) as (actions, rewards) => (len(actions), len(rewards)),
        reinforce_update(two(), num(), &ints(), &list(), num(), num()),
        reinforce_corridor(int(), num(), num(), num(), int(), draw) as (t, p) => (len(t), len(p)),
        cartpole_step(four(), int()), cartpole_timed_step(four(), int(), int()),
        cartpole_reset(draw), cartpole_observe(four()), standard_normal(draw),
        linear_policy(&list(), &list()), evaluate_policy(&four(), int(), draw),
        annealed_search(int(), int(), num(), num(), script(), draw)
            as (best, score, alpha) => (len(scored.take()), len(best), score, alpha),
        simulated_annealing(int(), int(), num(), num(), draw),
        metropolis_search(int(), int(), num(), num(), num(), num(), script(), draw)
            as (best, score, alpha) => (len(scored.take()), len(best), score, alpha),
        metropolis_annealing(int(), int(), num(), num(), num(), num(), draw),
        cross_entropy_search(int(), int(), int(), int(), num(), num(), num(), script(), draw)
            as (mean, deviation) => (len(scored.take()), len(mean), len(deviation)),
        cross_entropy_method(int(), int(), int(), num(), num(), num(), draw),
        reinforce_cartpole_update([four(), four()], num(), &rows(), &ints(), &list(),
            num(), num(), num()),
        reinforce_cartpole(int(), num(), num(), num(), draw) as (t, theta) => (len(t), theta), };
    if at.get() < fields.len() { format!("{reply} {used}") } else { reply } // Was there a draws[]?
}

fn main() {
    let mut own = SplitMix64(0);
    for line in std::io::stdin().lines().map(Result::unwrap) {
        println!("{}", answer(line.split_whitespace().collect(), &mut own)); // Flushes the line.
    }
}
