/* The adapter for guide/protocol.md. Build: cc -std=c11 -O2 [-DFLOAT32] algorithms.c port.c -lm */
#include <stdio.h>
#include <string.h>
#include "algorithms.h"
static char word[64]; static real x[16]; static List a, b, c, d; /* the request; d is draws[] */
static real y[8]; static Move m; static Step s; /* results; those that are lists reuse a, b, c */
static List seen; static int scored, used, has_draws; /* what script and draw keep track of */
static double get(void) { double v; return scanf("%lf", &v) == 1 ? v : 0; }
static void get_list(List *l) { l->n = 0; for (int n = get(); n > 0; n--) push(l, get()); }
static void put(double v) { printf("%.17g ", v); }
static void put_n(const real *v, int n) { for (int i = 0; i < n; i++) put(v[i]); }
static void list(List l) { put(l.n), put_n(l.at, l.n); }
static real draw(Rng *rng) { return d.n ? d.at[used++ % d.n] : splitmix64(rng); } /* tape or own */
static real script(List theta, void *log) { append(log, theta); return a.at[scored++ % a.n]; }
/* Offers an operation, or reads its fields f: a digit is so many numbers for x, a letter a list. */
static bool is(const char *name, const char *f) {
  if (!strcmp(word, "hello")) printf(" %s", name);
  for (real *next = x; !strcmp(word, name) && *f; has_draws = *f++ == 'd')
    if (*f <= '9') for (int n = *f - '0'; n > 0; n--) *next++ = get();
    else get_list(*f == 'a' ? &a : *f == 'b' ? &b : *f == 'c' ? &c : &d);
  return !strcmp(word, name);
}
#define ON(op, f, ...) if (is(#op, f) && (op(__VA_ARGS__), true)) /* read f, call op, then reply */
int main(void) {
  for (Rng rng = {draw, 0}; scanf("%63s", word) == 1; puts(""), fflush(stdout)) {
    if (!strcmp(word, "hello")) get(), printf("rlref 1 float%zu both", 8 * sizeof(real));
    if (!strcmp(word, "seed")) rng.state = get(), printf("ok");
    ON(corridor_step, "2", x[0], x[1], &m) put(m.s_next), put(m.reward), put(m.done);
    if (is("exact_value", "1")) put(exact_value(x[0]));
    ON(optimal_policy, "", &y[0], &y[1]) put_n(y, 2);
    ON(epsilon_greedy_values, "1", x[0], &y[0], &y[1]) put_n(y, 2);
    if (is("softmax_prob_right", "2")) put(softmax_prob_right(x));
    ON(score_function, "3", x, x[2], y) put_n(y, 2);
    ON(discounted_returns, "a1", a, x[0], &b) list(b);
    ON(corridor_rollout, "3d", x, x[2], &rng, &a, &b) list(a), list(b);
    ON(reinforce_update, "3ab2", x, &x[2], a, b, x[3], x[4]) put_n(x, 3);
    ON(reinforce_corridor, "5d", x[0], x[1], x[2], x[3], x[4], &rng, &a, &b) list(a), list(b);
    ON(cartpole_step, "5", x, x[4], &s) put_n(x, 4), put(s.reward), put(s.terminated);
    ON(cartpole_timed_step, "6", x, x[4], x[5], &s)
      put_n(x, 4), put(s.reward), put(s.terminated), put(s.truncated);
    ON(cartpole_reset, "d", &rng, y) put_n(y, 4);
    ON(cartpole_observe, "4", x, y) put_n(y, 4);
    if (is("linear_policy", "ab")) put(linear_policy(a.at, b.at, a.n));
    if (is("evaluate_policy", "5d")) put(evaluate_policy(x, x[4], &rng));
    ON(annealed_search, "4ad", x[0], x[1], &x[2], x[3], script, &seen, &rng, &b, y)
      list(seen), list(b), put(y[0]), put(x[2]);
    ON(simulated_annealing, "4d", x[0], x[1], x[2], x[3], &rng, y) put_n(y, 4);
    ON(metropolis_search, "6ad", x[0], x[1], &x[2], x[3], x[4], x[5], script, &seen, &rng, &b, y)
      list(seen), list(b), put(y[0]), put(x[2]);
    ON(metropolis_annealing, "6d", x[0], x[1], x[2], x[3], x[4], x[5], &rng, y) put_n(y, 4);
    if (is("standard_normal", "d")) put(standard_normal(&rng));
    ON(cross_entropy_search, "7ad", x[0], x[1], x[2], x[3], x[4], x[5], x[6],
       script, &seen, &rng, &b, &c) list(seen), list(b), list(c);
    ON(cross_entropy_method, "6d", x[0], x[1], x[2], x[3], x[4], x[5], &rng, y) put_n(y, 4);
    ON(reinforce_cartpole_update, "9abc3", x, &x[8], a, b, c, x[9], x[10], x[11]) put_n(x, 9);
    ON(reinforce_cartpole, "4d", x[0], x[1], x[2], x[3], &rng, &a, y) list(a), put_n(y, 8);
    if (has_draws) put(used), has_draws = used = scored = seen.n = 0;
  }
}
