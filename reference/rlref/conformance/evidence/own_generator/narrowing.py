"""What can still be asked of a port's own generator when the port fixes some parameters."""

from rlref.conformance.subjects.shared.inputs import Inputs
from rlref.conformance.subjects.shared.operation import MOST_GROWTH, Operation
from rlref.conformance.subjects.shared.own_generator import OwnGenerator
from rlref.conformance.subjects.shared.samples import Sampling


def askable(own: OwnGenerator, operation: Operation) -> OwnGenerator:
    if not operation.fixed:
        return own

    def keeps_its_sizes(inputs: Inputs) -> bool:
        return all(field.kind != "integer" for field in operation.changed_by_fixing(inputs))

    def is_sound(sampling: Sampling) -> bool:
        """An exact measure was worked out for its own inputs. A model is sampled on any."""
        if sampling.exact:
            return not operation.changed_by_fixing(sampling.inputs)
        return keeps_its_sizes(sampling.inputs)

    samples, stand_ins = (list(filter(is_sound, each)) for each in (own.samples, own.stand_ins))
    implications, scripts = own.implications, own.scripts
    if implications:
        implications = implications._replace(
            inputs=[each for each in implications.inputs if operation.growth(each) <= MOST_GROWTH],
            extreme_inputs=list(filter(keeps_its_sizes, implications.extreme_inputs)),
            are_complete=False,  # their inputs were chosen to show each rule, and have moved
        )
    if scripts:
        kept = [each for each in scripts.scripts if not operation.changed_by_fixing(each.inputs)]
        scripts = scripts._replace(scripts=kept, are_complete=False) if kept else None
    return OwnGenerator(samples, stand_ins, implications, own.lending, scripts)
