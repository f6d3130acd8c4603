//! Serves algorithms.rs over the protocol: a handler for each operation, and then their table.
//!
//! Build: `rustc --edition 2021 -O port.rs`

mod algorithms;
mod protocol;

use algorithms::SplitMix64;
use protocol::{Generator, Handler, Port, Reply, Request, Result};

// The short corridor

fn corridor_step(request: &mut Request, reply: &mut Reply) -> Result<()> {
    let cell = request.whole()?;
    let action = request.whole()?;
    let (next_cell, reward, done) = algorithms::corridor_step(cell, action);
    reply.number(next_cell);
    reply.number(reward);
    reply.number(done);
    Ok(())
}

fn exact_value(request: &mut Request, reply: &mut Reply) -> Result<()> {
    let p_right = request.real()?;
    reply.number(algorithms::exact_value(p_right));
    Ok(())
}

fn optimal_policy(_request: &mut Request, reply: &mut Reply) -> Result<()> {
    let (p_right, value) = algorithms::optimal_policy();
    reply.number(p_right);
    reply.number(value);
    Ok(())
}

fn epsilon_greedy_values(request: &mut Request, reply: &mut Reply) -> Result<()> {
    let epsilon = request.real()?;
    let (mostly_right, mostly_left) = algorithms::epsilon_greedy_values(epsilon);
    reply.number(mostly_right);
    reply.number(mostly_left);
    Ok(())
}

// The softmax policy

fn softmax_prob_right(request: &mut Request, reply: &mut Reply) -> Result<()> {
    let theta = request.array::<2>()?;
    reply.number(algorithms::softmax_prob_right(theta));
    Ok(())
}

fn score_function(request: &mut Request, reply: &mut Reply) -> Result<()> {
    let theta = request.array::<2>()?;
    let action = request.whole()?;
    reply.array(&algorithms::score_function(theta, action));
    Ok(())
}

// REINFORCE in the corridor

fn discounted_returns(request: &mut Request, reply: &mut Reply) -> Result<()> {
    let rewards = request.list()?;
    let gamma = request.real()?;
    reply.list(&algorithms::discounted_returns(rewards, gamma));
    Ok(())
}

fn corridor_rollout(request: &mut Request, reply: &mut Reply) -> Result<()> {
    let theta = request.array::<2>()?;
    let max_steps = request.whole()?;
    let mut draw = request.draws()?;
    let (actions, rewards) = algorithms::corridor_rollout(theta, max_steps, &mut draw);
    reply.list(&actions);
    reply.list(&rewards);
    Ok(())
}

fn reinforce_update(request: &mut Request, reply: &mut Reply) -> Result<()> {
    let theta = request.array::<2>()?;
    let baseline = request.real()?;
    let actions = request.whole_list()?;
    let rewards = request.list()?;
    let alpha_theta = request.real()?;
    let alpha_w = request.real()?;
    let (theta, baseline) =
        algorithms::reinforce_update(theta, baseline, &actions, rewards, alpha_theta, alpha_w);
    reply.array(&theta);
    reply.number(baseline);
    Ok(())
}

fn reinforce_corridor(request: &mut Request, reply: &mut Reply) -> Result<()> {
    let n_episodes = request.whole()?;
    let alpha_theta = request.real()?;
    let alpha_w = request.real()?;
    let init_p_right = request.real()?;
    let max_steps = request.whole()?;
    let mut draw = request.draws()?;
    let (totals, p_right) = algorithms::reinforce_corridor(
        n_episodes,
        alpha_theta,
        alpha_w,
        init_p_right,
        max_steps,
        &mut draw,
    );
    reply.list(&totals);
    reply.list(&p_right);
    Ok(())
}

// CartPole

fn cartpole_step(request: &mut Request, reply: &mut Reply) -> Result<()> {
    let state = request.array::<4>()?;
    let action = request.whole()?;
    let (next_state, reward, terminated) = algorithms::cartpole_step(state, action);
    reply.array(&next_state);
    reply.number(reward);
    reply.number(terminated);
    Ok(())
}

