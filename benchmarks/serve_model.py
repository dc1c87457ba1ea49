"""A loopback chat model for the benchmarks, lean enough to leave the cores to Moot.

It prints its port. A model named "1.0-a" takes 1.0 seconds to answer.
"""

import asyncio
import json
from itertools import count

FIGURES = count()


def prose() -> str:
    """240 words, never the same twice, so that no cache flatters the result."""
    point = "Point {} is that the simpler design costs less to run and isn't hard to repair."
    return " ".join(point.format(next(FIGURES)) for _ in range(15))


def fill(schema: dict) -> object:
    if "anyOf" in schema:
        return None
    if schema["type"] == "number":
        return 0.8
    if schema["type"] != "object":
        return schema.get("enum", [[] if schema["type"] == "array" else prose()])[0]
    reply = {name: fill(part) for name, part in schema["properties"].items()}
    if "ranking" in reply:
        reply["ranking"] = schema["properties"]["ranking"]["items"]["enum"]
    return reply


def completion(request: dict) -> bytes:
    schema = request.get("response_format", {}).get("json_schema", {}).get("schema")
    return envelope(request, json.dumps(fill(schema)) if schema else prose())


def envelope(request: dict, content: str) -> bytes:
    message = {"role": "assistant", "content": content}
    reply = {
        "id": "c1",
        "object": "chat.completion",
        "created": 1,
        "model": request["model"],
        "choices": [{"index": 0, "message": message, "finish_reason": "stop"}],
        "usage": {"prompt_tokens": 500, "completion_tokens": 300, "total_tokens": 800},
    }
    return json.dumps(reply).encode()


async def read_body(reader: asyncio.StreamReader) -> bytes:
    head = (await reader.readuntil(b"\r\n\r\n")).lower()
    return await reader.readexactly(int(head.split(b"content-length:")[1].split()[0]))


def respond(writer: asyncio.StreamWriter, body: bytes) -> None:
    head = b"HTTP/1.1 200 OK\r\ncontent-type: application/json\r\ncontent-length: %d\r\n\r\n"
    writer.write(head % len(body) + body)


async def answer(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    try:
        while True:
            request = json.loads(await read_body(reader))
            await asyncio.sleep(float(request["model"].partition("-")[0]))
            respond(writer, completion(request))
    except (asyncio.IncompleteReadError, ConnectionError):
        writer.close()


async def main() -> None:
    server = await asyncio.start_server(answer, "127.0.0.1", 0, backlog=2048)
    print(server.sockets[0].getsockname()[1], flush=True)
    await server.serve_forever()


if __name__ == "__main__":
    asyncio.run(main())
