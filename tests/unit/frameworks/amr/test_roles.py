import pytest

from mrp_frameworks.amr.roles import BREAKDOWN_CONVENTION, MRP_CONVENTION, SMATCH_CONVENTION, normalize_role


@pytest.mark.parametrize(
    ("role", "mrp_form", "smatch_form", "breakdown_form"),
    [
        ("ARG0", ("ARG0", False), ("ARG0", False), ("ARG0", False)),
        ("ARG0-of", ("ARG0", True), ("ARG0", True), ("ARG0", True)),
        ("mod", ("domain", True), ("domain", True), ("mod", False)),
        ("mod-of", ("domain", False), ("domain", False), ("mod", True)),
        ("consist-of", ("consist", True), ("consist-of", False), ("consist", True)),
        ("consist-of-of", ("consist", False), ("consist-of", True), ("consist", False)),
        ("prep-out-of", ("prep-out-of", False), ("prep-out-of", False), ("prep-out", True)),
        ("prep-with-of", ("prep-with-of", False), ("prep-with", True), ("prep-with", True)),
    ],
)
def test_normal_role_depends_on_convention(role, mrp_form, smatch_form, breakdown_form):
    assert normalize_role(role, MRP_CONVENTION) == mrp_form
    assert normalize_role(role, SMATCH_CONVENTION) == smatch_form
    assert normalize_role(role, BREAKDOWN_CONVENTION) == breakdown_form
