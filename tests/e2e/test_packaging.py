"""Our versions, specifiers and markers against Python's `packaging`, on generated cases."""

import json
import os
import random
import subprocess
import sys

import pytest
from systems import BUILD

# It runs in a process of its own, since pytest has imported Debian's older `packaging`.
ORACLE = """
import json, sys
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name
from packaging.version import Version
def flag(value):
    return "yes" if value else "no"
def answer(kind, a, b, system="", extra=""):
    if kind == "order":
        return "less" if Version(a) < Version(b) else "same" if Version(a) == Version(b) else "more"
    if kind == "allows":
        return flag(SpecifierSet(a).contains(b, prereleases=True))
    read, windows = Requirement(a), system == "windows"
    values = {"python_version": b.rsplit(".", 1)[0], "python_full_version": b, "extra": extra,
              "sys_platform": "win32" if windows else "linux",
              "os_name": "nt" if windows else "posix",
              "platform_system": "Windows" if windows else "Linux",
              "platform_machine": "AMD64" if windows else "x86_64"}
    extras = ",".join(sorted(map(canonicalize_name, read.extras)))
    holds = read.marker is None or read.marker.evaluate(values)
    parts = [canonicalize_name(read.name), extras, read.url or ""]
    return " ".join([*parts, flag(read.specifier.contains("1.1")), flag(holds)])
for case in json.load(sys.stdin):
    try:
        print(answer(*case))
    except ValueError:
        print("invalid")
"""
SIGNS = ["==", "!=", "<", "<=", ">", ">=", "~="]
TEXTS = {
    "sys_platform": ["linux", "win32", "darwin", "linux darwin"],
    "os_name": ["nt", "posix"],
    "platform_system": ["Linux", "Windows", "linux"],
    "platform_machine": ["x86_64", "AMD64", "arm64 aarch64"],
    "extra": ["and_cuda", "And-CUDA", "test"],
}


class Cases(random.Random):
    def rarely(self, *choices, chance=0.2):
        return self.choice(choices) if self.random() < chance else ""

    def version(self):
        numbers = ".".join(self.choices(["0", "1", "1", "2", "01"], k=self.randint(1, 3)))
        parts = [self.rarely("v", "1!", "0!", chance=0.05), numbers]
        parts += [self.rarely("a1", "b", "rc1", ".RC2", "-alpha.1", "c1", "pre_2")]
        parts += [self.rarely(".post1", "-1", "post", ".rev2", "_r1")]
        parts += [
            self.rarely(".dev0", "dev", "-dev1"),
            self.rarely("+cu11", "+1", "+a.2", chance=0.1),
        ]
        return "".join(parts) + self.rarely("x", ".", "+", "..1", chance=0.02)

    def specifiers(self):
        def one():
            sign = self.choice([*SIGNS, "==="]) if self.random() < 0.98 else "="
            return sign + self.rarely(" ") + self.version() + self.rarely(".*", chance=0.15)

        return self.choice([",", " , "]).join(one() for _ in range(self.choice([1, 1, 2])))

    def marker(self, depth=0):
        if depth < 3 and self.random() < 0.4:
            both = self.marker(depth + 1) + self.choice([" and ", " or "]) + self.marker(depth + 1)
            return self.choice([both, f"({both})"])
        if self.random() < 0.5:
            name, sign = self.choice(["python_version", "python_full_version"]), self.choice(SIGNS)
            text = self.choice(["3.8", "3.10", "3.9.2", "3.10.0", "3.7", "2.7"])
        else:
            name, sign = self.choice(list(TEXTS)), self.choice(["==", "!=", " in ", " not in "])
            text = self.choice(TEXTS[name])
        sides = [name + self.rarely("x", chance=0.01), self.choice(["'{}'", '"{}"']).format(text)]
        return (self.rarely(" ") + sign).join(sides[:: self.choice([1, 1, -1])])

    def requirement(self):
        name = self.choice(["a", "Py_Thing", "a.b--c"]) + self.rarely("-", " b", chance=0.02)
        name += self.rarely("[x]", " [a_b, c]", "[]", "[a b]")
        limits = self.specifiers().replace("===", "==")
        rest = self.choice(["", limits, f" ({limits})", " @ https://h/a;b.zip "])
        return name + rest + self.rarely(";" + self.marker(), "; " + self.marker(), chance=0.7)

    def questions(self, count):
        for _ in range(count):
            yield "order", self.version(), self.version()
            yield "allows", self.specifiers(), self.version()
            python = self.choice(["3.7.9", "3.9.2", "3.10.0", "3.12.1"])
            place = self.choice(["linux", "windows"]), self.choice(["", "and-cuda"])
            yield "line", self.requirement(), python, *place


@pytest.fixture(scope="module")
def oracle(tmp_path_factory):
    folder = tmp_path_factory.mktemp("packaging")
    install = ["install", "--quiet", "--target", folder, "packaging==26.4"]
    subprocess.run([sys.executable, "-m", "pip", *install], check=True)
    cases = list(Cases(13).questions(10000))
    variables = {**os.environ, "PYTHONPATH": str(folder)}
    asked = {"input": json.dumps(cases), "env": variables, "text": True}
    return cases, subprocess.check_output([sys.executable, "-c", ORACLE], **asked).splitlines()


def test_every_answer_is_packagings(fresh, oracle, tmp_path):
    cases, theirs = oracle
    (tmp_path / "cases").write_text("\n".join("\t".join(case) for case in cases))
    program = BUILD / fresh.name / ("test_requirements" + fresh.program.suffix)
    ours = fresh.execute(program, fresh.path(tmp_path / "cases"), env=fresh.variables())
    answers = zip(cases, ours.out.splitlines(), theirs, strict=True)
    assert [one for one in answers if one[1] != one[2]][:10] == []
    assert all(theirs.count(word) > 200 for word in ("less", "same", "yes", "no", "invalid"))
