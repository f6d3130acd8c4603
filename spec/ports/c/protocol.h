/* The protocol of guide/protocol.md, in C11. Copy this file unchanged, and give serve() a Port.
 *
 * The functions are static inline so that a port need not use them all. */
#ifndef PROTOCOL_H
#define PROTOCOL_H

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* C11 lets a port's own header repeat this typedef. */
#ifdef FLOAT32
typedef float real;
#define PRECISION "float32"
#else
typedef double real;
#define PRECISION "float64"
#endif

#define WHITE_SPACE " \t\r\n"

typedef struct {
  real *at;
  int length;
  int capacity;
} Numbers;

/* One request and its reply. A handler uses it only through the functions below. */
typedef struct {
  Numbers fields;
  int position; /* of the next field to read */
  Numbers tape;
  bool takes_draws;
  long used;
  real (*own_draw)(void);
  Numbers scores;
  int scored;
  Numbers candidates;
  Numbers reply; /* held back, so that an error can still take its place */
  const char *error;
} Exchange;

/* A handler reads the request's fields in order, and then writes the reply's. Give each read a
 * statement of its own: C may evaluate a call's arguments in any order. */
typedef struct {
  const char *name;
  void (*handle)(Exchange *exchange);
} Operation;

typedef struct {
  const Operation *operations;
  int n_operations;
  const char *draws; /* the greeting's word: "tape", "both" or "own" */
  /* The port's own generator. With "tape", leave both out. */
  void (*seed)(uint32_t seed);
  real (*draw)(void);
} Port;

/* Memory */

static inline void *grow_memory(void *memory, size_t size) {
  void *grown = realloc(memory, size);
  if (!grown) {
    perror("realloc");
    abort();
  }
  return grown;
}

static inline void add_number(Numbers *numbers, real value) {
  if (numbers->length == numbers->capacity) {
    numbers->capacity = 2 * numbers->capacity + 16;
    numbers->at = grow_memory(numbers->at, numbers->capacity * sizeof(real));
  }
  numbers->at[numbers->length] = value;
  numbers->length++;
}

/* Errors */

/* Replies "error" and the first reason given, whatever the handler goes on to write. */
static inline void refuse(Exchange *exchange, const char *reason) {
  if (!exchange->error) {
    exchange->error = reason;
  }
}

/* Reading a request. A bad field refuses the request, and reads as 0 or as an empty list. */

static inline real read_real(Exchange *exchange) {
  if (exchange->position == exchange->fields.length) {
    refuse(exchange, "too few numbers");
    return 0;
  }
  real value = exchange->fields.at[exchange->position];
  exchange->position++;
  return value;
}

static inline int read_whole(Exchange *exchange) {
  double value = read_real(exchange);
  bool in_range = value >= 0 && value <= INT_MAX;
  if (!in_range || value != (int)value) {
    refuse(exchange, "expected a whole number");
    return 0;
  }
  return (int)value;
}

static inline void read_array(Exchange *exchange, real *values, int length) {
  for (int index = 0; index < length; index++) {
    values[index] = read_real(exchange);
  }
}

/* The result points into the request: do not grow it or free it. */
static inline Numbers read_numbers(Exchange *exchange) {
  int length = read_whole(exchange);
  if (length > exchange->fields.length - exchange->position) {
    refuse(exchange, "too few numbers");
  }
  if (exchange->error) {
    return (Numbers){0};
  }
  Numbers list = {.at = &exchange->fields.at[exchange->position], .length = length};
  exchange->position += length;
  return list;
}

/* Writing a reply */

static inline void write_number(Exchange *exchange, real value) {
  add_number(&exchange->reply, value);
}

static inline void write_array(Exchange *exchange, const real *values, int length) {
  for (int index = 0; index < length; index++) {
    write_number(exchange, values[index]);
  }
}

/* A list goes with its length in front. */
static inline void write_list(Exchange *exchange, const real *values, int length) {
  write_number(exchange, length);
  write_array(exchange, values, length);
}

/* Draws */

/* Reads draws[] for next_draw. The reply will end with `used`: the handler does not write it. */
static inline void read_draws(Exchange *exchange) {
  exchange->takes_draws = true;
  bool has_length = exchange->position < exchange->fields.length;
  if (has_length && exchange->fields.at[exchange->position] == -1) {
    exchange->position++; /* no tape, so the draws come from the port's own generator */
  } else {
    exchange->tape = read_numbers(exchange);
  }
}

static inline real next_draw(Exchange *exchange) {
  if (exchange->tape.length > 0) {
    real draw = exchange->tape.at[exchange->used % exchange->tape.length];
    exchange->used++;
    return draw;
  }
  if (!exchange->own_draw) {
    refuse(exchange, "no draws, and no generator");
    return 0;
  }
  return exchange->own_draw(); /* `used` is not judged for these draws, so they go uncounted */
}

