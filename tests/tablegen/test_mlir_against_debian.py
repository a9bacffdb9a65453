"""The names that are worked out from MLIR's `.td` files, against those that Debian built."""

import pytest
from bench.mlir_names import compare

from debian_sources import mlir_headers


@pytest.mark.slow
@pytest.mark.parametrize("version", [19, 22])
def test_the_names_of_a_dialect(tmp_path, version):
    result = compare(mlir_headers(version), "Func", tmp_path)
    assert result.public > 400
    assert result.found_share >= 0.98, result.missing
    assert result.invented_share < 0.01, result.invented
