import pytest

from liftmart_warehouse.names import is_id_name, snake_case


@pytest.mark.parametrize("header", ["CUSTOMERID", "CUSTID", "userid", "SALESORDERID", "CustomerID", "ID"])
def test_an_id_is_known_by_its_name_in_any_case(header):
    assert is_id_name(snake_case(header))


@pytest.mark.parametrize("header", ["PAID", "AMOUNTPAID", "VALID", "HYBRID", "MEDICAID", "CUSTOMERIDLE"])
def test_a_word_that_only_looks_like_an_id_is_none(header):
    assert not is_id_name(snake_case(header))