/* Scripted scores */

/* Reads scores[] for next_score. */
static inline void read_scores(Exchange *exchange) {
  exchange->scores = read_numbers(exchange);
}

/* Stands in for a scoring function, and keeps theta for write_candidates. */
static inline real next_score(Exchange *exchange, const real *theta, int length) {
  if (exchange->scores.length == 0) {
    refuse(exchange, "no scores");
    return 0;
  }
  for (int index = 0; index < length; index++) {
    add_number(&exchange->candidates, theta[index]);
  }
  real score = exchange->scores.at[exchange->scored % exchange->scores.length];
  exchange->scored++;
  return score;
}

static inline void write_candidates(Exchange *exchange) {
  write_list(exchange, exchange->candidates.at, exchange->candidates.length);
}

/* The loop */

/* Reads a line of any length into *line, which it grows. Returns false when the input has ended. */
static inline bool read_line(char **line, int *capacity) {
  int length = 0;
  do {
    if (*capacity - length < 2) {
      *capacity = 2 * *capacity + 4096;
      *line = grow_memory(*line, *capacity);
    }
    if (!fgets(*line + length, *capacity - length, stdin)) {
      return length > 0;
    }
    length += strlen(*line + length);
  } while (length == 0 || (*line)[length - 1] != '\n');
  return true;
}

static inline void parse_fields(Exchange *exchange, const char *text) {
  text += strspn(text, WHITE_SPACE);
  while (*text != '\0') {
    const char *token_end = text + strcspn(text, WHITE_SPACE);
    char *number_end;
    double value = strtod(text, &number_end);
    if (number_end != token_end) {
      refuse(exchange, "expected a number");
      return;
    }
    add_number(&exchange->fields, value);
    text = token_end + strspn(token_end, WHITE_SPACE);
  }
}

static inline void print_reply(const Exchange *exchange) {
  if (exchange->error) {
    printf("error %s", exchange->error);
    return;
  }
  for (int index = 0; index < exchange->reply.length; index++) {
    printf("%.17g ", exchange->reply.at[index]); /* 17 digits keep every bit */
  }
  if (exchange->takes_draws) {
    printf("%ld ", exchange->used);
  }
}

static inline void answer_operation(const Port *port, const Operation *operation,
                                    const char *fields) {
  Exchange exchange = {.own_draw = port->draw};
  parse_fields(&exchange, fields);
  if (!exchange.error) {
    operation->handle(&exchange);
  }
  if (exchange.position < exchange.fields.length) {
    refuse(&exchange, "too many numbers");
  }
  print_reply(&exchange);
  free(exchange.fields.at);
  free(exchange.candidates.at);
  free(exchange.reply.at);
}

static inline void answer_hello(const Port *port) {
  printf("rlref 1 %s %s", PRECISION, port->draws);
  for (int index = 0; index < port->n_operations; index++) {
    printf(" %s", port->operations[index].name);
  }
}

/* A seed is not read as a real, because a float32 cannot hold every one. */
static inline void answer_seed(const Port *port, const char *fields) {
  char *end;
  uint32_t seed = strtoul(fields, &end, 10);
  if (end == fields) {
    printf("error expected a whole number");
    return;
  }
  port->seed(seed);
  printf("ok");
}

static inline const Operation *find_operation(const Port *port, const char *name) {
  for (int index = 0; index < port->n_operations; index++) {
    if (strcmp(port->operations[index].name, name) == 0) {
      return &port->operations[index];
    }
  }
  return NULL;
}

static inline void answer_line(const Port *port, char *line) {
  char *word = line + strspn(line, WHITE_SPACE);
  char *fields = word + strcspn(word, WHITE_SPACE);
  if (*fields != '\0') {
    *fields = '\0'; /* ends the word */
    fields++;
  }
  const Operation *operation = find_operation(port, word);
  if (operation) {
    answer_operation(port, operation, fields);
  } else if (strcmp(word, "hello") == 0) {
    answer_hello(port);
  } else if (strcmp(word, "seed") == 0 && port->seed) {
    answer_seed(port, fields);
  } else {
    printf("error unknown operation %s", word);
  }
}

/* Answers requests until the input ends. */
static inline void serve(const Port *port) {
  char *line = NULL;
  int capacity = 0;
  while (read_line(&line, &capacity)) {
    answer_line(port, line);
    putchar('\n');
    fflush(stdout); /* a pipe is buffered, and rlref is waiting for this reply */
  }
  free(line);
}

#endif
