# shellcheck shell=bash
# Drives headless Chromium through ChromeDriver, for tests of HTML pages. Source it after lib.sh.

# webdriver PATH [JSON]: posts to the session, and prints the value of the answer.
webdriver() {
    local answer
    answer=$(curl -sS --noproxy '*' --fail-with-body --max-time 120 -d "${2:-"{}"}" "$SESSION$1") ||
        fail "WebDriver $1: $answer" >&2
    jq -c .value <<<"$answer"
}

browser_stop() {
    [[ $SESSION != */session/* ]] || curl -s --noproxy '*' -X DELETE "$SESSION" >/dev/null || true
    kill "$DRIVER" 2>/dev/null || true
    wait "$DRIVER" || true
}

# The browser lasts until the test ends.
browser_start() {
    need chromium
    need chromedriver
    need curl
    local port='' line flags=(--headless --disable-gpu --disable-quic --no-first-run --disable-sync
        --disable-background-networking --disable-component-update --disable-dev-shm-usage
        "--user-data-dir=$SCRATCH/profile")
    ((EUID != 0)) || flags+=(--no-sandbox)

    mkfifo "$SCRATCH/driver"
    HOME=$SCRATCH chromedriver --port=0 >"$SCRATCH/driver" 2>&1 &
    DRIVER=$! SESSION=
    trap browser_stop EXIT
    exec {DRIVER_OUTPUT}<"$SCRATCH/driver"
    while [[ -z $port ]] && read -r -t 120 -u "$DRIVER_OUTPUT" line; do
        [[ ! $line =~ successfully\ on\ port\ ([0-9]+) ]] || port=${BASH_REMATCH[1]}
    done
    [[ -n $port ]] || fail "chromedriver did not start"

    SESSION=http://127.0.0.1:$port/session
    SESSION+=/$(webdriver '' "$(printf '%s\n' "${flags[@]}" |
        jq -Rn --arg binary "$(command -v chromium)" '{capabilities: {alwaysMatch: {
            "goog:loggingPrefs": {browser: "SEVERE"},
            "goog:chromeOptions": {binary: $binary, args: [inputs]}}}}')" | jq -r .sessionId)
}

# browser_open FILE WIDTH HEIGHT
browser_open() {
    webdriver /goog/cdp/execute "{\"cmd\": \"Emulation.setDeviceMetricsOverride\", \"params\":
        {\"width\": $2, \"height\": $3, \"deviceScaleFactor\": 1, \"mobile\": false}}" >/dev/null
    webdriver /url "$(jq -n --arg url "file://$(realpath "$1")" '{url: $url}')" >/dev/null
}

# browser_value EXPRESSION: prints it as JSON. $ and $$ select elements.
browser_value() {
    # shellcheck disable=SC2016 # The dollars are JavaScript's.
    webdriver /execute/sync "$(jq -n --arg code "$1" '{args: [], script: (
        "const $ = (s) => document.querySelector(s), $$ = (s) => [...document.querySelectorAll(s)];"
        + "return " + $code)}')"
}

# browser_holds EXPRESSION
browser_holds() {
    [[ $(browser_value "Boolean($1)") == true ]] || fail "not true in the page: $1"
}

# browser_press KEY...: each is Tab, Enter, Escape, Left, Up, Right, Down, or text to type.
browser_press() {
    webdriver /actions "$(jq -n --args '
        {Tab: "\ue004", Enter: "\ue007", Escape: "\ue00c", Left: "\ue012", Up: "\ue013",
         Right: "\ue014", Down: "\ue015"} as $named |
        {actions: [{type: "key", id: "keyboard", actions: [
            $ARGS.positional[] | ($named[.] // .) / "" | .[] |
            {type: "keyDown", value: .}, {type: "keyUp", value: .}]}]}' "$@")" >/dev/null
}

# Fails if a script went wrong, or the page tried to load anything.
browser_saw_no_error() {
    same "$(webdriver /se/log '{"type": "browser"}')" '[]'
}

# browser_screenshot FILE.png
browser_screenshot() {
    curl -sS --noproxy '*' "$SESSION/screenshot" | jq -r .value | base64 -d >"$1"
}
