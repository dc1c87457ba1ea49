"""What each provider refuses in a JSON Schema. Each function yields its objections."""

_EVERYWHERE = {"type", "properties", "required", "additionalProperties", "items", "enum", "anyOf"}
_EVERYWHERE |= {"title", "description"}
_BOUNDS = {"minimum", "maximum", "minItems", "maxItems"}


def parts(schema):
    yield schema
    inner = [*schema.get("properties", {}).values(), *schema.get("anyOf", ())]
    for part in inner + ([schema["items"]] if "items" in schema else []):
        yield from parts(part)


def _common(schema, keywords):
    for part in parts(schema):
        for keyword in part.keys() - keywords:
            yield f"Invalid schema: '{keyword}' is not permitted."
        if part.get("enum") == []:
            yield "Invalid schema: an enum is empty."
        if part.get("type") == "array" and "items" not in part:
            yield "Invalid schema: array schema missing items."


def _closed(schema):
    for part in parts(schema):
        if part.get("type") == "object" and part.get("additionalProperties") is not False:
            yield "Invalid schema: 'additionalProperties' must be false."


def openai_strict(schema):
    yield from _common(schema, _EVERYWHERE | _BOUNDS | {"pattern", "format", "const"})
    yield from _closed(schema)
    if schema.get("type") != "object":
        yield "Invalid schema: the root must be an object."
    values = [value for part in parts(schema) for value in part.get("enum", ())]
    if len(values) > 1000:
        yield "Invalid schema: too many enum values."
    for character in set('"\n') & set("".join(map(str, values))):
        yield f"Invalid schema: {character!r} is not allowed in string literals (strict=true)."
    for part in parts(schema):
        if set(part.get("required", ())) != set(part.get("properties", ())):
            yield "Invalid schema: 'required' must include every key in properties."


def anthropic(schema):
    yield from _common(schema, _EVERYWHERE | {"pattern", "format", "const", "minItems"})
    yield from _closed(schema)
    unions = [part for part in parts(schema) if "anyOf" in part]
    if any(part.keys() & {"type", "properties"} for part in unions):
        yield "Invalid schema: anyOf can't stand beside type or properties."
    if len(unions) > 16:
        yield "Schema is too complex for compilation."


def google(schema):
    yield from _common(schema, _EVERYWHERE | _BOUNDS | {"format", "propertyOrdering"})


def openapi(schema):
    """What OpenRouter passes on to Gemini."""
    yield from _common(schema, _EVERYWHERE - {"anyOf"} | _BOUNDS | {"nullable"})
    for part in parts(schema):
        if not all(isinstance(value, str) for value in part.get("enum", ())):
            yield "Invalid schema: enum is only allowed for STRING type."
