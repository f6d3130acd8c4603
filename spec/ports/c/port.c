/* Serves algorithms.c over the protocol: a handler for each operation, and then their table.
 * Build: cc -std=c11 -O2 [-DFLOAT32] algorithms.c port.c -lm */
#include <stdlib.h>

#include "algorithms.h"
#include "protocol.h"

/* A request's lists, draws and scores, in the types that the algorithms take */

/* The result points into the request: do not grow it or free it. */
static List read_list(Exchange *exchange) {
  Numbers numbers = read_numbers(exchange);
  return (List){.at = numbers.at, .length = numbers.length};
}

typedef struct {
  Rng rng; /* first, so that a pointer to it is also a pointer to the Draws */
  Exchange *exchange;
} Draws;

static real draw_from_exchange(Rng *rng) {
  Draws *draws = (Draws *)rng;
  return next_draw(draws->exchange);
}

static Draws read_rng(Exchange *exchange) {
  read_draws(exchange);
  return (Draws){.rng = {.draw = draw_from_exchange}, .exchange = exchange};
}

static real scripted_score(List theta, void *exchange) {
  return next_score(exchange, theta.at, theta.length);
}

/* The short corridor */

static void handle_corridor_step(Exchange *exchange) {
  int cell = read_whole(exchange);
  int action = read_whole(exchange);

  Move move;
  corridor_step(cell, action, &move);

  write_number(exchange, move.s_next);
  write_number(exchange, move.reward);
  write_number(exchange, move.done);
}

static void handle_exact_value(Exchange *exchange) {
  real p_right = read_real(exchange);
  write_number(exchange, exact_value(p_right));
}

static void handle_optimal_policy(Exchange *exchange) {
  real p_right;
  real value;
  optimal_policy(&p_right, &value);

  write_number(exchange, p_right);
  write_number(exchange, value);
}

static void handle_epsilon_greedy_values(Exchange *exchange) {
  real epsilon = read_real(exchange);

  real mostly_right;
  real mostly_left;
  epsilon_greedy_values(epsilon, &mostly_right, &mostly_left);

  write_number(exchange, mostly_right);
  write_number(exchange, mostly_left);
}

/* The softmax policy */

static void handle_softmax_prob_right(Exchange *exchange) {
  real theta[2];
  read_array(exchange, theta, 2);
  write_number(exchange, softmax_prob_right(theta));
}

static void handle_score_function(Exchange *exchange) {
  real theta[2];
  read_array(exchange, theta, 2);
  int action = read_whole(exchange);

  real score[2];
  score_function(theta, action, score);

  write_array(exchange, score, 2);
}

/* REINFORCE in the corridor */

static void handle_discounted_returns(Exchange *exchange) {
  List rewards = read_list(exchange);
  real gamma = read_real(exchange);

  List returns = {0};
  discounted_returns(rewards, gamma, &returns);

  write_list(exchange, returns.at, returns.length);
  free(returns.at);
}

static void handle_corridor_rollout(Exchange *exchange) {
  real theta[2];
  read_array(exchange, theta, 2);
  int max_steps = read_whole(exchange);
  Draws draws = read_rng(exchange);

  List actions = {0};
  List rewards = {0};
  corridor_rollout(theta, max_steps, &draws.rng, &actions, &rewards);

  write_list(exchange, actions.at, actions.length);
  write_list(exchange, rewards.at, rewards.length);
  free(actions.at);
  free(rewards.at);
}

static void handle_reinforce_update(Exchange *exchange) {
  real theta[2];
  read_array(exchange, theta, 2);
  real baseline = read_real(exchange);
  List actions = read_list(exchange);
  List rewards = read_list(exchange);
  real alpha_theta = read_real(exchange);
  real alpha_w = read_real(exchange);

  reinforce_update(theta, &baseline, actions, rewards, alpha_theta, alpha_w);

  write_array(exchange, theta, 2);
  write_number(exchange, baseline);
}

static void handle_reinforce_corridor(Exchange *exchange) {
  int n_episodes = read_whole(exchange);
  real alpha_theta = read_real(exchange);
  real alpha_w = read_real(exchange);
  real init_p_right = read_real(exchange);
  int max_steps = read_whole(exchange);
  Draws draws = read_rng(exchange);

  List totals = {0};
  List p_right = {0};
  reinforce_corridor(n_episodes, alpha_theta, alpha_w, init_p_right, max_steps, &draws.rng, &totals,
                     &p_right);

  write_list(exchange, totals.at, totals.length);
  write_list(exchange, p_right.at, p_right.length);
  free(totals.at);
  free(p_right.at);
}

