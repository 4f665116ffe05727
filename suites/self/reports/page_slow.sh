#!/usr/bin/env bash
# The HTML page, in a real browser.
# shellcheck source=suites/self/lib.sh
source "$(dirname "$0")/../lib.sh"
# shellcheck source=suites/self/reports/samples.sh
source "$ROOT/suites/self/reports/samples.sh"
# shellcheck source=suites/self/reports/browser.sh
source "$ROOT/suites/self/reports/browser.sh"

shown_rules() {
    browser_value "\$\$('tbody tr:not([hidden]) code').map((c) => c.textContent).join(' ')"
}

test_it_works_by_keyboard_alone() {
    results r.json "$(mixed libx.so)" "$(subject gcc 'a pool.limit pass' 'b alloc.lifetime fail')"
    run 1 "$OMPACT" report r.json --output page.html
    browser_start
    browser_open page.html 1200 800

    browser_press Tab Tab Tab pool # Past the two cards, into the search.
    same "$(shown_rules)" '"pool.limit pool.overhead"'
    browser_open page.html 1200 800
    browser_press Tab Tab Tab Tab Where
    same "$(shown_rules)" '"pool.limit"'
    browser_press Up Up Up
    same "$(shown_rules)" '"pool.limit alloc.lifetime"'

    browser_press Tab Tab Tab Enter
    browser_holds "\$('dialog').open && \$('dialog h2').textContent == 'pool.limit'"
    browser_holds "/memkind.hbw once[^]*--filter pool.limit@hbw[^]*int main/.test(\$('dialog').innerText)"
    browser_press Escape Right Down Enter
    browser_holds "/gcc[^]*outlives the thread/.test(\$('dialog').innerText)"
    browser_press Escape
    browser_holds "!\$('dialog').open && document.activeElement.title == 'defect in 1 of 1'"
    browser_saw_no_error
}

test_a_large_matrix_is_small_and_fits_a_phone() {
    large r.json 30 1000
    run 1 "$OMPACT" report r.json --output page.html
    (($(wc -c <page.html) < 1500000)) || fail "the page has grown to $(wc -c <page.html) bytes"
    browser_start
    browser_open page.html 360 740
    browser_holds "\$\$('td button').length == 30 * \$\$('tbody tr').length"
    browser_holds "document.documentElement.scrollWidth <= innerWidth"
    browser_value "\$('[name=subjects]').focus()" >/dev/null
    browser_press 'libomp-7 libomp-29' Tab Right Enter
    same "$(browser_value "\$\$('thead th:not([hidden]) a').map((a) => a.textContent)")" \
        '["libomp-7","libomp-29"]'
    browser_holds "\$('dialog').innerText.includes('/opt/libomp-29/')"
    browser_holds "\$('#evidence-body').scrollWidth <= innerWidth"
    browser_saw_no_error
}

test_markup_in_results_stays_text() {
    local hostile="</script><!--<script><img src=x onerror='window.hit=1'>]]>&amp;"
    local fields="\"observed\": \"$hostile\", \"program\": \"$hostile\""
    results r.json "$(subject "\\\"$hostile" "<b>case</b> <i>rule fail $fields")"
    run 1 "$OMPACT" report r.json --output page.html
    browser_start
    browser_open page.html 1200 800
    browser_value "\$('td button').click()" >/dev/null
    browser_holds "!window.hit && !\$('img') && \$('dialog h2').textContent == '<i>rule'"
    same "$(browser_value "\$('pre.program').textContent")" "\"$hostile\""
    same "$(browser_value "\$('thead a').title")" "\"\\\"$hostile\""
    browser_saw_no_error
}

run_tests
