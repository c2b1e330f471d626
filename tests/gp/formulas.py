"""Random programs for property tests."""

from hypothesis import strategies as st

from liftmart_analytics.gp import program as p

CONSTANTS = st.sampled_from([-1e18, -3.5, -1, 0, 1e-30, 0.1, 1, 2, 19.99, 1e9])


def programs(terminals, operators, constants=CONSTANTS):
    variables = st.integers(0, terminals - 1).map(p.terminal)
    leaves = st.one_of(variables, variables, constants.map(lambda value: p.constant(value, 7)))

    def branch(children):
        return st.sampled_from(operators).flatmap(
            lambda operator: st.tuples(*[children] * p.ARITY[operator]).map(
                lambda parts: (*sum(parts, ()), operator)
            )
        )

    trees = st.recursive(leaves.map(lambda node: (node,)), branch, max_leaves=12)
    sums = st.lists(
        st.tuples(leaves.map(lambda node: (node,)) | trees, constants), min_size=2, max_size=4
    ).map(lambda terms: p.weighted_sum(*zip(*terms, strict=True)))
    return (trees | sums).filter(lambda program: p.is_within_limits(program, 100))
