"""End an AG2 group chat when it has nothing left to say.

    pip install "ag2<1"
    python examples/ag2_moderator.py llama3.2 http://localhost:11434/v1

The arguments are a model and its OpenAI-compatible server. A key, if it needs one, goes in API_KEY.
"""

import os
import sys

from autogen import ConversableAgent, GroupChat, GroupChatManager, LLMConfig

from moot import Moderator

QUESTION = "Should we move the help desk to a four-day week?"
ROLES = {"Ana": "runs the help desk", "Ben": "controls the budget", "Chi": "plans the rota"}


def main(model: str, url: str) -> GroupChat:
    config = LLMConfig({"model": model, "base_url": url, "api_key": os.getenv("API_KEY", "none")})
    agents = [
        ConversableAgent(
            name,
            system_message=f"You are {name}, who {role}. Reply in a sentence or two.",
            llm_config=config,
            human_input_mode="NEVER",
        )
        for name, role in ROLES.items()
    ]
    moderator = Moderator(QUESTION, members=ROLES)

    def next_speaker(last_speaker: ConversableAgent, chat: GroupChat) -> str | None:
        """AG2 calls this once after each message, and ends the chat if it returns None."""
        if len(chat.messages) > 1:  # The first message is the question.
            ruling = moderator.add_message(chat.messages[-1])
            if ruling.stop:
                print(f"Stopped for {ruling.cause.kind}: {ruling.cause.reason}")
                return None
        return "round_robin"

    chat = GroupChat(agents, messages=[], max_round=30, speaker_selection_method=next_speaker)
    host = ConversableAgent("Host", llm_config=False, human_input_mode="NEVER")
    host.initiate_chat(GroupChatManager(chat, llm_config=False), message=QUESTION)
    return chat


if __name__ == "__main__":
    main(*sys.argv[1:])