fn cartpole_timed_step(request: &mut Request, reply: &mut Reply) -> Result<()> {
    let state = request.array::<4>()?;
    let action = request.whole()?;
    let elapsed = request.whole()?;
    let (next_state, reward, terminated, truncated) =
        algorithms::cartpole_timed_step(state, action, elapsed);
    reply.array(&next_state);
    reply.number(reward);
    reply.number(terminated);
    reply.number(truncated);
    Ok(())
}

fn cartpole_reset(request: &mut Request, reply: &mut Reply) -> Result<()> {
    let mut draw = request.draws()?;
    reply.array(&algorithms::cartpole_reset(&mut draw));
    Ok(())
}

fn cartpole_observe(request: &mut Request, reply: &mut Reply) -> Result<()> {
    let state = request.array::<4>()?;
    reply.array(&algorithms::cartpole_observe(state));
    Ok(())
}

// The linear policy

fn linear_policy(request: &mut Request, reply: &mut Reply) -> Result<()> {
    let theta = request.list()?;
    let observation = request.list()?;
    if theta.len() != observation.len() {
        return Err("the two lists differ in length".into());
    }
    reply.number(algorithms::linear_policy(theta, observation));
    Ok(())
}

fn evaluate_policy(request: &mut Request, reply: &mut Reply) -> Result<()> {
    let theta = request.array::<4>()?;
    let n_episodes = request.whole()?;
    let mut draw = request.draws()?;
    reply.number(algorithms::evaluate_policy(&theta, n_episodes, &mut draw));
    Ok(())
}

// The annealed and Metropolis searches

fn annealed_search(request: &mut Request, reply: &mut Reply) -> Result<()> {
    let n_params = request.whole()?;
    let n_iter = request.whole()?;
    let alpha = request.real()?;
    let decay = request.real()?;
    let mut script = request.scores()?;
    let mut draw = request.draws()?;
    let (best_theta, best_score, alpha) = algorithms::annealed_search(
        n_params,
        n_iter,
        alpha,
        decay,
        |theta, _| script.score(theta),
        &mut draw,
    );
    reply.list(&script.candidates);
    reply.list(&best_theta);
    reply.number(best_score);
    reply.number(alpha);
    Ok(())
}

fn simulated_annealing(request: &mut Request, reply: &mut Reply) -> Result<()> {
    let n_iter = request.whole()?;
    let n_eval_episodes = request.whole()?;
    let alpha = request.real()?;
    let decay = request.real()?;
    let mut draw = request.draws()?;
    let theta = algorithms::simulated_annealing(n_iter, n_eval_episodes, alpha, decay, &mut draw);
    reply.array(&theta);
    Ok(())
}

fn metropolis_search(request: &mut Request, reply: &mut Reply) -> Result<()> {
    let n_params = request.whole()?;
    let n_iter = request.whole()?;
    let alpha = request.real()?;
    let decay = request.real()?;
    let temperature = request.real()?;
    let cooling = request.real()?;
    let mut script = request.scores()?;
    let mut draw = request.draws()?;
    let (best_theta, best_score, alpha) = algorithms::metropolis_search(
        n_params,
        n_iter,
        alpha,
        decay,
        temperature,
        cooling,
        |theta, _| script.score(theta),
        &mut draw,
    );
    reply.list(&script.candidates);
    reply.list(&best_theta);
    reply.number(best_score);
    reply.number(alpha);
    Ok(())
}

fn metropolis_annealing(request: &mut Request, reply: &mut Reply) -> Result<()> {
    let n_iter = request.whole()?;
    let n_eval_episodes = request.whole()?;
    let alpha = request.real()?;
    let decay = request.real()?;
    let temperature = request.real()?;
    let cooling = request.real()?;
    let mut draw = request.draws()?;
    let theta = algorithms::metropolis_annealing(
        n_iter,
        n_eval_episodes,
        alpha,
        decay,
        temperature,
        cooling,
        &mut draw,
    );
    reply.array(&theta);
    Ok(())
}

// The cross-entropy method

fn standard_normal(request: &mut Request, reply: &mut Reply) -> Result<()> {
    let mut draw = request.draws()?;
    reply.number(algorithms::standard_normal(&mut draw));
    Ok(())
}