/* CartPole */

static void handle_cartpole_step(Exchange *exchange) {
  real state[4];
  read_array(exchange, state, 4);
  int action = read_whole(exchange);

  Step step;
  cartpole_step(state, action, &step);

  write_array(exchange, state, 4);
  write_number(exchange, step.reward);
  write_number(exchange, step.terminated);
}

static void handle_cartpole_timed_step(Exchange *exchange) {
  real state[4];
  read_array(exchange, state, 4);
  int action = read_whole(exchange);
  int elapsed = read_whole(exchange);

  Step step;
  cartpole_timed_step(state, action, elapsed, &step);

  write_array(exchange, state, 4);
  write_number(exchange, step.reward);
  write_number(exchange, step.terminated);
  write_number(exchange, step.truncated);
}

static void handle_cartpole_reset(Exchange *exchange) {
  Draws draws = read_rng(exchange);

  real state[4];
  cartpole_reset(&draws.rng, state);

  write_array(exchange, state, 4);
}

static void handle_cartpole_observe(Exchange *exchange) {
  real state[4];
  read_array(exchange, state, 4);

  real observation[4];
  cartpole_observe(state, observation);

  write_array(exchange, observation, 4);
}

/* The linear policy */

static void handle_linear_policy(Exchange *exchange) {
  List theta = read_list(exchange);
  List observation = read_list(exchange);
  if (theta.length != observation.length) {
    refuse(exchange, "the two lists differ in length");
    return;
  }
  write_number(exchange, linear_policy(theta.at, observation.at, theta.length));
}

static void handle_evaluate_policy(Exchange *exchange) {
  real theta[4];
  read_array(exchange, theta, 4);
  int n_episodes = read_whole(exchange);
  Draws draws = read_rng(exchange);

  write_number(exchange, evaluate_policy(theta, n_episodes, &draws.rng));
}

/* The annealed and Metropolis searches */

static void handle_annealed_search(Exchange *exchange) {
  int n_params = read_whole(exchange);
  int n_iter = read_whole(exchange);
  real alpha = read_real(exchange);
  real decay = read_real(exchange);
  read_scores(exchange);
  Draws draws = read_rng(exchange);

  List best_theta = {0};
  real best_score;
  annealed_search(n_params, n_iter, &alpha, decay, scripted_score, exchange, &draws.rng,
                  &best_theta, &best_score);

  write_candidates(exchange);
  write_list(exchange, best_theta.at, best_theta.length);
  write_number(exchange, best_score);
  write_number(exchange, alpha);
  free(best_theta.at);
}

static void handle_simulated_annealing(Exchange *exchange) {
  int n_iter = read_whole(exchange);
  int n_eval_episodes = read_whole(exchange);
  real alpha = read_real(exchange);
  real decay = read_real(exchange);
  Draws draws = read_rng(exchange);

  real theta[4];
  simulated_annealing(n_iter, n_eval_episodes, alpha, decay, &draws.rng, theta);

  write_array(exchange, theta, 4);
}

static void handle_metropolis_search(Exchange *exchange) {
  int n_params = read_whole(exchange);
  int n_iter = read_whole(exchange);
  real alpha = read_real(exchange);
  real decay = read_real(exchange);
  real temperature = read_real(exchange);
  real cooling = read_real(exchange);
  read_scores(exchange);
  Draws draws = read_rng(exchange);

  List best_theta = {0};
  real best_score;
  metropolis_search(n_params, n_iter, &alpha, decay, temperature, cooling, scripted_score, exchange,
                    &draws.rng, &best_theta, &best_score);

  write_candidates(exchange);
  write_list(exchange, best_theta.at, best_theta.length);
  write_number(exchange, best_score);
  write_number(exchange, alpha);
  free(best_theta.at);
}

static void handle_metropolis_annealing(Exchange *exchange) {
  int n_iter = read_whole(exchange);
  int n_eval_episodes = read_whole(exchange);
  real alpha = read_real(exchange);
  real decay = read_real(exchange);
  real temperature = read_real(exchange);
  real cooling = read_real(exchange);
  Draws draws = read_rng(exchange);

  real theta[4];
  metropolis_annealing(n_iter, n_eval_episodes, alpha, decay, temperature, cooling, &draws.rng,
                       theta);

  write_array(exchange, theta, 4);
}

/* The cross-entropy method */

static void handle_standard_normal(Exchange *exchange) {
  Draws draws = read_rng(exchange);
  write_number(exchange, standard_normal(&draws.rng));
}

