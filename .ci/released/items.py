"""Prints Rust that compiles only while every public item of a release can be used as it was.

Usage: items.py CRATE.json...    (rustdoc's JSON, format 57, of each library of the release)
"""

import json
import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

Json = Any

# Rustdoc lists these, but no program on stable Rust relies on them.
SKIPPED_TRAITS = {
    "Drop",
    "Freeze",
    "StructuralPartialEq",
    "TrivialClone",
    "UnsafeUnpin",
}
# Rustdoc gives the path of a definition, which often leads through a private module.
FOREIGN_MODULES = [
    (
        r"(?:core|alloc)::(?:boxed|clone|cmp|default|iter|marker|option|result|string|vec)::",
        "",
    ),
    (r"(?:std|core|alloc)::(os::fd|sync::atomic|\w+)", r"std::\1::"),
    (r"serde_core::(ser|de)", r"serde::\1::"),
    (r"clap_builder", "clap::"),
    (r"(\w+)", r"\1::"),
]


def listed(parts: Iterable[str], brackets: str = "") -> str:
    text = ", ".join(parts)
    return brackets[:1] + text + brackets[1:] if text else ""


def kind_of(tagged: Json) -> tuple[str, Json]:
    return (tagged, None) if isinstance(tagged, str) else next(iter(tagged.items()))


def binder(quantified: Json) -> str:
    lifetimes = listed((each["name"] for each in quantified["generic_params"]), "<>")
    return lifetimes and f"for{lifetimes} "


