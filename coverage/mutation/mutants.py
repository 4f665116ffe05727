"""Makes mutants of a C file: copies in which one condition or statement of a function is changed.

It reads tokens, not syntax, and relies on the layout that clang-format gives our sources.
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

NOT_CODE = re.compile(r"""/\*.*?\*/|//[^\n]*|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'""", re.DOTALL)
FUNCTION = re.compile(r"(\w+)\((?:[^(){};]|\([^()]*\))*\)\n(\{\n.*?\n\})\n", re.DOTALL)
CONDITION = re.compile(r"\b(?:if|while) \(")
LOOP_TEST = re.compile(r"\bfor \([^;]*; ([^;]+);")

# A call or an assignment: it starts a line, and has no second word as a declaration has.
STATEMENT = re.compile(
    r"(?:(?<=[;{}):]\n)|(?<=\n\n)|(?<=else\n)|(?<= \n)) +"
    r"(?!(?:return|if|for|while|do|switch|case|default|else)\b|\(void\)|\w+ \**\w)"
    r"((?:[\w*(]|\+\+)[^;]*);"
)

# Binary operators have a blank on either side, which tells them from their unary namesakes.
SWAPS = {
    "&&": ["||"],
    "||": ["&&"],
    "==": ["!="],
    "!=": ["=="],
    "<": ["<=", ">="],
    "<=": ["<", ">"],
    ">": [">=", "<="],
    ">=": [">", "<"],
    "+": ["-"],
    "-": ["+"],
    "+=": ["-="],
    "-=": ["+="],
    "/": ["*"],
    "%": ["/"],
    "&": ["|"],
    "|": ["&"],
    "?": ["&& 0 ?", "|| 1 ?"],
}
OPERATOR = re.compile(r"(?<=\s)(?:" + "|".join(map(re.escape, SWAPS)) + r")(?=\s)")
WORD_SWAPS = {"true": "false", "false": "true", "larger": "smaller", "smaller": "larger", "!": ""}
WORD = re.compile(r"\b(?:true|false|larger|smaller)\b|!(?!=)")

Edit = tuple[int, int, str]


@dataclass(frozen=True)
class Mutant:
    path: Path
    line: int
    function: str
    change: str
    text: str

    @property
    def name(self) -> str:
        """Has no line number, so that it outlasts edits elsewhere in the file."""
        return f"{self.path} {self.function}: {self.change}"


def closing_parenthesis(code: str, start: int) -> int:
    depth = 1
    for index in range(start, len(code)):
        depth += {"(": 1, ")": -1}.get(code[index], 0)
        if depth == 0:
            return index
    raise ValueError("unbalanced parentheses")


def edits(code: str, start: int, end: int) -> Iterator[Edit]:
    for match in CONDITION.finditer(code, start, end):
        close = closing_parenthesis(code, match.end())
        yield match.end(), close, "0"
        yield match.end(), close, "1"
    for match in LOOP_TEST.finditer(code, start, end):
        yield *match.span(1), "0"
    for match in STATEMENT.finditer(code, start, end):
        yield *match.span(1), ""
    for match in OPERATOR.finditer(code, start, end):
        for other in SWAPS[match.group()]:
            yield *match.span(), other
    for match in WORD.finditer(code, start, end):
        yield *match.span(), WORD_SWAPS[match.group()]


def describe(text: str, edit: Edit) -> str:
    """The edited lines as one, with the change written [old => new]."""
    start, end, new = edit
    before = text[text.rfind("\n", 0, start) + 1 : start]
    after = text[end : text.find("\n", end)].split("/*")[0]
    return " ".join(f"{before}[{text[start:end]} => {new}]{after}".split())


def blank_out(match: re.Match[str]) -> str:
    return re.sub(r"[^\n]", " " if match.group().startswith("/") else "_", match.group())


def mutants_of(path: Path) -> list[Mutant]:
    text = path.read_text()
    code = NOT_CODE.sub(blank_out, text)
    mutants = []
    for function in FUNCTION.finditer(code):
        seen: Counter[str] = Counter()
        for start, end, new in sorted(edits(code, *function.span(2))):
            change = describe(text, (start, end, new))
            seen[change] += 1
            mutants.append(
                Mutant(
                    path=path,
                    line=text.count("\n", 0, start) + 1,
                    function=function.group(1),
                    change=change if seen[change] == 1 else f"{change} #{seen[change]}",
                    text=text[:start] + new + text[end:],
                )
            )
    return mutants
