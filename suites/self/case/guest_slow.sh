#!/bin/bash
# The notes on high-bandwidth pages, on a kernel with a real such node.
# shellcheck source=suites/self/guest/guest.sh
source "$(dirname "$0")/../guest/guest.sh"

test_the_reference_lands_on_the_node_and_then_gives_null() {
    need_guest
    run 0 "$OMPACT" check reference --vm --filter 'high_bandwidth/*' --output all.json
    holds all.json '.subjects[0].results[0].observed | test("16 of 16 pages on node 1, which has only memory")'
    holds all.json '.subjects[0].results[1].observed | test("^with null_fb, NULL after [0-9.]+ MiB$")'
}

run_tests