class Crate:
    """One library. `public` maps the definitions of all libraries to paths that a user can write."""

    def __init__(self, file: str, public: dict[str, str]) -> None:
        self.document = json.loads(Path(file).read_text())
        self.public = public
        self.self_type = "Self"
        self.elided = "'_"
        root = self.item(self.document["root"])
        self.exports = sorted(self.walk(root, root["name"]))
        for path, id in self.exports:
            public.setdefault(self.definition(id), path)

    def item(self, id: int) -> Json:
        return self.document["index"].get(str(id))

    def definition(self, id: int) -> str:
        return "::".join(self.document["paths"][str(id)]["path"])

    def walk(self, module: Json, path: str) -> Iterator[tuple[str, int]]:
        for id in module["inner"]["module"]["items"]:
            name, use = self.item(id)["name"], self.item(id)["inner"].get("use")
            if use and use["is_glob"]:
                yield from self.walk(self.item(use["id"]), path)
                continue
            if use:
                name, id = use["name"], use["id"]
            yield f"{path}::{name}", id
            if self.item(id) and "module" in self.item(id)["inner"]:
                yield from self.walk(self.item(id), f"{path}::{name}")

    def path(self, path: Json, more: Iterable[str] = ()) -> str:
        definition = self.definition(path["id"])
        name = self.public.get(definition) or next(
            found.expand(module) + definition.rsplit("::")[-1]
            for pattern, module in FOREIGN_MODULES
            if (found := re.match(pattern, definition))
        )
        kind, given = kind_of(path["args"] or "none")
        if kind == "parenthesized":
            return f"{name}({listed(map(self.type, given['inputs']))}){self.returns(given)}"
        arguments = []
        for kind, value in map(kind_of, given["args"] if given else []):
            if kind == "lifetime":
                arguments.append(self.lifetime(value))
            else:
                arguments.append(self.type(value) if kind == "type" else value["expr"])
        for each in given["constraints"] if given else []:
            kind, binding = kind_of(each["binding"])
            terms = (
                f" = {self.type(binding['type'])}"
                if kind == "equality"
                else f": {self.bounds(binding)}"
            )
            arguments.append(each["name"] + terms)
        return name + listed([*arguments, *more], "<>")

    def lifetime(self, name: str | None) -> str:
        return self.elided if name in (None, "'_") else str(name)

    def returns(self, signature: Json) -> str:
        return f" -> {self.type(signature['output'])}" if signature["output"] else ""

    def type(self, type: Json) -> str:
        match kind_of(type):
            case "resolved_path", path:
                return self.path(path)
            case "generic", "Self":
                return self.self_type
            case "generic" | "primitive", name:
                return "!" if name == "never" else str(name)
            case "tuple", parts:
                return "(" + "".join(f"{self.type(part)}," for part in parts) + ")"
            case "slice", element:
                return f"[{self.type(element)}]"
            case "array", array:
                return f"[{self.type(array['type'])}; {array['len']}]"
            case "borrowed_ref", reference:
                target = self.type(reference["type"])
                target = (
                    f"({target})" if target.startswith(("dyn ", "impl ")) else target
                )
                start = f"&{self.lifetime(reference['lifetime'])} ".replace("'_ ", "")
                return start + ("mut " if reference["is_mutable"] else "") + target
            case "impl_trait", bounds:
                return f"impl {self.bounds(bounds)}"
            case "dyn_trait", dyn:
                traits = [self.path(each["trait"]) for each in dyn["traits"]]
                return "dyn " + " + ".join(filter(None, [*traits, dyn["lifetime"]]))
            case "function_pointer", pointer:
                inputs = listed(self.type(type) for _, type in pointer["sig"]["inputs"])
                return f"{binder(pointer)}fn({inputs}){self.returns(pointer['sig'])}"
            case "qualified_path", path:
                owner, trait = self.type(path["self_type"]), path["trait"]
                owner = f"<{owner} as {self.path(trait)}>" if trait["path"] else owner
                return f"{owner}::{path['name']}"
        raise NotImplementedError(type)

    def bounds(self, bounds: Json) -> str:
        texts = []
        for kind, bound in map(kind_of, bounds):
            if kind == "trait_bound":
                start = binder(bound) + "?" * (bound["modifier"] == "maybe")
                texts.append(start + self.path(bound["trait"]))
            elif kind == "use":
                texts.append(f"use<{listed(kind_of(each)[1] for each in bound)}>")
            else:
                texts.append(self.lifetime(bound))
        return " + ".join(texts)

    def generics(self, *all: Json) -> tuple[list[str], list[str], list[str]]:
        """The parameters as they are declared, their names, and the `where` clauses."""
        declared, names, clauses = [], [], []
        parameters = [parameter for each in all for parameter in each["params"]]
        for parameter in sorted(
            parameters, key=lambda each: "lifetime" not in each["kind"]
        ):
            name, (kind, terms) = parameter["name"], kind_of(parameter["kind"])
            if terms.get("is_synthetic") or name == "'_":
                continue
            names.append(name)
            if kind == "const":
                declared.append(f"const {name}: {self.type(terms['type'])}")
            else:
                bounds = self.bounds(terms.get("bounds", [])) or "+".join(
                    terms.get("outlives", [])
                )
                declared.append(f"{name}: {bounds}" if bounds else name)
        for clause in (clause for each in all for clause in each["where_predicates"]):
            bound = clause["bound_predicate"]
            clauses.append(
                f"{binder(bound)}{self.type(bound['type'])}: {self.bounds(bound['bounds'])}"
            )
        return declared, names, clauses

    def head(
        self, generics: list[Json], inputs: str, output: str = "", name: str = "f"
    ) -> str:
        declared, _, clauses = self.generics(*generics)
        declared = ["'own"] * ("'own" in inputs) + declared
        where = f" where {listed(clauses)}" if clauses else ""
        return f"fn {name}{listed(declared, '<>')}({inputs}){output}{where}"

    def turbofish(self, generics: Json) -> str:
        types = listed(
            (name for name in self.generics(generics)[1] if name[0] != "'"), "<>"
        )
        return types and f"::{types}"

    def call(self, path: str, function: Json, *outer: Json) -> str:
        """A function with the same signature, which calls it."""
        inputs = function["sig"]["inputs"]
        types = [self.type(type) for _, type in inputs]
        if inputs and inputs[0][0] == "self" and re.match("&[^']", types[0]):
            types[0], self.elided = f"&'own {types[0][1:]}", "'own"
        output, self.elided = self.returns(function["sig"]), "'_"
        typed = listed(f"a{number}: {type}" for number, type in enumerate(types))
        head = self.head([*outer, function["generics"]], typed, output)
        given = listed(f"a{number}" for number in range(len(types)))
        call = f"{path}{self.turbofish(function['generics'])}({given})"
        return (
            "const " if function["header"]["is_const"] else ""
        ) + f"{head} {{ {call} }}"

    def pattern(self, path: str, item: Json) -> str:
        """A match arm that names a struct's or a variant's fields, with their types."""
        kind, shape = kind_of(kind_of(item["inner"])[1]["kind"])
        ids = shape if kind == "tuple" else shape["fields"] if shape else []
        fields = [self.item(id) for id in ids if id is not None]
        is_open = "non_exhaustive" in item["attrs"] or None in ids
        is_open = is_open or (
            kind != "tuple" and shape and shape["has_stripped_fields"]
        )
        names = [f"a{number}" for number in range(len(fields))]
        if kind == "tuple" and not is_open:
            path += f"({listed(names)})"
        elif shape or is_open:
            named = [f"{field['name']}: {name}" for field, name in zip(fields, names)]
            path += f" {{ {listed(named + ['..'] * bool(is_open))} }}"
        types = listed(
            f"&{self.type(field['inner']['struct_field'])}" for field in fields
        )
        check = f"let _: ({types},) = ({listed(names)},);" if fields else ""
        return f"{path} => {{ {check} }}"

    def implementations(self, ids: list[int], own: Json = None) -> Iterator[str]:
        demands = defaultdict(list)
        for block in (self.item(id)["inner"]["impl"] for id in ids):
            if block["blanket_impl"] or block["is_negative"]:
                continue
            self.self_type, generics = self.type(block["for"]), block["generics"]
            # Rustdoc leaves the type's own bounds out of the traits that the compiler implements.
            if block["is_synthetic"] and not generics["where_predicates"]:
                generics = own
            members = [
                (each["name"], *kind_of(each["inner"]))
                for each in map(self.item, block["items"])
                if each
            ]
            if not block["trait"]:
                for name, kind, member in members:
                    path = f"<{self.self_type}>::{name}"
                    if kind == "function":
                        yield self.call(path, member, generics)
                    else:
                        yield f"{self.head([generics], '')} {{ let _: {self.type(member['type'])} = {path}; }}"
            elif (
                self.definition(block["trait"]["id"]).rsplit("::")[-1]
                not in SKIPPED_TRAITS
            ):
                types = [
                    f"{name} = {self.type(member['type'])}"
                    for name, kind, member in members
                    if kind == "assoc_type"
                ]
                key = (
                    self.head([generics], ""),
                    self.turbofish(generics),
                    self.self_type,
                )
                demands[key].append(self.path(block["trait"], types))
        for (head, turbofish, type), traits in demands.items():
            demand = re.sub(r"'_\b", "'static", f"{type}: {' + '.join(traits)}")
            demand = re.sub(r"&(?!')", "&'static ", demand)
            demanding = head.replace("fn f", "fn g", 1) + (
                ", " if " where " in head else " where "
            )
            yield f"{demanding}{demand} {{}} {head} {{ g{turbofish}() }}"

    def implementers(self, path: str, trait: Json) -> Iterator[str]:
        """A user's type that implements the trait: with the required items, then with all."""
        self.self_type = "Self"
        required: list[str] = []
        provided: list[str] = []
        for each in map(self.item, trait["items"]):
            name, (kind, member) = each["name"], kind_of(each["inner"])
            if kind == "function":
                inputs = listed(
                    f"{name}: {self.type(type)}"
                    for name, type in member["sig"]["inputs"]
                )
                head = self.head(
                    [member["generics"]], inputs, self.returns(member["sig"]), name
                )
                text, has_default = f"{head} {{ loop {{}} }}", member["has_body"]
            elif kind == "assoc_type":
                text, has_default = f"type {name} = Inner::{name};", False
            else:
                text = f"const {name}: {self.type(member['type'])} = Inner::{name};"
                has_default = member["value"] is not None
            (provided if has_default else required).append(text)
        start = f"struct Own<Inner>(Inner); impl<Inner: {path}> {path} for Own<Inner>"
        for members in [required] + [required + provided] * bool(provided):
            yield f"{start} where Self: {self.bounds(trait['bounds'])} {{ {' '.join(members)} }}"

    def uses(self, path: str, item: Json) -> Iterator[str]:
        kind, inner = kind_of(item["inner"])
        if kind in ("struct", "enum", "type_alias"):
            self.self_type = path + listed(self.generics(inner["generics"])[1], "<>")
        if kind in ("struct", "enum"):
            variants = map(self.item, inner.get("variants", []))
            arms = [self.pattern(f"{path}::{each['name']}", each) for each in variants]
            if kind == "struct":
                arms = [self.pattern(path, item)]
            elif "non_exhaustive" in item["attrs"]:
                arms.append("_ => {}")
            head = self.head([inner["generics"]], f"value: &{self.self_type}")
            yield f"{head} {{ match value {{ {' '.join(arms)} }} }}"
            yield from self.implementations(inner["impls"], inner["generics"])
        elif kind == "type_alias":
            output = f" -> {self.type(inner['type'])}"
            # An alias need not declare the bounds that its target demands.
            bounds = listed(map(": ".join, re.findall(r"<(\w+) as ([\w:]+)>", output)))
            output += bounds and f" where {bounds}"
            yield f"{self.head([inner['generics']], f'value: {self.self_type}', output)} {{ value }}"
        elif kind == "trait":
            yield from self.implementers(path, inner)
            yield from self.implementations(inner["implementations"])
        elif kind == "function":
            yield self.call(path, inner)
        elif kind == "constant":
            yield f"const VALUE: {self.type(inner['type'])} = {path};"
        elif kind != "module":
            raise NotImplementedError(path)


def main() -> None:
    public: dict[str, str] = {}
    crates = [Crate(file, public) for file in sys.argv[1:]]
    lines = ["// Written by .ci/released/items.py. Never change it."]
    for crate in crates:
        for path, id in crate.exports:
            lines.append(f"use {path} as _;")
            if crate.item(id):
                lines += [
                    f"const _: () = {{ {use} }};"
                    for use in crate.uses(path, crate.item(id))
                ]
    print("\n".join(dict.fromkeys(lines)))


main()
