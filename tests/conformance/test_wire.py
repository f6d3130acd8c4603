import io
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rlref.conformance.subjects.shared.cases import Refusal
from rlref.conformance.subjects.shared.precision import FLOAT32, FLOAT64
from rlref.conformance.subjects.table import OPERATIONS
from rlref.conformance.targets.functions import wire
from rlref.conformance.targets.functions.port import Declaration
from rlref.conformance.targets.functions.serve import reference_port, reply_to, serve

operations = st.sampled_from(list(OPERATIONS.values()))
numerals = st.sampled_from(["0", "1", "2", "-1", "0.5", "4", "1e308", "nan", "-inf", "1e9"])
token_lines = st.lists(numerals | st.text(max_size=4), max_size=24).map(" ".join)
PORT = reference_port()


@st.composite
def values_of(draw, fields, reals):
    def value(field):
        number = st.integers(-1, 3) if field.kind == "integer" else reals
        if field.scalar:
            return draw(number)
        return tuple(draw(st.lists(number, min_size=field.size or 0, max_size=field.size or 9)))

    return {field.name: value(field) for field in fields}


@given(operations, st.data())
def test_requests_and_replies_survive_the_wire(operation, data):
    request = data.draw(values_of(operation.request, st.floats(allow_nan=False)))
    assert wire.read_request(wire.write_request(operation, request)) == (operation, request)
    reply = data.draw(values_of(operation.reply, st.floats(allow_nan=False, width=32)))
    assert wire.read_reply(operation, wire.write_reply(operation, reply), FLOAT64) == reply


@given(operations, token_lines | st.text(), st.sampled_from([FLOAT32, FLOAT64]))
def test_any_reply_is_read_whole_or_called_garbled(operation, line, precision):
    try:
        answer = wire.read_reply(operation, line, precision)
    except wire.Garbled as error:
        assert str(error)
    else:
        assert isinstance(answer, Refusal) or list(answer) == [f.name for f in operation.reply]


@given(st.sampled_from([*OPERATIONS, "seed", "hello", ""]), token_lines)
def test_any_line_to_serve_gets_one_line_back(word, rest):
    assert len(reply_to(PORT, f"{word} {rest}").splitlines()) == 1


@given(operations, st.data())
def test_any_well_formed_request_gets_an_answer_or_a_reason(operation, data):
    request = data.draw(values_of(operation.request, st.floats(0, 1) | st.floats()))
    answer = wire.read_reply(
        operation, reply_to(PORT, wire.write_request(operation, request)), FLOAT64
    )
    assert answer.reason if isinstance(answer, Refusal) else answer


@given(st.binary())
def test_serve_answers_every_line_of_any_bytes(data):
    replies = io.BytesIO()
    serve(PORT, io.BytesIO(data), replies)
    assert replies.getvalue().count(b"\n") == len(io.BytesIO(data).readlines())


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("exact_value 2", "p must be from 0 to 1"),
        ("cartpole_reset 1 0.5", "spent tape"),
        ("corridor_step 0.5 1", "s must be whole"),
        ("reinforce_corridor 1e9 0.1 0 0.5 10 -1", "n_episodes must be at most"),
        ("reinforce_corridor 99999 0.1 0 0.5 99999 -1", "product"),
        ("annealed_search 1 2 1 1 1 5 -1", "scores must be a list of 3"),
    ],
)
def test_serve_names_the_cause_of_a_bad_request(line, reason):
    reply = reply_to(PORT, line)
    assert reply.startswith("error ")
    assert reason in reply


@pytest.mark.parametrize(
    ("value", "spellings"),
    [
        (-math.inf, "-inf -Inf -INF -Infinity -∞ −∞ -1.#INF -1.#INF00 -Inf32"),
        (1.5, "1.5 +1.5 1.5e0 1.5E+000 15e-1 1.5D+00 1.5f0 0x1.8p+0 .15E1"),
        (1, "1 1. true True"),
        (math.nan, "nan NaN -nan -nan(ind) -1.#IND 1.#QNAN NaN32"),
    ],
)
def test_each_languages_spelling_is_read(value, spellings):
    np.testing.assert_array_equal(wire.read_numbers(spellings.split()), value)


@given(st.floats(width=32, allow_nan=False))
def test_a_float32s_shortest_text_is_read_as_that_float32(value):
    reply = wire.read_reply(OPERATIONS["exact_value"], str(np.float32(value)), FLOAT32)
    assert reply == {"value": value}


def test_a_greeting_says_where_each_operations_draws_come_from():
    line = "rlref 1 float32 tape exact_value both cartpole_reset own standard_normal"
    exact, own = {"exact_value", "cartpole_reset"}, {"cartpole_reset", "standard_normal"}
    assert wire.read_declaration(line) == Declaration(FLOAT32, exact, own, takes_a_seed=True)
    assert wire.write_declaration(wire.read_declaration(line)) == line