fn cross_entropy_search(request: &mut Request, reply: &mut Reply) -> Result<()> {
    let n_params = request.whole()?;
    let n_iter = request.whole()?;
    let population = request.whole()?;
    let n_elite = request.whole()?;
    let deviation = request.real()?;
    let extra_deviation = request.real()?;
    let extra_iterations = request.real()?;
    let mut script = request.scores()?;
    let mut draw = request.draws()?;
    let (mean, sigma) = algorithms::cross_entropy_search(
        n_params,
        n_iter,
        population,
        n_elite,
        deviation,
        extra_deviation,
        extra_iterations,
        |theta, _| script.score(theta),
        &mut draw,
    );
    reply.list(&script.candidates);
    reply.list(&mean);
    reply.list(&sigma);
    Ok(())
}

fn cross_entropy_method(request: &mut Request, reply: &mut Reply) -> Result<()> {
    let n_iter = request.whole()?;
    let population = request.whole()?;
    let n_elite = request.whole()?;
    let deviation = request.real()?;
    let extra_deviation = request.real()?;
    let extra_iterations = request.real()?;
    let mut draw = request.draws()?;
    let theta = algorithms::cross_entropy_method(
        n_iter,
        population,
        n_elite,
        deviation,
        extra_deviation,
        extra_iterations,
        &mut draw,
    );
    reply.array(&theta);
    Ok(())
}

// REINFORCE on CartPole

fn reinforce_cartpole_update(request: &mut Request, reply: &mut Reply) -> Result<()> {
    let left_weights = request.array::<4>()?;
    let right_weights = request.array::<4>()?;
    let baseline = request.real()?;
    let observations = request.rows::<4>()?;
    let actions = request.whole_list()?;
    let rewards = request.list()?;
    let alpha_theta = request.real()?;
    let alpha_w = request.real()?;
    let gamma = request.real()?;
    let (theta, baseline) = algorithms::reinforce_cartpole_update(
        [left_weights, right_weights],
        baseline,
        &observations,
        &actions,
        rewards,
        alpha_theta,
        alpha_w,
        gamma,
    );
    reply.array(&theta.concat());
    reply.number(baseline);
    Ok(())
}

fn reinforce_cartpole(request: &mut Request, reply: &mut Reply) -> Result<()> {
    let n_episodes = request.whole()?;
    let alpha_theta = request.real()?;
    let alpha_w = request.real()?;
    let gamma = request.real()?;
    let mut draw = request.draws()?;
    let (totals, theta) =
        algorithms::reinforce_cartpole(n_episodes, alpha_theta, alpha_w, gamma, &mut draw);
    reply.list(&totals);
    reply.array(&theta.concat());
    Ok(())
}

// The port

const OPERATIONS: &[(&str, Handler)] = &[
    ("corridor_step", corridor_step),
    ("exact_value", exact_value),
    ("optimal_policy", optimal_policy),
    ("epsilon_greedy_values", epsilon_greedy_values),
    ("softmax_prob_right", softmax_prob_right),
    ("score_function", score_function),
    ("discounted_returns", discounted_returns),
    ("corridor_rollout", corridor_rollout),
    ("reinforce_update", reinforce_update),
    ("reinforce_corridor", reinforce_corridor),
    ("cartpole_step", cartpole_step),
    ("cartpole_timed_step", cartpole_timed_step),
    ("cartpole_reset", cartpole_reset),
    ("cartpole_observe", cartpole_observe),
    ("linear_policy", linear_policy),
    ("evaluate_policy", evaluate_policy),
    ("annealed_search", annealed_search),
    ("simulated_annealing", simulated_annealing),
    ("metropolis_search", metropolis_search),
    ("metropolis_annealing", metropolis_annealing),
    ("standard_normal", standard_normal),
    ("cross_entropy_search", cross_entropy_search),
    ("cross_entropy_method", cross_entropy_method),
    ("reinforce_cartpole_update", reinforce_cartpole_update),
    ("reinforce_cartpole", reinforce_cartpole),
];

fn make_generator(seed: u64) -> Generator {
    let mut generator = SplitMix64(seed);
    Box::new(move || generator.draw())
}

fn main() -> std::io::Result<()> {
    protocol::serve(&Port {
        operations: OPERATIONS,
        precision: "float64",
        draws: "both",
        make_generator: Some(make_generator),
    })
}