static void handle_cross_entropy_search(Exchange *exchange) {
  int n_params = read_whole(exchange);
  int n_iter = read_whole(exchange);
  int population = read_whole(exchange);
  int n_elite = read_whole(exchange);
  real deviation = read_real(exchange);
  real extra_deviation = read_real(exchange);
  real extra_iterations = read_real(exchange);
  read_scores(exchange);
  Draws draws = read_rng(exchange);

  List mean = {0};
  List sigma = {0};
  cross_entropy_search(n_params, n_iter, population, n_elite, deviation, extra_deviation,
                       extra_iterations, scripted_score, exchange, &draws.rng, &mean, &sigma);

  write_candidates(exchange);
  write_list(exchange, mean.at, mean.length);
  write_list(exchange, sigma.at, sigma.length);
  free(mean.at);
  free(sigma.at);
}

static void handle_cross_entropy_method(Exchange *exchange) {
  int n_iter = read_whole(exchange);
  int population = read_whole(exchange);
  int n_elite = read_whole(exchange);
  real deviation = read_real(exchange);
  real extra_deviation = read_real(exchange);
  real extra_iterations = read_real(exchange);
  Draws draws = read_rng(exchange);

  real theta[4];
  cross_entropy_method(n_iter, population, n_elite, deviation, extra_deviation, extra_iterations,
                       &draws.rng, theta);

  write_array(exchange, theta, 4);
}

/* REINFORCE on CartPole */

static void handle_reinforce_cartpole_update(Exchange *exchange) {
  real theta[8];
  read_array(exchange, theta, 8);
  real baseline = read_real(exchange);
  List observations = read_list(exchange);
  List actions = read_list(exchange);
  List rewards = read_list(exchange);
  real alpha_theta = read_real(exchange);
  real alpha_w = read_real(exchange);
  real gamma = read_real(exchange);

  reinforce_cartpole_update(theta, &baseline, observations, actions, rewards, alpha_theta, alpha_w,
                            gamma);

  write_array(exchange, theta, 8);
  write_number(exchange, baseline);
}

static void handle_reinforce_cartpole(Exchange *exchange) {
  int n_episodes = read_whole(exchange);
  real alpha_theta = read_real(exchange);
  real alpha_w = read_real(exchange);
  real gamma = read_real(exchange);
  Draws draws = read_rng(exchange);

  List totals = {0};
  real theta[8];
  reinforce_cartpole(n_episodes, alpha_theta, alpha_w, gamma, &draws.rng, &totals, theta);

  write_list(exchange, totals.at, totals.length);
  write_array(exchange, theta, 8);
  free(totals.at);
}

/* The port */

static const Operation operations[] = {
    {"corridor_step", handle_corridor_step},
    {"exact_value", handle_exact_value},
    {"optimal_policy", handle_optimal_policy},
    {"epsilon_greedy_values", handle_epsilon_greedy_values},
    {"softmax_prob_right", handle_softmax_prob_right},
    {"score_function", handle_score_function},
    {"discounted_returns", handle_discounted_returns},
    {"corridor_rollout", handle_corridor_rollout},
    {"reinforce_update", handle_reinforce_update},
    {"reinforce_corridor", handle_reinforce_corridor},
    {"cartpole_step", handle_cartpole_step},
    {"cartpole_timed_step", handle_cartpole_timed_step},
    {"cartpole_reset", handle_cartpole_reset},
    {"cartpole_observe", handle_cartpole_observe},
    {"linear_policy", handle_linear_policy},
    {"evaluate_policy", handle_evaluate_policy},
    {"annealed_search", handle_annealed_search},
    {"simulated_annealing", handle_simulated_annealing},
    {"metropolis_search", handle_metropolis_search},
    {"metropolis_annealing", handle_metropolis_annealing},
    {"standard_normal", handle_standard_normal},
    {"cross_entropy_search", handle_cross_entropy_search},
    {"cross_entropy_method", handle_cross_entropy_method},
    {"reinforce_cartpole_update", handle_reinforce_cartpole_update},
    {"reinforce_cartpole", handle_reinforce_cartpole},
};

static Rng generator = {.draw = splitmix64};

static void seed_generator(uint32_t seed) {
  generator.state = seed;
}

static real draw_from_generator(void) {
  return splitmix64(&generator);
}

int main(void) {
  Port port = {
      .operations = operations,
      .n_operations = sizeof operations / sizeof operations[0],
      .draws = "both",
      .seed = seed_generator,
      .draw = draw_from_generator,
  };
  serve(&port);
  return 0;
}
