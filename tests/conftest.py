"""`pytest -m quick` runs the files listed here: each tier of verify/, and the commands' front door."""

import signal

import pytest

QUICK = {
    *("test_trust", "test_certificates", "test_deadlock", "test_embedding_answers", "test_graph_kernels"),
    *("test_theorems", "test_proof_rules", "test_refusals", "test_witnesses", "test_cut_off", "test_claim"),
    *("test_library", "test_families", "test_hypercycle", "test_hex_cell", "test_cli", "test_words"),
    *("test_user_functions", "test_network_files", "test_tables", "test_nothing_dropped", "test_anynet"),
}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.stem in QUICK:
            item.add_marker(pytest.mark.quick)


def pytest_configure():
    # A shell starts a background job with Ctrl-C ignored, and the programs that tests interrupt would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)
