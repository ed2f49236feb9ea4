"""Print the definitions and calls in each file of the standard library, as JSON."""

import ast
import json
import sys
import sysconfig
from collections.abc import Iterator
from pathlib import Path

# The parser under test drops these: annotations, and what an except clause catches.
TYPE_FIELDS = {"annotation", "returns", "type", "type_params"}


def describe_call(call: ast.Call) -> str:
    name = getattr(call.func, "id", getattr(call.func, "attr", ""))
    first = call.args[0] if call.args else None
    text = first.value if isinstance(first, ast.Constant) else ""
    if not isinstance(text, (str, bytes)) or not text.isascii():
        text = ""
    if isinstance(text, bytes):
        text = text.decode()
    return f"{name}/{len(call.args) + len(call.keywords)} {text}"


def outline(node: ast.AST) -> Iterator[str]:
    if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)):
        count = sum(isinstance(n, ast.arg) for n in ast.iter_child_nodes(node.args))
        yield f"def {getattr(node, 'name', '')}/{count}"
    elif isinstance(node, ast.ClassDef):
        yield f"class {node.name}"
    elif isinstance(node, ast.Call):
        yield describe_call(node)
    for field, value in ast.iter_fields(node):
        for child in value if isinstance(value, list) else [value]:
            if isinstance(child, ast.AST) and field not in TYPE_FIELDS:
                yield from outline(child)


def main(with_tests: bool) -> None:
    skipped = {"site-packages"} if with_tests else {"site-packages", "test", "tests"}
    root = Path(sysconfig.get_path("stdlib"))
    for path in sorted(root.rglob("*.py")):
        if skipped.isdisjoint(path.relative_to(root).parts):
            try:
                module = ast.parse(path.read_bytes())
            except (SyntaxError, ValueError):
                continue
            print(json.dumps({"path": str(path), "outline": list(outline(module))}))


main(bool(sys.argv[1]))
